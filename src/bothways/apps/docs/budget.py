"""The daily limit on a model's tokens. It is counted in the database, so workers share it and a restart keeps it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import BigInteger, Text, column, table, text, update

from bothways import App

MIGRATIONS = Path(__file__).parent / "migrations"
_used = table("docs_model_tokens", column("site", Text), column("day", Text), column("tokens", BigInteger))
_OPEN_DAY = text("INSERT INTO docs_model_tokens (site, day, tokens) VALUES (:site, :day, 0) ON CONFLICT DO NOTHING")


@dataclass(frozen=True)
class TokenReservation:
    day: str
    tokens: int


class TokenBudget:
    def __init__(self, app: App, daily_tokens: int) -> None:
        self._app = app
        self._limit = daily_tokens

    def reserve(self, tokens: int) -> TokenReservation | None:
        """Count the most that a request can use, before it is sent. Returns None if that would pass the limit."""
        day = datetime.now(UTC).date().isoformat()
        fits = (_used.c.site == self._app.name, _used.c.day == day, _used.c.tokens <= self._limit - tokens)
        with self._app.transaction(write=True) as db:
            db.execute(_OPEN_DAY, {"site": self._app.name, "day": day})
            counted = db.execute(update(_used).where(*fits).values(tokens=_used.c.tokens + tokens)).rowcount
        return TokenReservation(day, tokens) if counted else None

    def settle(self, reservation: TokenReservation, used: int) -> None:
        """Replace the reserved count with the real one."""
        row = update(_used).where(_used.c.site == self._app.name, _used.c.day == reservation.day)
        with self._app.transaction(write=True) as db:
            db.execute(row.values(tokens=_used.c.tokens + (used - reservation.tokens)))
