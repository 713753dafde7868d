"""What serving a view as a page needs to know of its HTML."""

import base64
import hashlib
from functools import lru_cache
from html.parser import HTMLParser


class Markup(HTMLParser):
    """The CSP sources that allow exactly a file's own inline code, and where its <head> begins."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.sources: dict[str, list[str]] = {"script": [], "style": []}
        self._html = html
        self._inside: str | None = None
        self._text = ""
        self._head = 0
        self.feed(html)
        self.close()

    def with_head(self, tags: str) -> str:
        return self._html[: self._head] + tags + self._html[self._head :]

    def handle_decl(self, decl: str) -> None:
        self._mark(f"<!{decl}>")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("html", "head"):
            self._mark(self.get_starttag_text() or "")
        self._inside, self._text = tag if tag in self.sources else None, ""
        for name, value in attrs:
            if value and (name == "style" or name.startswith("on")):
                self._allow("style" if name == "style" else "script", "'unsafe-hashes'", _hash(value))

    def handle_data(self, data: str) -> None:
        self._text += data

    def handle_endtag(self, tag: str) -> None:
        if tag == self._inside and self._text:
            self._allow(tag, _hash(self._text))
        self._inside = None

    def _allow(self, kind: str, *sources: str) -> None:
        self.sources[kind] += [each for each in sources if each not in self.sources[kind]]

    def _mark(self, text: str) -> None:
        line, column = self.getpos()
        self._head = sum(len(each) + 1 for each in self._html.split("\n")[: line - 1]) + column + len(text)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


read_markup = lru_cache(maxsize=32)(Markup)
