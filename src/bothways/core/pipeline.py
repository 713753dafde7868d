"""The one path that every call takes, whatever surface it came by."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext, suppress
from typing import Any, Protocol
from weakref import WeakValueDictionary

from bothways.core.caller import Caller, InputRequired
from bothways.core.errors import ToolError
from bothways.core.log import call_line, unexpected
from bothways.core.reply import Outcome
from bothways.core.tool import Tool

THREADS = 40


class Storage(Protocol):
    handle: type
    """The type that a tool annotates a parameter with to get the transaction."""

    def transaction(self, *, write: bool = False) -> AbstractContextManager[Any]: ...
    def changed(self, *audiences: str) -> None: ...
    def revision(self, db: Any, user_id: str) -> int: ...


class Pipeline:
    def __init__(
        self,
        tools: Mapping[str, Tool],
        storage: Storage,
        *,
        admit: Callable[[Caller], None],
        log: Callable[[str], None],
        timeout: float,
        passthrough_errors: tuple[type[Exception], ...] = (),
    ) -> None:
        """`admit` raises to refuse a call. Tools with native results may raise `passthrough_errors` errors."""
        self.tools = tools
        self._storage = storage
        self._admit = admit
        self._log = log
        self._timeout = timeout
        self._passthrough_errors = passthrough_errors
        self._threads = ThreadPoolExecutor(THREADS, "bothways-tool")
        self._write_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def call(
        self,
        name: str,
        arguments: Any,
        caller: Caller,
        *,
        provided: Mapping[type, Any] | None = None,
        cancelled: asyncio.Future[None] | None = None,
    ) -> Outcome:
        """Authorize, validate, run and log. Raises `ToolError`, or a `InputRequired` for the surface to put."""
        started, status = time.perf_counter(), "cancelled"
        tool = self.tools.get(name)
        try:
            if tool is None or caller.surface not in tool.surfaces:
                raise ToolError("not_found", f"There is no tool named {name[:64]!r} here. List the tools again.")
            if refusal := tool.access.refusal(caller._user):
                raise refusal
            self._admit(caller)
            keywords = tool.signature.parse(arguments)
            for parameter, kind in tool.signature.injected.items():
                keywords[parameter] = caller if kind is Caller else (provided or {}).get(kind)
            outcome = await self._run(_Run(tool, keywords, caller, self._storage), cancelled)
            status = "ok"
            return outcome
        except InputRequired:
            status = "asked"
            raise
        except ToolError as error:
            status = "cancelled" if cancelled and cancelled.done() else error.code
            raise
        except (Exception, SystemExit) as error:
            status = "internal"
            if tool and tool.signature.is_native and isinstance(error, self._passthrough_errors):
                raise
            raise unexpected(f"The tool {name}") from None
        finally:
            # An unknown name is the caller's text, so it stays out of the log.
            self._log(call_line(name if tool else None, caller, status, time.perf_counter() - started))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _run(self, run: "_Run", cancelled: asyncio.Future[None] | None) -> Outcome:
        limit = asyncio.timeout(self._timeout)

        def stop(_: object) -> None:
            with suppress(RuntimeError):  # the call has just ended
                limit.reschedule(0)

        thread = None
        try:
            async with limit:
                if cancelled:
                    cancelled.add_done_callback(stop)
                if not run.tool.signature.is_async:
                    async with self._write_lock(run):
                        thread = self._threads.submit(contextvars.copy_context().run, run.in_thread)
                        return await asyncio.wrap_future(thread)
                outcome = run.tool.signature.encode(await run.tool.function(**run.keywords))
        except asyncio.CancelledError:
            run.abandon()
            raise
        except TimeoutError:
            if not limit.expired():
                raise
            if run.abandon() or thread is None:
                raise self._stopped(run, cancelled=bool(cancelled and cancelled.done())) from None
            return await asyncio.wrap_future(thread)  # too late to stop: it is being saved
        if not run.tool.hints.read_only:
            await asyncio.to_thread(run.announce, outcome)
        return outcome

    def _write_lock(self, run: "_Run") -> AbstractAsyncContextManager[object]:
        """One user's writes take turns anyway. Here they wait without holding a thread or a connection."""
        if run.tool.hints.read_only or not run.handles:
            return nullcontext()
        return self._write_locks.setdefault(run.caller.id, asyncio.Lock())

    def _stopped(self, run: "_Run", *, cancelled: bool) -> ToolError:
        cause = "was cancelled" if cancelled else f"took more than its {self._timeout:g} seconds"
        unsaved = run.handles or run.tool.hints.read_only
        effect = "Nothing was saved." if unsaved else "It may have had an effect: read before you try again."
        return ToolError("timeout", f"The call {cause}. {effect}")


class _Run:
    """One run of a tool. A thread cannot be killed, so giving up and committing race, and just one wins."""

    def __init__(self, tool: Tool, keywords: dict[str, Any], caller: Caller, storage: Storage) -> None:
        self.tool = tool
        self.keywords = keywords
        self.handles = [name for name, kind in tool.signature.injected.items() if kind is storage.handle]
        self.caller = caller
        self._storage = storage
        self._decided = threading.Lock()

    def abandon(self) -> bool:
        """Forbid the commit. False if it has begun."""
        self.caller.cancelled = True
        return self._decided.acquire(blocking=False)

    def in_thread(self) -> Outcome:
        write = not self.tool.hints.read_only
        if not self.handles:
            outcome = self.tool.signature.encode(self.tool.function(**self.keywords))
            if write:
                self._decided.acquire(blocking=False)
                self.announce(outcome)
            return outcome
        with self._storage.transaction(write=write) as db:
            # Raised first: its row lock puts one user's writes in order on PostgreSQL, as on SQLite.
            revision = self._raise_revision(db) if write else None
            outcome = self.tool.signature.encode(self.tool.function(**self.keywords | dict.fromkeys(self.handles, db)))
            outcome.revision = revision
            if not self._decided.acquire(blocking=False):
                raise ToolError("timeout", "The caller has given up.")
        return outcome

    def announce(self, outcome: Outcome) -> None:
        """Tell pages of a write to the app's own storage. It is saved, so a failure here is no failed call."""
        with suppress(ToolError), self._storage.transaction(write=True) as db:
            outcome.revision = self._raise_revision(db)

    def _raise_revision(self, db: Any) -> int:
        self._storage.changed(self.caller.id)
        return self._storage.revision(db, self.caller.id)
