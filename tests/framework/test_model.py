import json

import pytest

from bothways import SetupError
from bothways.model import Model, ModelError, ModelTool
from tests.support import free_port
from tests.support.model import HANG, Raw, calls, scripted_model

HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def configure(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(name, raising=False)

    def configure(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return Model.from_environment()

    return configure


def test_there_is_no_model_unless_one_is_named(configure):
    assert configure(OPENAI_API_KEY="sk-1", BOTHWAYS_MODEL_URL="http://localhost/v1") is None


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"BOTHWAYS_MODEL": "llama3:8b", "OPENAI_API_KEY": "sk-1"}, "Set BOTHWAYS_MODEL_URL"),
        ({"BOTHWAYS_MODEL": "anthropic:x", "OPENAI_API_KEY": "sk-1"}, "ANTHROPIC_API_KEY"),
        ({"BOTHWAYS_MODEL": "x", "BOTHWAYS_MODEL_URL": "localhost:8080"}, "BOTHWAYS_MODEL_URL is not valid"),
        ({"BOTHWAYS_MODEL": "x", "BOTHWAYS_MODEL_URL": "http://a:b@localhost"}, "takes no login"),
        ({"BOTHWAYS_MODEL": "openai:x", "BOTHWAYS_MODEL_KEY": "“sk-1”"}, "Copy it again"),
    ],
)
def test_settings_that_cannot_work_name_the_fix(configure, variables, message):
    with pytest.raises(SetupError, match=message):
        configure(**variables)


async def test_a_tool_call_and_its_result_make_a_conversation(configure):
    with scripted_model(calls("add", {"title": "milk"}, ("add", '{"title": ')), "Added.") as server:
        model = configure(**server.env)
        first = await model.chat(HELLO, tools=[ModelTool("add", "Add one.", {})], max_tokens=50)
        assert [(each.name, each.arguments) for each in first.calls] == [("add", {"title": "milk"}), ("add", None)]
        second = await model.chat([*HELLO, first.message, *(each.result("ok") for each in first.calls)])
    assert (second.text, second.calls, second.truncated) == ("Added.", [], False)
    assert second.input_tokens > first.input_tokens > 0
    assert server.requests[0]["max_tokens"] == 50
    assert server.requests[0]["tools"][0]["function"]["parameters"] == {"type": "object", "properties": {}}
    asked, *results = server.requests[1]["messages"][1:]
    assert [json.loads(each["function"]["arguments"]) for each in asked["tool_calls"]] == [{"title": "milk"}, {}]
    assert [each["tool_call_id"] for each in results] == [each["id"] for each in asked["tool_calls"]]


async def test_bounds_too_long_for_llama_cpps_grammar_are_left_out(configure):
    def schema(**long):
        notes = {"type": "array", "maxItems": 50, "items": {"type": "string", **long}}
        return {"type": "object", "properties": {"notes": notes, "maxLength": {"type": "integer", "maximum": 5000}}}

    with scripted_model("Done.") as server:
        await configure(**server.env).chat(HELLO, tools=[ModelTool("add", "Add one.", schema(maxLength=5000))])
    assert server.requests[0]["tools"][0]["function"]["parameters"] == schema()


async def test_a_server_learns_nothing_of_the_machine_or_of_an_openai_account(configure):
    with scripted_model(default="Hi.") as server:
        account = {"OPENAI_API_KEY": "sk-1", "OPENAI_ORG_ID": "org-1", "OPENAI_CUSTOM_HEADERS": "X-Team: 1"}
        await configure(**server.env, **account).chat(HELLO)
        await configure(BOTHWAYS_MODEL_KEY=" mine\n", BOTHWAYS_MODEL_URL=f"{server.url}/chat/completions/").chat(HELLO)
    assert set(server.headers[0]) == {
        "host",
        "accept",
        "accept-encoding",
        "content-type",
        "content-length",
        "user-agent",
    }
    assert server.headers[1]["authorization"] == "Bearer mine"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Raw(401, '{"error": {"message": "Bad key top-secret"}}'), r"401: 'Bad key \[key\]' Check BOTHWAYS_MODEL_KEY"),
        (Raw(500, "\x1b[2Jbroken"), r"500: '\\x1b\[2Jbroken'"),
        (Raw(200, "<html>"), "did not answer with a chat completion"),
        (Raw(200, '{"choices": []}'), "did not answer with a chat completion"),
    ],
)
async def test_a_failure_names_its_cause_and_is_not_retried(reply, message):
    with scripted_model(default=reply) as server, pytest.raises(ModelError, match=message):
        await Model("m", server.url, key="top-secret").chat(HELLO)
    assert len(server.requests) == 1


async def test_a_silent_or_absent_server_is_an_error():
    with scripted_model(HANG) as server, pytest.raises(ModelError, match=r"did not answer in 0\.2 seconds"):
        await Model("m", server.url).chat(HELLO, timeout=0.2)
    with pytest.raises(ModelError, match="cannot be reached"):
        await Model("m", f"http://127.0.0.1:{free_port()}/v1").chat(HELLO)
