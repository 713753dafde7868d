import pytest

from tests.docs_site.sample import FILES, open_site, write


@pytest.fixture(scope="module")
async def site(tmp_path_factory):
    """The sample folder, for tests that do not change it."""
    async with open_site(write(tmp_path_factory.mktemp("sample"), FILES)) as site:
        yield site


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "manual", FILES)
