"""Keeping the index up to date: once at start-up, then whenever the files change."""

import logging
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

import watchfiles
from anyio import CancelScope, to_thread
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from bothways.apps.docs.library import Library

logger = logging.getLogger("bothways.docs")

BATCH = 50  # files in one transaction
BAR_FROM = 200  # files; fewer take no time worth showing
RESCAN = 30  # seconds. Network drives and some container mounts send no events.


@asynccontextmanager
async def following(library: Library, home: Path, on_change: Callable[[], None]) -> AsyncIterator[None]:
    await to_thread.run_sync(library.open, home)
    follower = _Follower(library, on_change)
    try:
        await to_thread.run_sync(follower.catch_up, abandon_on_cancel=True)  # `stop` then ends it
        follower.start()
        yield
    finally:
        follower.stop.set()
        with CancelScope(shield=True):
            if follower.is_alive():
                await to_thread.run_sync(follower.join)
        library.index.close()


class _Follower(threading.Thread):
    def __init__(self, library: Library, on_change: Callable[[], None]) -> None:
        super().__init__(name="docs-follower", daemon=True)
        self.stop = threading.Event()
        self._library = library
        self._on_change = on_change
        self._warned: set[str] = set()

    def catch_up(self) -> bool:
        """Index what differs, and say whether anything did."""
        index = self._library.index
        files = list(index.outdated().items())
        columns = ("Indexing", BarColumn(), MofNCompleteColumn(), "pages", TimeRemainingColumn(True, True))
        with Progress(
            *columns, console=Console(stderr=True, quiet=len(files) < BAR_FROM), disable=len(files) < BAR_FROM
        ) as bar:
            task = bar.add_task("", total=len(files))
            for start in range(0, len(files), BATCH):
                if self.stop.is_set():
                    break
                index.update(batch := files[start : start + BATCH])
                bar.advance(task, len(batch))
        warnings = index.warnings()
        for warning in sorted(warnings - self._warned):
            logger.warning("%s", warning)
        self._warned = warnings
        self._library.catalog()  # built now, so that no visitor waits for it
        return bool(files)

    def run(self) -> None:
        for _ in self._moments():
            try:
                if self.catch_up():
                    self._on_change()
            except Exception:
                logger.exception("The index could not be updated. The next change tries again.")

    def _moments(self) -> Iterator[None]:
        """Yields whenever the files may have changed."""
        due = 0.0  # the first look covers the time between start-up and the first event
        try:
            for changes in watchfiles.watch(
                self._library.folder.root,
                watch_filter=self._matters,
                stop_event=self.stop,
                rust_timeout=500,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                if changes or time.monotonic() >= due:
                    due = time.monotonic() + RESCAN
                    yield
        except (OSError, RuntimeError) as error:
            logger.warning("The folder cannot be watched (%s), so it is read every 2 seconds.", error)
            while not self.stop.wait(2):
                yield

    def _matters(self, change: watchfiles.Change, path: str) -> bool:
        return self._library.folder.may_hold_pages(Path(path))
