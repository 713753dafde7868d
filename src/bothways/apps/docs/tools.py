"""The three tools that need no page. `lookup_context` and `navigate_to_page` live in web/docs/."""

from typing import Annotated, Literal
from urllib.parse import quote

from pydantic import BaseModel, Field

from bothways import App, Caller, Db, JobStatus, ToolError
from bothways.apps.docs.addresses import GUIDES, key
from bothways.apps.docs.catalog import Branch, Page
from bothways.apps.docs.guides import Guide, Guides
from bothways.apps.docs.library import MAX_QUERY_LENGTH, Library
from bothways.apps.docs.lookup import Address, find_page, listing, parse_address, pieces

RESULTS = 8


class SearchResult(BaseModel):
    title: str
    heading: str
    path: str
    url: str
    snippet: str


class SearchResults(BaseModel):
    results: list[SearchResult]
    hint: str


class PageText(BaseModel):
    title: str
    path: str
    url: str
    file: str | None
    content: str
    page: int
    pages: int
    next_page: int | None


class GuideStarted(BaseModel):
    status: Literal["queued"]
    url: str
    message: str


def add_tools(app: App, library: Library, guides: Guides) -> None:
    @app.tool(title="Search the documentation", read_only=True, untrusted=True)
    def search_docs(
        query: Annotated[str, Field(min_length=1, max_length=MAX_QUERY_LENGTH)], caller: Caller
    ) -> SearchResults:
        """Search this documentation. Returns the best sections first, each with a snippet and its path.

        Args:
            query: Plain words in the language of the pages. There are no operators.
        """
        results = [
            SearchResult(
                title=found.page.title,
                heading=found.hit.heading,
                path=found.route,
                url=caller.base_url + found.route,
                snippet=found.snippet,
            )
            for found in library.search(query, RESULTS)
        ]
        hint = "Pass a path to lookup_page to read it." if results else "Nothing matches. Try other words."
        return SearchResults(results=results, hint=hint)

    @app.tool(title="Read a page", read_only=True, untrusted=True)
    def lookup_page(
        path: Annotated[str, Field(min_length=1, max_length=2000)],
        caller: Caller,
        db: Db,
        page: Annotated[int, Field(ge=1)] = 1,
    ) -> PageText:
        """Read a page of this documentation, or a custom guide, as Markdown. Long text comes in numbered pages.

        Args:
            path: A route (/setup), a URL on this site or a file name (setup.md). Add #anchor for one section.
            page: Which part of a long text to read: the next_page of the last result.
        """
        catalog = library.catalog()
        address = parse_address(path, caller.base_url, catalog)
        if address.path.startswith(GUIDES):
            status, guide = guides.get(db, caller, address.path.removeprefix(GUIDES))
            title, route, file = f"Guide: {status.arguments['topic']}", GUIDES + status.id, None
            text = _guide_text(status, guide, caller.base_url)
        else:
            found = find_page(catalog, address)
            title, file = found.title, found.source if isinstance(found, Page) else None
            route = f"{found.route}#{quote(address.anchor)}" if address.anchor else found.route
            text = _page_text(library, found, address)
        parts = pieces(text)
        if page > len(parts):
            raise ToolError("invalid_input", f"There is no page {page} of this text. The last is {len(parts)}.")
        return PageText(
            title=title,
            path=route,
            url=caller.base_url + route,
            file=file,
            content=parts[page - 1],
            page=page,
            pages=len(parts),
            next_page=page + 1 if page < len(parts) else None,
        )

    @app.tool(title="Start a custom guide", destructive=False)
    def generate_custom_guide(
        topic: Annotated[str, Field(min_length=1, max_length=MAX_QUERY_LENGTH)], caller: Caller, db: Db
    ) -> GuideStarted:
        """Start a guide on a topic from this documentation. Returns a link at once, before the guide is finished.

        Args:
            topic: What the guide should cover, in words that the pages are likely to use.
        """
        return GuideStarted(
            status="queued",
            url=caller.base_url + GUIDES + guides.start(db, caller, topic).id,
            message="The guide is not finished yet. Give the person the url: it shows the progress, then the "
            "guide. To read it yourself, pass the url to lookup_page in a moment.",
        )


def _page_text(library: Library, found: Page | Branch, address: Address) -> str:
    if isinstance(found, Branch):
        return listing(found)
    if not address.anchor:
        return library.markdown(found)
    document = library.document(found)
    if (text := document.under(key(address.anchor)) or document.under(key(address.anchor).lower())) is None:
        anchors = ", ".join([section.anchor for section in document.sections if section.anchor][:40])
        raise ToolError("not_found", f"{found.route} has no such section. Its anchors: {anchors or 'none'}.")
    return text


def _guide_text(status: JobStatus, guide: Guide | None, base_url: str) -> str:
    if guide is not None:
        return guide.as_markdown(base_url)
    if status.state == "failed":
        return f"The guide failed: {status.error}"
    return f"The guide is not finished yet ({status.message or status.state}). Ask again in a moment."
