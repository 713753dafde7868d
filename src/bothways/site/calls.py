"""`/bothways/call/NAME`: a page's call, translated to and from the pipeline."""

from collections.abc import Awaitable
from typing import Any

from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from bothways.core.caller import InputRequired, Progress, Surface
from bothways.core.errors import ToolError
from bothways.core.pipeline import Envelope, Pipeline
from bothways.core.progress import ProgressRelay
from bothways.core.reply import Outcome
from bothways.http.body import parse_json, until_disconnect
from bothways.http.policy import HttpPolicy
from bothways.http.responses import PRIVATE, STATUS
from bothways.site.session import same_origin_user

_NDJSON = "application/x-ndjson"
_STREAM_HEADERS = Headers({**PRIVATE, "content-type": _NDJSON, "x-accel-buffering": "no"}).raw
_JSON_HEADERS = Headers({**PRIVATE, "content-type": "application/json"}).raw


class PageToolCalls:
    def __init__(self, pipeline: Pipeline, policy: HttpPolicy) -> None:
        self._pipeline = pipeline
        self._policy = policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        name = request.path_params["name"]
        user = await same_origin_user(self._policy, request)
        arguments, answers = await self._read(request, name)
        surface: Surface = "site_tool" if request.headers.get("bothways-surface") == "site_tool" else "page"
        lines = _Lines(send)
        with until_disconnect(receive) as gone:
            async with ProgressRelay(lines.progress) as relay:
                listener = relay.report if _NDJSON in request.headers.get("accept", "") else None
                caller = self._policy.caller(request, user, surface, _answers=answers, _on_progress=listener)
                envelope = Envelope(request.headers, cancelled=gone)
                status, body = await _answer(self._pipeline.call(name, arguments, caller, envelope))
        await lines.finish(status, body + b"\n")

    async def _read(self, request: Request, name: str) -> tuple[Any, dict[str, Any]]:
        if request.method != "POST":
            tool = self._pipeline.tools.get(name)
            if tool and not tool.hints.read_only:
                raise ToolError("forbidden", f"{name} writes, so call it with POST.")
            query = request.query_params if request.scope["query_string"] else {}
            if query.keys() - {"arguments"}:
                raise ToolError("invalid_input", "Send the arguments as JSON, in the query parameter `arguments`.")
            return parse_json(query["arguments"]) if query else {}, {}
        body = parse_json(await request.body() or b"{}")
        if not isinstance(body, dict) or body.keys() - {"arguments", "answers"}:
            raise ToolError("invalid_input", 'Send a JSON object of the form {"arguments": {...}}.')
        arguments, answers = body.get("arguments"), body.get("answers")
        return {} if arguments is None else arguments, answers if isinstance(answers, dict) else {}


async def _answer(call: Awaitable[Outcome]) -> tuple[int, bytes]:
    try:
        outcome = await call
    except InputRequired as asked:
        return 200, to_json({"question": {"key": asked.key, "message": asked.message, "schema": asked.schema}})
    except ToolError as error:
        return STATUS[error.code], to_json({"error": error.as_dict()})
    rest = {"text": outcome.text, "images": outcome.images, "revision": outcome.revision}
    members = [b',"%b":%b' % (key.encode(), to_json(value)) for key, value in rest.items() if value]
    return 200, b'{"data":%b%b}' % (outcome.json, b"".join(members))


class _Lines:
    """Turns the reply into a stream at the first progress report, and not before."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._started = False

    async def progress(self, progress: Progress) -> None:
        if not self._started:
            self._started = True
            await self._send({"type": "http.response.start", "status": 200, "headers": [*_STREAM_HEADERS]})
        line = to_json({"progress": progress}, inf_nan_mode="null") + b"\n"
        await self._send({"type": "http.response.body", "body": line, "more_body": True})

    async def finish(self, status: int, line: bytes) -> None:
        if not self._started:
            headers = [*_JSON_HEADERS, (b"content-length", b"%d" % len(line))]
            await self._send({"type": "http.response.start", "status": status, "headers": headers})
        await self._send({"type": "http.response.body", "body": line})
