"""Building views, and waiting for them."""

import subprocess

from playwright.async_api import expect

from tests.support import ROOT

REACT_VIEW = ROOT / "web/client/tests/view"
PATIENCE = 30_000
STRIP_META = "addEventListener('message', ({data}) => { if (data.result?.content) delete data.result._meta })"
OUTCOME = "([name, args]) => bothways.call(name, args).catch(({code, message}) => ({code, message}))"


def build_view(source, folder):
    """Build on React itself, with the npm package that the wheel ships."""
    subprocess.run(["node", REACT_VIEW / "build.js", source, folder], check=True)
    return folder / "index.html"


async def ready(view, status="Ready"):
    await expect(view.get_by_role("status")).to_have_text(status, timeout=PATIENCE)


async def shows(view, *titles):
    await expect(view.get_by_role("listitem")).to_have_text(list(titles), timeout=PATIENCE)
