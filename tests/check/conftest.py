import pytest

from tests.check.fake_server import FakeServer, listening


@pytest.fixture(scope="module")
async def running():
    server = FakeServer()
    async with listening(server) as url:
        yield server, url


@pytest.fixture
async def fake(running):
    server, url = running
    return server.reset(url)
