"""The context variables of a call's blocking steps."""

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from bothways.core.cancellation import Cancellation, current_cancellation

T = TypeVar("T")


class ThreadContext:
    """One context for all of a call's blocking steps, so that what one sets, the next one sees."""

    __slots__ = ("_in_task", "cancellation", "run")

    def __init__(self, seconds: float) -> None:
        self.cancellation = Cancellation(seconds)
        self._in_task = copy_context()
        self.run = self._in_task.copy().run
        self.run(current_cancellation.set, self.cancellation)

    def updated(self, work: Callable[[], T], *, without: ContextVar[Any]) -> Callable[[], T]:
        """`work`, made to see the variables that async steps have set since the last blocking one."""
        before, self._in_task = self._in_task, copy_context()
        changes = [
            (variable, value)
            for variable, value in self._in_task.items()
            if variable is not without and (variable not in before or before[variable] is not value)
        ]

        def run() -> T:
            for variable, value in changes:
                variable.set(value)
            return work()

        return run
