import base64
import time

import mcp
import pytest
from pydantic import BaseModel

from bothways import App, File, Reply, SetupError, ToolError
from bothways.http import fetch as fetching
from bothways.testing import serve
from tests.framework.wire import cookie, fetch, request_for, rpc

SURFACES = ["mcp", "widget", "page", "site_tool"]
PNG = b"\x89PNG\r\n\x1a\n\x00\xff"


class Seen(BaseModel):
    name: str
    media_type: str
    size: int


def make_app():
    app = App("files")

    @app.tool(read_only=True)
    def copy(file: File) -> Reply[Seen]:
        """Hand a file back."""
        return Reply(Seen(name=file.name, media_type=file.media_type, size=len(file.read())), files=[file])

    @app.tool(max_file_bytes=10)
    async def tiny(files: list[File]) -> list[str]:
        """Read small files."""
        return [each.read().decode() for each in files]

    @app.tool
    def note(text: str) -> None:
        """Take no file."""

    return app


@pytest.fixture(scope="module")
async def server():
    async with serve(make_app()) as running:
        yield running


def encoded(data, name="a.png"):
    return {"name": name, "base64": base64.b64encode(data).decode()}


async def copied(server, file):
    bearer = {"authorization": f"Bearer {server.token('first')}"}
    reply = await rpc(server, "tools/call", {"name": "copy", "arguments": {"file": file}}, headers=bearer)
    return {block["type"]: block for block in reply.json()["result"]["content"]}


@pytest.mark.parametrize("surface", SURFACES)
async def test_a_file_of_three_megabytes_arrives_as_bytes_or_as_text(server, surface):
    client = server.client(surface=surface)
    assert await client.call("copy", file=encoded(PNG * 300_000)) == {
        "name": "a.png",
        "media_type": "image/png",
        "size": 3_000_000,
    }
    assert (await client.call("copy", file={"name": "a.csv", "text": "я" * 1_500_000}))["size"] == 3_000_000


@pytest.mark.parametrize("surface", ["mcp", "page"])
async def test_each_tool_has_its_own_limit(server, surface):
    client = server.client(surface=surface)
    assert await client.call("tiny", files=[{"name": "a", "text": "12345"}] * 2) == {"result": ["12345"] * 2}
    with pytest.raises(ToolError, match="takes up to 10 bytes of files"):
        await client.call("tiny", files=[{"name": "a", "text": "123456"}] * 2)
    with pytest.raises(ToolError, match="over the limit of 1,048,576 bytes"):
        await client.call("note", text="x" * 2_000_000)
    with pytest.raises(ToolError, match=r"^unauthenticated"):
        await server.client(None, surface).call("copy", file=encoded(PNG * 300_000))


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ({"name": "a"}, "either `text` or `base64`"),
        ({"name": "a", "text": "x", "base64": "eA=="}, "either `text` or `base64`"),
        ({"text": "x"}, "`name`"),
        ({"name": "a", "base64": "plain, é"}, "is not base64"),
        ({"name": "a", "path": "/tmp/a"}, "file.path: Unknown field"),
        ("a.csv", "file: Input should be an object"),
    ],
)
async def test_a_file_that_is_not_one_is_refused_with_the_cause(server, file, message):
    with pytest.raises(ToolError, match=f"^invalid_input: .*{message}"):
        await server.client().call("copy", file=file)


@pytest.mark.parametrize("text", ["iVBORw0KGgoA/w==", "iVBORw0K\r\nGgoA/w==\n", "iVBORw0KGgoA_w"])
async def test_base64_is_read_as_tools_write_it(server, text):
    blocks = await copied(server, {"name": "a.png", "base64": text, "text": ""})
    assert base64.b64decode(blocks["resource"]["resource"]["blob"]) == PNG


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("../../notes.txt", "notes.txt"),
        ("C:\\Users\\me\\notes.txt", "notes.txt"),
        ("..", "file"),
        ("", "file"),
        ('a"\r\nX: y.txt', "a_X_ y.txt"),
        ("photo\u202egnp.exe", "photognp.exe"),
        ("CON.txt", "_CON.txt"),
        ("é" * 300 + ".csv", "é" * 98 + ".csv"),
        ("日本語 (1).csv", "日本語 (1).csv"),
    ],
)
def test_a_name_is_one_harmless_part_of_a_path(sent, kept):
    assert File(b"", name=sent).name == kept


