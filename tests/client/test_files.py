"""Files into a tool and out of it, from a page, a widget and a site tool."""

import base64
from pathlib import Path

import pytest

from bothways import App, File, Reply
from bothways.testing import serve
from bothways.testing.browser import open_page, open_widget
from tests.framework.wire import fetch
from tests.support import call_site_tool, eventually

BYTES = bytes(range(250)) * 12_000
CHOSEN = {"name": "täsk 1.png", "mimeType": "image/png", "buffer": BYTES}
ABOUT = {"name": "täsk 1.png", "mediaType": "image/png", "size": 3_000_000}
PUSHED = "bothways.filesOf(bothways.host.context.toolResult)"


@pytest.fixture(scope="module")
async def server():
    app = App("files")

    @app.tool(view=app.view("files", "files.html"))
    def reverse(file: File) -> Reply[dict[str, int]]:
        """Hand a file back, last byte first."""
        given = File(file.read()[::-1], name=file.name, media_type=file.media_type)
        return Reply({"size": file.size}, files=[given])

    async with serve(app) as running:
        yield running


async def choose_and_save(view):
    await view.get_by_label("File").set_input_files(CHOSEN)
    await view.get_by_role("button", name="Save").click()
    outcome = await view.evaluate("outcome")
    [file] = outcome["files"]
    url = file.pop("url")
    assert (outcome["data"], file) == ({"size": 3_000_000}, ABOUT)
    return url


async def test_a_page_sends_a_chosen_file_and_saves_the_one_that_comes_back(browser, server):
    async with open_page(browser, server) as page:
        async with page.expect_download() as started:
            await choose_and_save(page)
        download = await started.value
        assert (download.suggested_filename, Path(await download.path()).read_bytes()) == ("täsk 1.png", BYTES[::-1])


async def test_a_widget_sends_a_chosen_file_and_has_the_chat_save_the_one_that_comes_back(browser, server):
    async with open_widget(browser, server, "reverse", call=False) as widget:
        url = await choose_and_save(widget.frame)
        [link] = (await widget.wait_for_message("ui/download-file"))["params"]["contents"]
        assert (link["type"], link["uri"], link["name"]) == ("resource_link", url, "täsk 1.png")
        assert (await fetch("GET", url)).content == BYTES[::-1]
        assert await widget.problems() == []


async def test_a_widget_opens_the_link_where_the_chat_saves_no_files(browser, server):
    async with open_widget(browser, server, "reverse", call=False) as widget:
        await widget.page.add_init_script(
            "addEventListener('message', ({data}) => delete data.result?.hostCapabilities?.downloadFile)"
        )
        await widget.reload()
        file = ABOUT | {"url": f"{server.url}/a.png"}
        assert await widget.frame.evaluate("(file) => bothways.host.saveFile(file)", file) is True
        assert (await widget.wait_for_message("ui/open-link"))["params"] == {"url": file["url"]}


@pytest.mark.parametrize("host", ["standard", "claude-desktop"])
async def test_a_widget_has_the_files_of_the_call_that_opened_it(browser, server, host):
    async with open_widget(browser, server, "reverse", {"file": {"name": "a.txt", "text": "abc"}}, host=host) as widget:
        await eventually(lambda: widget.frame.evaluate(f"{PUSHED}.map((each) => each.name)"), ["a.txt"])
        assert (await fetch("GET", await widget.frame.evaluate(f"{PUSHED}[0].url"))).text == "cba"


@pytest.mark.parametrize("body", [{"text": "яa"}, {"blob": "0Y9h"}])
async def test_a_file_that_is_only_embedded_as_on_stdio_is_saved_from_its_bytes(browser, server, body):
    about = {"uri": "file:///%D1%8F.txt", "mimeType": "text/plain"}
    async with open_widget(browser, server, "reverse", call=False) as widget:
        await widget.push_result({"content": [{"type": "resource", "resource": about | body}], "structuredContent": {}})
        await eventually(
            lambda: widget.frame.evaluate(f"{PUSHED}.map(({{name, size}}) => [name, size])"), [["я.txt", 3]]
        )
        assert await widget.frame.evaluate(f"bothways.host.saveFile({PUSHED}[0])") is True
        [saved] = (await widget.wait_for_message("ui/download-file"))["params"]["contents"]
        assert saved["resource"] == about | {"blob": "0Y9h"}


async def test_a_site_tool_takes_a_file_and_lists_the_files_that_it_gives(browser, server):
    async with open_page(browser, server) as page:
        sent = {"name": "täsk 1.png", "base64": base64.b64encode(BYTES).decode()}
        result = await call_site_tool(page, "reverse", {"file": sent})
    url = result["attachedFiles"][0].pop("url")
    assert result == {"size": 3_000_000, "attachedFiles": [ABOUT]}
    assert (await fetch("GET", url)).content == BYTES[::-1]


async def test_an_empty_file_and_a_blob_are_arguments_too(browser, server):
    read = """() => Promise.all([
        bothways.toFileArgument(new File([], 'none.txt')),
        bothways.toFileArgument(new Blob(['a'], {type: 'text/csv'}), 'a.csv'),
    ])"""
    async with open_page(browser, server) as page:
        assert await page.evaluate(read) == [
            {"name": "none.txt", "base64": ""},
            {"name": "a.csv", "base64": "YQ==", "media_type": "text/csv"},
        ]
