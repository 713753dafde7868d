"""Carries one host page's requests to an MCP server, through the official client.

The page is `web/dev/host/link.ts`. Tokens stay here, and the server needs no CORS.
"""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Awaitable, Callable
from typing import Any

import httpx2
from mcp import Client, MCPError
from mcp.client.extension import advertise
from mcp.client.oauth import AuthorizationRequiredError
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID
from mcp_types import INTERNAL_ERROR, METHOD_NOT_FOUND, ElicitResult, Implementation
from pydantic import BaseModel
from starlette.websockets import WebSocket, WebSocketDisconnect

Json = dict[str, Any]
SignIn = Callable[[AuthorizationRequiredError], Awaitable[str]]


def connect(url: str, auth: httpx2.Auth | None, **options: Any) -> Client:
    """A client that says it renders widgets, and caches nothing, since the server is being edited."""
    return Client(
        url,
        auth=auth,
        client_info=Implementation(name="bothways", version="1"),
        extensions=[advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})],
        cache=None,
        **options,
    )


def root_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


class _Instructions(BaseModel):
    instructions: str | None


class Relay:
    """`sign_in` gives the address at which a person can answer a server's OAuth challenge."""

    def __init__(self, socket: WebSocket, url: str, auth: httpx2.Auth | None, sign_in: SignIn | None = None) -> None:
        self._socket = socket
        self._url = url
        self._auth = auth
        self._sign_in = sign_in
        self._requests: dict[int, asyncio.Task[None]] = {}
        self._answers: dict[int, asyncio.Future[Json]] = {}
        self._question_ids = itertools.count()
        self._connection: asyncio.Task[None] | None = None
        self._client: asyncio.Future[Client | Exception]

    async def run(self) -> None:
        """Serve an accepted socket until it closes."""
        try:
            async for message in self._socket.iter_json():
                self._receive(message)
        finally:
            # Requests go first, so that their cancellations still reach the server.
            for tasks in (list(self._requests.values()), [self._connection] if self._connection else []):
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    def _receive(self, message: Json) -> None:
        if "cancel" in message:
            if task := self._requests.get(message["cancel"]):
                task.cancel()
        elif "answer" in message:
            if (answer := self._answers.get(message["answer"])) and not answer.done():
                answer.set_result(message["result"])
        else:
            self._requests[message["id"]] = asyncio.create_task(self._serve(**message))

    async def _serve(self, id: int, method: str, params: Json) -> None:
        try:
            result = await self._request(await self._connected(), id, method, params)
            await self._send(id=id, result=_dump(result))
        except Exception as error:
            await self._send(id=id, error=await self._explain(root_cause(error)))
        finally:
            del self._requests[id]

    async def _request(self, client: Client, id: int, method: str, params: Json) -> BaseModel:
        async def progress(progress: float, total: float | None, message: str | None) -> None:
            await self._send(id=id, progress={"progress": progress, "total": total, "message": message})

        match method:
            case "tools/call":
                meta: Any = {k: v for k, v in params.get("_meta", {}).items() if k != "progressToken"}
                return await client.call_tool(
                    params["name"], params.get("arguments"), progress_callback=progress, meta=meta
                )
            case "tools/list":
                return await client.list_tools(cursor=params.get("cursor"))
            case "server/instructions":
                return _Instructions(instructions=client.instructions)
            case "resources/read":
                return await client.read_resource(params["uri"])
            case "resources/list":
                return await client.list_resources(cursor=params.get("cursor"))
            case "resources/templates/list":
                return await client.list_resource_templates(cursor=params.get("cursor"))
        raise MCPError(METHOD_NOT_FOUND, f"This host does not relay {method}.")

    async def _explain(self, error: BaseException) -> Json:
        if isinstance(error, MCPError):
            return _dump(error.error)
        if isinstance(error, AuthorizationRequiredError) and self._sign_in:
            try:
                data = {"signInUrl": await self._sign_in(error)}
            except Exception as failure:
                return {"code": INTERNAL_ERROR, "message": f"Sign-in could not start: {failure}"}
            return {"code": INTERNAL_ERROR, "message": f"{error}.", "data": data}
        return {"code": INTERNAL_ERROR, "message": f"{self._url} failed: {str(error) or type(error).__name__}"}

    async def _connected(self) -> Client:
        if self._connection is None or self._connection.done():
            self._client = asyncio.get_running_loop().create_future()
            self._connection = asyncio.create_task(self._hold(self._client))
        client = await asyncio.shield(self._client)
        if isinstance(client, Exception):
            raise client
        return client

    async def _hold(self, ready: "asyncio.Future[Client | Exception]") -> None:
        """A client must open and close in one task. When it breaks, the next request opens another."""
        try:
            async with connect(
                self._url,
                self._auth,
                elicitation_callback=self._ask,
                message_handler=self._notice,
                middleware=[self._record],
            ) as client:
                ready.set_result(client)
                await asyncio.Event().wait()
        except Exception as error:
            if not ready.done():
                ready.set_result(error)

    async def _ask(self, _context: object, params: BaseModel) -> ElicitResult:
        id = next(self._question_ids)
        self._answers[id] = asyncio.get_running_loop().create_future()
        try:
            await self._send(id=id, question=_dump(params))
            return ElicitResult.model_validate(await self._answers[id])
        finally:
            del self._answers[id]

    async def _record(self, message: Any, call_next: Callable[[Any], Awaitable[Json]]) -> Json:
        label = f"{message.method} {message.params.get('name', '')}".strip()
        await self._log("host", label, {"params": dict(message.params)})
        try:
            result = await call_next(message)
        except MCPError as error:
            await self._log("server", label, {"error": _dump(error.error)})
            raise
        if not message.is_notification:
            await self._log("server", label, {"result": result})
        return result

    async def _notice(self, message: object) -> None:
        if isinstance(message, BaseModel):
            notification = _dump(message)
            await self._log("server", notification["method"], notification)

    async def _log(self, sender: str, label: str, message: Json) -> None:
        receiver = "server" if sender == "host" else "host"
        await self._send(traffic={"from": sender, "to": receiver, "label": label, "message": message})

    async def _send(self, **message: Any) -> None:
        # A page that has gone needs no reply. Starlette raises RuntimeError once the socket is closed.
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            await self._socket.send_text(json.dumps(message))


def _dump(model: BaseModel) -> Json:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)
