"""The ways in which chat hosts are reported to differ. `docs/views.md` gives the source of each."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class HostMode:
    """How a chat host treats a widget. The defaults follow the MCP Apps specification."""

    results: Literal["whole", "without_meta", "content_only"] = "whole"
    """What reaches the view of the result that opened it."""
    calls: Literal["pass", "ask", "refuse", "unsupported"] = "pass"
    """What becomes of the view's own tool calls."""
    height: Literal["capped", "followed", "document"] = "capped"
    """The reported height up to 500 px, the reported height, or the document's own up to 500 px."""
    openai: bool = False
    """View state by `window.openai` alone, no picture-in-picture, and site tools while the view is expanded."""


HOST_MODES = {
    "standard": HostMode(),
    "claude": HostMode(height="document"),
    "claude-desktop": HostMode(results="content_only"),
    "chatgpt": HostMode(results="without_meta", openai=True),
    "always-ask": HostMode(calls="ask"),
    "refusing": HostMode(calls="refuse"),
    "no-calls": HostMode(calls="unsupported"),
    "uncapped": HostMode(height="followed"),
}
"""By the names that `open_widget` and the dev host's Host switch take."""
