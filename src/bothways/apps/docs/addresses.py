"""How file names and routes relate."""

import posixpath
import re
import unicodedata

# The first parts of the paths that the framework and this site use themselves.
_RESERVED = re.compile(r"(mcp|healthz|readyz)/?$|(bothways|_docs)(/|$)")
FILES = "/_docs/files/"  # where a file goes whose own route is reserved or taken
CONTENTS = "/_docs/contents/"
GUIDES = "/_docs/guides/"


def parent(source: str) -> str:
    """The folder of a file or folder: "" for the top, else with a closing slash."""
    return source[: source.rstrip("/").rfind("/") + 1]


def stem(source: str) -> str:
    return posixpath.splitext(source)[0]


def join(folder: str, path: str) -> str:
    """A path from the top of the site. It starts with ".." if it leaves the site."""
    target = posixpath.normpath(posixpath.join("" if path.startswith("/") else folder, path.lstrip("/")))
    return "" if target == "." else target


def without_numbers(path: str) -> str:
    """`02-guides/01-setup` as Docusaurus publishes it: `guides/setup`. Dates and versions stay."""
    return re.sub(r"(?<![^/])\d++ *[-_.]+ *(?=[^-_.\s/\d])", "", path)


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
