"""What a person does on either example."""

from contextlib import asynccontextmanager

from playwright.async_api import expect

from tests.support import assert_accessible

PHONE = {"color_scheme": "dark", "viewport": {"width": 320, "height": 640}}


@asynccontextmanager
async def signed_in(browser, url, name, **options):
    async with await browser.new_context(**options) as context:
        page = await context.new_page()
        await page.goto(url)
        await assert_accessible(page)
        await page.get_by_label("Name").fill(name)
        await page.get_by_label("Password").fill("sample")
        await page.get_by_role("button", name="Sign in").click()
        await page.get_by_role("button", name="Sign out").wait_for()
        await page.wait_for_load_state()
        yield page


async def assert_back_shows_the_login(page):
    await page.get_by_role("button", name="Sign out").click()
    await page.get_by_label("Password").wait_for()
    await page.go_back()
    await expect(page.get_by_label("Password")).to_be_visible()
    assert "next=" in page.url
