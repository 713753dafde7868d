"""Running an app's `@app.topics` functions, inside a transaction that is already open."""

import asyncio
import inspect
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, contextmanager
from typing import Any

from bothways.core.caller import Caller
from bothways.core.errors import AsRefusal, ToolError
from bothways.core.injection import Overrides, Plan, Values

TOPIC = "\x1f"
"""The prefix that keeps a topic's name apart from users' ids."""
MAX_TOPIC_LENGTH = 200
_REFUSALS = ("unauthenticated", "forbidden", "not_found")


def topic_audiences(topics: Iterable[str]) -> list[str]:
    names = [topics] if isinstance(topics, str) else [str(each) for each in topics]
    for name in names:
        if not 0 < len(name) <= MAX_TOPIC_LENGTH or "\0" in name:
            raise ValueError(f'A topic is 1 to {MAX_TOPIC_LENGTH} characters with no NUL, such as "team:7".')
    return [TOPIC + name for name in names]


class Topics:
    """Gives the audiences that a caller follows. Call it from a thread: async steps are sent to `loop`."""

    def __init__(
        self,
        plans: Sequence[Plan],
        overrides: Overrides,
        provided: Values,
        handle: type,
        as_refusal: AsRefusal,
    ) -> None:
        self._plans = plans
        self._overrides = overrides
        self._provided = provided
        self._handle = handle
        self._as_refusal = as_refusal
        self._loop = asyncio.get_running_loop()

    def __call__(self, db: Any, caller: Caller) -> set[str]:
        audiences: set[str] = set()
        for plan in self._plans:
            try:
                audiences.update(self._run(plan, {Caller: caller, self._handle: db, **self._provided}))
            except Exception as error:
                # A dependency that turns this caller away, as it would from a tool, leaves nothing to follow.
                refusal = error if isinstance(error, ToolError) else self._as_refusal(error)
                if refusal is None or refusal.code not in _REFUSALS:
                    raise
        return audiences

    def _run(self, plan: Plan, values: Values) -> list[str]:
        if self._overrides and plan.steps:
            plan = plan.overridden(self._overrides)
        with ExitStack() as stack:
            for step in plan.steps:
                made = step.call(values)
                if step.is_context:
                    values[step] = stack.enter_context(self._blocking(made) if step.is_async else made)
                else:
                    values[step] = self._result(made)
            return topic_audiences(self._result(plan.last.call(values)) or ())
        return []  # a dependency has swallowed the error

    def _result(self, made: Awaitable[Any] | Any) -> Any:
        return asyncio.run_coroutine_threadsafe(made, self._loop).result() if inspect.iscoroutine(made) else made

    @contextmanager
    def _blocking(self, context: AbstractAsyncContextManager[Any]) -> Iterator[Any]:
        value = self._result(context.__aenter__())
        try:
            yield value
        finally:
            self._result(context.__aexit__(None, None, None))
