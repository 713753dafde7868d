"""Speaking MCP by hand, to see what clients hide."""

import httpx2

ERAS = ["2025-06-18", "2025-11-25", "2026-07-28"]
ACCEPT = {"accept": "application/json, text/event-stream", "content-type": "application/json"}


def request_for(method, params=None, era="2026-07-28", client="test"):
    """The JSON body and the headers of one request."""
    params, headers = dict(params or {}), {**ACCEPT, "mcp-protocol-version": era}
    if era == "2026-07-28":
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": era,
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": client, "version": "1"},
            **params.get("_meta", {}),
        }
        headers["mcp-method"] = method
        if name := params.get("name") or params.get("uri"):
            headers["mcp-name"] = name
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers


async def fetch(method, url, **options):
    async with httpx2.AsyncClient(timeout=60) as http:
        return await http.request(method, url, **options)


async def rpc(server, method, params=None, *, era="2026-07-28", path="/mcp", headers=None, client="test"):
    body, own = request_for(method, params, era, client)
    return await fetch("POST", server.url + path, json=body, headers=own | (headers or {}))


def cookie(server, user):
    return {"cookie": "{name}={value}".format(**server.cookie(user))}
