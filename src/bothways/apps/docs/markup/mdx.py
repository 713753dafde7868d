"""MDX: imports, JSX tags and expressions. Nothing is run, so only literal values are known."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock, html_block, paragraph
from markdown_it.rules_inline import StateInline
from markdown_it.utils import EnvType

from bothways.apps.docs.javascript import end_of_braces, read_expression
from bothways.apps.docs.markup.components import JsxTag, translate
from bothways.apps.docs.markup.containers import unwrap_fence
from bothways.apps.docs.markup.tokens import INTERRUPTS, line_text, omit, report, rewrite

IMPORT = re.compile(
    r"""import\s+(?:(?P<names>[\w$*{][\w$*{},\s]*?)\s+from\s+)?["'](?P<path>[^"'\n]+)["'];?[ \t]*$""", re.M
)
_EXPORT = re.compile(r"export\s+(?:const|let|var|function|default|async|class|\{|\*)")
_WRAPPER = re.compile(r"(`{3,})mdx-code-block")
_TAG_START = re.compile(r"<(?P<closing>/?)(?P<name>[A-Za-z][\w.-]*+)?(?=[\s/>])")
_PROP = re.compile(
    r"""\s*+(?:(?P<end>/?>)|(?P<name>[\w:-]++)(?:\s*=\s*(?P<value>"[^"]*"|'[^']*'|[^\s{>]++|(?=\{)))?|(?=\{))"""
)
_VERBATIM = re.compile(r"<(?:!--|(?:script|style|pre|textarea)\b)")
_BLOCK_TAGS = {*block_names, "Tabs", "TabItem", "Admonition", "CodeBlock", "Details"} - {"iframe"}
_COMMENT = re.compile(r"\{\s*/\*((?:(?!\*/).)*)\*/\s*}", re.S)
_COMPUTED = re.compile(r"\{\s*[\w$]+[.(]")
_STRING = re.compile(r"\{\s*[\"'`]")
MAX_TAG_LENGTH = 20_000


def mdx_plugin(parser: MarkdownIt) -> None:
    parser.disable(["code", "html_block"])  # MDX has no indented code, and its tags hold Markdown
    parser.block.ruler.before("table", "mdx_module", _module)
    parser.block.ruler.before("table", "mdx_block", _block, {"alt": INTERRUPTS})
    parser.block.ruler.at("paragraph", _paragraph)
    parser.inline.ruler.before("html_inline", "mdx_tag", _inline_tag)
    parser.inline.ruler.push("mdx_expression", _inline_expression)


def read_tag(source: str, start: int, env: EnvType) -> tuple[JsxTag, int] | None:
    """The tag at `start`, and the position after it."""
    opening = _TAG_START.match(source, start)
    if not opening or not (opening["name"] or source.startswith(">", opening.end())):
        return None
    props: dict[str, Any] = {}
    text, at = source[start : start + MAX_TAG_LENGTH], opening.end() - start
    while prop := _PROP.match(text, at):
        at = prop.end()
        if prop["end"]:
            return JsxTag(opening["name"] or "", props, bool(opening["closing"]), prop["end"] == "/>"), start + at
        if prop["name"] and prop["value"] != "":
            props[prop["name"]] = prop["value"].strip("\"'") if prop["value"] else True
        elif end := end_of_braces(text, at):
            props[prop["name"] or "..."], at = read_expression(text[at + 1 : end - 1], env.get("imports")), end
        else:
            break
    return None


def _line_of(state: StateBlock, position: int, start: int, end: int) -> int:
    return next((line for line in range(start, end) if position <= state.eMarks[line]), end - 1)


def _paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """In CommonMark a line indented by four spaces always continues a paragraph. Here it may start a block."""
    rules, saved = state.md.block.ruler.getRules("paragraph"), (state.parentType, state.lineMax)
    state.parentType, stop = "paragraph", start + 1
    while stop < state.lineMax and not state.isEmpty(stop):
        if state.sCount[stop] >= 0 and any(rule(state, stop, state.lineMax, True) for rule in rules):
            break
        stop += 1
    state.lineMax = stop
    paragraph(state, start, stop, silent)
    state.parentType, state.lineMax = saved
    return True


def _module(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    position = state.bMarks[start] + state.tShift[start]
    if found := IMPORT.match(state.src, position):
        state.env.setdefault("imports", {})[found["names"]] = found["path"]
        omit(state, start, _line_of(state, found.end(), start, end) + 1)
    elif not state.level and _EXPORT.match(state.src, position):
        depth, line = 0, start
        while line < end and (depth > 0 or not state.isEmpty(line)):
            depth += sum(map(line_text(state, line).count, "{([")) - sum(map(line_text(state, line).count, "})]"))
            line += 1
        omit(state, start, line)
    else:
        return False
    return True


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    position = state.bMarks[start] + state.tShift[start]
    if wrapper := _WRAPPER.match(state.src, position):
        if not silent:
            unwrap_fence(state, start, end, wrapper[1])
        return True
    if _VERBATIM.match(state.src, position):
        return html_block(state, start, end, silent)
    if state.src.startswith("{", position):
        return not silent and _block_expression(state, position, start, end)
    found = read_tag(state.src, position, state.env)
    if found is None:
        return False
    tag, after = found
    last = _line_of(state, after, start, end)
    is_alone = not state.src[after : state.eMarks[last]].strip()
    # Any other tag is part of a paragraph, unless it is a component that has its lines to itself.
    if tag.name not in _BLOCK_TAGS and not (is_alone and (last > start or tag.name[:1].isupper())):
        return False
    if not silent:
        _push_tags(
            state, tag, start, last if is_alone and tag.name != "CodeBlock" else _text_end(state, tag, last, end)
        )
    return True


def _text_end(state: StateBlock, tag: JsxTag, line: int, end: int) -> int:
    """The last line of the text that starts beside a block's tag."""
    while line + 1 < end and not tag.closing and f"</{tag.name}>" not in line_text(state, line):
        following = line_text(state, line + 1)
        if tag.name != "CodeBlock" and (not following or following.startswith(("<", "```", ":::"))):
            break
        line += 1
    return line


def _push_tags(state: StateBlock, tag: JsxTag, start: int, last: int) -> None:
    is_paragraph = tag.name not in _BLOCK_TAGS and tag.name != "a" and not tag.closing
    opening = state.push("paragraph_open", "p", 1)
    opening.hidden, opening.map = not is_paragraph, [start, last + 1]
    token = state.push("inline", "", 0)
    token.content = state.getLines(start, last + 1, state.sCount[start], False).strip()
    token.children, token.map = [], [start, last + 1]
    state.push("paragraph_close", "p", -1).hidden = not is_paragraph
    state.line = last + 1


def _block_expression(state: StateBlock, position: int, start: int, end: int) -> bool:
    comment = _COMMENT.match(state.src, position)
    after = comment.end() if comment else _COMPUTED.match(state.src, position) and end_of_braces(state.src, position)
    if not after or state.src[after : state.eMarks[last := _line_of(state, after, start, end)]].strip():
        return False
    if not comment:
        report(state.env, "JavaScript expressions")
    omit(state, start, last + 1, "" if comment else "Computed content is not shown here.")
    return True


def _inline_tag(state: StateInline, silent: bool) -> bool:
    found = read_tag(state.src, state.pos, state.env)
    if found is None or found[1] > state.posMax:
        return False
    if not silent:
        token = state.push("html_inline", "", 0)
        token.content, markdown = translate(found[0], state.env)
        rewrite(token, state.src[state.pos : found[1]], markdown)
        if found[0].name in ("a", "Link") and not found[0].self_closing:  # no autolinks inside
            state.linkLevel += -1 if found[0].closing else 1
    state.pos = found[1]
    return True


def _inline_expression(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "{":
        return False
    text: object
    if comment := _COMMENT.match(state.src, state.pos):
        # `## Heading {/* #name */}` sets an anchor.
        end, text = comment.end(), f"{{{comment[1].strip()}}}" if re.fullmatch(r" *#[\w-]+ *", comment[1]) else ""
    elif _STRING.match(state.src, state.pos):
        end = end_of_braces(state.src, state.pos) or state.pos
        text = read_expression(state.src[state.pos + 1 : end - 1]) if end > state.pos else None
    else:
        if _COMPUTED.match(state.src, state.pos):
            report(state.env, "JavaScript expressions")
        return False
    if not isinstance(text, str) or end > state.posMax:
        return False
    if not silent:
        rewrite(state.push("html_inline", "", 0), state.src[state.pos : end], "" if comment else text)
        state.pending += text
    state.pos = end
    return True
