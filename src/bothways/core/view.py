"""A view: one HTML file, shown as a page and as a widget."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bothways.core.errors import SetupError

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_ORIGIN = re.compile(r"(https?|wss?)://[A-Za-z0-9*.:\[\]-]+")


@dataclass(eq=False)
class View:
    name: str
    file: Path
    path: str | None = None
    anonymous: bool = False
    connect_domains: tuple[str, ...] = ()
    resource_domains: tuple[str, ...] = ()
    _stamp: tuple[int, int] | None = field(default=None, init=False, repr=False)
    _html: str = field(default="", init=False, repr=False)

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise SetupError(f"View {self.name!r} has an invalid name. Use 1 to 64 of A-Z, a-z, 0-9, _ and -.")
        if self.path is not None and not self.path.startswith("/"):
            raise SetupError(f"View {self.name!r}: path={self.path!r} must start with a slash.")
        for domain in self.connect_domains + self.resource_domains:
            if not _ORIGIN.fullmatch(domain):
                raise SetupError(f"View {self.name!r}: {domain!r} is no origin. Write it as https://example.com.")

    def load(self) -> None:
        """Read the file, if it has changed."""
        try:
            status = self.file.stat()
            if (stamp := (status.st_mtime_ns, status.st_size)) != self._stamp:
                self._html, self._stamp = self.file.read_text("utf-8-sig"), stamp
        except OSError as error:
            raise SetupError(
                f"View {self.name!r}: cannot read {self.file} ({error.strerror}). Build the view, or correct the path."
            ) from None
        except UnicodeDecodeError:
            raise SetupError(f"View {self.name!r}: {self.file} is not UTF-8. Save it as UTF-8.") from None

    @property
    def html(self) -> str:
        """The file as it is now, so that a rebuild shows at once. Mid-build, the last good copy."""
        with suppress(SetupError):
            self.load()
        return self._html
