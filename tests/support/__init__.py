"""What tests in several folders share."""

from tests.support.pages import assert_accessible, call_site_tool, site_tools
from tests.support.processes import ROOT, free_port, run_cli, run_server
from tests.support.waiting import eventually

__all__ = [
    "ROOT",
    "assert_accessible",
    "call_site_tool",
    "eventually",
    "free_port",
    "run_cli",
    "run_server",
    "site_tools",
]
