"""Limits on how often one caller may call, and how many streams may stay open."""

import ipaddress
import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.requests import HTTPConnection

from bothways.core.caller import Caller
from bothways.core.errors import ToolError
from bothways.settings import Settings

USERS_OF_AN_ADDRESS = 50


def client_address(connection: HTTPConnection) -> str:
    """The address that a client is counted under. One IPv6 customer has a whole /64."""
    client = connection.scope.get("client")
    host = str(client[0]) if client else ""
    return _ipv6_network(host) if ":" in host else host


@lru_cache(maxsize=1024)
def _ipv6_network(host: str) -> str:
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


class Limits:
    """Counted per process. Anonymous callers are told apart by address."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rate = RateLimitItemPerMinute(settings.rate_limit)
        self._shared_rate = RateLimitItemPerMinute(settings.rate_limit * USERS_OF_AN_ADDRESS)
        self._counts = FixedWindowRateLimiter(MemoryStorage())
        self._streams: Counter[str] = Counter()
        self._open = 0

    def admit(self, caller: Caller, allowance: str = "calls", subject: object = None) -> None:
        """Count a request. Tools' `calls`, widgets' `polls` and routes' `requests` have an allowance each.

        All of a chat host's anonymous users come from its few addresses. So for polls, and where the host names its
        user as `subject`, the address gets a larger allowance. A subject is only a claim, so that one still holds.
        """
        if not self._rate.amount:
            return None
        key = _key(caller)
        if caller.signed_in or not (subject or allowance == "polls"):
            return self._count(self._rate, allowance, key)
        own = (allowance, key, str(hash(str(subject))))
        if subject and not self._counts.test(self._rate, *own):
            raise self._refusal(self._rate, *own)
        self._count(self._shared_rate, allowance, key)
        return self._count(self._rate, *own) if subject else None

    def _count(self, rate: RateLimitItem, *key: str) -> None:
        if not self._counts.hit(rate, *key):
            raise self._refusal(rate, *key)

    def _refusal(self, rate: RateLimitItem, *key: str) -> ToolError:
        wait = max(1, math.ceil(self._counts.get_window_stats(rate, *key).reset_time - time.time()))
        return ToolError("rate_limited", f"The limit is {rate.amount} {key[0]} a minute. Try again in {wait} seconds.")

    @contextmanager
    def stream(self, caller: Caller) -> Iterator[None]:
        key = _key(caller)
        if self._streams[key] >= self._settings.max_streams_per_caller:
            raise ToolError("rate_limited", f"One caller may hold {self._settings.max_streams_per_caller} streams.")
        if self._open >= self._settings.max_streams:
            raise ToolError("rate_limited", f"This server holds its limit of {self._settings.max_streams} streams.")
        self._streams[key] += 1
        self._open += 1
        try:
            yield
        finally:
            self._open -= 1
            self._streams[key] -= 1
            if not self._streams[key]:
                del self._streams[key]


def _key(caller: Caller) -> str:
    return f"user {caller.id}" if caller.signed_in else f"address {caller.address}"
