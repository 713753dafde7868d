"""Every route of a document with the name that its tool would have, and the patterns that choose among them."""

import difflib
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bothways.core.errors import SetupError
from bothways.openapi.document import FUNCTION, VARIABLE, Document, Operation

MAX_NAME = 64
MAX_DESCRIPTION = 2000


@dataclass(frozen=True)
class CatalogEntry:
    name: str
    operation: Operation

    @property
    def description(self) -> str:
        details = self.operation.details
        summary, text = (str(details.get(key) or "").strip() for key in ("summary", "description"))
        # FastAPI and Ninja make a summary of the function's name, which the tool's name says already.
        if text and (_snake_case(summary) in (self.name, details.get(FUNCTION)) or text.startswith(summary)):
            summary = ""
        if not text and (not summary or _snake_case(summary) == self.name):
            summary = f"{self.name.replace('_', ' ').capitalize()} ({self.operation})."
        words = "\n\n".join(filter(None, ["Deprecated." if details.get("deprecated") else "", summary, text]))
        return words if len(words) <= MAX_DESCRIPTION else f"{words[: MAX_DESCRIPTION - 1]}…"

    def matches(self, pattern: str) -> bool:
        """A pattern is a tool's name or `METHOD /path`, with `*` for anything. Variables may have any name."""
        method, _, path = pattern.strip().partition(" ")
        if not path:
            return _fits(self.name, method)
        ours, theirs = (VARIABLE.sub("{}", each) for each in (self.operation.path, path.strip()))
        return _fits(self.operation.method, method.upper()) and _fits(ours, theirs)


def _fits(text: str, pattern: str) -> bool:
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), text))


def catalog(document: Document) -> list[CatalogEntry]:
    """Names depend on the whole document, and not on what is included or on the order of its routes."""
    operations = list(document.operations())
    names = [_snake_case(each.details.get(FUNCTION) or each.details.get("operationId") or "") for each in operations]
    for choose in (_with_tag, _from_path, _with_digest):
        times = Counter(names)
        names = [
            name if name and times[name] == 1 else choose(name, operation)
            for name, operation in zip(names, operations, strict=True)
        ]
    return [
        CatalogEntry(name if len(name) <= MAX_NAME else _with_digest(name, operation), operation)
        for name, operation in zip(names, operations, strict=True)
    ]


def _with_tag(name: str, operation: Operation) -> str:
    return name and _snake_case(f"{(operation.details.get('tags') or [''])[0]} {name}")


def _from_path(_: str, operation: Operation) -> str:
    return _snake_case(VARIABLE.sub(r"by \1", str(operation)))


def _with_digest(name: str, operation: Operation) -> str:
    return f"{name[: MAX_NAME - 7]}_{hashlib.sha256(str(operation).encode()).hexdigest()[:6]}"


def _snake_case(words: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", str(words))
    return "_".join(re.findall(r"[a-z0-9]+", spaced.lower()))


def select(entries: Sequence[CatalogEntry], pattern: str, option: str) -> list[CatalogEntry]:
    """The entries that a pattern matches. Matching none is a mistake."""
    if found := [each for each in entries if each.matches(pattern)]:
        return found
    known = [label for each in entries for label in (each.name, str(each.operation))]
    guesses = difflib.get_close_matches(pattern, known, 1)
    hint = f" Did you mean {guesses[0]!r}?" if guesses else ""
    raise SetupError(f"{option}: {pattern!r} matches no route.{hint} `bothways routes` lists them all.")
