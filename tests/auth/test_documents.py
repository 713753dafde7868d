"""Client ID metadata documents. Each is served by the test itself; the address guard is only ever called."""

import asyncio
import gzip
from urllib.parse import urlsplit

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from bothways import ToolError
from bothways.auth.oauth import clients
from bothways.auth.oauth.documents import allowed_url
from bothways.http import fetch
from bothways.http.fetch import FetchError, choose_address, fetch_public, is_public_address
from tests.auth.official import listed, official_client
from tests.auth.site import error_of, listening, open_site
from tests.auth.tls import write_certificate

LOOPBACK = {"redirect_uris": ["http://localhost/callback", "http://127.0.0.1/callback"]}
KNOWN = {
    "ChatGPT": (
        {
            "redirect_uris": ["https://chatgpt.com/connector_platform_oauth_redirect"],
            "token_endpoint_auth_method": "private_key_jwt",
            "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        },
        "https://chatgpt.com/connector_platform_oauth_redirect",
    ),
    "Claude": (
        {
            "redirect_uris": ["https://claude.ai/api/mcp/auth_callback"],
            "grant_types": ["authorization_code", "urn:ietf:params:oauth:grant-type:jwt-bearer"],
            "token_endpoint_auth_method": "none",
        },
        "https://claude.ai/api/mcp/auth_callback",
    ),
    "Claude Code": (LOOPBACK, "http://localhost:51234/callback"),
    "Codex": (LOOPBACK, "http://127.0.0.1:40001/callback"),
    "VS Code": (
        {"redirect_uris": ["http://127.0.0.1:33418/", "https://vscode.dev/redirect", "other://dropped"]},
        "http://127.0.0.1:59656/",
    ),
}


class Vendor:
    def __init__(self):
        self.origin = None
        self.answers = {}
        self.requests = []

    async def __call__(self, scope, receive, send):
        self.requests.append(Request(scope))
        await self.answers.get(scope["path"], Response(status_code=403))(scope, receive, send)

    def publish(self, name, **fields):
        url = f"{self.origin}/{name.replace(' ', '-')}.json"
        document = {"client_id": url, "client_name": name, **LOOPBACK, **fields}
        self.answers[urlsplit(url).path] = JSONResponse(document)
        return url


@pytest.fixture
async def vendor(tmp_path, monkeypatch, configure):
    certificate, served = write_certificate(tmp_path), Vendor()
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    monkeypatch.setenv("no_proxy", "*")
    async with listening(served, ssl_certfile=certificate) as port:
        served.origin = f"https://localhost:{port}"
        configure(client_hosts=f"localhost:{port}")
        yield served


@pytest.fixture
async def site(tmp_path, vendor):
    async with open_site(tmp_path) as opened:
        yield opened


async def test_known_clients_documents_are_accepted_and_their_port_is_exact_at_the_token_endpoint(vendor, flow):
    for name, (fields, flow.redirect_uri) in KNOWN.items():
        flow.client_id = vendor.publish(name, **fields)
        page = (await flow.browser.get(flow.authorize_url())).text
        assert f"<bdi>{name}</bdi>" in page
        assert f"Its name comes from {urlsplit(vendor.origin).netloc}" in page
        code = await flow.code()
        assert error_of(await flow.exchange(code, redirect_uri=fields["redirect_uris"][0] + "x"))[0] == 400
        assert (await flow.mcp((await flow.exchange(code)).json()["access_token"])).status_code == 200
    assert len(vendor.requests) == len(KNOWN)


async def test_the_official_client_uses_its_document_and_does_not_register(vendor, site):
    flow, document = site.flow("first"), vendor.publish("Official")

    async def person(url):
        return (await flow.consent(url)).headers["location"]

    async with official_client(
        f"{site.url.replace('127.0.0.1', 'localhost')}/mcp", person, document=document
    ) as client:
        assert await listed(client) == []
    assert [row[0] for row in site.rows("clients")["bothways_clients"]] == [document]


async def test_a_document_is_read_again_after_an_hour_and_the_last_good_copy_outlives_an_outage(vendor, site, flow):
    flow.client_id = vendor.publish("App")
    await flow.connect()
    vendor.publish("App", client_name="Renamed")
    site.wait(3601)
    assert "Renamed" in (await flow.browser.get(flow.authorize_url())).text
    vendor.answers.clear()
    site.wait(3601)
    assert await flow.connect()
    assert len(vendor.requests) > 2


async def test_the_operator_can_register_a_client_whose_document_is_out_of_reach(vendor, site, flow):
    flow.client_id = f"{vendor.origin}/blocked.json"
    assert "bothways client add" in (await flow.browser.get(flow.authorize_url())).text
    clients.save(site.database, clients.OAuthClient(flow.client_id, "operator", "Blocked", [flow.redirect_uri]))
    site.wait(86400)
    assert await flow.connect()
    assert len(vendor.requests) == 1


async def test_a_bad_document_is_refused_with_its_reason(vendor, site, flow):
    good = vendor.publish("good")
    vendor.answers["/moved"] = RedirectResponse(good)
    vendor.answers["/list"] = JSONResponse([])
    vendor.answers["/deep"] = Response(b"[" * 10_000)
    vendor.answers["/packed"] = Response(gzip.compress(b" " * 1_000_000), headers={"content-encoding": "gzip"})
    before = site.rows("clients")
    for url, reason in [
        (f"{vendor.origin}/moved", "answered 307"),
        (f"{vendor.origin}/list", "no JSON object"),
        (f"{vendor.origin}/deep", "no JSON object"),
        (f"{vendor.origin}/packed", "came compressed"),
        (vendor.publish("large", padding="x" * 20_000), "larger than"),
        (vendor.publish("borrowed", client_id=good), "another client_id"),
        (vendor.publish("empty", redirect_uris=[]), "redirect_uris is not valid"),
        (vendor.publish("script", redirect_uris=["javascript:alert(1)"]), "none of its redirect"),
        (vendor.publish("keyed", token_endpoint_auth_method="private_key_jwt"), "does not offer"),
    ]:
        response = await flow.browser.get(flow.authorize_url(client_id=url))
        assert response.status_code == 400
        assert reason in response.text
    assert site.rows("clients") == before
    assert "/good.json" not in [request.url.path for request in vendor.requests]


async def test_a_slow_or_untrusted_server_is_given_up_on(vendor, flow, monkeypatch):
    async def stall(scope, receive, send):
        while (await receive())["type"] != "http.disconnect":
            await asyncio.sleep(0)

    vendor.answers["/slow"] = stall
    with monkeypatch.context() as patch:
        patch.setattr(fetch, "SECONDS", 0.2)
        slow = await flow.browser.get(flow.authorize_url(client_id=f"{vendor.origin}/slow"))
    assert "took too long" in slow.text
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "no secure connection" in (await flow.browser.get(flow.authorize_url(client_id=vendor.publish("App")))).text


async def test_nothing_is_fetched_for_someone_who_is_not_signed_in(vendor, site):
    flow = site.flow()
    flow.client_id = vendor.publish("App")
    assert (await flow.browser.get(flow.authorize_url())).status_code == 303
    assert error_of(await flow.exchange("code")) == (400, "invalid_client")
    assert vendor.requests == []


async def test_a_pinned_request_checks_the_certificate_against_the_name(vendor, monkeypatch):
    url = vendor.publish("App")
    for address, reason in [(url, "no public address"), (url.replace("https", "http"), "not a plain https URL")]:
        with pytest.raises(FetchError, match=reason):
            await fetch_public(address, max_bytes=1000)
    assert vendor.requests == []
    monkeypatch.setattr(fetch, "is_public_address", lambda address: True)
    fetched = await fetch_public(url, max_bytes=1000)
    assert (fetched.json()["client_name"], fetched.content_type) == ("App", "application/json")
    assert vendor.requests[0].headers["host"] == urlsplit(url).netloc


async def test_by_default_any_host_may_publish_a_client_if_its_addresses_are_public(vendor, tmp_path, monkeypatch):
    monkeypatch.delenv("BOTHWAYS_CLIENT_HOSTS")
    async with open_site(tmp_path) as site:
        flow = site.flow("first")
        flow.client_id = vendor.publish("Zed")
        assert "no public address" in (await flow.browser.get(flow.authorize_url())).text
        assert vendor.requests == []
        monkeypatch.setattr(fetch, "is_public_address", lambda address: True)
        assert (await flow.mcp((await flow.connect())["access_token"])).status_code == 200


def test_a_list_of_hosts_without_a_star_allows_no_other():
    hosts = ["chatgpt.com", "claude.ai"]
    for url in ["https://chatgpt.com/oauth/client.json", "https://claude.ai/oauth/mcp-oauth-client-metadata"]:
        assert allowed_url(url, hosts).geturl() == url
    for host in ["example.com", "claude.ai.example.com", "claude.ai:8443", "localhost"]:
        with pytest.raises(ToolError, match="BOTHWAYS_CLIENT_HOSTS"):
            allowed_url(f"https://{host}/client.json", hosts)
    for url in ["https://claude.ai/", "https://claude.ai/a/%2e%2e/b", "https://claude.ai@example.com/a"]:
        with pytest.raises(ToolError, match="plain https URL"):
            allowed_url(url, ["*"])


def test_the_address_guard_passes_public_addresses_only():
    private = (
        "127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 192.0.0.192 224.0.0.1 "
        "255.255.255.255 :: ::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 "
        "64:ff9b::a00:1 2002:a00:1:: 2001:0:4136:e378:8000:63bf:f5ff:fffe"
    )
    assert [address for address in private.split() if is_public_address(address)] == []
    assert choose_address(["2606:4700::1", "93.184.216.34"]) == "93.184.216.34"
    assert choose_address(["2606:4700::1"]) == "2606:4700::1"
    for addresses in [[], ["93.184.216.34", "10.0.0.1"]]:
        with pytest.raises(FetchError, match="no public address"):
            choose_address(addresses)
