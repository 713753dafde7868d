"""What every sign-in page must pass."""

from playwright.async_api import expect

from tests.support import assert_accessible

PHONE = {"width": 320, "height": 600}


async def check_page(page, url, text):
    """`text` shows that this is the page that was meant, and not an error in its place."""
    await page.goto(url)
    await expect(page.get_by_role("main")).to_contain_text(text)
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], url
    for scheme in ("light", "dark"):
        await page.emulate_media(color_scheme=scheme)
        await assert_accessible(page)
