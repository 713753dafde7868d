"""Code blocks: their language, title and marked lines."""

import re
from dataclasses import dataclass

from markupsafe import escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

MAX_HIGHLIGHTED = 50_000  # characters in one block; some lexers are slow on long input

_LANGUAGE = re.compile(r"\{? *\.?([\w+#-]*)(?![\w=])")
_TITLE = re.compile(r"""\btitle=(?:"([^"]*)"|'([^']*)'|([^\s}]+))""")
_RANGES = re.compile(r"""\bhl_lines=["']([\d -]+)|\{([\d, -]+)}""")
MARKER_COMMENT = re.compile(r"\s*(?://|#|--|\{?/\*|<!--) *highlight-(next-line|start|end) *(?:\*/}?|-->)?\s*")


@dataclass(frozen=True)
class CodeBlock:
    language: str
    title: str
    lines: list[tuple[str, bool]]  # each with whether it is marked

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line, _ in self.lines)


def read_code(info: str, content: str) -> CodeBlock:
    language, title, ranges = _LANGUAGE.match(info.strip()), _TITLE.search(info), _RANGES.search(info)
    spans = re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", ranges[0]) if ranges else []
    lines: list[tuple[str, bool]] = []
    marker = "end"
    for line in content.removesuffix("\n").split("\n") if content else []:
        if comment := MARKER_COMMENT.fullmatch(line):
            marker = comment[1]
            continue
        listed = any(int(first) <= len(lines) + 1 <= int(last or first) for first, last in spans)
        lines.append((line, listed or marker != "end"))
        marker = "end" if marker == "next-line" else marker
    return CodeBlock(language[1] if language else "", title[title.lastindex or 0] if title else "", lines)


def code_html(block: CodeBlock) -> str:
    try:
        lexer = get_lexer_by_name(block.language if len(block.text) <= MAX_HIGHLIGHTED else "text", stripnl=False)
        html = highlight(block.text, lexer, HtmlFormatter(nowrap=True, classprefix="hl-"))
    except ClassNotFound:
        html = str(escape(block.text))
    html = "".join(
        f'<span class="markdown-marked-line">{line}\n</span>' if marked else f"{line}\n"
        for line, (_, marked) in zip(html.split("\n"), block.lines, strict=False)
    )
    title = f'<p class="markdown-code-title">{escape(block.title)}</p>' if block.title else ""
    return f"{title}<pre><code>{html}</code></pre>\n"
