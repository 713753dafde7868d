"""What one step of a call sets, the next one sees, whichever thread each runs in."""

import asyncio
import functools
import itertools
from contextvars import ContextVar, copy_context
from typing import Annotated

import pytest
from sqlalchemy import text

from bothways import Db, Depends
from bothways.testing import serve
from tests.framework.shelf import make_app
from tests.framework.test_changes import polled

tenant = ContextVar("tenant", default="none")


def decorated(function):
    return functools.wraps(function)(lambda **arguments: function(**arguments))


def sets():
    tenant.set("blue")


async def sets_async():
    sets()


def scopes():
    token = tenant.set("blue")
    yield
    tenant.reset(token)


async def scopes_async():
    token = tenant.set("blue")
    yield
    tenant.reset(token)


def holds_db(db: Db): ...
def does_nothing(): ...


SETTERS = [sets, sets_async, scopes, scopes_async, decorated(sets_async)]


def readers(first, second):
    def blocking(a: Annotated[None, Depends(first)], b: Annotated[None, Depends(second)]) -> str:
        return tenant.get()

    async def awaited(a: Annotated[None, Depends(first)], b: Annotated[None, Depends(second)]) -> str:
        return tenant.get()

    return blocking, awaited, decorated(awaited)


async def test_a_tool_sees_what_its_dependencies_set():
    app = make_app()
    pairs = [each for pair in itertools.product([holds_db, does_nothing], SETTERS) for each in (pair, pair[::-1])]
    tools = {f"tool_{number}": each for number, each in enumerate(each for pair in pairs for each in readers(*pair))}
    for name, function in tools.items():
        app.tool(function, name=name, description="Say whose.")
    async with serve(app) as server:
        seen = {name: (await server.client().call(name))["result"] for name in tools}
    assert seen == dict.fromkeys(tools, "blue")
    assert tenant.get() == "none"


async def test_a_tool_sees_a_variable_that_was_set_back_to_its_earlier_value():
    app = make_app()

    async def resets():
        tenant.set("none")

    @app.middleware
    async def start(call, call_next):
        await resets()
        return await call_next(call)

    for number, function in enumerate(readers(sets, resets)):
        app.tool(function, name=f"tool_{number}", description="Say whose.")
    async with serve(app) as server:
        assert [(await server.client().call(f"tool_{number}"))["result"] for number in range(3)] == ["none"] * 3


@pytest.mark.parametrize("inner", [scopes, scopes_async])
async def test_a_dependency_closes_with_its_own_variables_and_not_an_inner_ones(inner):
    app, seen = make_app(), []

    def outer():
        tenant.set("red")
        yield
        seen.append(tenant.get())

    for number, function in enumerate(readers(outer, inner)):
        app.tool(function, name=f"tool_{number}", description="Say whose.")
    async with serve(app) as server:
        assert [(await server.client().call(f"tool_{number}"))["result"] for number in range(3)] == ["blue"] * 3
    assert seen == ["red"] * 3


async def test_an_async_tool_sees_what_its_plain_decorator_sets():
    app = make_app()

    async def whose() -> str:
        """Say whose."""
        return tenant.get()

    app.tool(functools.wraps(whose)(lambda: sets() or whose()))
    async with serve(app) as server:
        assert await server.client().call("whose") == {"result": "blue"}


async def test_a_joined_transaction_sees_a_variable_only_while_it_is_set():
    app = make_app()

    @app.tool
    async def whose(_: Annotated[None, Depends(holds_db)]) -> list[str]:
        """Say whose."""
        token = tenant.set("blue")
        during = await app.run_in_transaction(lambda db: tenant.get())
        tenant.reset(token)
        return [during, await app.run_in_transaction(lambda db: tenant.get())]

    async with serve(app) as server:
        assert await server.client().call("whose") == {"result": ["blue", "none"]}


@pytest.mark.parametrize("setter", SETTERS)
async def test_a_topics_function_sees_what_its_dependencies_set(setter):
    app, seen = make_app(), []

    @app.topics
    def follows(_: Annotated[None, Depends(setter)]) -> list[str]:
        seen.append(tenant.get())
        return seen[-1:]

    async with serve(app) as server:
        await server.client().call("add", name="pen")
        await polled(server, "first")
    assert set(seen) == {"blue"}


async def test_a_context_that_was_copied_during_a_write_does_not_join_it_once_it_has_ended():
    app = make_app()

    def read():
        with app.transaction() as db:
            return db.scalar(text("SELECT 1"))

    def write_then_read():
        with app.transaction(write=True):
            inherited = copy_context()  # as a task does that a tool starts
        return inherited.run(read)

    async with serve(app):
        assert await asyncio.to_thread(write_then_read) == 1
