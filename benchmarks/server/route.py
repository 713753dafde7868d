"""A route's tool, against FastMCP's `from_fastapi` on the same route."""

import operator
from functools import partial

from benchmarks.server.load import V2025, V2026, mcp_call
from benchmarks.server.processes import bothways, peer
from benchmarks.server.rows import EXPECTED, Size, Verdict, race


async def route(size: Size):
    """A FastAPI route as a tool: a path value, a query value and 20 tasks"""
    arguments, is_right = {"project": 7, "limit": 20}, partial(operator.eq, EXPECTED)
    with bothways("serve", "benchmarks.server.wrapped:app", "--no-auth") as ours, peer("fastmcp_route") as fastmcp:
        for version in (V2025, V2026):
            calls = {
                f"{name}, {version}": mcp_call(each.port, version, "list_tasks", arguments, is_right)
                for name, each in {"Bothways": ours, "from_fastapi": fastmcp}.items()
            }
            our_rate, fastmcp_rate = await race(size, calls)
            yield Verdict(f"Cost of a route's tool / from_fastapi, {version}", fastmcp_rate / our_rate, "at most", 0.5)
