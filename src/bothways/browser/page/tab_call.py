"""One running call in a tab: its timeout, the dialogs and requests that it causes, and what it changes."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from playwright.async_api import Dialog
from playwright.async_api import Error as PlaywrightError

from bothways.browser.models import CallStopped, Changes, refused, unknown
from bothways.browser.page.documents import FrameDocument
from bothways.browser.page.tabs import LiveTab, Tabs
from bothways.browser.page.traffic import CallRequests
from bothways.browser.review.rules import Review
from bothways.browser.tasks import DocumentGone, first_line, paused, unless
from bothways.browser.text import shortened, well_formed

_MAX_DIALOGS = 10
_MAX_LISTED = 20


class TabCall:
    def __init__(self, tabs: Tabs, tab: LiveTab, review: Review, seconds: float) -> None:
        self.tabs = tabs
        self.tab = tab
        self.started = False
        """Set just before the page is told to act. Until then, a failure means that nothing ran."""
        self.note: str | None = None
        self.invalid_fields: list[str] = []
        """The browser's complaints, if it stopped a form from being sent."""
        self.review = review
        self.seconds = seconds
        self._clock = asyncio.timeout(None)
        self._one_question = asyncio.Lock()
        self._watch = CallRequests(None)
        self._refusal: CallStopped | None = None
        self._allowed: set[str] = set()
        self._dialogs: list[str] = []
        self._text: dict[str, Any] = {}
        self._before = self._state()

    async def run(self, work: Callable[["TabCall"], Awaitable[Any]]) -> Any:
        """Do the work, once. Whatever goes wrong becomes a `CallStopped` that says whether it may have run."""
        try:
            async with asyncio.timeout(self.seconds):
                await self.tab.call_lock.acquire()
        except TimeoutError:
            raise refused("The tab is busy with another call. Try again when it has ended.") from None
        try:
            self.review.require_open()
            self._before = self._state()
            self.tab.on_dialog = self._on_dialog
            async with self._clock:
                self._clock.reschedule(asyncio.get_running_loop().time() + self.seconds)
                output = await unless(self.tab.ended, work(self))
        except (CallStopped, TimeoutError, DocumentGone, PlaywrightError) as error:
            raise self._refusal or self._explain(error) from None
        finally:
            self._end()
        if self._refusal:
            raise self._refusal
        return output

    async def watch_requests(self, hold_writes: bool, marker: str | None = None) -> CallRequests:
        self._watch = CallRequests(self._decide_request if hold_writes else None, marker, awaits_all=not hold_writes)
        for target in list(self.tab.targets.values()):
            if hold_writes:
                await target.traffic.intercept()
            target.traffic.watch = self._watch
        return self._watch

    async def begin_action(self, document: FrameDocument) -> None:
        """Get ready to act on the page as a person would. An action that seems to read has its writes held."""
        hold_writes = self.review.subject.call.tool.kind == "read"
        began = await document.script("begin", None)
        target = self.tab.target_of(document)
        if hold_writes and target and isinstance(began, dict) and began.get("serviceWorker"):
            await target.traffic.bypass_service_worker()
        (await self.watch_requests(hold_writes)).awaits_all = True

    async def finish_action(self, document: FrameDocument, expect_rendering: bool = False) -> None:
        # The action went through Playwright's connection. A round trip on ours brings in the requests that it made.
        with contextlib.suppress(DocumentGone, PlaywrightError):
            await document.evaluate("0")
        self._watch.made_requests |= expect_rendering
        await self.finish(document)

    async def finish(self, document: FrameDocument, navigating: Callable[[], bool] = lambda: False) -> None:
        """After the answer: decide on writes that are under way, then see what became of the page."""
        watch, target = self._watch, self.tab.target_of(document)
        watch.running = False
        if target and watch.undecided:
            await target.traffic.until(lambda: not watch.undecided, 2)
        await watch.decisions.finished()
        self._clock.reschedule(None)  # the answer is in, and nothing below may lose it
        if target and watch.loading:
            await target.traffic.until(lambda: not watch.loading, 1)
        with contextlib.suppress(DocumentGone, PlaywrightError, TimeoutError):
            text = await asyncio.wait_for(document.script("end", watch.made_requests), 2)
            self._text = _page_changes(text)
            self.invalid_fields = _lines(text, "invalid")
        if navigating():
            await asyncio.wait([document.gone], timeout=3)
        await watch.decisions.finished()
        if document.gone.done() and not self.tab.ended.done():
            self._text = {}
            await self.tab.loaded()

    def changes(self) -> Changes:
        (url, tools, tabs), (old_url, old_tools, old_tabs) = self._state(), self._before
        return Changes(
            url=None if url == old_url else shortened(well_formed(url), 2000),
            tools_added=sorted({name for _, name in tools - old_tools})[:100],
            tools_removed=sorted({name for _, name in old_tools - tools})[:100],
            tabs_opened=sorted(tabs - old_tabs),
            dialogs=self._dialogs,
            **self._text,
        )

    def _state(self) -> tuple[str, set[tuple[str, str]], set[int]]:
        tools = {(each.document.origin, each.name) for each in self.tab.registrations()}
        return self.tab.page.url, tools, set(self.tabs.open)

    def _explain(self, error: Exception) -> CallStopped:
        if isinstance(error, CallStopped):
            return error
        if isinstance(error, TimeoutError):
            what = f"no answer came in {self.seconds:g} seconds"
            what += f" ({self.note})" if self.note else ""
            what += ", and the tool was told to stop" if self.started else "; the page may be showing a dialog"
        else:
            what = self.tab.ended.result() if self.tab.ended.done() else first_line(error)
        return unknown(what) if self.started else refused(f"Nothing ran: {what}.")

    def _end(self) -> None:
        self._watch.ended = True
        self._watch.decisions.cancel()
        for target in self.tab.targets.values():
            target.traffic.end_watch()
        self.tab.on_dialog = None
        self.tab.call_lock.release()

    async def _with_clock_stopped(self, decide: Callable[[], Awaitable[None]]) -> None:
        async with self._one_question:
            with paused(self._clock):
                await decide()

    async def _decide_request(self, request: str) -> bool:
        async def decide() -> None:
            try:
                # After one "no", a retry is stopped without a question. One "yes" lasts for the call.
                if self._refusal is None and request not in self._allowed:
                    await self.review.held_request(request)
                    self._allowed.add(request)
            except CallStopped as stop:
                self._refusal = CallStopped("failed", f"A request was stopped. {stop.message}")

        await self._with_clock_stopped(decide)
        return self._refusal is None

    def _on_dialog(self, dialog: Dialog) -> None:
        decision = self._watch.decisions.start(self._decide_dialog(dialog))
        self.tabs.background.start(self._close_dialog(dialog, decision))

    async def _decide_dialog(self, dialog: Dialog) -> bool:
        if len(self._dialogs) >= _MAX_DIALOGS:
            return False
        message = shortened(well_formed(dialog.message), 500)
        accepted = dialog.type == "alert"
        if dialog.type in ("confirm", "beforeunload") and self._refusal is None:
            words = message or "Leave this page? Changes may not be saved."
            try:
                await self._with_clock_stopped(partial(self.review.dialog, words))
                accepted = True
            except CallStopped as stop:
                self._refusal = CallStopped("failed", f"A dialog was dismissed. {stop.message}")
        self._dialogs.append(f"{dialog.type} ({'accepted' if accepted else 'dismissed'}): {message}")
        return accepted

    async def _close_dialog(self, dialog: Dialog, decision: asyncio.Task[bool]) -> None:
        await asyncio.wait([decision])
        await (dialog.accept() if not decision.cancelled() and decision.result() else dialog.dismiss())


def _page_changes(reported: Any) -> dict[str, Any]:
    """Hold the page script's report to its shape, since the page can tamper with it."""
    if not isinstance(reported, dict):
        return {}
    changes: dict[str, Any] = {"title": _line(reported["title"]) if reported.get("title") else None}
    for key in ("text_added", "text_removed"):
        omitted = reported.get(f"{key}_omitted")
        changes |= {key: _lines(reported, key), f"{key}_omitted": max(omitted, 0) if type(omitted) is int else 0}
    return changes


def _lines(reported: Any, key: str) -> list[str]:
    listed = reported.get(key) if isinstance(reported, dict) else None
    return [_line(each) for each in listed[:_MAX_LISTED]] if isinstance(listed, list) else []


def _line(value: Any) -> str:
    return well_formed(str(value)[:200])
