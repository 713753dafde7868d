import app as project
import pytest

pytest_plugins = ["bothways.testing.plugin"]


@pytest.fixture
def app():
    return project.app
