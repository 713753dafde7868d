import asyncio
import datetime
import gc
import json
import logging
import threading
import weakref
from typing import Annotated

import pytest
from pydantic import BaseModel, BeforeValidator

from bothways import Caller, Db, ToolError
from bothways.testing import serve
from tests.framework.shelf import make_app, put, stored


class Count(BaseModel):
    count: int


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize("surface", ["mcp", "page"])
async def test_bad_arguments_are_refused_with_the_field_named(surface):
    app = make_app()

    @app.tool
    def count(value: Count) -> Count:
        """Count."""
        return value

    cases = [
        ("add", {}, "name: Field required"),
        ("add", {"name": 1}, "name: Input should be a valid string"),
        ("add", {"name": "a", "caller": "second"}, "caller: Unknown field. The arguments are: name."),
        ("add", {"name": "a\x00"}, "name: Text cannot hold a NUL"),
        ("add", {"name": "\ud800"}, "name: Text cannot hold a lone surrogate"),
        ("add", {"name": nested(40)}, "name: Nested more than 32"),
        ("add", {"name": nested(400)}, "name: Nested more than 32"),
        ("count", {"value": {"count": 1, "more": 2}}, "value.more: Unknown field"),
        ("count", {"value": {"count": 1, **dict.fromkeys(map(str, range(500)))}}, "value: Not valid, the first of 500"),
        ("count", {"value": {"count": "1"}}, "value.count: Input should be a valid integer"),
        ("count", {"value": {"count": True}}, "value.count: Input should be a valid integer"),
        ("count", {"value": {"count": float("inf")}}, "value.count: Numbers must be finite"),
    ]
    async with serve(app) as server:
        client = server.client(surface=surface)
        for tool, arguments, message in cases:
            with pytest.raises(ToolError, match=f"^invalid_input: {message}"):
                await client.call(tool, **arguments)
        assert await client.call("count", value={"count": 2.0}) == {"count": 2}
        assert await stored(server) == []


async def test_a_date_passes_through_a_before_validator_and_a_number_is_still_no_date():
    app = make_app()

    @app.tool
    def weekday(day: Annotated[datetime.date, BeforeValidator(lambda value: value)]) -> int:
        """Number the day."""
        return day.isoweekday()

    async with serve(app) as server:
        assert await server.client().call("weekday", day="2027-01-01") == {"result": 5}
        with pytest.raises(ToolError, match=r"^invalid_input: day: "):
            await server.client().call("weekday", day=0)


async def test_a_call_that_fails_has_saved_nothing_and_leaks_nothing(database_url, caplog):
    app = make_app()

    @app.tool
    def fail(how: str, caller: Caller, db: Db) -> Count:
        """Write, then fail."""
        put(db, caller, how)
        if how == "error":
            raise ToolError("conflict", "No.")
        if how == "crash":
            raise RuntimeError("the secret")
        return {"count": "many"} if how == "result" else Count.model_construct(count="many")

    @app.tool(read_only=True)
    def lie(caller: Caller, db: Db) -> None:
        """Claim to read, and write."""
        put(db, caller, "lie")

    async with serve(app, database_url=database_url) as server:
        for how, code in {"error": "conflict", "crash": "internal", "result": "internal", "built": "internal"}.items():
            with pytest.raises(ToolError) as raised:
                await server.client().call("fail", how=how)
            assert raised.value.code == code
            assert "secret" not in raised.value.message
        with pytest.raises(ToolError, match=r"^internal"):
            await server.client().call("lie")
        assert await stored(server) == []
    assert "the secret" in caplog.text


async def test_a_slow_tool_blocks_nobody_and_saves_nothing_once_it_has_timed_out(database_url):
    app, release, finished = make_app(), threading.Event(), threading.Event()

    @app.tool
    def slow(caller: Caller, db: Db) -> None:
        """Write, then wait."""
        put(db, caller, "late")
        release.wait(60)
        if caller.cancelled:
            finished.set()

    async with serve(app, database_url=database_url, tool_timeout=2) as server:
        with pytest.raises(ToolError, match=r"^timeout: .*2 seconds. Nothing was saved"):
            await server.client().call("slow")
        assert await stored(server) == []
        release.set()
        assert await asyncio.to_thread(finished.wait, 60)
        await server.client().call("add", name="next")
        assert await stored(server) == ["next"]


@pytest.mark.parametrize("surface", ["mcp", "page"])
async def test_a_tool_that_asks_writes_once_and_only_after_the_answers(surface):
    app = make_app()

    @app.tool
    def restock(caller: Caller, db: Db) -> Count:
        """Ask twice."""
        put(db, caller, "before")
        form = caller.ask("How many?", Count)
        if not caller.confirm(f"Order {form.count}?"):
            raise ToolError("conflict", "Not ordered.")
        return form

    async with serve(app) as server:
        for answers, code in [
            ([False], "forbidden"),
            ([{"count": "x"}], "invalid_input"),
            ([{"count": 3, "note": "\x00"}], "invalid_input"),
            ([{"count": 3}, False], "conflict"),
        ]:
            with pytest.raises(ToolError, match=f"^{code}"):
                await server.client(surface=surface, answers=answers).call("restock")
        assert await server.client(surface=surface, answers=[{"count": 3}, True]).call("restock") == {"count": 3}
        assert await stored(server) == ["before"]


async def test_a_tool_is_kept_off_the_surfaces_that_it_does_not_name():
    app = make_app()

    @app.tool(surfaces=["page"])
    def where(caller: Caller) -> str:
        """Say where."""
        return caller.surface

    async with serve(app) as server:
        assert await server.client(surface="page").call("where") == {"result": "page"}
        for surface in ("mcp", "widget", "site_tool"):
            with pytest.raises(ToolError, match=r"^not_found"):
                await server.client(surface=surface).call("where")


async def test_the_rate_limit_is_per_caller_and_spans_surfaces():
    async with serve(make_app(), rate_limit=2) as server:
        await server.client(surface="mcp").call("items")
        await server.client(surface="page").call("items")
        with pytest.raises(ToolError, match=r"^rate_limited: The limit is 2 calls a minute. Try again in \d+"):
            await server.client().call("add", name="a")
        assert await stored(server, "second") == []


async def test_each_call_logs_one_line_without_the_users_text(caplog):
    caplog.set_level(logging.INFO, "bothways.calls")
    async with serve(make_app()) as server:
        await server.client().call("add", name="private")
        with pytest.raises(ToolError):
            await server.client(surface="page").call("private")
    lines = [json.loads(record.message) for record in caplog.records if record.name == "bothways.calls"]
    assert [(line["tool"], line["surface"], line["caller"], line["outcome"]) for line in lines] == [
        ("add", "mcp", "first", "ok"),
        (None, "page", "first", "not_found"),
    ]
    assert "private" not in str(lines)


@pytest.mark.parametrize("surface", ["mcp", "page"])
async def test_a_calls_arguments_are_freed_without_the_garbage_collector(surface):
    app, given = make_app(), []

    @app.tool(read_only=True)
    async def count(value: Count) -> int:
        """Count."""
        given.append(weakref.ref(value))
        return value.count

    async with serve(app) as server:
        gc.disable()
        try:
            assert await server.client(surface=surface).call("count", value={"count": 1}) == {"result": 1}
            assert given[0]() is None
        finally:
            gc.enable()
