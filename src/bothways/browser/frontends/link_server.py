"""The `browse` end of the link: one host for each caller, all in one browser."""

import asyncio
import json
from contextlib import suppress
from functools import partial
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from bothways import SetupError
from bothways.browser.frontends.approvals import Approvals
from bothways.browser.host import Browser, Host
from bothways.browser.link import Message
from bothways.browser.models import Answer, Policy, Question
from bothways.browser.tasks import BackgroundTasks


async def serve_link(socket: WebSocket, browser: Browser, approvals: Approvals) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        policy = Policy.model_validate_json(await socket.receive_text())
        await _LinkedCaller(socket, Host(browser, policy), policy.source, approvals).serve()


class _LinkedCaller:
    def __init__(self, socket: WebSocket, host: Host, source: str, approvals: Approvals) -> None:
        self._socket = socket
        self._host = host
        self._source = source
        self._approvals = approvals

    async def serve(self) -> None:
        tasks = BackgroundTasks()
        running: dict[int, asyncio.Task[None]] = {}
        try:
            async for message in self._socket.iter_json():
                running = {number: task for number, task in running.items() if not task.done()}
                if "method" in message:
                    running[message["id"]] = tasks.start(self._reply(message))
                elif "answer" in message:
                    self._approvals.answer(message["key"], message["answer"])
                elif task := running.get(message["cancel"]):
                    task.cancel()
        finally:
            await tasks.close()

    async def _reply(self, request: Message) -> None:
        try:
            reply = {"result": await self._perform(request)}
        except Exception as error:  # the caller must hear something, or it waits for ever
            reply = {"error": str(error) if isinstance(error, SetupError) else f"{type(error).__name__}: {error}"}
        await self._send({"id": request["id"], **reply})

    async def _perform(self, request: Message) -> Any:
        parameters, ask = request["parameters"], partial(self._ask, request)
        match request["method"]:
            case "tabs":
                return [each.model_dump() for each in await self._host.tabs()]
            case "open":
                return (await self._host.open(**parameters)).model_dump()
            case "act":
                return (await self._host.act(**parameters, ask=ask)).model_dump()
        return (await self._host.call(**parameters, ask=ask)).model_dump()

    async def _ask(self, request: Message, question: Question) -> Answer:
        """Ask in the panel, and where the caller is too, if it can ask."""
        with self._approvals.posted(self._source, question) as pending:
            if request["can_ask"]:
                await self._send({"id": request["id"], "key": pending.key, "question": question.model_dump()})
            return await pending.answer

    async def _send(self, message: Message) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the caller has gone
            await self._socket.send_text(json.dumps(message))
