"""Seeded Hypothesis tests. Hypothesis is synchronous, so it runs in a thread and calls back into the loop."""

import re
from functools import partial
from itertools import count

import anyio
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from bothways import ToolError
from bothways.apps.todo import app
from bothways.testing import serve
from tests.production.calls import http_client, over_mcp, over_page

repeatable = partial(settings, database=None, deadline=None, suppress_health_check=list(HealthCheck))

TASK_ID = "<the id of the user's task>"
TEXT = st.text(st.characters(codec=None, exclude_categories=()), max_size=8)  # NUL and lone surrogates too
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
PRIORITIES = ["urgent", "high", "normal", "low"]
# Wholly random objects would all be refused for their first key, so most have the right keys.
LIKELY = {
    "id": st.just(TASK_ID),
    "ids": st.lists(st.just(TASK_ID) | TEXT, max_size=2),
    "title": st.text(min_size=1) | st.sampled_from(["x" * 500, "x" * 501]),
    "tasks": st.lists(st.fixed_dictionaries({"title": TEXT}), max_size=2),
    "notes": st.text(),
    "search": st.text(),
    "list": st.text(),
    "priority": st.sampled_from(PRIORITIES),
    "due": st.dates().map(str) | st.sampled_from(["today", "overdue", ""]),
    "status": st.sampled_from(["open", "completed"]),
    "cursor": st.text("0129"),
    "repeat": st.sampled_from(["every day", "every month", ""]),
    "file": st.fixed_dictionaries({"name": st.sampled_from(["todo.txt", "a.csv", "a.json"]), "text": st.text()}),
    "limit": st.integers(0, 51) | st.just(2.0),
    "time_zone": st.sampled_from(["UTC", "Asia/Seoul", "Asia"]),
}


@st.composite
def any_call(draw, schemas):
    tool = draw(st.sampled_from(sorted(schemas)))
    fields = {name: LIKELY.get(name, TEXT) for name in schemas[tool].get("properties", {})}
    required = {name: fields.pop(name) for name in schemas[tool].get("required", [])}
    arguments = draw(st.fixed_dictionaries(required, optional=fields))
    spoiled = st.dictionaries(st.sampled_from([*required, *fields, "other"]), ANY_JSON, min_size=1, max_size=2)
    return tool, draw(st.just(arguments) | spoiled.map(lambda part: arguments | part) | ANY_JSON)


def with_id(value, id):
    if isinstance(value, dict):
        return {key: with_id(each, id) for key, each in value.items()}
    if isinstance(value, list):
        return [with_id(each, id) for each in value]
    return id if value == TASK_ID else value


def comparable(outcome):
    """Without the ids, instants and dates that differ between two users' otherwise equal lists."""
    return re.sub(r"'[0-9a-f]{12}'|'[\d-]+T[\d:.]+Z'|'next_cursor': '\d+'", "…", repr(outcome))


async def test_any_json_as_arguments_has_one_outcome_on_mcp_and_the_page_and_never_a_500():
    users, outcomes = count(), set()
    async with serve(app) as server, http_client(server.url) as http:

        def credentials(user):
            cookie = "{name}={value}".format(**server.cookie(user))
            return {"authorization": f"Bearer {server.token(user)}", "cookie": cookie}

        async def as_a_new_user(send, tool, arguments):
            headers = credentials(str(next(users)))
            _, first = await send(http, "add_todo", {"title": "Already there"}, **headers)
            status, outcome = await send(http, tool, with_id(arguments, first["data"]["changed_ids"][0]), **headers)
            assert status < 500
            return outcome

        manifest = (await http.get("/bothways/manifest", headers=credentials("first"))).json()

        @seed(1)
        @repeatable(max_examples=150)
        @given(any_call({tool["name"]: tool["inputSchema"] for tool in manifest["tools"] if tool["siteTool"]}))
        def check(call):
            on_mcp, on_page = (anyio.from_thread.run(as_a_new_user, send, *call) for send in (over_mcp, over_page))
            if isinstance(call[1], dict | None):
                assert comparable(on_mcp) == comparable(on_page)
            else:
                assert on_mcp["error"]["code"] == on_page["error"]["code"] == "invalid_input"
            outcomes.add(on_page["error"]["code"] if "error" in on_page else "ok")

        await anyio.to_thread.run_sync(check)
    assert outcomes == {"ok", "invalid_input", "not_found"}


