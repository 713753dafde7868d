"""Timers for limits that are set on every call and almost never reached.

The event loop's own cost a quick call more than its tool does. These share one, and fire up to `TICK` late.
"""

import asyncio
import contextvars
import math
import threading
from collections.abc import Callable
from time import monotonic
from types import TracebackType

TICK = 0.025
_local = threading.local()


class Timers:
    """One event loop's timers. A timer is known by its callback."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self._due: dict[Callable[[], object], float] = {}
        self._ticking = False

    def start(self, seconds: float, callback: Callable[[], object]) -> None:
        if seconds < math.inf:
            self._due[callback] = monotonic() + seconds
            if not self._ticking:
                self._ticking = True
                self.loop.call_later(TICK, self._tick, context=contextvars.Context())

    def cancel(self, callback: Callable[[], object]) -> None:
        self._due.pop(callback, None)

    def _tick(self) -> None:
        now = monotonic()
        due = [callback for callback, when in self._due.items() if when <= now]
        self._ticking = len(due) < len(self._due)
        if self._ticking:
            self.loop.call_later(TICK, self._tick)
        for callback in due:
            if self._due.pop(callback, None) is not None:
                callback()


def running_timers() -> Timers:
    """The running loop's. Before Python 3.12, asking asyncio for that loop is a system call."""
    timers: Timers | None = getattr(_local, "timers", None)
    if timers is None or not timers.loop.is_running():
        timers = _local.timers = Timers(asyncio.get_running_loop())
    return timers


class Deadline:
    """Like `asyncio.timeout`: cancels the block after `seconds`, and raises `error()` in its place.

    `may_expire` is asked when the time is up, and each second after that until it agrees.
    """

    __slots__ = ("_cancelling", "_error", "_expired", "_may_expire", "_seconds", "_task", "timers")

    def __init__(
        self, seconds: float, error: Callable[[], Exception], may_expire: Callable[[], bool] | None = None
    ) -> None:
        self._seconds = seconds
        self._error = error
        self._may_expire = may_expire
        self._expired = False
        self.timers = running_timers()

    def __enter__(self) -> "Deadline":
        self._task = task = asyncio.current_task(self.timers.loop)
        assert task
        self._cancelling = task.cancelling()
        self.timers.start(self._seconds, self.expire)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        self.timers.cancel(self.expire)
        task, self._task = self._task, None
        if self._expired and task and task.uncancel() <= self._cancelling and kind is asyncio.CancelledError:
            raise self._error() from None

    def expire(self, _: object = None) -> None:
        """End the block now. Call it from a callback, never from the block's own task."""
        if not self._task or self._expired:
            return
        if self._may_expire is None or self._may_expire():
            self._expired = True
            self._task.cancel()
        else:
            self.timers.start(1, self.expire)
