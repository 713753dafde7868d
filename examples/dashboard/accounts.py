"""The site's own accounts and sessions. Both accounts are sample data, and sessions end with the process."""

import secrets
from dataclasses import dataclass

from starlette.requests import HTTPConnection

COOKIE = "dashboard_session"
SAMPLE_PASSWORD = "sample"


@dataclass(frozen=True)
class Account:
    name: str
    regions: tuple[str, ...]  # whose sales it may see


ACCOUNTS = {"manager": Account("manager", ("North", "South")), "north": Account("north", ("North",))}
_sessions: dict[str, Account] = {}


def sign_in(name: str, password: str) -> str | None:
    if name not in ACCOUNTS or not secrets.compare_digest(password.encode(), SAMPLE_PASSWORD.encode()):
        return None
    token = secrets.token_urlsafe()
    _sessions[token] = ACCOUNTS[name]
    return token


def sign_out(connection: HTTPConnection) -> None:
    _sessions.pop(connection.cookies.get(COOKIE, ""), None)


def current_account(connection: HTTPConnection) -> Account | None:
    return _sessions.get(connection.cookies.get(COOKIE, ""))
