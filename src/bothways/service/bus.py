"""Carries the events of MCP's `subscriptions/listen` to every worker, over the change feed."""

import asyncio
import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from typing import get_args

from mcp.server.subscriptions import ServerEvent

from bothways.store.database import Database
from bothways.store.feed import EVENTS, Feed

_KINDS = {kind.__name__: kind for kind in get_args(ServerEvent)}


class SharedBus:
    def __init__(self, database: Database, feed: Feed) -> None:
        self._database = database
        self._feed = feed

    async def publish(self, event: ServerEvent) -> None:
        await asyncio.to_thread(self._database.changed, EVENTS + json.dumps([type(event).__name__, asdict(event)]))

    def subscribe(self, listener: Callable[[ServerEvent], None]) -> Callable[[], None]:
        def deliver(audience: str) -> None:
            if audience.startswith(EVENTS):
                kind, fields = json.loads(audience.removeprefix(EVENTS))
                listener(_KINDS[kind](**fields))

        subscription = ExitStack()
        subscription.enter_context(self._feed.watch(EVENTS, deliver))
        return subscription.close
