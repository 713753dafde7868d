"""The folder being served. Every read goes through here, so that nothing outside it is ever opened."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from bothways import SetupError

MARKDOWN_SUFFIXES = (".md", ".markdown")
MAX_PAGE_BYTES = 2_000_000


class UnreadableError(Exception):
    """A file cannot be a page. The message completes "Skipped FILE: ..."."""


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES)


def _is_private(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"


class Folder:
    """Files go by their `source`: the path from the folder's top, with forward slashes."""

    def __init__(self, directory: Path) -> None:
        self.root = directory.expanduser().resolve()
        if not self.root.is_dir():
            raise SetupError(f"{directory} is not a folder. Name the folder that holds the Markdown files.")

    def locate(self, source: str) -> Path | None:
        """The real file, unless it is missing, hidden, or a link to somewhere else."""
        parts = PurePosixPath(source).parts
        path = self.root.joinpath(*parts)
        # Checked before the disk is asked: on Windows, resolving a UNC path would contact another machine.
        if "\\" in source or not path.is_relative_to(self.root) or any(map(_is_private, parts)):
            return None
        try:
            real = path.resolve(strict=True)
            hidden = any(map(_is_private, real.relative_to(self.root).parts))
            return real if real.is_file() and not hidden else None
        except (OSError, RuntimeError, ValueError):
            return None

    def may_hold_pages(self, path: Path) -> bool:
        """Whether a change at this path could matter. What is gone may have been a folder."""
        hidden = any(map(_is_private, path.parts[len(self.root.parts) :]))
        return not hidden and (is_markdown(path.name) or not path.is_file())

    def stamps(self) -> dict[str, str]:
        """Every Markdown file, with a text that changes whenever the file does."""
        found = {}
        for source, path in self._walk():
            try:
                status = path.stat()
            except OSError:  # deleted since it was listed, or a broken link
                continue
            found[source] = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
        return found

    def _walk(self) -> Iterator[tuple[str, Path]]:
        for top, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if not _is_private(name)]
            prefix = "".join(f"{part}/" for part in Path(top).relative_to(self.root).parts)
            for name in files:
                if is_markdown(name) and not _is_private(name):
                    # A name that is not UTF-8 cannot be stored. Its stand-in fails to open, and is reported.
                    yield (prefix + name).encode(errors="backslashreplace").decode(), Path(top, name)

    def read(self, source: str) -> str:
        path = self.locate(source)
        if path is None:
            raise UnreadableError("it leads outside the folder, is no plain file, or has an unusable name.")
        try:
            if path.stat().st_size > MAX_PAGE_BYTES:
                raise UnreadableError(f"it is larger than {MAX_PAGE_BYTES:,} bytes. Split it.")
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise UnreadableError("it is not UTF-8. Save it as UTF-8.") from None
        except OSError as error:
            raise UnreadableError(f"it cannot be read ({error.strerror}).") from None
        if "\0" in text:
            raise UnreadableError("it holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
        return text
