"""A document as HTML that is safe to put in a page."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import nh3
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from bothways.apps.docs.document import RESERVED_ID, Document, new_parser

MAX_HIGHLIGHTED = 50_000  # characters in one block; some lexers are slow on long input

_ATTRIBUTES = {
    **nh3.ALLOWED_ATTRIBUTES,
    "*": {"id", "class", "title", "lang", "dir", "align"},
    "a": {"href", "name"},
    "details": {"open"},
    "input": {"checked", "disabled", "aria-label"},
}
# One attribute a tag: nh3 adds several in a random order, and an unchanged page must render the same.
_FORCED = {
    "input": {"type": "checkbox"},
    # What scrolls sideways must be reachable by keyboard.
    "pre": {"tabindex": "0"},
    "table": {"tabindex": "0"},
}
# The site's own ids hold a colon and its own classes are not listed, so a page cannot pose as the site.
_ID = re.compile(r"[^\s:]+")
_CLASSES = re.compile(r"(?:(?:hl-|markdown-alert|footnote|task-list-item)[\w-]* ?)")


def render(document: Document, resolve: Callable[[str], str | None]) -> Markup:
    """Render and sanitize. `resolve` gives each link's address on this site, or None to drop it."""
    for token in document.tokens:
        if token.type in ("th_open", "td_open") and (style := token.attrs.pop("style", None)):
            token.attrSet("align", str(style).removeprefix("text-align:"))
    html = _RENDERER.renderer.render(document.tokens, _RENDERER.options, document.env)
    # For screen readers. Markdown forces a header row on every table, so writers often leave cells of it empty.
    html = html.replace('<input class="task-list', '<input aria-label="Done" class="task-list')
    html = re.sub(r'<th(?: align="\w+")?></th>', "<td></td>", html)
    clean = nh3.clean(
        html,
        tags=(nh3.ALLOWED_TAGS | {"input", "section", "tfoot"}) - {"nav", "article", "header", "footer", "aside"},
        attributes=_ATTRIBUTES,
        attribute_filter=partial(_filter_attribute, resolve),
        set_tag_attribute_values=_FORCED,
        url_schemes={"http", "https", "mailto", "tel", "data"},
    )
    return Markup(clean)


def _filter_attribute(resolve: Callable[[str], str | None], tag: str, name: str, value: str) -> str | None:
    if name in ("href", "src"):
        if tag == "img" and value.startswith("data:image/"):
            return value
        return resolve(value)
    if name in ("id", "name"):
        return value if _ID.fullmatch(value) and value != RESERVED_ID else None
    if name == "class":
        return " ".join(each for each in value.split() if _CLASSES.fullmatch(each)) or None
    return value


def _fence(self: RendererHTML, tokens: Sequence[Token], index: int, *_: Any) -> str:
    code, language = tokens[index].content, re.split(r"[\s,{]", tokens[index].info.strip())[0]
    try:
        lexer = get_lexer_by_name(language if len(code) <= MAX_HIGHLIGHTED else "text", stripnl=False)
    except ClassNotFound:
        return f"<pre><code>{escape(code)}</code></pre>\n"
    return f"<pre><code>{highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix='hl-'))}</code></pre>\n"


_RENDERER = new_parser()
_RENDERER.add_render_rule("fence", _fence)