async def test_a_results_file_is_a_resource_and_a_link_that_any_worker_answers(database_url, monkeypatch):
    app = make_app()
    async with (
        serve(app, database_url=database_url, no_auth=True) as one,
        serve(app, database_url=database_url) as other,
        mcp.Client(f"{one.url}/mcp") as client,
    ):
        result = await client.call_tool("copy", {"file": {"name": "täsk 1.csv", "text": "a,b"}})
        _, words, link, embedded = result.content
        assert link.uri in words.text
        assert (link.name, link.mime_type, embedded.resource.text) == ("täsk 1.csv", "text/csv", "a,b")
        assert (await client.read_resource(link.uri)).contents[0].text == "a,b"

        address = link.uri.replace(one.url, other.url)
        response = await fetch("GET", address)
        assert (response.text, response.headers["content-type"]) == ("a,b", "text/csv")
        assert response.headers["content-disposition"] == "attachment; filename*=UTF-8''t%C3%A4sk%201.csv"

        expires = address.split(".")[-3]
        assert (await fetch("GET", address.replace(expires, str(int(expires) + 1)))).status_code == 404
        monkeypatch.setattr(time, "time", lambda: int(expires) + 1)
        assert "15 minutes" in (await fetch("GET", address)).json()["error"]["message"]


@pytest.mark.parametrize("progress", [{}, {"progressToken": 1}])
async def test_a_model_that_is_shown_only_the_data_gets_the_link_where_the_schema_allows(progress):
    app = make_app()

    @app.tool(read_only=True)
    def count(file: File) -> Reply[dict[str, int]]:
        """Count."""
        return Reply({"size": file.size}, files=[file])

    async def data_of(tool):
        params = {"name": tool, "arguments": {"file": {"name": "a.txt", "text": "A"}}, "_meta": progress}
        reply = await rpc(server, "tools/call", params, headers={"accept": "application/json"})
        return reply.json()["result"]["structuredContent"]

    async with serve(app, no_auth=True) as server:
        [attached] = (await data_of("copy"))["attachedFiles"]
        assert (attached["name"], (await fetch("GET", attached["url"])).text) == ("a.txt", "A")
        assert await data_of("count") == {"size": 1}


async def test_a_large_file_goes_by_its_link_alone(server):
    blocks = await copied(server, encoded(PNG * 20_000))
    assert "resource" not in blocks
    assert (await fetch("GET", blocks["resource_link"]["uri"])).content == PNG * 20_000


@pytest.mark.parametrize("kind", ["text/html", "image/svg+xml", "text/javascript", "text/css", "a/b\r\nX: y"])
async def test_a_users_file_is_never_a_page_or_script_of_ours(server, kind):
    body = {"arguments": {"file": {"name": "x", "text": "<script>1</script>", "media_type": kind}}}
    reply = await fetch("POST", f"{server.url}/bothways/call/copy", json=body, headers=cookie(server, "first"))
    headers = (await fetch("GET", reply.json()["files"][0]["url"])).headers
    assert (headers["content-type"], headers["x-content-type-options"]) == ("application/octet-stream", "nosniff")
    assert "sandbox" in headers["content-security-policy"]


async def test_a_callers_oldest_links_end_early_past_the_quota(server, monkeypatch):
    monkeypatch.setattr("bothways.store.files.KEPT_BYTES", 15)
    first, second = [(await copied(server, encoded(PNG)))["resource_link"]["uri"] for _ in range(2)]
    assert [(await fetch("GET", each)).status_code for each in (first, second)] == [404, 200]


async def test_chatgpt_is_told_to_pass_a_file_by_its_address(server):
    schemas = {}
    for client in ("openai-mcp", "other"):
        body, headers = request_for("tools/list", client=client)
        headers["authorization"] = f"Bearer {server.token('first')}"
        copy, tiny, note = (await fetch("POST", f"{server.url}/mcp", json=body, headers=headers)).json()["result"][
            "tools"
        ]
        assert [each["_meta"].get("openai/fileParams") for each in (copy, tiny, note)] == [["file"], ["files"], None]
        schemas[client] = tiny["inputSchema"]["properties"]["files"]["items"]
    assert schemas["openai-mcp"]["required"] == ["download_url", "file_id"]
    assert schemas["openai-mcp"]["properties"].keys() >= {"mime_type", "file_name"}
    assert schemas["other"]["required"] == ["name"]


async def test_a_file_is_downloaded_only_from_a_public_https_address(server, monkeypatch):
    link = (await copied(server, {"name": "a.txt", "text": "12345678901"}))["resource_link"]["uri"]
    sent = {"download_url": link, "file_id": "file_1", "file_name": "b.txt"}
    for address, cause in [(link, "not a plain https URL"), (link.replace("http:", "https:"), "no public address")]:
        with pytest.raises(ToolError, match=cause):
            await server.client().call("copy", file=sent | {"download_url": address})

    monkeypatch.setattr("bothways.service.files.fetch_public", fetching.fetch)  # our own server stands in
    assert await server.client().call("copy", file=sent) == {"name": "b.txt", "media_type": "text/plain", "size": 11}
    with pytest.raises(ToolError, match="larger than 10 bytes"):
        await server.client().call("tiny", files=[sent])


def test_a_file_in_the_wrong_place_stops_start_up():
    def export() -> File:
        """Export."""

    def later(file: File) -> None: ...

    with pytest.raises(SetupError, match=r"Reply\(data, files="):
        App("files").tool(export)
    with pytest.raises(SetupError, match="takes a File"):
        App("files").job(later)
