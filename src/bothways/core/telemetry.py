"""OpenTelemetry: a span and a duration for each call. With no provider configured, nothing is recorded or sent."""

from collections.abc import Mapping
from contextlib import AbstractContextManager

from opentelemetry import metrics, propagate, trace

_BUCKETS = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300)
_NO_PROVIDER = (trace.ProxyTracerProvider, trace.NoOpTracerProvider)
_tracer = trace.get_tracer("bothways")
_duration = metrics.get_meter("bothways").create_histogram(
    "mcp.server.operation.duration", "s", "How long tool calls take.", explicit_bucket_boundaries_advisory=_BUCKETS
)


def is_tracing() -> bool:
    """Asked for each call, since an app may set its provider in a lifespan."""
    return not isinstance(trace.get_tracer_provider(), _NO_PROVIDER)


def span(tool: str | None, meta: Mapping[str, object], headers: Mapping[str, str]) -> AbstractContextManager[object]:
    """The call's span. Its parent is the one in MCP's `_meta`, else the current one, else the request headers'."""
    parent = None
    if isinstance(meta.get("traceparent"), str):
        parent = propagate.extract({key: value for key, value in meta.items() if isinstance(value, str)})
    elif not trace.get_current_span().get_span_context().is_valid:
        parent = propagate.extract(headers)
    name = f"tools/call {tool}" if tool else "tools/call"
    # An exception's message may quote the arguments.
    return _tracer.start_as_current_span(
        name, parent, trace.SpanKind.SERVER, record_exception=False, set_status_on_exception=False
    )


def record(tool: str | None, surface: str, outcome: str, seconds: float, *, in_span: bool) -> None:
    attributes = {"mcp.method.name": "tools/call", "gen_ai.operation.name": "execute_tool", "bothways.surface": surface}
    if tool:
        attributes["gen_ai.tool.name"] = tool
    if failed := outcome not in ("ok", "asked"):
        attributes["error.type"] = outcome
    _duration.record(seconds, attributes)
    if in_span:
        trace.get_current_span().set_attributes(attributes)
        if failed:
            trace.get_current_span().set_status(trace.StatusCode.ERROR)
