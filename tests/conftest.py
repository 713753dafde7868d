import shutil

import pytest
from playwright.async_api import async_playwright


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
async def browser():
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--enable-features=WebMCP"]
        )
        yield chromium
        await chromium.close()
