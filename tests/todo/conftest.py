from datetime import UTC, datetime, timedelta

import pytest

from bothways.apps.todo import app, clock
from bothways.testing import serve


class Calendar:
    """Stands in for the server's clock. It starts on a Wednesday, and each reading is a little later."""

    def __init__(self):
        self.moment = datetime(2027, 3, 10, 12, tzinfo=UTC)

    def now(self):
        self.moment += timedelta(milliseconds=1)
        return self.moment


@pytest.fixture
def calendar(monkeypatch):
    calendar = Calendar()
    monkeypatch.setattr(clock, "now", calendar.now)
    monkeypatch.setattr(clock, "server_zone", lambda: "UTC")
    return calendar


@pytest.fixture
async def server(calendar):
    async with serve(app) as server:
        yield server