FIELDS = st.fixed_dictionaries(
    {"title": st.sampled_from(["Milk", "Tea"])},
    optional={
        "list": st.sampled_from(["", "Home", "Work"]),
        "priority": st.sampled_from(PRIORITIES),
        "due": st.sampled_from(["", "2001-01-01", "2999-01-01"]),
    },
)
STEP = st.tuples(
    st.integers(0, 2),
    st.sampled_from(["mcp", "widget", "page", "site_tool"]),
    st.sampled_from(["add_todo", "complete_todo", "reopen_todo", "update_todo", "delete_todo", "restore_todo"]),
    st.integers(0, 5),
    FIELDS,
)
EFFECTS = {
    "complete_todo": {"completed": True},
    "reopen_todo": {"completed": False},
    "delete_todo": {"deleted": True},
    "restore_todo": {"deleted": False},
}
COMPARED = ("title", "list", "priority", "due", "completed")


class Model:
    """Every user's tasks in one dictionary, oldest first."""

    def __init__(self, server):
        self.server = server
        self.tasks = {}

    async def step(self, user, surface, tool, pick, fields):
        call = self.server.client(user, surface).call
        if tool == "add_todo" or not self.tasks:
            [id] = (await call("add_todo", **fields))["changed_ids"]
            defaults = {"list": "", "priority": "normal", "due": "", "completed": False, "deleted": False}
            self.tasks[id] = defaults | fields | {"owner": user}
            return
        id, task = list(self.tasks.items())[pick % len(self.tasks)]
        arguments = fields if tool == "update_todo" else {}
        if task["owner"] != user:
            with pytest.raises(ToolError, match="not_found: No task"):
                await call(tool, id=id, **arguments)
            call = self.server.client(task["owner"], surface).call
        if task["deleted"] and tool != "restore_todo":
            with pytest.raises(ToolError, match="not_found"):
                await call(tool, id=id, **arguments)
        else:
            task |= EFFECTS.get(tool, fields)
            self.check(task["owner"], await call(tool, id=id, **arguments))

    def visible(self, user):
        return {id: task for id, task in self.tasks.items() if task["owner"] == user and not task["deleted"]}

    def check(self, user, page):
        expected = self.visible(user)
        assert {task["id"]: [task.get(key, "") for key in COMPARED] for task in page["tasks"]} == {
            id: [task[key] for key in COMPARED] for id, task in expected.items()
        }
        completed = sum(task["completed"] for task in expected.values())
        assert (page["open_count"], page["completed_count"]) == (len(expected) - completed, completed)

    async def check_at_rest(self, user):
        call, expected = self.server.client(user).call, self.visible(user)
        page = await call("list_todos")
        self.check(user, page)
        newest_first = [id for id in reversed(expected) if not expected[id]["completed"]]
        in_order = sorted(
            newest_first, key=lambda id: (expected[id]["due"] or "9999", PRIORITIES.index(expected[id]["priority"]))
        )
        assert [task["id"] for task in page["tasks"]][: len(in_order)] == in_order
        lists = (await call("get_todo_stats"))["lists"]
        counted = [each["name"] for each in lists for _ in range(each["open_count"] + each["completed_count"])]
        assert counted == sorted(task["list"] for task in expected.values() if task["list"])


async def test_random_operations_by_several_users_match_a_model_and_never_cross_users(database_url):
    rounds = count()
    async with serve(app, database_url=database_url) as server:

        async def play(steps):
            model, number = Model(server), next(rounds)
            users = [f"{name} {number}" for name in ("first", "second", "third")]
            for user, *step in steps:
                await model.step(users[user], *step)
            for user in users:
                await model.check_at_rest(user)

        @seed(1)
        @repeatable(max_examples=15)
        @given(st.lists(STEP, min_size=15, max_size=30))
        def check(steps):
            anyio.from_thread.run(play, steps)

        await anyio.to_thread.run_sync(check)
