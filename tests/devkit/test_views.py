"""A new React project with a second view, built as `bothways dev` builds it."""

import runpy
import shutil
from pathlib import Path

import pytest

from bothways import SetupError
from bothways.devkit.dev import vite
from bothways.devkit.new import create
from bothways.testing import serve
from bothways.testing.browser import open_page, open_widget
from tests.devkit.driver import expect
from tests.support import ROOT

ADD_SCRIPT = "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}))"


@pytest.fixture
def folder(tmp_path):
    """With this repository's npm packages, in place of an install."""
    folder = tmp_path / "shop"
    create(folder, plain=False)
    (folder / "node_modules").mkdir()
    for package in (*(ROOT / "web/node_modules").glob("[!.]*"), folder / "vendor/bothways"):
        (folder / "node_modules" / package.name).symlink_to(package)
    return folder


def show_toasts() -> None:
    """Show the second view."""


async def test_each_view_is_one_file_and_its_libraries_look_the_same_on_the_page_and_in_a_chat(browser, folder):
    shutil.copy(Path(__file__).parent / "second_view/toasts.tsx", folder / "src")
    (folder / "toasts.html").write_text((folder / "index.html").read_text().replace("main.tsx", "toasts.tsx"))
    await vite.build(folder)
    assert {file.name for file in (folder / "dist").iterdir()} == {"index.html", "toasts.html"}

    app = runpy.run_path(folder / "app.py")["app"]
    view = app.view("toasts", folder / "dist/toasts.html", path="/toasts/{rest:path}")
    app.tool(read_only=True, view=view)(show_toasts)
    async with (
        serve(app) as server,
        open_page(browser, server, "/toasts/any/route") as page,
        open_widget(browser, server, "show_toasts") as widget,
    ):
        for shown in (page, widget.frame):
            await shown.get_by_role("button", name="Open").click()
            await expect(shown.get_by_role("dialog")).to_contain_text("Nothing here yet.")
            await expect(shown.locator("[data-sonner-toaster]")).to_have_css("position", "fixed")
            await expect(shown.locator("body")).to_have_css("overflow", "hidden")
        await widget.frame.wait_for_function("() => innerHeight === 400")
        assert await widget.problems() == []
        await page.evaluate(ADD_SCRIPT)
        assert await page.evaluate("window.ran") is None


async def test_a_failed_build_names_the_mistake_without_vites_own_stack(folder):
    (folder / "src/main.tsx").write_text("<")
    with pytest.raises(SetupError) as raised:
        await vite.build(folder)
    heading, first, *rest = str(raised.value).splitlines()
    assert (heading, "Unexpected token" in first) == ("The view did not build.", True)
    assert "src/main.tsx" in rest[0]
    assert len(rest) < 8
