"""Where the links in a page lead."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from bothways.apps.docs import addresses
from bothways.apps.docs.addresses import join, parent
from bothways.apps.docs.catalog import PageCatalog
from bothways.apps.docs.folder import DocsFolder, is_markdown
from bothways.apps.docs.markup.parser import Dialect
from bothways.apps.docs.tree import DocPage

_FROM_TOP = re.compile(r"^(?:@site/(?:static|docs)/|pathname:/*)")  # Docusaurus's spellings of "/"


def targets(source: str, href: str, dialect: Dialect, route: str = "") -> list[str] | None:
    """The paths that a link may mean, the likeliest first, or None if it is to another site.

    GitHub reads a link from the page's file. A generator leaves some to the browser, which reads them from its URL.
    """
    try:
        parts = urlsplit(_FROM_TOP.sub("/", href))
    except ValueError:
        return None
    if parts.scheme or parts.netloc:
        return None
    path = unquote(parts.path).replace("\\", "/")
    if not path:
        return [source]
    from_file = join(parent(source), path)
    if path.startswith("/") or (is_markdown(path) and dialect != "mdx"):
        return [from_file]
    is_route = not posixpath.splitext(path)[1]
    if dialect == "mdx":
        from_url = join(unquote(route[1:]).rpartition("/")[0] if route else parent(source), path)
        return [*([from_url] if is_route else []), from_file, join("", path)]
    from_url = from_file if addresses.is_front_page(source) else join(addresses.stem(source), path)
    if dialect == "mkdocs":
        return [from_url, from_file] if is_route else [from_file, from_url]
    return [from_file, from_url] if is_route else [from_file]


@dataclass(frozen=True)
class LinkResolver:
    catalog: PageCatalog
    folder: DocsFolder
    indexed_since: float
    page: DocPage | None  # that the links are in
    prefix: str = ""  # the path that the site is served under
    quoted: bool = False  # whether the text is shown away from its page, so that a link to an anchor must name it

    def __call__(self, href: str) -> str | None:
        """The address for a link, or None if it leaves the folder or is not a web link."""
        page = self.page
        paths = targets(page.source, href, page.dialect, page.route) if page else targets("", href, "github")
        if paths is None:
            return href if _is_web_link(href) else None
        if href.startswith("#") and not self.quoted:
            return href
        fragment = f"#{href.partition('#')[2]}".rstrip("#")
        inside = [path for path in paths if path.split("/")[0] != ".."]
        if route := next(filter(None, map(self._route, inside)), None):
            return self.prefix + route + fragment
        if href.startswith("/") and self.catalog.config.origin:
            return self.catalog.config.origin + href  # a blog or another part that is not in this folder
        return self.prefix + _file_route(paths[0]) + fragment if paths[0] in inside else None

    def _route(self, path: str) -> str | None:
        # Generators publish a.md as a.html, so their sources often link to that.
        if found := self.catalog.find(path) or self.catalog.find(path.removesuffix(".html")):
            return found.route
        for source in self.catalog.spellings(path):
            if not is_markdown(source) and (file := self.folder.locate(source)):
                # An open page keeps an image for as long as its address stays the same.
                status = file.stat()
                changed = max(status.st_mtime, status.st_ctime)
                return _file_route(source) + (f"?v={changed}" if changed > self.indexed_since else "")
        return None


def _file_route(source: str) -> str:
    return quote((addresses.FILES if addresses.is_reserved(source) else "/") + source)


def _is_web_link(href: str) -> bool:
    try:
        return urlsplit(href).scheme in ("", "http", "https", "mailto", "tel")
    except ValueError:
        return False
