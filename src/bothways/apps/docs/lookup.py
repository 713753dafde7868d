"""From whatever an agent calls a page to the page itself, and its text in pieces."""

from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from bothways import ToolError
from bothways.apps.docs.catalog import PageCatalog
from bothways.apps.docs.navigation import NavEntry
from bothways.apps.docs.tree import Branch, DocPage

PIECE_LENGTH = 6000


@dataclass(frozen=True)
class PageAddress:
    path: str  # decoded
    anchor: str


def parse_address(text: str, base_url: str, catalog: PageCatalog) -> PageAddress:
    if text in catalog.by_source:  # a file name may hold #, ? or %
        return PageAddress(text, "")
    try:
        parts = urlsplit(text.strip().replace("\\", "/"))
    except ValueError:
        raise ToolError("invalid_input", "That is no route, URL or file name. Call search_docs.") from None
    site = urlsplit(base_url)
    if parts.scheme not in ("", "http", "https") or _host(parts.netloc) not in ("", _host(site.netloc)):
        raise ToolError("invalid_input", f"That is not on this site. Give a path, or a URL under {base_url}.")
    path, prefix = unquote(parts.path), unquote(site.path)
    # A route may itself start like the prefix that the site is served under.
    if path.startswith(f"{prefix}/") and (parts.netloc or not catalog.find(path)):
        path = path.removeprefix(prefix)
    return PageAddress("/" if parts.netloc and path == prefix else path, unquote(parts.fragment))


def _host(netloc: str) -> str:
    return netloc.lower().replace("localhost", "127.0.0.1")


def find_page(catalog: PageCatalog, address: PageAddress) -> DocPage | Branch:
    path = address.path.removeprefix("./")
    if found := catalog.find(path):
        return found
    candidates = catalog.named(path)
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        names = ", ".join(page.source for page in candidates[:10])
        raise ToolError("invalid_input", f"{len(candidates)} files have that name. Give one of: {names}.")
    raise ToolError("not_found", f"No page is at {path!r}. Call search_docs, or lookup_page with '/'.")


def listing(entries: list[NavEntry], indent: str = "") -> str:
    """The entries as a list. A group without a page of its own shows what it holds."""
    return "\n".join(
        f"{indent}- [{entry.title}]({entry.address})"
        if entry.address
        else f"{indent}- {entry.title}\n{listing(entry.children, f'{indent}  ')}"
        for entry in entries
    )


def pieces(text: str) -> list[str]:
    """Cut a text at paragraph or line ends where it has them. The pieces join to the whole."""
    found, start = [], 0
    while len(text) - start > PIECE_LENGTH:
        window = (start + PIECE_LENGTH // 2, start + PIECE_LENGTH)
        end = text.rfind("\n\n", *window) + 1 or text.rfind("\n", *window) + 1 or window[1]
        found.append(text[start:end])
        start = end
    return [*found, text[start:]]
