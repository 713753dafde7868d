"""Waiting on a browser that may never answer."""

import asyncio
from collections.abc import Awaitable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from playwright.async_api import Error as PlaywrightError

T = TypeVar("T")


class DocumentGone(Exception):
    """What was awaited lost its document. The argument says how."""


async def unless(gone: asyncio.Future[str], work: Awaitable[T]) -> T:
    """Await `work`, or raise `DocumentGone`: a crashed or frozen page answers nothing."""
    task = asyncio.ensure_future(work)
    try:
        either: list[asyncio.Future[Any]] = [task, gone]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise DocumentGone(gone.result())
        return task.result()
    finally:
        if task is not work and task.cancel():
            await asyncio.wait([task], timeout=2)  # its clean-up may be what stops a tool


def settle(future: asyncio.Future[T], value: T) -> None:
    """Resolve a future, unless something else came first."""
    if not future.done():
        future.set_result(value)


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]


class BackgroundTasks:
    """Tasks started by events. Any of them may find that its page has closed."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._done)
        return task

    def _done(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, PlaywrightError | DocumentGone | TimeoutError):
            task.get_loop().call_exception_handler({"message": "Browser host task failed", "exception": error})

    async def finished(self, seconds: float | None = None) -> None:
        """Wait for the tasks, and those that they start, for at most this long."""
        try:
            async with asyncio.timeout(seconds):
                while self._tasks:
                    await asyncio.wait(self._tasks)
        except TimeoutError:
            pass

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def close(self) -> None:
        self.cancel()
        await self.finished(5)


@contextmanager
def paused(clock: asyncio.Timeout) -> Iterator[None]:
    """Stop a timeout's clock for a while: a person's time to think is not the program's."""
    now = asyncio.get_running_loop().time
    deadline = None if clock.expired() else clock.when()
    if deadline is None:
        yield
        return
    left = deadline - now()
    clock.reschedule(None)
    try:
        yield
    finally:
        with suppress(RuntimeError):  # what it timed has ended
            clock.reschedule(now() + left)
