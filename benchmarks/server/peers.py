"""The in-memory tool on each peer, in its fastest mode: stateless, JSON replies, no access log.

Each factory imports its own library, since FastMCP lives in another environment.
"""

import json

from benchmarks.server.tasks import TASKS, list_tasks


def bare():
    """The floor: read the request and write the reply, with no checks."""
    data = TASKS.model_dump()

    async def app(scope, receive, send):
        if scope["type"] != "http":
            return
        request = json.loads((await receive())["body"])
        result = {"content": [{"type": "text", "text": json.dumps(data)}], "structuredContent": data}
        body = json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode()
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    return app


def sdk():
    from mcp.server import MCPServer

    server = MCPServer("tasks", log_level="WARNING")
    server.tool()(list_tasks)
    return server.streamable_http_app(stateless_http=True, json_response=True)


def fastmcp():
    from fastmcp import FastMCP

    server = FastMCP("tasks")
    server.tool(list_tasks)
    return server.http_app(stateless_http=True, json_response=True)
