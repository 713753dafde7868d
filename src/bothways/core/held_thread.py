"""One thread, kept for a call whose blocking context managers must be entered and left in the same thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from bothways.core.log import logger

T = TypeVar("T")


class _Abandoned(Exception):
    """Raised inside what a cancelled call has left open."""


class HeldThread:
    def __init__(self, start: Callable[[Callable[[], None]], object]) -> None:
        """`start` runs a function in a new thread."""
        self._queue: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._open: list[AbstractContextManager[Any]] = []
        start(self._serve)

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        future: Future[T] = Future()
        self._queue.put((work, future))
        return asyncio.wrap_future(future)

    async def enter(self, make: Callable[[], AbstractContextManager[T]]) -> T:
        def enter() -> T:
            manager = make()
            value = manager.__enter__()
            self._open.append(manager)
            return value

        return await self.run(enter)

    async def leave(self, kind: Any, error: Any, traceback: Any) -> None:
        """Leave what was entered last. After a cancellation the thread may be busy, so that waits for `release`."""
        if kind is not asyncio.CancelledError:
            await self.run(lambda: self._open.pop().__exit__(kind, error, traceback))

    def release(self) -> None:
        self._queue.put(None)

    def _serve(self) -> None:
        for work, future in iter(self._queue.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(RuntimeError(error) if isinstance(error, StopIteration) else error)
        try:
            with suppress(_Abandoned), ExitStack() as stack:
                for manager in self._open:
                    stack.push(manager)
                raise _Abandoned("The call was cancelled, or ran out of time.")
        except Exception:
            logger.exception("A dependency failed to close")
