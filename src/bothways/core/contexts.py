"""Context managers that cannot swallow an error."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def never_suppressing(context: AbstractContextManager[T]) -> Iterator[T]:
    """A dependency that catches an error and does not raise it again must not turn a failure into a commit."""
    failure = None
    with context as value:
        try:
            yield value
        except BaseException as error:
            failure = error
            raise
    if failure:
        raise failure


@asynccontextmanager
async def never_suppressing_async(context: AbstractAsyncContextManager[T]) -> AsyncIterator[T]:
    failure = None
    async with context as value:
        try:
            yield value
        except BaseException as error:
            failure = error
            raise
    if failure:
        raise failure
