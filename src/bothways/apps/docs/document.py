"""One Markdown text, parsed: its title, its sections with their anchors, and what it links to."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.gfm import gfm_plugin

_CUSTOM_ANCHOR = re.compile(r"\{ ?#([\w-]+) ?\}$")
RESERVED_ID = "bothways-page"  # the client reads its settings from the element with this id


def new_parser() -> MarkdownIt:
    """GitHub's Markdown, except that one tilde strikes nothing out: Korean writes ranges as 1~3."""
    parser = MarkdownIt("commonmark").use(gfm_plugin)
    parser.options["strikethrough_single_tilde"] = False
    return parser


_PARSER = new_parser()


@dataclass(frozen=True)
class Section:
    """A heading and the text up to the next one. Text before the first heading has level 0."""

    level: int
    heading: str
    anchor: str
    lines: range  # in the source, without the heading
    start: int  # the heading's own first line
    text: str  # plain, for search


@dataclass
class Document:
    markdown: str
    tokens: list[Token] = field(init=False)
    env: EnvType = field(init=False, default_factory=dict)
    sections: list[Section] = field(init=False)

    def __post_init__(self) -> None:
        self._lines = re.split(r"\r\n?|\n", self.markdown)
        self.tokens = _PARSER.parse(self.markdown, self.env)
        _anchor_headings(self.tokens)
        self.sections = list(self._split())

    @property
    def title(self) -> str:
        """The text of the first heading, if that is a top-level one."""
        first = next((section for section in self.sections if section.level), None)
        return first.heading if first and first.level == 1 else ""

    def links(self) -> list[str]:
        return [link for token in _flatten(self.tokens) for link in _links(token)]

    def body(self, section: Section) -> str:
        """A section's Markdown, with the definitions of the reference links that it uses."""
        text = "\n".join(self._lines[section.lines.start : section.lines.stop]).strip("\n")
        labels = set(re.findall(r"\[([^][]+)]", text.upper()))
        used = [
            "\n".join(self._lines[slice(*reference["map"])])
            for label, reference in self.env.get("references", {}).items()
            if label in labels and reference["map"][0] not in section.lines
        ]
        return "\n\n".join([text, *used])

    def under(self, anchor: str) -> str | None:
        """The Markdown from a heading to the next one of its rank."""
        for position, section in enumerate(self.sections):
            if section.anchor == anchor:
                later = (each.start for each in self.sections[position + 1 :] if each.level <= section.level)
                return "\n".join(self._lines[section.start : next(later, None)])
        return None

    def _split(self) -> Iterator[Section]:
        starts = [i for i, token in enumerate(self.tokens) if token.type == "heading_open" and not token.level]
        line_of = {i: self.tokens[i].map or [0, 0] for i in starts}
        line_of[len(self.tokens)] = [len(self._lines)] * 2
        bounds = [*starts, len(self.tokens)]
        if (opening := _plain(self.tokens[: bounds[0]])) or not starts:
            yield Section(0, "", "", range(line_of[bounds[0]][0]), 0, opening)
        for first, end in pairwise(bounds):
            yield Section(
                level=int(self.tokens[first].tag[1]),
                heading=_plain([self.tokens[first + 1]]),
                anchor=str(self.tokens[first].attrs["id"]),
                lines=range(line_of[first][1], line_of[end][0]),
                start=line_of[first][0],
                text=_plain(self.tokens[first + 3 : end]),
            )


def slug(heading: str) -> str:
    """The anchor that GitHub gives a heading, so that links written for GitHub work here."""
    text = unicodedata.normalize("NFC", heading).lower().replace(" ", "-")
    return "".join(each for each in text if each in "-_" or unicodedata.category(each)[0] in "LNM")


def _anchor_headings(tokens: Sequence[Token]) -> None:
    repeats = {RESERVED_ID: 0}
    for opening, inline in pairwise(tokens):
        if opening.type != "heading_open":
            continue
        anchor = base = _take_custom_anchor(inline) or slug(_plain([inline])) or "section"
        while anchor in repeats:
            repeats[base] += 1
            anchor = f"{base}-{repeats[base]}"
        repeats[anchor] = 0
        opening.attrSet("id", anchor)


def _take_custom_anchor(inline: Token) -> str | None:
    last = inline.children[-1] if inline.children else None
    if last is None or last.type != "text" or not (found := _CUSTOM_ANCHOR.search(last.content)):
        return None
    last.content = last.content[: found.start()].rstrip()
    return found[1]


def _flatten(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _flatten(token.children or [])


def _plain(tokens: Sequence[Token]) -> str:
    pieces = []
    for token in _flatten(tokens):
        if token.type in ("text", "code_inline", "fence", "code_block"):
            pieces.append(token.content)
        elif token.type == "html_block":
            pieces += _Html(token.content).text
        elif token.type in ("inline", "softbreak", "hardbreak") or token.content.startswith("<br"):
            pieces.append(" ")
        if token.block:
            pieces.append(" ")
    return " ".join("".join(pieces).split())


def _links(token: Token) -> list[str]:
    if token.type in ("html_block", "html_inline"):
        return _Html(token.content).links
    return [str(token.attrs[name]) for name in ("href", "src") if name in token.attrs]


class _Html(HTMLParser):
    """The visible text and the links of a piece of raw HTML."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.text: list[str] = []
        self.links: list[str] = []
        # The parser asserts on malformed `<![` declarations, which browsers read as comments.
        self.feed(html.replace("<![", "<!"))
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.links += [value for name, value in attrs if name in ("href", "src") and value]

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:  # set inside <script> and <style>
            self.text += [data, " "]
