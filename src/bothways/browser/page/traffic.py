"""A page's requests: holding the writes of a tool that claims to be read-only."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession

from bothways.browser.tasks import BackgroundTasks
from bothways.browser.text import shortened, well_formed

Event = dict[str, Any]
SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}
_MAX_REMEMBERED = 500
_AWAITED = {"Fetch", "XHR", "Document"}


@dataclass
class CallRequests:
    """The requests of one call."""

    decide: Callable[[str], Coroutine[Any, Any, bool]] | None
    """Whether a write may go, or None if the tool never claimed to be read-only."""
    marker: str | None = None
    """The name of the function that the page script runs the tool in. Tools older than the script have none."""
    awaits_all: bool = False
    """Whether the call waits for requests that its own stack does not lead to."""
    running: bool = True
    """False before the browser starts the tool and after its answer."""
    made_requests: bool = False
    loading: set[str] = field(default_factory=set)
    undecided: set[str] = field(default_factory=set)
    decisions: BackgroundTasks = field(default_factory=BackgroundTasks)
    ended: bool = False


class RequestMonitor:
    def __init__(self, session: CDPSession) -> None:
        self.watch: CallRequests | None = None
        self.tasks = BackgroundTasks()
        self._session = session
        self._intercepting = False
        self._bypassing = False
        self._routine: dict[object, None] = {}
        """The writes that each document has sent between calls, such as its autosave."""
        self._writes: dict[str, CallRequests | None] = {}
        """Recent writes by request id, each with the call that is to blame for it."""
        self._progress = asyncio.Event()

    async def enable(self) -> None:
        on = self._session.on
        on("Network.requestWillBeSent", self._announced)
        on("Network.loadingFinished", self._finished)
        on("Network.loadingFailed", self._finished)
        on("Fetch.requestPaused", self._paused)
        await asyncio.gather(
            self._session.send("Network.enable", {"maxTotalBufferSize": 0, "maxPostDataSize": 1}),
            self._session.send("Runtime.setAsyncCallStackDepth", {"maxDepth": 32}),
        )

    async def intercept(self) -> None:
        """Stays on for the tab's life: switching it on and off costs more than a whole call."""
        if not self._intercepting:
            await self._session.send("Fetch.enable")
            self._intercepting = True

    async def bypass_service_worker(self) -> None:
        """For one call. What a service worker sends on the page's behalf could not be held."""
        self._bypassing = True
        await self._session.send("Network.setBypassServiceWorker", {"bypass": True})

    def end_watch(self) -> None:
        self.watch = None
        if self._bypassing:
            self._bypassing = False
            self.tasks.start(self._session.send("Network.setBypassServiceWorker", {"bypass": False}))

    async def until(self, condition: Callable[[], object], seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self._progress.clear()
                    await self._progress.wait()

    def _announced(self, event: Event) -> None:
        watch, request_id = self.watch, event["requestId"]
        # A read does not wait for the page's other traffic, but a write's effects may come by any route.
        if watch and event.get("type") in _AWAITED and (watch.awaits_all or _came_from(event, watch)):
            watch.made_requests = True
            watch.loading.add(request_id)
        if event["request"]["method"] in SAFE_METHODS:
            return
        if watch is None:
            _remember(self._routine, (event["loaderId"], _label(event)), None)
        blamed = watch if watch and watch.decide and not self._unrelated(event, watch) else None
        if blamed and event["request"]["url"].startswith("http"):
            blamed.undecided.add(request_id)
        _remember(self._writes, request_id, blamed)
        self._progress.set()

    def _unrelated(self, event: Event, watch: CallRequests) -> bool:
        """A stack alone does not clear a write, since a tool can leave one for the page's own loop to send."""
        from_call = _came_from(event, watch)
        if not watch.running:
            return not from_call and "stack" in event["initiator"] and event.get("type") != "Document"
        return from_call is False and (event["loaderId"], _label(event)) in self._routine

    def _finished(self, event: Event) -> None:
        if self.watch:
            self.watch.loading.discard(event["requestId"])
            self.watch.undecided.discard(event["requestId"])
            self._progress.set()

    def _paused(self, event: Event) -> None:
        self.tasks.start(self._release(event, self.watch))

    async def _release(self, event: Event, running: CallRequests | None) -> None:
        request = {"requestId": event["requestId"]}
        if event["request"]["method"] in SAFE_METHODS or await self._may_write(event, running):
            await self._session.send("Fetch.continueRequest", request)
        else:
            await self._session.send("Fetch.failRequest", {**request, "errorReason": "Aborted"})

    async def _may_write(self, event: Event, running: CallRequests | None) -> bool:
        request_id = event.get("networkId", "")
        if running and running.decide and request_id not in self._writes:
            # The page's own report of the request, which says what sent it, can come second.
            running.undecided.add(request_id)
            await self.until(lambda: request_id in self._writes, 1)
            running.undecided.discard(request_id)
        watch = self._writes.get(request_id, running)
        self._progress.set()
        if watch is None or watch.decide is None:
            return True
        watch.undecided.discard(request_id)
        if watch.ended:
            return False
        decision = watch.decisions.start(watch.decide(_label(event)))
        await asyncio.wait([decision])
        return not decision.cancelled() and decision.result()


def _label(event: Event) -> str:
    request = event["request"]
    return shortened(well_formed(f"{request['method']} {request['url'].partition('?')[0]}"), 500)


def _came_from(event: Event, watch: CallRequests) -> bool | None:
    """Whether the request's stack, followed through promises and timers, leads to the call. None if unknown."""
    stack = event["initiator"].get("stack")
    if not stack or not watch.marker:
        return None
    while stack:
        if any(each["functionName"] == watch.marker for each in stack["callFrames"]):
            return True
        stack = stack.get("parent")
    return False


def _remember(recent: dict[Any, Any], key: object, value: object) -> None:
    recent[key] = value
    if len(recent) > _MAX_REMEMBERED:
        del recent[next(iter(recent))]
