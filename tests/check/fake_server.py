"""A faultless MCP server, written out by hand so that a test can break exactly one thing in it."""

import asyncio
import socket
from contextlib import asynccontextmanager

import uvicorn
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

TOKEN = "good-token"
WIDGET = "ui://widget/cart.html"
RESOURCE_METADATA = "/.well-known/oauth-protected-resource/mcp"
SERVER_METADATA = "/.well-known/oauth-authorization-server"


class FakeServer:
    def reset(self, url):
        self.url = url
        self.protected = True
        self.requests = []
        self.paths = {}
        """A Response that replaces whatever is at a path."""
        self.methods = {}
        """A Response, or a function of the result and the era, that replaces a method's answer."""
        self.bad_token = None
        self.capabilities = {"tools": {}, "resources": {}}
        self.tool = {
            "name": "get_cart",
            "title": "Cart",
            "description": "Show the cart.",
            "inputSchema": {"type": "object", "properties": {}},
            "outputSchema": {"type": "object"},
            "annotations": {"readOnlyHint": True, "destructiveHint": False, "openWorldHint": False},
            "_meta": {"ui": {"resourceUri": WIDGET}},
        }
        self.tools = [self.tool]
        self.ui = {}
        self.widget = {
            "uri": WIDGET,
            "mimeType": "text/html;profile=mcp-app",
            "text": "<p>Cart</p>",
            "_meta": {"ui": self.ui},
        }
        self.cors = {
            "Access-Control-Allow-Origin": "*",
            "Access-Control-Allow-Headers": "*, Authorization",
            "Access-Control-Expose-Headers": "WWW-Authenticate",
        }
        self.challenge = f'Bearer resource_metadata="{url}{RESOURCE_METADATA}"'
        self.resource = {"resource": f"{url}/mcp", "authorization_servers": [url]}
        self.issuer = {
            "issuer": url,
            "authorization_endpoint": f"{url}/authorize",
            "token_endpoint": f"{url}/token",
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none"],
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
        return self

    async def __call__(self, scope, receive, send):
        response = await self.respond(Request(scope, receive))
        response.headers.update(self.cors)
        await response(scope, receive, send)

    async def respond(self, request):
        path = request.url.path
        self.requests.append((request.method, path, request.headers.get("authorization")))
        documents = {RESOURCE_METADATA: self.resource, SERVER_METADATA: self.issuer}
        if path in self.paths:
            return self.paths[path]
        if documents.get(path):
            return JSONResponse(documents[path])
        if path not in ("/mcp", "/mcp/"):
            return Response(status_code=404)
        if request.method != "POST":
            return Response(status_code=204 if request.method == "OPTIONS" else 405)
        given = request.headers.get("authorization")
        if self.protected and given != f"Bearer {TOKEN}":
            return (given and self.bad_token) or Response(None, 401, {"WWW-Authenticate": self.challenge})
        return self.answer(await request.json(), modern="mcp-method" in request.headers)

    def answer(self, message, modern):
        replacement = self.methods.get(message["method"], lambda result, modern: result)
        if isinstance(replacement, Response):
            return replacement
        if "id" not in message:
            return Response(status_code=202)
        capabilities, info = self.capabilities, {"name": "fake", "version": "1"}
        result = {
            "initialize": {"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": info},
            "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": capabilities},
            "tools/list": {"tools": self.tools},
            "resources/list": {"resources": []},
            "resources/read": {"contents": [self.widget]},
        }[message["method"]]
        if modern:
            result |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        return JSONResponse({"jsonrpc": "2.0", "id": message["id"], "result": replacement(result, modern)})


def rpc_error(status, code=-32601):
    return JSONResponse({"jsonrpc": "2.0", "id": 1, "error": {"code": code, "message": "No."}}, status)


@asynccontextmanager
async def listening(asgi, lifespan="off"):
    """The URL of any ASGI application, on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits for a delayed ACK
        config = uvicorn.Config(asgi, lifespan=lifespan, log_config=None, ws="none", interface="asgi3")
        server = uvicorn.Server(config)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            while not (server.started or serving.done()):
                await asyncio.sleep(0.01)
            server.should_exit = True
            await serving
