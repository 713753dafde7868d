"""Which browser a command works in: that of a running `browse`, or one of its own."""

import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

from bothways.browser.base import BaseHost
from bothways.browser.host import Host
from bothways.browser.launching import LaunchOptions, ProfileInUse, open_browser
from bothways.browser.link import Message, join, running_link
from bothways.browser.models import Policy
from bothways.browser.review.model_reviewer import ReviewByModel
from bothways.settings import Settings

DEFAULT_PROFILE = "default"


@dataclass(frozen=True)
class HostConnector:
    options: LaunchOptions
    policy: Policy
    settings: Settings
    chosen: bool
    """Whether the person named a profile or a browser. That beats a running `browse`."""
    model: ReviewByModel | None = None

    def link(self) -> Message | None:
        link = running_link(self.settings.home)
        same_profile = link and self.options.profile and link["profile"] == self.options.profile
        return link if not self.chosen or same_profile else None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[BaseHost]:
        async with AsyncExitStack() as stack:
            if link := self.link():
                yield await stack.enter_async_context(join(link, self.policy, self.model))
                return
            try:
                browser = await stack.enter_async_context(open_browser(self.options, self.settings))
            except ProfileInUse:
                if self.chosen:
                    raise
                print("The default profile is in use, so this runs in a throwaway one, logged out.", file=sys.stderr)
                browser = await stack.enter_async_context(
                    open_browser(replace(self.options, profile=None), self.settings)
                )
            yield Host(browser, self.policy, model_reviewer=self.model)
