from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import httpx2
import psutil
from playwright.async_api import expect

from bothways.settings import Settings
from bothways.store.database import Database
from tests.auth.flow import PASSWORD, Flow, query_of
from tests.auth.site import Site
from tests.production.calls import Writers, assert_hears_of_a_write, call, change_stream, http_client
from tests.production.proxy import round_robin
from tests.support import eventually, run_server


def port_of(server):
    return urlsplit(server.url).port


def start_together(stack, count, *arguments, **env):
    env = {"BOTHWAYS_RATE_LIMIT": 0, **env}
    servers = [stack.enter_context(run_server("todo", *arguments, env=env, wait=False)) for _ in range(count)]
    for server in servers:
        server.wait_until_ready()
    return servers


async def sign_in_across_processes(proxy, flow):
    """Run OAuth so that each step is served by another process than the step before."""
    begun = len(proxy.routed)
    await flow.register()
    await flow.log_in("first", PASSWORD)
    allowed = await flow.consent(flow.authorize_url())
    issued = await flow.exchange(query_of(allowed.headers["location"])["code"])
    refreshed = await flow.refresh(issued.json()["refresh_token"])
    token = refreshed.json()["access_token"]
    assert [(await flow.mcp(token)).status_code for _ in proxy.ports] == [200, 200]
    assert [port for _, port in proxy.routed[begun:]] == proxy.ports * 4
    return token


async def test_two_processes_on_one_postgresql_behind_a_proxy_act_as_one(browser, postgres):
    database_url = postgres.create_database().replace("postgresql://", "postgres://")
    async with round_robin() as proxy, await browser.new_context() as context:
        with ExitStack() as stack:
            env = {"DATABASE_URL": database_url, "PUBLIC_BASE_URL": proxy.url}
            servers = {port_of(server): server for server in start_together(stack, 2, **env)}
            proxy.ports = list(servers)
            with closing(Database(Settings.isolated(database_url=database_url), "todo")) as database:
                Site(proxy.url, database).add("first")
            async with Flow(proxy.url, limits=httpx2.Limits(max_keepalive_connections=0)) as flow:
                token = await sign_in_across_processes(proxy, flow)
                [(name, value)] = flow.browser.cookies.items()
            signed_in = {"authorization": f"Bearer {token}", "cookie": f"{name}={value}"}

            await context.add_cookies([{"name": name, "value": value, "url": proxy.url}])
            page = await context.new_page()
            async with page.expect_websocket() as opened:
                await page.goto(proxy.url)
            await eventually(lambda: any(line.startswith("GET /bothways/changes") for line, _ in proxy.routed))
            await expect(page.get_by_text("No tasks yet")).to_be_visible()
            await expect(page.get_by_role("link", name="Account (first)")).to_be_visible()
            holder = servers.pop(proxy.port_of("GET /bothways/changes"))
            [other] = servers.values()
            async with http_client(other.url, **signed_in) as direct:
                [id] = (await call(direct, "add_todo", title="From the other process"))["changed_ids"]
                await expect(page.locator(".title")).to_have_text(["From the other process"])
                assert not (await opened.value).is_closed()
                await call(direct, "delete_todo", id=id)

            async with http_client(proxy.url, **signed_in) as http:
                writers = Writers(http)
                async with writers.running():
                    await writers.progress()
                    holder.process.kill()
                    await writers.progress()
                [replacement] = start_together(stack, 1, **env)
                proxy.ports = [port_of(other), port_of(replacement)]
                async with writers.running():
                    await writers.progress()
                    other.process.kill()
                    await writers.progress()
                assert writers.refused == {}
                await writers.assert_nothing_lost_or_doubled()

                await call(http, "add_todo", title="After both kills")
                await expect(page.locator(".title").first).to_have_text("After both kills", timeout=60_000)


async def test_processes_that_start_together_on_an_empty_database_all_serve_it(database_url):
    with ExitStack() as stack:
        servers = start_together(stack, 3, "--no-auth", DATABASE_URL=database_url)
        async with change_stream(servers[0].url) as stream:
            for number, server in enumerate(servers, 1):
                async with http_client(server.url) as http:
                    assert (await call(http, "add_todo", title="One each"))["total"] == number
                    await assert_hears_of_a_write(stream, http)
        assert [server.log for server in servers if "Traceback" in server.log] == []


async def test_two_workers_share_sqlite_and_a_killed_one_is_replaced():
    with run_server("todo", "--no-auth", "--workers", 2, env={"BOTHWAYS_RATE_LIMIT": 0}) as server:

        def workers():
            """The processes that have the database open."""
            children = psutil.Process(server.process.pid).children()
            alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
            return [child for child in alive if any(file.path.endswith("todo.db") for file in child.open_files())]

        await eventually(lambda: len(workers()) == 2)
        async with http_client(server.url) as http:
            writers = Writers(http)
            async with writers.running():
                await writers.progress(40)
                killed = workers()[0]
                killed.kill()
                await writers.progress()
            await eventually(lambda: not killed.is_running())
            await eventually(lambda: len(workers()) == 2)
            assert writers.refused == {}
            await writers.assert_nothing_lost_or_doubled()

            async with change_stream(server.url) as stream:
                for _ in range(10):
                    await assert_hears_of_a_write(stream, http)
