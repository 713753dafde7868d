"""Timers for limits that are set on every call and almost never reached.

The event loop's own cost a quick call more than its tool does. These share one, and fire up to `TICK` late.
"""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from types import TracebackType

TICK = 0.025
_local = threading.local()


class _Clock:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.timers: dict[Timer, float] = {}
        self.ticking = False

    def tick(self) -> None:
        now = self.loop.time()
        due = [timer for timer, when in self.timers.items() if when <= now]
        self.ticking = len(due) < len(self.timers)
        if self.ticking:
            self.loop.call_later(TICK, self.tick)
        for timer in due:
            if self.timers.pop(timer, None) is not None:
                timer.callback()


class Timer:
    """Calls back on the running loop, unless it is cancelled first."""

    __slots__ = ("_timers", "callback")

    def __init__(self, seconds: float, callback: Callable[[], object]) -> None:
        loop = asyncio.get_running_loop()
        clock = getattr(_local, "clock", None)
        if clock is None or clock.loop is not loop:
            clock = _local.clock = _Clock(loop)
        self.callback = callback
        self._timers = clock.timers
        if seconds != float("inf"):
            clock.timers[self] = loop.time() + seconds
            if not clock.ticking:
                clock.ticking = True
                loop.call_later(TICK, clock.tick, context=contextvars.Context())

    def cancel(self) -> None:
        self._timers.pop(self, None)


class Deadline:
    """Like `asyncio.timeout`: cancels the block after `seconds`, and raises `error()` in its place.

    `may_expire` is asked when the time is up, and each second after that until it agrees.
    """

    __slots__ = ("_cancelling", "_error", "_may_expire", "_seconds", "_task", "_timer", "expired")

    def __init__(
        self, seconds: float, error: Callable[[], Exception], may_expire: Callable[[], bool] | None = None
    ) -> None:
        self._seconds = seconds
        self._error = error
        self._may_expire = may_expire
        self.expired = False

    def __enter__(self) -> "Deadline":
        self._task = task = asyncio.current_task()
        assert task
        self._cancelling = task.cancelling()
        self._timer = Timer(self._seconds, self._time_up)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        self._timer.cancel()
        task, self._task = self._task, None
        if self.expired and task and task.uncancel() <= self._cancelling and kind is asyncio.CancelledError:
            raise self._error() from None

    def _time_up(self) -> None:
        self.expire()
        if not self.expired:
            self._timer = Timer(1, self._time_up)

    def expire(self, _: object = None) -> None:
        """End the block now. Call it from a callback, never from the block's own task."""
        if self._task and not self.expired and (self._may_expire is None or self._may_expire()):
            self.expired = True
            self._task.cancel()
