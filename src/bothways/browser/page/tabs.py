"""The tabs of one browser, each with its frames' documents."""

import asyncio
import contextlib
import itertools
import json
import secrets
from collections.abc import Callable
from importlib.resources import files

from playwright.async_api import BrowserContext, Dialog, Frame, Page
from playwright.async_api import Error as PlaywrightError

from bothways import SetupError
from bothways.browser.page.documents import FrameDocument, Registration
from bothways.browser.page.downloads import Downloads
from bothways.browser.page.targets import CdpTarget
from bothways.browser.tasks import BackgroundTasks, DocumentGone, first_line, settle

MAX_TABS = 50
LOAD_SECONDS = 30


class NotAPage(SetupError):
    pass


class LiveTab:
    def __init__(self, tabs: "Tabs", number: int, page: Page) -> None:
        self.id = number
        self.page = page
        self.ended: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.call_lock = asyncio.Lock()
        """One call at a time, so that a request or a dialog has one owner."""
        self.on_dialog: Callable[[Dialog], None] | None = None
        self.targets: dict[Frame, CdpTarget] = {}
        self._tabs = tabs
        self._connecting = BackgroundTasks()
        self._one_connection = asyncio.Lock()
        page.on("framenavigated", self._navigated)
        page.on("framedetached", lambda frame: self._disconnect(frame, "the frame was removed"))
        page.on("crash", lambda _: self.end("the page crashed"))
        page.on("close", lambda _: self.end("the tab or the browser closed"))
        page.on("dialog", self._dialog)
        for frame in page.frames:
            self._connecting.start(self._connect(frame))

    def documents(self) -> list[FrameDocument]:
        """The top document first."""
        found = [each for target in self.targets.values() for each in target.documents.values()]
        return sorted(found, key=lambda each: not each.top)

    def registrations(self) -> list[Registration]:
        return [each for document in self.documents() for each in document.tools().values()]

    def top(self) -> FrameDocument | None:
        return next((each for each in self.documents() if each.top), None)

    def target_of(self, document: FrameDocument) -> CdpTarget | None:
        return next((each for each in self.targets.values() if each.session is document.session), None)

    async def ready(self) -> None:
        """Wait, briefly, until every frame that is there has told its tools."""
        await self._connecting.finished(5)
        for target in list(self.targets.values()):
            await target.syncing.finished(2)

    async def loaded(self) -> None:
        # A page is usable long before a slow image lets it fire `load`.
        with contextlib.suppress(PlaywrightError):
            await self.page.wait_for_load_state("load", timeout=3000)
        await self.ready()
        if top := self.top():
            with contextlib.suppress(PlaywrightError, DocumentGone, TimeoutError):
                # The browser registers a form a moment after it has parsed it.
                await asyncio.wait_for(top.script("settled"), 2)

    async def go(self, url: str) -> None:
        await self.ready()  # listen before navigating: a late listener misses frames
        try:
            await self.page.goto(url, wait_until="domcontentloaded", timeout=LOAD_SECONDS * 1000)
        except PlaywrightError as error:
            if "Download is starting" in error.message:
                raise NotAPage("That address is a file to download, not a page.") from None
            raise SetupError(f"Could not open the page: {first_line(error).removeprefix('Page.goto: ')}") from None
        await self.loaded()

    async def close(self) -> None:
        if not (await asyncio.wait([self._tabs.background.start(self.page.close())], timeout=LOAD_SECONDS))[0]:
            raise SetupError("The tab did not close.")

    def end(self, reason: str) -> None:
        settle(self.ended, reason)
        self._connecting.cancel()
        for frame in list(self.targets):
            self._disconnect(frame, reason)
        self._tabs.open.pop(self.id, None)
        self._tabs.notify()

    def _navigated(self, frame: Frame) -> None:
        if frame.parent_frame and not self.ended.done():
            self._connecting.start(self._connect(frame))

    async def _connect(self, frame: Frame) -> None:
        context, top = self.page.context, frame.parent_frame is None
        async with self._one_connection:
            if known := self.targets.get(frame):
                with contextlib.suppress(PlaywrightError):
                    await known.session.send("Target.getTargetInfo")
                    return
                self._disconnect(frame, "the page navigated")
            # This fails for a frame in its parent's process, which the parent's connection covers.
            session = await context.new_cdp_session(self.page if top else frame)
            target = self.targets[frame] = CdpTarget(session, self._tabs.key, self._tabs.script, self._tabs.notify)
        await target.enable(top)

    def _disconnect(self, frame: Frame, reason: str) -> None:
        if target := self.targets.pop(frame, None):
            target.end(reason)
            target.syncing.cancel()
            target.traffic.tasks.cancel()

    def _dialog(self, dialog: Dialog) -> None:
        if self.on_dialog:
            self.on_dialog(dialog)
        elif not self._tabs.attended:
            self._tabs.background.start(dialog.dismiss())


class Tabs:
    def __init__(
        self, context: BrowserContext, attended: bool, is_panel: Callable[[int | None], bool], downloads: Downloads
    ) -> None:
        self.context = context
        self.downloads = downloads
        self.attended = attended
        """Whether a person can see the pages, and so answer a dialog or submit a form."""
        self.open: dict[int, LiveTab] = {}
        self.closed = asyncio.Event()
        self.background = BackgroundTasks()
        self.is_panel = is_panel
        """Whether the control panel listens on a port. No page there is opened, listed or touched."""
        self.key = f"bothways_{secrets.token_hex(8)}"
        source = files("bothways.browser").joinpath("static/page.js").read_text("utf-8")
        self.script = f"(() => {{{source}\npage.install({json.dumps(self.key)})}})()"
        self._numbers = itertools.count(1)
        self._changed = asyncio.Event()

    async def start(self) -> None:
        await self.context.add_init_script(self.script)
        self.context.on("page", self._opened)
        self.context.on("close", lambda _: self._end())
        if self.context.browser:
            self.context.browser.on("disconnected", lambda _: self._end())
        await asyncio.gather(*(self._adopt(page).ready() for page in self.context.pages))

    async def stop(self) -> None:
        self._end()
        await self.background.close()

    async def new(self, url: str) -> LiveTab:
        if len(self.open) >= MAX_TABS:
            raise SetupError(f"{MAX_TABS} tabs are open. Open the page in one of them.")
        try:
            tab = self._adopt(await self.context.new_page())
        except PlaywrightError:
            raise SetupError("The browser has closed.") from None
        try:
            await tab.go(url)
        except BaseException:
            tab.end("the page did not open")
            self.background.start(tab.page.close())
            raise
        return tab

    def notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def changed(self) -> None:
        await self._changed.wait()

    def _opened(self, page: Page) -> None:
        self._adopt(page)

    def _adopt(self, page: Page) -> LiveTab:
        tab = next((each for each in self.open.values() if each.page is page), None)
        if tab is None:
            tab = LiveTab(self, next(self._numbers), page)
            self.open[tab.id] = tab
        return tab

    def _end(self) -> None:
        self.closed.set()
        for tab in list(self.open.values()):
            tab.end("the browser closed or crashed")
