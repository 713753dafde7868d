"""How file names, routes and links relate."""

import posixpath
import re
import unicodedata
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

# The first parts of the paths that the framework and this site use themselves.
_RESERVED = re.compile(r"(mcp|healthz|readyz)/?$|(bothways|_docs)(/|$)")
FILES = "/_docs/files/"  # where a file goes whose own route is reserved or taken
CONTENTS = "/_docs/contents/"
GUIDES = "/_docs/guides/"


class Link(NamedTuple):
    target: str  # from the folder's top; starts with ".." if it leaves the folder
    fragment: str  # as written, so still percent-encoded


def join_link(source: str, href: str) -> Link | None:
    """Where a link in a page leads, or None if it is to another site."""
    try:
        parts = urlsplit(href)
    except ValueError:
        return None
    if parts.scheme or parts.netloc:
        return None
    path = unquote(parts.path).replace("\\", "/")
    if not path:
        return Link(source, parts.fragment)
    target = posixpath.normpath(posixpath.join("" if path[0] == "/" else parent(source), path.lstrip("/")))
    return Link("" if target == "." else target, parts.fragment)


def parent(source: str) -> str:
    """The folder of a file or folder: "" for the top, else with a closing slash."""
    return source[: source.rstrip("/").rfind("/") + 1]


def stem(source: str) -> str:
    return posixpath.splitext(source)[0]


def is_front_page(source: str) -> bool:
    return posixpath.basename(stem(source)).lower() in ("index", "_index", "readme")


def is_reserved(path: str) -> bool:
    return _RESERVED.match(path) is not None


def key(path: str) -> str:
    """One spelling for names that look alike: macOS stores accents and Hangul decomposed."""
    return unicodedata.normalize("NFC", path)


def title_from_name(source: str) -> str:
    name = parent(source) if is_front_page(source) else source if source.endswith("/") else stem(source)
    name = posixpath.basename(name.rstrip("/")) or "Home"
    words = re.sub(r"[-_ ]+", " ", re.sub(r"^\d{1,3}[-_. ]+(?=\D)", "", name)).strip() or name
    return key(words[0].upper() + words[1:])


def natural_order(name: str) -> list[str]:
    """A sort key under which 2 comes before 10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]
