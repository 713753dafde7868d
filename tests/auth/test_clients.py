"""Registration, and the habits of known clients as their vendors describe them."""

import pytest

from bothways.auth import credentials
from bothways.auth.oauth import clients, endpoints
from bothways.auth.throttle import Limit
from bothways.auth.urls import is_allowed_redirect, redirect_matches
from tests.auth.flow import query_of
from tests.auth.site import error_of, open_site

DYNAMIC = {
    "Cursor": [
        "cursor://anysphere.cursor-mcp/oauth/callback",
        "https://www.cursor.com/agents/mcp/oauth/callback",
        "http://localhost:8787/callback",
    ],
    "MCP Inspector": ["http://localhost:6274/oauth/callback", "http://localhost:6274/oauth/callback/debug"],
    "ChatGPT": ["https://chatgpt.com/connector/oauth/abc123"],
    "Claude": ["https://claude.ai/api/mcp/auth_callback"],
    "VS Code": ["https://vscode.dev/redirect", "http://127.0.0.1/", "http://127.0.0.1:33418/"],
}


async def test_known_clients_register_and_get_a_code_at_each_of_their_redirects(flow):
    for name, redirects in DYNAMIC.items():
        registered = await flow.register(
            client_name=name,
            redirect_uris=redirects,
            grant_types=["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
            scope="openid something:else",
            logo_uri="",
        )
        assert registered.status_code == 201
        assert registered.json()["grant_types"] == ["authorization_code", "refresh_token"]
        for flow.redirect_uri in redirects:
            answer = await flow.consent(flow.authorize_url())
            assert answer.headers["location"].startswith(f"{flow.redirect_uri}?code=")
            assert (await flow.connect())["refresh_token"]


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)",
        "javascript://localhost/%0aalert(1)",
        "data:text/html,x",
        "file://localhost/etc/hosts",
        "other://app/callback",
        "http://example.com/callback",
        "http://localhost.example.com/",
        "http://localhost@example.com/",
        "https://claude.ai@example.com/",
        "https://example.com\\.claude.ai/",
        "https://%63laude.ai/",
        "https://cl\u0430ude.ai/",
        "https://example.com/#fragment",
        "https://example.com/\n",
        "https://example.com:port/",
        "https:///callback",
        "/callback",
        "https://example.com/" + "x" * 2000,
    ],
    ids=lambda url: ascii(url[:40]),
)
def test_an_unsafe_redirect_is_not_allowed(url):
    assert not is_allowed_redirect(url, ["cursor"])


@pytest.mark.parametrize(
    ("registered", "requested", "matches"),
    [
        ("http://localhost/callback", "http://localhost:51234/callback", True),
        ("http://[::1]:1/callback", "http://[::1]:2/callback", True),
        ("http://127.0.0.1", "http://127.0.0.1:33418/", True),
        ("http://localhost/callback", "http://127.0.0.1/callback", False),
        ("http://localhost/callback", "http://localhost/callback?x=1", False),
        ("http://localhost/callback", "http://localhost:1@example.com/callback", False),
        ("https://example.com/callback", "https://example.com:8443/callback", False),
        ("https://example.com/callback", "https://example.com/callback/../other", False),
    ],
)
def test_only_a_loopback_port_may_differ_from_the_registered_redirect(registered, requested, matches):
    assert redirect_matches(registered, requested) is matches


async def test_a_bad_registration_is_refused_and_stores_nothing(site):
    flow, before = site.flow(), site.rows()
    for redirects in [None, [], "https://example.com/", ["javascript:alert(1)"], ["https://example.com/"] * 21]:
        assert error_of(await flow.register(redirect_uris=redirects)) == (400, "invalid_redirect_uri")
    for name in [7, "x" * 20_000]:
        assert error_of(await flow.register(client_name=name)) == (400, "invalid_client_metadata")
    for body in [b"", b"[]", b"[" * 5000, b'{"client_name": "\\ud800"}']:
        response = await flow.client.post("/bothways/oauth/register", content=body)
        assert error_of(response) == (400, "invalid_client_metadata")
    assert site.rows() == before


async def test_a_client_with_a_secret_needs_it_and_pkce_too(flow):
    registered = (await flow.register(token_endpoint_auth_method=None)).json()
    assert registered["token_endpoint_auth_method"] == "client_secret_basic"
    secret, code = registered["client_secret"], await flow.code()
    basic = {"auth": (flow.client_id, secret), "client_id": None}
    assert error_of(await flow.exchange(code)) == (401, "invalid_client")
    assert error_of(await flow.exchange(code, client_secret="wrong")) == (401, "invalid_client")
    assert error_of(await flow.exchange(code, code_verifier=None, **basic)) == (400, "invalid_request")
    tokens = (await flow.exchange(code, **basic)).json()
    assert (await flow.refresh(tokens["refresh_token"], client_secret=secret)).status_code == 200


async def test_registrations_are_bounded_without_harm_to_clients_in_use(any_site, monkeypatch):
    monkeypatch.setattr(clients, "MAX_UNUSED", 2)
    monkeypatch.setattr(endpoints, "REGISTRATIONS", Limit("registration", 5, 600))
    flow, other = any_site.flow("first"), any_site.flow()
    tokens = await flow.connect()
    assert [(await other.register()).status_code for _ in range(5)] == [201, 201, 201, 201, 429]
    stored = [row[0] for row in any_site.rows("clients")["bothways_clients"]]
    assert len(stored) == 3
    assert other.client_id in stored
    assert (await flow.refresh(tokens["refresh_token"])).status_code == 200


async def test_an_account_holds_a_bounded_number_of_grants(any_site, monkeypatch):
    monkeypatch.setattr(credentials, "MAX_GRANTS", 2)
    flow = any_site.flow("first")
    issued = [await flow.connect() for _ in range(3)]
    assert [(await flow.mcp(each["access_token"])).status_code for each in issued] == [401, 200, 200]
    codes = [await flow.code() for _ in range(3)]
    assert [(await flow.exchange(code)).status_code for code in codes] == [400, 200, 200]


async def test_a_clients_name_stays_text(flow):
    await flow.register(client_name="</title><img src=x>\u202e\0\x1b[2J &lt;b&gt;")
    await flow.connect()
    for url in [flow.authorize_url(), "/bothways/account"]:
        html = (await flow.browser.get(url)).text
        assert "&lt;/title&gt;&lt;img src=x&gt;[2J &amp;lt;b&amp;gt;" in html
        assert "<img" not in html
        assert "<b>" not in html


async def test_an_apps_own_scheme_works_without_a_host_once_it_is_listed(tmp_path, configure):
    configure(redirect_schemes="com.example.app,https")
    async with open_site(tmp_path) as site:
        flow = site.flow("first")
        for refused in ["com.example.other:/cb", "com.example.app:cb", "com.example.app:/cb#x", "https:/example.com"]:
            assert (await flow.register(redirect_uris=[refused])).status_code == 400, refused
        flow.redirect_uri = "com.example.app:/cb"
        await flow.register()
        page = await flow.browser.get(flow.authorize_url())
        assert "a program on your computer (com.example.app:)" in page.text
        location = (await flow.consent(flow.authorize_url())).headers["location"]
        assert location.startswith("com.example.app:/cb?code=")
        assert (await flow.exchange(query_of(location)["code"])).status_code == 200
