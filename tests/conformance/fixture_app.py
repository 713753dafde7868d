"""The tools, resources and prompts that the official MCP conformance suite asks a server for.

What Bothways has words for is written in them. The rest of the protocol is reached through the SDK's
`Context` and result types, as any app would reach it.
"""

import base64
import io
import json
import wave
from typing import Literal

import anyio
from mcp import MCPError
from mcp import types as t
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.prompts.base import UserMessage
from pydantic import BaseModel, Field

from bothways import App, Caller, Image, Reply, ToolError

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
PNG = base64.b64decode(PIXEL)
IMAGE = t.ImageContent(data=PIXEL, mime_type="image/png")
MISSING_CAPABILITY = -32021

Outcome = t.CallToolResult | t.InputRequiredResult

app = App("conformance", public=True)
tool = app.tool(read_only=True)
mcp_tool = app.tool(read_only=True, surfaces=["mcp"])


def say(text: str) -> t.CallToolResult:
    return t.CallToolResult(content=[t.TextContent(text=text)])


def embedded(uri: str, mime_type: str, text: str) -> t.EmbeddedResource:
    return t.EmbeddedResource(resource=t.TextResourceContents(uri=uri, mime_type=mime_type, text=text))


# Content


@tool
def test_simple_text() -> Reply[dict[str, str]]:
    """Return text."""
    return Reply({}, text="This is a simple text response for testing.")


@tool
def test_image_content() -> Reply[dict[str, str]]:
    """Return an image."""
    return Reply({}, text="One pixel.", images=[Image(data=PNG, mime_type="image/png")])


@mcp_tool
def test_audio_content() -> t.CallToolResult:
    """Return a moment of silence."""
    data = io.BytesIO()
    with wave.open(data, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16))
    audio = t.AudioContent(data=base64.b64encode(data.getvalue()).decode(), mime_type="audio/wav")
    return t.CallToolResult(content=[audio])


@mcp_tool
def test_embedded_resource() -> t.CallToolResult:
    """Return a resource."""
    resource = embedded("test://embedded-resource", "text/plain", "This is an embedded resource content.")
    return t.CallToolResult(content=[resource])


@mcp_tool
def test_multiple_content_types() -> t.CallToolResult:
    """Return text, an image and a resource."""
    resource = embedded("test://mixed-content-resource", "application/json", '{"test":"data","value":123}')
    return t.CallToolResult(content=[t.TextContent(text="Multiple content types test:"), IMAGE, resource])


@tool
def test_error_handling() -> str:
    """Always fail."""
    raise ToolError("unavailable", "This tool intentionally returns an error for testing")


# Notifications


@tool
async def test_tool_with_progress(caller: Caller) -> str:
    """Report progress three times."""
    for done in (0, 50, 100):
        caller.progress(done, 100)
        await anyio.sleep(0.05)
    return "Done."


@app.tool(name="test_logging_tool", read_only=True, surfaces=["mcp"])
@mcp_tool
async def test_tool_with_logging(context: Context) -> str:
    """Log three times."""
    for message in ("Tool execution started", "Tool processing data", "Tool execution completed"):
        await context.info(message)
        await anyio.sleep(0.05)
    return "Done."


@mcp_tool
async def test_trigger_tool_change(context: Context) -> str:
    """Tell listeners that the tools changed."""
    await context.notify_tools_changed()
    return "Told."


@mcp_tool
async def test_trigger_prompt_change(context: Context) -> str:
    """Tell listeners that the prompts changed."""
    await context.notify_prompts_changed()
    return "Told."


# Requests to the client, as the 2025 protocol makes them


class Account(BaseModel):
    username: str = Field(description="User's response")
    email: str = Field(description="User's email address")


class Profile(BaseModel):
    name: str = "John Doe"
    age: int = 30
    score: float = 95.5
    status: Literal["active", "inactive", "pending"] = "active"
    verified: bool = True


@tool
def test_elicitation(message: str, caller: Caller) -> str:
    """Ask for an account."""
    return f"User response: {caller.ask(message, Account)}"


@app.tool(name="test_streaming_elicitation", read_only=True)
@tool
def test_elicitation_sep1034_defaults(caller: Caller) -> str:
    """Ask a question whose fields have defaults."""
    return f"Elicitation completed: {caller.ask('Who are you?', Profile)}"


