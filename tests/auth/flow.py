"""The OAuth flow over plain HTTP, as a client and a person's browser would run it.

async with Flow(url) as flow:
    tokens = await flow.connect("first", PASSWORD)
    tokens = (await flow.refresh(tokens["refresh_token"])).json()
"""

import base64
import hashlib
import re
import secrets
import ssl
from functools import cache
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2

PASSWORD = "correct horse battery"
REDIRECT = "http://127.0.0.1:9/callback"  # never requested: the code is read from the Location header


@cache
def _trusted():
    return ssl.create_default_context()


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def _given(fields):
    return {name: value for name, value in fields.items() if value is not None}


class Flow:
    """One client and one browser. In every step, a keyword overrides a field, and None leaves it out."""

    def __init__(self, url, **options):
        self.url = url
        options = {"base_url": url, "timeout": 60, "trust_env": False, "verify": _trusted(), **options}
        self.browser = httpx2.AsyncClient(**options)
        self.client = httpx2.AsyncClient(**options)
        self.client_id = None
        self.redirect_uri = REDIRECT
        self.verifier = secrets.token_urlsafe(48)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        await self.browser.aclose()
        await self.client.aclose()

    async def connect(self, name=None, password=PASSWORD, **fields):
        """The whole flow, ending in the token response. With no name, the browser is signed in already."""
        if name is not None:
            signed_in = await self.log_in(name, password)
            assert signed_in.status_code == 303, signed_in.text
        response = await self.exchange(await self.code(**fields))
        assert response.status_code == 200, response.text
        return response.json()

    async def log_in(self, name, password=PASSWORD):
        return await self.browser.post("/bothways/login", data={"username": name, "password": password})

    async def register(self, **fields):
        metadata = {
            "client_name": "Test client",
            "redirect_uris": [self.redirect_uri],
            "token_endpoint_auth_method": "none",
        }
        response = await self.client.post("/bothways/oauth/register", json=_given(metadata | fields))
        self.client_id = response.json().get("client_id", self.client_id)
        return response

    def authorize_url(self, **fields):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest())
        query = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": self.redirect_uri,
            "state": "some state",
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
            "resource": f"{self.url}/mcp",
        }
        return f"{self.url}/bothways/oauth/authorize?{urlencode(_given(query | fields))}"

    async def consent(self, url, decision="allow", **headers):
        """Answer the consent page. If none is shown, this returns what came instead."""
        page = await self.browser.get(url)
        if page.status_code != 200:
            return page
        account = re.search(r'name="account" value="(\w+)"', page.text)[1]
        return await self.browser.post(url, data={"account": account, "decision": decision}, headers=headers)

    async def code(self, **fields):
        if self.client_id is None:
            await self.register()
        response = await self.consent(self.authorize_url(**fields))
        assert response.status_code == 303, response.text
        return query_of(response.headers["location"])["code"]

    async def exchange(self, code, **fields):
        form = {"code": code, "redirect_uri": self.redirect_uri, "code_verifier": self.verifier}
        return await self.token(**{"grant_type": "authorization_code", **form, **fields})

    async def refresh(self, token, **fields):
        return await self.token(grant_type="refresh_token", refresh_token=token, **fields)

    async def token(self, auth=None, **fields):
        form = {"client_id": self.client_id, "resource": f"{self.url}/mcp", **fields}
        return await self.client.post("/bothways/oauth/token", data=_given(form), auth=auth)

    async def revoke(self, token, **fields):
        form = {"client_id": self.client_id, "token": token, **fields}
        return await self.client.post("/bothways/oauth/revoke", data=form)

    async def mcp(self, token, tool="list_todos", **arguments):
        """One raw tool call."""
        headers = {"accept": "application/json, text/event-stream", "mcp-protocol-version": "2025-11-25"}
        if token is not None:
            headers["authorization"] = f"Bearer {token}"
        params = {"name": tool, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        return await self.client.post("/mcp", json=message, headers=headers)
