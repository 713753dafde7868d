"""What a widget's HTML loads, as far as its source shows, and whether a CSP source allows it."""

import re
from html.parser import HTMLParser
from urllib.parse import urlsplit

RESOURCE, CONNECT, FRAME, BASE = "resourceDomains", "connectDomains", "frameDomains", "baseUriDomains"
CSP_LISTS = (RESOURCE, CONNECT, FRAME, BASE)

_LOADING_TAGS = {"script", "img", "video", "audio", "source", "track", "input", "embed"}
_LOADING_LINKS = {"stylesheet", "preload", "modulepreload"}
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_URL = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^\s"'()]*))\s*\)|@import\s*["']([^"']+)""")
# Prose says "from" too, so it counts only after an import's names.
_IMPORT = re.compile(r"""(?:(?:[}*]|\b(?:import|as)\s+[\w$]+)\s*from|\bimport\(?)\s*["'](https?://[^"'\s]+)""")
# Only comments that start a line: without parsing, any other might be part of a string.
_SCRIPT_COMMENT = re.compile(r"^[ \t]*(?://.*|/\*(?s:.*?)(?:\*/|\Z))", re.MULTILINE)
_MAPPED = re.compile(r""":\s*"(https?://[^"\s]+)""")
_CONNECTION = re.compile(r"""\b(?:fetch|WebSocket|EventSource|sendBeacon)\(\s*["'`]((?:https?|wss?)://[^"'`\s$]+)""")
_SOURCE = re.compile(
    r"(?:(?P<scheme>https?|wss?)://)?(?P<host>\*|(?:\*\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)*)"
    r"(?::(?P<port>\d{1,5}|\*))?(?P<path>/[^\s;,'\"]*)?",
    re.IGNORECASE,
)
_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
# CSP lets a source match the secure form of its scheme.
_SCHEMES_MATCHED = {
    "http": ("http", "https"),
    "https": ("https",),
    "ws": ("ws", "wss", "http", "https"),
    "wss": ("wss", "https"),
}


class Assets(HTMLParser):
    """`urls` pairs each URL with the CSP list that has to allow it."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.urls: list[tuple[str, str]] = []
        self.base = ""
        self.has_form = False
        self._inside = ""
        self._in_noscript = False
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._in_noscript |= tag == "noscript"
        if self._in_noscript:  # a widget always has scripts, so none of it loads
            return
        given = {name: (value or "").strip() for name, value in attrs}
        self._inside = (given.get("type") or tag) if tag == "script" else tag
        self.has_form |= tag == "form"
        self._add_css(given.get("style", ""))
        if tag in _LOADING_TAGS:
            candidates = re.findall(r"(\S*[^\s,])(?:,+\s+|\s[^,]*,?\s*|,*$)", given.get("srcset", ""))
            self._add(RESOURCE, given.get("src", ""), given.get("poster", ""), *candidates)
        elif tag == "link" and _LOADING_LINKS & set(given.get("rel", "").lower().split()):
            self._add(RESOURCE, given.get("href", ""))
        elif tag == "iframe":
            self._add(FRAME, given.get("src", ""))
        elif tag == "base":
            self.base = given.get("href", "")
            self._add(BASE, self.base if "//" in self.base else "")

    def handle_endtag(self, tag: str) -> None:
        self._inside = ""
        self._in_noscript &= tag != "noscript"

    def handle_data(self, data: str) -> None:
        if self._inside == "style":
            self._add_css(data)
        elif self._inside == "importmap":
            self._add(RESOURCE, *_MAPPED.findall(data))
        elif self._inside in ("script", "module", "text/javascript"):
            code = _SCRIPT_COMMENT.sub("", data)
            self._add(RESOURCE, *_IMPORT.findall(code))
            self._add(CONNECT, *_CONNECTION.findall(code))

    def _add_css(self, css: str) -> None:
        self._add(RESOURCE, *map("".join, _CSS_URL.findall(_CSS_COMMENT.sub("", css))))

    def _add(self, csp_list: str, *urls: str) -> None:
        inline = ("data:", "blob:", "about:", "#")
        self.urls += [(csp_list, url) for url in urls if url and not url.lower().startswith(inline)]


def is_source(text: object) -> bool:
    return isinstance(text, str) and (text in ("data:", "blob:") or _SOURCE.fullmatch(text) is not None)


def allows(source: str, url: str) -> bool:
    """Whether a CSP host source matches an absolute URL, for a widget that is served over https."""
    if not (match := _SOURCE.fullmatch(source)):
        return False
    if source == "*":
        return True
    target, host = urlsplit(url), match["host"].lower()
    name, path = target.hostname or "", match["path"] or "/"
    default_port = _DEFAULT_PORTS.get(target.scheme)
    return (
        target.scheme in _SCHEMES_MATCHED[(match["scheme"] or "https").lower()]
        and (name.endswith(host[1:]) if host.startswith("*") else name == host)
        and (match["port"] or str(default_port)) in ("*", str(target.port or default_port))
        and ((target.path or "/").startswith(path) if path.endswith("/") else target.path == path)
    )
