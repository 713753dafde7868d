import pytest

from tests.auth.site import open_site


@pytest.fixture
async def site(tmp_path):
    """The todo app, with the accounts "first" and "second"."""
    async with open_site(tmp_path) as opened:
        yield opened


@pytest.fixture
async def any_site(tmp_path, database_url):
    """The same, on each database."""
    async with open_site(tmp_path, database_url=database_url) as opened:
        yield opened


@pytest.fixture
async def flow(site):
    """A registered client, and a browser that is signed in as "first"."""
    opened = site.flow("first")
    await opened.register()
    return opened


@pytest.fixture
def configure(monkeypatch):
    def set_variables(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"BOTHWAYS_{name.upper()}", value)

    return set_variables
