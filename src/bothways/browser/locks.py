"""A lock between processes that ends with its holder, however that ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def try_lock(path: Path, seconds: float = 0) -> Iterator[bool]:
    """Hold the lock if it becomes free within `seconds`, and say whether it did."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path, timeout=seconds, mode=0o600, thread_local=False))
        except Timeout:
            held = False
        else:
            held = True
        yield held
