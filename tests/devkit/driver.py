"""Starts `bothways dev`, and uses its page as a developer does."""

import asyncio
import contextlib
import re

from playwright.async_api import Expect

from tests.support import run_server

PATIENCE = 60_000  # enough for a rebuild on a busy machine
_patient_expect = Expect()
_patient_expect.set_options(timeout=PATIENCE)


class _Assertions:
    """Playwright stops waiting if a cross-site frame is replaced just as it looks inside. These look again."""

    def __init__(self, locator):
        self._assertions = _patient_expect(locator)

    def __getattr__(self, name):
        assertion = getattr(self._assertions, name)

        async def check(*arguments, **options):
            try:
                await assertion(*arguments, **options)
            except AssertionError as error:
                if "Target page, context or browser has been closed" not in str(error):
                    raise
                await assertion(*arguments, **options)

        return check


expect = _Assertions


async def logged(running, pattern):
    async with asyncio.timeout(120):
        while not (found := re.search(pattern, running.log, re.M)):
            assert running.process.poll() is None, running.log
            await asyncio.sleep(0.05)
    return found


@contextlib.asynccontextmanager
async def run_dev(*arguments, port=0, **options):
    with run_server(*arguments, "--port", port, wait=False, **options) as running:
        running.url = (await logged(running, r"^Open +(\S+)\n"))[1]
        yield running


class Host:
    def __init__(self, page):
        self.page = page
        self.widget = page.locator("iframe[title^='Widget of']").last.content_frame.frame_locator("iframe")
        self.site = page.frame_locator("iframe[name=page]")
        self.model = self.region("Call as the model")
        self.result = self.region("What the model gets")

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    async def choose(self, label, option):
        await self.page.get_by_label(label, exact=True).select_option(option)

    async def become(self, user):
        await self.page.get_by_label("User", exact=True).fill(user)
        await self.page.keyboard.press("Enter")

    async def call(self, tool, **fields):
        await self.choose("Tool", tool)
        await self._submit(self.model, "Call", fields)

    async def run_site_tool(self, tool, **fields):
        await self.choose("Site tool", tool)
        await self._submit(self.region("Site tools"), "Run in the page", fields)

    async def _submit(self, form, button, fields):
        for name, value in fields.items():
            field = form.locator(f"[name='{name}']")
            is_choice = await field.evaluate("(field) => field.localName === 'select'")
            await (field.select_option(label=value) if is_choice else field.fill(value))
        await form.get_by_role("button", name=button, exact=True).click()

    async def in_widget(self, expression):
        return await self.widget.locator("body").evaluate(f"() => {expression}")


@contextlib.asynccontextmanager
async def open_host(browser, url):
    async with await browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        context.set_default_timeout(PATIENCE)
        page = await context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        await page.goto(url)
        yield Host(page)
        assert errors == []
