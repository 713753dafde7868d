"""The site's shape at one moment: every page's route, the folder tree and the reading order."""

import math
import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from bothways.apps.docs import addresses
from bothways.apps.docs.addresses import key, parent


@dataclass(eq=False)
class Page:
    source: str
    title: str
    description: str
    order: float | None
    route: str = ""  # percent-encoded
    number: int = 0  # its place in the reading order


@dataclass(eq=False)
class Branch:
    """A folder that has pages in or below it."""

    source: str  # "" or with a closing slash
    front: Page | None = None
    children: "list[Page | Branch]" = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.front.title if self.front else addresses.title_from_name(self.source or "/")

    @property
    def description(self) -> str:
        return self.front.description if self.front else ""

    @property
    def order(self) -> float | None:
        return self.front.order if self.front else None

    @property
    def contents_route(self) -> str:
        return quote(addresses.CONTENTS + self.source)

    @property
    def route(self) -> str:
        if self.front:
            return self.front.route
        return self.contents_route if addresses.is_reserved(self.source) else quote(f"/{self.source}")


class Catalog:
    def __init__(self, pages: Iterable[Page], name: str, links_of: Callable[[str], list[str]]) -> None:
        self.top = Branch("")
        self._branches = {"": self.top}
        self._by_path: dict[str, Page] = {}
        self.by_source: dict[str, Page] = {}
        # index.md sorts before README.md, and so is the front page of a folder that has both.
        for page in sorted(pages, key=lambda page: page.source.casefold()):
            self._place(page)
        self._by_path |= {key(source): page for source, page in self.by_source.items()}
        for branch in self._branches.values():
            self._sort(branch, links_of(branch.front.source) if branch.front else [])
        self.pages = list(_reading_order(self.top))
        for number, page in enumerate(self.pages):
            page.number = number
        self.title = self.top.front.title if self.top.front else addresses.title_from_name(f"{name}/")

    def _place(self, page: Page) -> None:
        branch = self._branch(parent(page.source))
        if branch.front is None and addresses.is_front_page(page.source):
            branch.front, path = page, branch.source
        else:
            branch.children.append(page)
            path = addresses.stem(page.source)
        if addresses.is_reserved(path) or key(path) in self._by_path:
            page.route = quote(addresses.FILES + page.source)
        else:
            page.route = quote(f"/{path}")
        self._by_path.setdefault(key(path), page)
        self._by_path.setdefault(key(addresses.stem(page.source)), page)
        self.by_source[page.source] = page

    def _branch(self, source: str) -> Branch:
        if key(source) not in self._branches:
            self._branches[key(source)] = Branch(source)
            self._branch(parent(source)).children.append(self._branches[key(source)])
        return self._branches[key(source)]

    def _sort(self, branch: Branch, linked: list[str]) -> None:
        """A front page that links to most of its folder is a table of contents, and sets the order."""
        by_name = {key(child.source): child for child in branch.children}
        listed: dict[Page | Branch, int] = {}
        for found in filter(None, map(self.find, linked)):
            name, slash, _ = key(found.source).removeprefix(key(branch.source)).partition("/")
            if found.source.startswith(branch.source) and (child := by_name.get(key(branch.source) + name + slash)):
                listed.setdefault(child, len(listed))
        if len(listed) * 2 <= len(branch.children):
            listed = {}
        branch.children.sort(
            key=lambda child: (
                math.inf if child.order is None else child.order,
                listed.get(child, math.inf),
                isinstance(child, Branch),
                addresses.natural_order(child.source if isinstance(child, Branch) else addresses.stem(child.source)),
            )
        )

    def folder(self, source: str) -> Branch | None:
        return self._branches.get(key(f"{source.strip('/')}/".lstrip("/")))

    def find(self, path: str) -> Page | Branch | None:
        """What a route or a source names. It is not percent-encoded."""
        path = key(f"/{path.lstrip('/')}")
        if f"{path}/".startswith(addresses.CONTENTS):
            return self.folder(path[len(addresses.CONTENTS) :])
        path = path.removeprefix(addresses.FILES).lstrip("/")
        if page := self._by_path.get(path):
            return page
        if branch := self.folder(path):
            return branch.front or branch
        return self._by_path.get(path.rstrip("/"))

    def is_route(self, path: str, page: Page) -> bool:
        return key(path) == key(unquote(page.route))

    def named(self, name: str) -> list[Page]:
        """The pages that a looser name could mean: a file name alone, or a path in another case."""
        wanted = f"/{key(name).casefold().strip('/')}"
        return [
            page
            for page in self.pages
            if (path := f"/{key(page.source).casefold()}").endswith(wanted) or addresses.stem(path).endswith(wanted)
        ]

    def resolve_link(self, source: str, href: str, *, quoted: bool = False) -> str | None:
        """The address for a link in a page, or None if it leaves the folder or is not a web link.

        Where the page is `quoted` elsewhere, a link to one of its anchors has to name the page.
        """
        link = addresses.join_link(source, href)
        if link is None:
            return href if _is_web_link(href) else None
        if href.startswith("#") and not quoted:
            return href
        if link.target.split("/")[0] == "..":
            return None
        # Generators publish a.md as a.html, so their sources often link to that.
        found = self.find(link.target) or self.find(link.target.removesuffix(".html"))
        prefix = addresses.FILES if addresses.is_reserved(link.target) else "/"
        route = found.route if found else quote(posixpath.join(prefix, link.target))
        return f"{route}#{link.fragment}" if link.fragment else route


def _is_web_link(href: str) -> bool:
    try:
        return urlsplit(href).scheme in ("", "http", "https", "mailto", "tel")
    except ValueError:
        return False


def _reading_order(branch: Branch) -> Iterator[Page]:
    if branch.front:
        yield branch.front
    for child in branch.children:
        yield from _reading_order(child) if isinstance(child, Branch) else [child]
