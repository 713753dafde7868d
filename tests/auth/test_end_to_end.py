"""The whole story, with the real command, a real browser and outside clients."""

import asyncio
import re
import socket
import ssl
import subprocess

import httpx2
from playwright.async_api import expect
from starlette.requests import Request
from starlette.responses import Response

from bothways.auth.oauth import clients
from tests.auth.flow import PASSWORD, Flow
from tests.auth.official import listed, official_client
from tests.auth.pages import PHONE, check_page
from tests.auth.site import listening, open_site, titles
from tests.auth.tls import write_certificate
from tests.support import ROOT, call_site_tool, free_port, run_server, site_tools
from tests.support.node import node22

CONFORMANCE = ROOT / "web/node_modules/@modelcontextprotocol/conformance/dist/index.js"


async def submit(page, name, button):
    await page.get_by_label("Name").fill(name)
    await page.get_by_label("Password").fill(PASSWORD)
    if button != "Sign in":
        await page.get_by_label("Type it again").fill(PASSWORD)
    await page.get_by_role("button", name=button).click()


def person_at(page, name, redirect):
    async def person(url):
        await page.goto(url)
        await submit(page, name, "Sign in")
        await page.get_by_role("button", name="Allow").click()
        await page.wait_for_url(f"{redirect}?*")
        return page.url

    return person


async def test_from_the_printed_link_to_one_list_shared_by_the_page_and_the_official_client(browser):
    with run_server("todo", "--workers", "2", env={"BOTHWAYS_SIGN_UP": "1"}) as server:
        (link,) = re.findall(r"http://\S+/bothways/setup\?code=\S+", server.log)
        url = link.partition("/bothways/")[0]
        async with (
            await browser.new_page() as page,
            await browser.new_page() as elsewhere,
            listening(Response("Connected")) as port,
        ):
            await page.goto(link)
            await submit(page, "first", "Create account")
            await page.wait_for_url(f"{url}/")
            await call_site_tool(page, "add_todo", {"title": "From the page"})

            redirect = f"http://127.0.0.1:{port}/callback"
            async with official_client(f"{url}/mcp", person_at(elsewhere, "first", redirect), redirect) as client:
                assert await listed(client) == ["From the page"]
                await client.call_tool("add_todo", {"title": "From the chat"})
            await expect(page.get_by_text("From the chat").first).to_be_visible(timeout=30_000)

            # With no connection kept, each request may reach either worker.
            async with Flow(url, limits=httpx2.Limits(max_keepalive_connections=0)) as second:
                await second.browser.post("/bothways/signup", data={"username": "second", "password": PASSWORD})
                tokens = await second.connect()
                for answer in await asyncio.gather(*(second.mcp(tokens["access_token"]) for _ in range(12))):
                    assert titles(answer) == []
                await second.revoke(tokens["refresh_token"])
                answers = await asyncio.gather(*(second.mcp(tokens["access_token"]) for _ in range(12)))
                assert {each.status_code for each in answers} == {401}
        assert re.findall(r"bw_[a-z]+_", server.log) == ["bw_setup_"]
        assert "Traceback" not in server.log


async def test_the_account_page_revokes_an_app_and_signing_out_takes_the_site_tools_away(site, flow, browser):
    token = (await flow.connect())["access_token"]
    async with await browser.new_context() as context:
        await context.add_cookies([site.cookie("first") | {"url": site.url}])
        tasks, account = await context.new_page(), await context.new_page()
        await tasks.goto(site.url)
        await call_site_tool(tasks, "list_todos")
        await account.goto(f"{site.url}/bothways/account")
        await account.get_by_role("button", name="Revoke Test client").click()
        await expect(account.get_by_role("status")).to_have_text("Access was revoked.")
        assert (await flow.mcp(token)).status_code == 401
        await account.get_by_role("button", name="Sign out").click()
        await expect(account.get_by_role("heading", name="Sign in")).to_be_visible()
        async with asyncio.timeout(30):
            while await site_tools(tasks):
                await asyncio.sleep(0.05)


