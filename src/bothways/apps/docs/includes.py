"""Files that a page includes: MkDocs's `--8<-- "file"`, and Markdown that an MDX page imports as a component."""

import re
import textwrap
from pathlib import Path

from bothways.apps.docs.folder import MAX_PAGE_BYTES, DocsFolder, UnreadableError, is_markdown, read_text, stamp_of
from bothways.apps.docs.front_matter import split_front_matter
from bothways.apps.docs.markup.mdx import IMPORT

MAX_DEPTH = 5
_SNIPPET = re.compile(r"""^(?P<indent>[ \t]*)-+8<-+ +["'](?P<path>[^"':\n]+)(?::(?P<part>[\w:-]*))?["'] *$""", re.M)
_SECTION_MARK = re.compile(r"^.*-+8<-+ +\[ *(?:start|end) *: *[\w-]+ *].*\n?", re.M)


class Includes:
    """Expands one page. What cannot be included stays as it is, and the parser reports it."""

    def __init__(self, folder: DocsFolder) -> None:
        self._folder = folder
        self._project = folder.config.files[0].parent if folder.config.files else folder.root
        self._length = 0
        self.stamps: dict[str, str] = {}
        """Each file that was looked for, with its stamp."""

    def expand_page(self, text: str, file: Path) -> str:
        appended = (self._find(name, "", 0) for name in self._folder.config.appended)
        return "\n\n".join([self._expand(text, file, 0), *filter(None, appended)])

    def _expand(self, text: str, file: Path, depth: int) -> str:
        if depth >= MAX_DEPTH:
            return text
        if self._folder.config.dialect == "mkdocs":
            return _SNIPPET.sub(lambda found: self._snippet(found, depth), text)
        for imported in IMPORT.finditer(text):
            if imported["names"] and is_markdown(path := imported["path"]):
                is_from_top = path.startswith("@site/")
                partial = self._project / path.removeprefix("@site/") if is_from_top else file.parent / path
                text = self._component(text, imported["names"], partial, depth)
        return text

    def _component(self, text: str, name: str, partial: Path, depth: int) -> str:
        def replace(found: re.Match[str]) -> str:
            content = self._read(partial)
            return found[0] if content is None else textwrap.indent(self._expand(content, partial, depth + 1), found[1])

        return re.sub(rf"^([ \t]*)<{re.escape(name)}(?:\s[^<>]*)?/> *$", replace, text, flags=re.M)

    def _snippet(self, found: re.Match[str], depth: int) -> str:
        text = self._find(found["path"], found["part"] or "", depth)
        return found[0] if text is None else textwrap.indent(text, found["indent"])

    def _find(self, name: str, part: str, depth: int) -> str | None:
        for folder in (*self._folder.config.snippet_folders, self._project, self._folder.root):
            if (content := self._read(folder / name)) is not None and (text := _part(content, part)) is not None:
                return self._expand(_SECTION_MARK.sub("", text).rstrip("\n"), folder / name, depth + 1)
        return None

    def _read(self, path: Path) -> str | None:
        self.stamps.setdefault(str(path), stamp_of(path))
        try:
            text = read_text(real) if (real := self._folder.locate_include(path)) else None
        except UnreadableError:
            return None
        self._length += len(text or "") + 100
        if self._length > MAX_PAGE_BYTES:
            raise UnreadableError(f"it includes more than {MAX_PAGE_BYTES:,} characters. Split it.")
        if text is None or not is_markdown(path.name):
            return text
        matter, markdown = split_front_matter(text)
        return None if matter.draft else markdown


def _part(text: str, part: str) -> str | None:
    """The lines `first:last`, or a named section."""
    if lines := re.fullmatch(r"(\d*)(?::(\d*))?", part):
        return "\n".join(text.split("\n")[max(int(lines[1] or 1) - 1, 0) : int(lines[2]) if lines[2] else None])
    name = re.escape(part)
    found = re.search(rf"\[ *start *: *{name} *][^\n]*\n(.*?)^[^\n]*\[ *end *: *{name} *]", text, re.S | re.M)
    return found[1] if found else None
