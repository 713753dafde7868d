"""The agent half: find a page's site tools, review each call, run it and keep a record."""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

from bothways import SetupError
from bothways.browser.models import Answer, Call, Changes, Decision, Download, Question, Result, SiteTool, Tab

if TYPE_CHECKING:
    from bothways.browser.host import Host
    from bothways.browser.launching import launch

__all__ = [
    "Answer",
    "Call",
    "Changes",
    "Decision",
    "Download",
    "Host",
    "Question",
    "Result",
    "SiteTool",
    "Tab",
    "Tool",
    "launch",
]

Tool = SiteTool
"""Another name for `SiteTool`."""

_NEED_PLAYWRIGHT = {"Host": "host", "launch": "launching"}


def __getattr__(name: str) -> Any:
    if name not in _NEED_PLAYWRIGHT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if importlib.util.find_spec("playwright") is None:
        raise SetupError.missing_extra("browser")
    return getattr(importlib.import_module(f"{__name__}.{_NEED_PLAYWRIGHT[name]}"), name)