async def test_every_page_is_accessible_fits_a_phone_and_keeps_to_its_policy(tmp_path, configure, browser):
    configure(sign_up="1")
    async with open_site(tmp_path, users=()) as site, await browser.new_page(viewport=PHONE) as page:
        complaints = []
        page.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))
        await check_page(page, f"{site.url}/bothways/login", "bothways user add")
        await check_page(page, site.url + site.setup_link(), "Create the first account")
        site.add("first")
        flow = site.flow("first")
        await flow.register(client_name="A" * 100)
        await flow.connect()
        site.token("first")
        await page.context.add_cookies([site.cookie("first") | {"url": site.url}])
        pages = {"login": "New here?", "signup": "Create an account", "account": "Personal tokens", "setup": "expired"}
        for name, text in pages.items():
            await check_page(page, f"{site.url}/bothways/{name}", text)
        await check_page(page, flow.authorize_url(), "It will be able to")
        assert complaints == []


async def test_the_flow_works_behind_a_proxy_that_ends_tls_and_rewrites_the_host(tmp_path, browser):
    certificate, listener = write_certificate(tmp_path), socket.create_server(("127.0.0.1", 0))
    public = f"https://localhost:{listener.getsockname()[1]}"

    async def proxy(scope, receive, send):
        request = Request(scope, receive)
        headers = [(name, value) for name, value in request.headers.raw if name != b"host"]
        url = httpx2.URL(site.url + request.url.path, query=scope["query_string"] or None)
        answer = await upstream.send(httpx2.Request(request.method, url, headers=headers, content=await request.body()))
        response = Response(answer.content, answer.status_code)
        framing = (b"content-length", b"content-encoding", b"transfer-encoding")
        response.raw_headers += [pair for pair in answer.headers.raw if pair[0].lower() not in framing]
        await response(scope, receive, send)

    async with (
        open_site(tmp_path, public_base_url=public) as site,
        httpx2.AsyncClient(trust_env=False) as upstream,
        listening(proxy, listener, ssl_certfile=certificate),
        listening(Response("Connected")) as port,
        await browser.new_page(ignore_https_errors=True) as page,
    ):
        redirect, trusted = f"http://127.0.0.1:{port}/callback", ssl.create_default_context(cafile=certificate)
        person = person_at(page, "first", redirect)
        async with official_client(f"{public}/mcp", person, redirect, verify=trusted) as client:
            await client.call_tool("add_todo", {"title": "Through the proxy"})
        (cookie,) = await page.context.cookies()
        assert (cookie["name"], cookie["secure"], cookie["httpOnly"]) == ("__Host-bothways_todo_login", True, True)
        assert "Through the proxy" in await (await page.goto(f"{public}/bothways/call/list_todos")).text()
        # The proxy's requests come from loopback, which earns them nothing.
        assert (await site.flow().mcp(None)).status_code == 401


async def test_the_conformance_suites_authorization_scenarios_pass(site, flow, tmp_path):
    clients.save(site.database, clients.OAuthClient("conformance", "operator", "Suite", ["http://127.0.0.1/callback"]))
    port = free_port()
    options = ["--url", site.url, "--client-id", "conformance", "--resource", f"{site.url}/mcp", "--port", str(port)]
    suite = await asyncio.create_subprocess_exec(
        node22(), CONFORMANCE, "authorization", *options, stdout=subprocess.PIPE, cwd=tmp_path
    )
    output, url = "", None
    try:
        async for raw in suite.stdout:
            output += (line := raw.decode())
            if line.startswith(f"{site.url}/bothways/oauth/authorize"):
                url = line.strip()
            if line.startswith("Callback server started"):
                await flow.browser.get((await flow.consent(url)).headers["location"])
        assert await suite.wait() == 0, output
    finally:
        if suite.returncode is None:
            suite.kill()
            await suite.wait()
    assert "Total: 3 passed, 0 failed" in output, output
