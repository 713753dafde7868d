"""The whole way: `bothways docs` on this project's manual, and an MCP client on `bothways bridge`."""

import os
import sys
from functools import partial

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from tests.support import ROOT, eventually, run_server


async def allow(context, question):
    return ElicitResult(action="accept", content={"answer": "once"})


@pytest.mark.slow
async def test_an_agent_searches_the_manual_opens_the_page_and_starts_a_guide(tmp_path):
    with run_server("docs", ROOT / "docs") as server:
        bridge = ["-m", "bothways", "bridge", server.url, "--allow", server.url]
        env = {**os.environ, "BOTHWAYS_HOME": str(tmp_path)}
        command = StdioServerParameters(command=sys.executable, args=bridge, env=env)
        async with Client(command, elicitation_callback=allow) as client:

            async def call(name, **arguments):
                result = await client.call_tool("browser_call_tool", {"name": name, "arguments": arguments})
                assert not result.is_error, result.content
                return result.structured_content["output"]

            found = (await call("search_docs", query="Django trip planner"))["results"][0]
            assert found["path"] == "/existing-sites#a-django-trip-planner"
            assert (await call("navigate_to_page", path=found["path"]))["url"] == found["url"]
            assert (await call("lookup_context"))["section"]["heading"] == "A Django trip planner"

            started = await call("generate_custom_guide", topic="Django trip planner")
            assert "not finished" in started["message"]
            read = partial(call, "lookup_page", path=started["url"])
            assert (
                "assembled" in (await eventually(read, lambda page: "not finished" not in page["content"]))["content"]
            )
        assert "Skipped" not in server.log
