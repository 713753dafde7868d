"""From a URL or an app to its endpoint and pages."""

import importlib.util
import re
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import httpx2

from bothways import App, SetupError
from bothways.devkit.check.endpoint import check_endpoint, check_server, knock, speaks_mcp, unreachable
from bothways.devkit.check.oauth import check_oauth
from bothways.devkit.check.report import Report
from bothways.devkit.check.wire import HttpAnswer, fetch, parse_url
from bothways.testing import serve

if TYPE_CHECKING:
    from playwright.async_api import Browser

USER = "check"
_OUR_CLIENT = "bothways-paused"
"""Marks a widget whose client already copes with all that running it would find."""
_HTML = {"Accept": "text/html"}


@dataclass(frozen=True)
class CheckOptions:
    token: str | None = None
    pages: list[str] = field(default_factory=list)
    """Paths or URLs whose site tools to check, besides the target's own."""
    cookies: dict[str, str] = field(default_factory=dict)
    with_browser: bool = True
    sandbox: bool = True
    browser: "Browser | None" = None
    """A running browser to use. By default one is launched, if there is a page to load."""


async def check_url(url: str, options: CheckOptions) -> Report:
    """Check an MCP endpoint and its site's front page, or a page and its site's `/mcp`."""
    if not (target := parse_url(url)):
        raise SetupError(f"Expected a URL such as https://app.example.com/mcp, but got {url!r}.")
    if options.token and not re.fullmatch(r"[!-~]+", options.token):
        raise SetupError("The token has a space or a character that is not ASCII. Pass it without `Bearer`.")
    report, root = Report(), str(target.join("/"))
    pages = dict.fromkeys(_resolve(target, options.pages), True)
    async with _client() as http:
        named_as_endpoint = re.search(r"/(mcp|sse)/?$", target.path)
        if not named_as_endpoint and await _names_page(http, url):
            pages = {url: True} | pages
            endpoint = await _endpoint_of_site(http, target, report)
            # The origin of a chat app names the app. It does not claim that its front page has site tools.
            pages[url] = not (endpoint and target.path == "/" and not target.query)
        else:
            bare = target.path == "/"
            endpoint = (await _endpoint_of_site(http, target, Report()) if bare else None) or url
            if not pages and _is_page(await fetch(http, "GET", root, headers=_HTML)):
                pages[root] = False
        widgets = await check_endpoint(http, endpoint, options.token, report) if endpoint else {}
    await _check_in_browser(pages, widgets, root, options, report)
    return report


async def check_app(app: App, options: CheckOptions) -> Report:
    """Serve the app on loopback, with a throwaway database, and check it as a signed-in user."""
    report = Report()
    # The app's own sign-in has no user to lend, and the stand-in has no OAuth, so each gets a run.
    async with serve(app, real_sign_in=True) as server, _client() as http:
        url = f"{server.url}/mcp"
        await check_oauth(http, url, await knock(http, url), report)
    async with serve(app) as server, _client() as http:
        url = f"{server.url}/mcp"
        protected = (await knock(http, url)).status == 401
        _, widgets = await check_server(http, url, server.token(USER), report, protected=protected)
        cookie = server.cookie(USER)
        signed_in = replace(options, cookies={cookie["name"]: cookie["value"], **options.cookies})
        paths = ["/", *(f"/bothways/views/{name}" for name in app._definition.views)]
        pages = {server.url + path: False for path in paths}
        pages |= dict.fromkeys(_resolve(httpx2.URL(server.url), options.pages), True)
        await _check_in_browser(pages, widgets, server.url, signed_in, report)
    return report


def _client() -> httpx2.AsyncClient:
    # fetch() bounds each request as a whole.
    return httpx2.AsyncClient(timeout=None)


def _resolve(target: httpx2.URL, pages: list[str]) -> list[str]:
    for page in pages:
        if not parse_url(f"http://host{page}" if page.startswith("/") else page):
            raise SetupError(f"--page needs a URL, or a path such as /cart, but got {page!r}.")
    return [str(target.join(page)) for page in pages]


async def _names_page(http: httpx2.AsyncClient, url: str) -> bool:
    answer = await fetch(http, "GET", url, headers=_HTML)
    if answer.status == 0:
        raise unreachable(url, answer)
    # Express and Flask answer a GET of a POST-only route with an error page.
    if _is_page(answer) and answer.status in (404, 405, 406):
        return not _shows_endpoint(await knock(http, url))
    return _is_page(answer)


def _shows_endpoint(answer: HttpAnswer) -> bool:
    """Unlike `speaks_mcp`, this does not take a site's own 401 for one."""
    bearer = answer.headers.get("www-authenticate", "").lower().startswith("bearer")
    return speaks_mcp(answer) and (bearer or answer.status != 401)


def _is_page(answer: HttpAnswer) -> bool:
    return answer.media_type == "text/html" or answer.location is not None


async def _endpoint_of_site(http: httpx2.AsyncClient, target: httpx2.URL, report: Report) -> str | None:
    usual = str(target.join("/mcp"))
    # Of the pages that load, only the root is sent a POST: any other might act on one.
    for url in [str(target), usual] if target.path == "/" else [usual]:
        answer = await knock(http, url)
        moved = (answer.location or "").endswith("/mcp/")
        if moved or answer.status == 421 or _shows_endpoint(answer):
            return url
    report.not_checked.append(f"MCP: there is no endpoint at {usual}. If it is elsewhere, check that URL.")
    return None


async def _check_in_browser(
    pages: dict[str, bool], widgets: dict[str, str], origin: str, options: CheckOptions, report: Report
) -> None:
    """`pages` tells of each URL whether it was asked for."""
    widgets = {uri: html for uri, html in widgets.items() if html and _OUR_CLIENT not in html}
    if not pages:
        report.not_checked.append("Site tools: no page was found. Pass --page.")
    subjects = [name for name, found in (("Site tools", pages), ("How widgets run", widgets)) if found]
    if not subjects:
        return
    if not options.with_browser:
        report.not_checked += [f"{subject}: --no-browser leaves them out." for subject in subjects]
        return
    async with AsyncExitStack() as stack:
        try:
            if importlib.util.find_spec("playwright") is None:
                raise SetupError.missing_extra("browser")
            from bothways.devkit.check.visit import check_pages, launch
            from bothways.devkit.check.widget_run import run_widgets

            browser = options.browser or await stack.enter_async_context(launch(sandbox=options.sandbox))
        except SetupError as error:
            # Passing would mislead whoever asked about a page.
            if any(pages.values()):
                raise
            report.not_checked += [f"{subject}: {error}" for subject in subjects]
            return
        if pages:
            await check_pages(browser, pages, origin, options.cookies, report)
        await run_widgets(browser, widgets, report)
