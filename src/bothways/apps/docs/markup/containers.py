"""Callouts, collapsibles and tabs: `!!! note`, `??? note`, `=== "Tab"`, `:::note` and `/// note`."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from bothways.apps.docs.markup.tokens import INTERRUPTS, line_text, omit

_TONES = {
    **dict.fromkeys(["warning", "caution", "attention"], "warning"),
    **dict.fromkeys(["danger", "error", "failure", "fail", "bug", "missing"], "caution"),
    **dict.fromkeys(["tip", "hint", "success", "check", "done", "important"], "tip"),
    **dict.fromkeys(["note", "info", "abstract", "summary", "question", "example", "quote", "todo"], "note"),
}
_KINDS = {*_TONES, "details", "tab", "admonition", "caption", "html", "define"}
_INDENTED = re.compile(r"(?P<marker>!!!|\?\?\?\+?) *(?P<kind>[\w-]+|(?=\"))(?P<rest>.*)")
_TAB = re.compile(r"===(?P<flags>[!+]{0,2}) +(?P<quote>[\"'])(?P<title>.*)(?P=quote)")
_COLONS = re.compile(r"(?P<marker>:{3,})(?P<gap> *)(?P<kind>[A-Za-z][\w-]*+)(?P<rest>(?:[ \[{].*)?)")
_SLASHES = re.compile(r"(?P<marker>/{3,}) *(?P<kind>[A-Za-z][\w-]*) *(?:\|(?P<title>.*))?")
_OPTION = re.compile(r"(\w+): *(.*)")
_CODE_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")


@dataclass(frozen=True)
class Container:
    kind: str
    title: str | None  # Markdown. None takes the kind's name, and "" is no title
    collapsible: bool = False
    expanded: bool = False  # for a tab: the one shown first
    starts_group: bool = False

    @property
    def heading(self) -> str:
        return self.kind.replace("-", " ").capitalize() if self.title is None else self.title

    @property
    def label(self) -> str:
        """The title for plain Markdown, where no colour tells the kind."""
        named = self.kind in _TONES or self.kind == "tab"
        if named and self.heading.casefold() != self.kind:
            return ": ".join(filter(None, [self.kind.capitalize(), self.heading]))
        return self.heading

    @property
    def classes(self) -> str:
        if self.kind == "tab":
            return "markdown-tab" + " markdown-tab-selected" * self.expanded + " markdown-tab-first" * self.starts_group
        if self.kind in ("caption", "html", "define"):
            return f"markdown-{self.kind}"
        return f"markdown-alert markdown-alert-{_TONES.get(self.kind, 'note')}"


@dataclass(frozen=True)
class Extent:
    """Where a container stands in the source."""

    opening: int  # the marker's line
    column: int
    body: range
    end: int  # past the closing marker, if there is one
    indent: int  # of the body, beyond the marker's


def containers_plugin(parser: MarkdownIt) -> None:
    for name, rule in {"indented_container": _indented, "fenced_container": _fenced}.items():
        parser.block.ruler.before("table", name, rule, {"alt": INTERRUPTS})


def _indented(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    container = None if state.is_code_block(start) else _read_indented(line_text(state, start))
    if container and not silent:
        stop = indented_end(state, start, end)
        _push(state, container, start, range(start + 1, stop), stop, indent=4)
    return container is not None


def _read_indented(text: str) -> Container | None:
    if tab := _TAB.fullmatch(text):
        return Container("tab", tab["title"], expanded="+" in tab["flags"], starts_group="!" in tab["flags"])
    if not (found := _INDENTED.fullmatch(text)):
        return None
    quoted = re.search(r'"(.*)"', found["rest"])
    unquoted = re.sub(r"^ inline( end)?$", "", found["rest"]).strip() or None
    marker = found["marker"]
    return Container(
        found["kind"].lower() or "details", quoted[1] if quoted else unquoted, "?" in marker, "+" in marker
    )


def indented_end(state: StateBlock, start: int, end: int) -> int:
    """The line after the last one that is indented under `start`."""
    stop = start + 1
    for line in range(start + 1, end):
        if not state.isEmpty(line):
            if state.sCount[line] < state.sCount[start] + 4:
                break
            stop = line + 1
    return stop


def _fenced(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    found = None if state.is_code_block(start) else _opening(line_text(state, start))
    if found is None or silent:
        return found is not None
    closing = _closing_line(state, found["marker"], start, end)
    closed = closing < end and state.sCount[closing] >= state.blkIndent
    first = start + 1
    if found.re is _COLONS:
        title = re.sub(r"^\[(.*)]$", r"\1", re.sub(r"\{[.#][^{}]*}$", "", found["rest"].strip())) or None
        container = Container(found["kind"].lower(), title, collapsible=found["kind"] == "details")
    else:
        options: dict[str, str] = {}
        while first < closing and state.sCount[first] >= state.sCount[start] + 4 and not state.isEmpty(first):
            options |= dict(_OPTION.findall(line_text(state, first)))
            first += 1
        container = _read_slashes(found["kind"].lower(), found["title"], options)
    _push(state, container, start, range(first, closing), closing + closed, indent=0)
    return True


def _opening(text: str) -> re.Match[str] | None:
    if found := _COLONS.fullmatch(text):
        # After a space, another word is a module for mkdocstrings.
        return found if not found["gap"] or found["kind"].lower() in _KINDS else None
    return _SLASHES.fullmatch(text)


def _read_slashes(kind: str, title: str | None, options: dict[str, str]) -> Container:
    flags = {name for name, value in options.items() if value.lower() == "true"}
    title = "" if kind in ("caption", "html", "define") else title and title.strip()
    if title and kind not in _KINDS:  # a site's own kind, such as `version-added | 2.1`
        title = f"{Container(kind, None).heading}: {title}"
    return Container(
        options.get("type", kind), title, kind == "details", bool(flags & {"open", "select"}), "new" in flags
    )


def _closing_line(state: StateBlock, marker: str, start: int, end: int) -> int:
    """The line of the matching marker, or else where the enclosing block ends. Markers in code do not count."""
    open_markers, fence = [marker], ""
    for line in range(start + 1, end):
        text = line_text(state, line)
        if text and state.sCount[line] < state.blkIndent:
            return line
        if fence:
            fence = "" if text.startswith(fence) and not text.strip(fence[0]) else fence
        elif code := _CODE_FENCE.match(text):
            fence = code[0]
        elif inner := _opening(text):
            open_markers.append(inner["marker"])
        elif len(text) >= 3 and not text.strip(marker[0]):
            open_markers.pop()
            if not open_markers or len(text) >= len(marker) > len(open_markers[-1]):
                return line
    return end


def _push(state: StateBlock, container: Container, start: int, body: range, end: int, *, indent: int) -> None:
    position = state.bMarks[start] + state.tShift[start]
    column = position - state.src.rfind("\n", 0, position) - 1
    tag = "details" if container.collapsible else "div"
    token = state.push("container_open", tag, 1)
    token.attrs = {"class": container.classes}
    if container.collapsible and container.expanded:
        token.attrs["open"] = ""
    token.meta = {"container": container, "extent": Extent(start, column, body, end, indent)}
    if container.heading:
        title_tag = "summary" if container.collapsible else "p"
        title_class = "markdown-tab-title" if container.kind == "tab" else "markdown-alert-title"
        state.push("container_title_open", title_tag, 1).attrs = {"class": title_class}
        title = state.push("inline", "", 0)
        title.content, title.children, title.map = container.heading, [], [start, start + 1]
        state.push("container_title_close", title_tag, -1)
    tokenize_within(state, body, state.sCount[start] + indent if indent else state.blkIndent)
    state.push("container_close", tag, -1)
    state.line = end


def tokenize_within(state: StateBlock, lines: range, indent: int) -> None:
    saved = state.parentType, state.lineMax, state.blkIndent
    state.parentType, state.lineMax, state.blkIndent = "container", lines.stop, indent
    state.md.block.tokenize(state, lines.start, lines.stop)
    state.parentType, state.lineMax, state.blkIndent = saved


def unwrap_fence(state: StateBlock, start: int, end: int, marker: str) -> None:
    """Read what a code fence holds as part of the page."""
    closing = next((line for line in range(start + 1, end) if line_text(state, line) == marker), end)
    omit(state, start, start + 1)
    tokenize_within(state, range(start + 1, closing), state.blkIndent)
    omit(state, closing, min(closing + 1, end))
