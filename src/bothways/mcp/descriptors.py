"""Tools and their outcomes, in MCP's words."""

from typing import Any

from bothways.core.errors import ToolError
from bothways.core.reply import Outcome
from bothways.core.tool import Tool
from bothways.mcp.widgets import Widgets


def describe(tool: Tool, widgets: Widgets, *, has_sign_in: bool) -> dict[str, Any]:
    hints = tool.hints
    audiences = [name for name, surface in (("model", "mcp"), ("app", "widget")) if surface in tool.surfaces]
    ui = {"visibility": audiences} | ({"resourceUri": widgets.uri(tool.view)} if tool.view else {})
    meta: dict[str, Any] = {
        "ui": tool.meta.get("ui", {}) | ui,
        "securitySchemes": _security_schemes(tool, has_sign_in),
        "openai/widgetAccessible": "app" in audiences,
        "openai/outputTemplate": tool.view and widgets.uri(tool.view),
        "openai/toolInvocation/invoking": tool.invoking,
        "openai/toolInvocation/invoked": tool.invoked,
        "anthropic/requiresUserInteraction": hints.consequential or None,  # Claude Code then always asks
    }
    return {
        "name": tool.name,
        "title": tool.title,
        "description": tool.description,
        "inputSchema": tool.input_schema,
        **({"outputSchema": tool.output_schema} if tool.output_schema else {}),
        **({"icons": list(tool.icons)} if tool.icons else {}),
        "annotations": {
            "title": tool.title,
            "readOnlyHint": hints.read_only,
            # MCP's false means "only adds". And it has no other word for a call that a person should confirm.
            "destructiveHint": not hints.read_only and (hints.consequential or not hints.additive),
            "idempotentHint": hints.idempotent or hints.read_only,
            "openWorldHint": hints.open_world,
        },
        "_meta": {**tool.meta, **{key: value for key, value in meta.items() if value is not None}},
    }


def _security_schemes(tool: Tool, has_sign_in: bool) -> list[dict[str, Any]]:
    oauth = [{"type": "oauth2", "scopes": list(tool.access.scopes)}] if has_sign_in else []
    return [{"type": "noauth"}, *oauth] if tool.access.anonymous or not has_sign_in else oauth


def success(tool: Tool, outcome: Outcome) -> dict[str, Any]:
    """A result, less its `structuredContent`."""
    text = outcome.json.decode() if outcome.text is None else outcome.text
    meta: dict[str, Any] = {"bothways/tool": tool.name, "bothways/readOnly": tool.hints.read_only}
    if outcome.revision is not None:
        meta["bothways/revision"] = outcome.revision
    return {
        "resultType": "complete",
        "content": [{"type": "text", "text": text}, *({"type": "image", **each} for each in outcome.images)],
        "isError": False,
        "_meta": meta,
    }


def failure(error: ToolError, **meta: Any) -> dict[str, Any]:
    # No structuredContent: clients would check it against the tool's output schema.
    return {
        "resultType": "complete",
        "content": [{"type": "text", "text": str(error)}],
        "isError": True,
        "_meta": {"bothways/error": error.as_dict(), **meta},
    }