@mcp_tool
async def test_elicitation_sep1330_enums(context: Context) -> str:
    """Ask with each of the five spellings of an enum."""
    plain = {"type": "string", "enum": ["option1", "option2", "option3"]}
    titled = [{"const": f"value{number}", "title": f"Option {number}"} for number in (1, 2, 3)]
    properties = {
        "untitledSingle": plain,
        "titledSingle": {"type": "string", "oneOf": titled},
        "legacyEnum": {"type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["One", "Two", "Three"]},
        "untitledMulti": {"type": "array", "items": plain},
        "titledMulti": {"type": "array", "items": {"anyOf": titled}},
    }
    schema = {"type": "object", "properties": properties}
    answer = await context.session.elicit_form("Choose.", schema, context.request_id)
    return f"Elicitation completed: action={answer.action}, content={answer.content}"


@mcp_tool
async def test_sampling(prompt: str, context: Context) -> str:
    """Ask the client's model."""
    answer = await context.session.create_message(
        sampling(prompt).params.messages, max_tokens=100, related_request_id=context.request_id
    )
    return f"LLM response: {answer.content.text}"


# Requests to the client, as the 2026 protocol makes them


def question(message: str, field: str, kind: str = "string") -> t.ElicitRequest:
    schema = {"type": "object", "properties": {field: {"type": kind}}, "required": [field]}
    return t.ElicitRequest(params=t.ElicitRequestFormParams(message=message, requested_schema=schema))


def sampling(prompt: str) -> t.CreateMessageRequest:
    message = t.SamplingMessage(role="user", content=t.TextContent(text=prompt))
    return t.CreateMessageRequest(params=t.CreateMessageRequestParams(messages=[message], max_tokens=100))


def gather(context: Context, state: str | None = None, **requests) -> Outcome:
    """Ask until every request is answered and the state has come back, then repeat the answers."""
    answers = context.input_responses or {}
    if requests.keys() - answers.keys() or context.request_state != state:
        return t.InputRequiredResult(input_requests=requests, request_state=state)
    return say(f"state-ok: {[answers[key].model_dump(mode='json', exclude_none=True) for key in requests]}")


NAME = question("What is your name?", "name")


@mcp_tool
def test_input_required_result_elicitation(context: Context) -> Outcome:
    """Ask for a name."""
    return gather(context, user_name=NAME)


@mcp_tool
def test_input_required_result_sampling(context: Context) -> Outcome:
    """Ask the client's model."""
    return gather(context, capital_question=sampling("What is the capital of France?"))


@mcp_tool
def test_input_required_result_list_roots(context: Context) -> Outcome:
    """Ask for the client's roots."""
    return gather(context, client_roots=t.ListRootsRequest())


@app.tool(name="test_input_required_result_tampered_state", read_only=True, surfaces=["mcp"])
@mcp_tool
def test_input_required_result_request_state(context: Context) -> Outcome:
    """Ask with a state that has to come back unchanged."""
    return gather(context, "asked", confirm=question("Please confirm", "ok", "boolean"))


@mcp_tool
def test_input_required_result_multiple_inputs(context: Context) -> Outcome:
    """Ask three things at once."""
    greeting = sampling("Generate a greeting")
    return gather(context, "asked", user_name=NAME, greeting=greeting, client_roots=t.ListRootsRequest())


@mcp_tool
def test_input_required_result_multi_round(context: Context) -> Outcome:
    """Ask two things in turn."""
    if context.request_state != "second":
        first = gather(context, "first", step1=NAME)
        if isinstance(first, t.InputRequiredResult):
            return first
    return gather(context, "second", step2=question("What is your favorite color?", "color"))


@mcp_tool
def test_input_required_result_capabilities(context: Context) -> Outcome:
    """Ask only in the ways that the client declared."""
    ways = {"elicitation": NAME, "sampling": sampling("Say hello.")}
    declared = {way: each for way, each in ways.items() if getattr(context.client_capabilities, way) is not None}
    return gather(context, **declared)


@mcp_tool
def test_missing_capability(context: Context) -> t.CallToolResult:
    """Refuse a client that cannot sample."""
    if context.client_capabilities.sampling is None:
        raise MCPError(MISSING_CAPABILITY, "This tool needs sampling.", {"requiredCapabilities": {"sampling": {}}})
    return say("The client can sample.")


# Resources, prompts and completions are the SDK's own


@app.mcp.resource("test://static-text", mime_type="text/plain")
def static_text() -> str:
    """Some text."""
    return "This is the content of the static text resource."


@app.mcp.resource("test://static-binary", mime_type="image/png")
def static_binary() -> bytes:
    """One pixel."""
    return PNG


@app.mcp.resource("test://template/{id}/data", mime_type="application/json")
def template(id: str) -> str:
    """The data of an id."""
    return json.dumps({"id": id, "templateTest": True, "data": f"Data for ID: {id}"})


@app.mcp.prompt()
def test_simple_prompt() -> str:
    """A prompt with no arguments."""
    return "This is a simple prompt for testing."


@app.mcp.prompt()
def test_prompt_with_arguments(arg1: str, arg2: str) -> str:
    """A prompt with arguments."""
    return f"Prompt with arguments: arg1='{arg1}', arg2='{arg2}'"


@app.mcp.prompt()
def test_prompt_with_embedded_resource(resourceUri: str) -> list[UserMessage]:
    """A prompt with a resource."""
    resource = embedded(resourceUri, "text/plain", "Embedded resource content for testing.")
    return [UserMessage(resource), UserMessage("Please process the embedded resource above.")]


@app.mcp.prompt()
def test_prompt_with_image() -> list[UserMessage]:
    """A prompt with an image."""
    return [UserMessage(IMAGE), UserMessage("Please analyze the image above.")]


@app.mcp.prompt()
def test_input_required_result_prompt(context: Context) -> str | t.InputRequiredResult:
    """A prompt that asks first."""
    outcome = gather(context, user_context=question("What context should the prompt use?", "context"))
    return outcome if isinstance(outcome, t.InputRequiredResult) else outcome.content[0].text


@app.mcp.completion()
async def complete(ref, argument, context) -> t.Completion:
    return t.Completion(values=[word for word in ("paris", "park", "party") if word.startswith(argument.value)])


async def accept_2025_settings(context, call_next):
    """MCPServer has no decorator for these. No resource here ever changes, so there is nothing to track."""
    methods = ("logging/setLevel", "resources/subscribe", "resources/unsubscribe")
    if context.method in methods and context.protocol_version != "2026-07-28":
        return {}
    return await call_next(context)


app.mcp.middleware.append(accept_2025_settings)
