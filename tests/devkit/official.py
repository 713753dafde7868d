"""The official MCP Apps example servers. Their HTTP mode listens on every interface, so they run on stdio."""

import asyncio
import contextlib
import itertools
import json
import socket
from pathlib import Path

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from bothways.testing.serving import serve_on

PACKAGES = Path(__file__).parents[2] / "web/node_modules/@modelcontextprotocol"


@contextlib.asynccontextmanager
async def official_server(name):
    """Yield a loopback URL that passes JSON-RPC to the example unchanged, but for the request ids."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        "node", PACKAGES / name / "dist/index.js", "--stdio", stdin=pipe, stdout=pipe, limit=2**24
    )
    ids, turn = itertools.count(), asyncio.Lock()

    async def relay(request):
        message = await request.json()
        if "id" not in message:
            process.stdin.write(json.dumps(message).encode() + b"\n")
            return Response(status_code=202)
        async with turn:
            own_id = next(ids)
            process.stdin.write(json.dumps({**message, "id": own_id}).encode() + b"\n")
            while (reply := json.loads(await process.stdout.readline())).get("id") != own_id:
                pass
        return JSONResponse({**reply, "id": message["id"]})

    try:
        with socket.create_server(("127.0.0.1", 0)) as port:
            async with serve_on(Starlette(routes=[Route("/mcp", relay, methods=["POST"])]), port):
                yield f"http://127.0.0.1:{port.getsockname()[1]}/mcp"
    finally:
        process.stdin.close()
        process.kill()
        await process.communicate()
