"""What the ids in a call's arguments stood for in the site's recent results, for the person who is asked."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from bothways.browser.outputs import structured
from bothways.browser.text import shortened, to_json

_MAX_EXPLAINED = 10
_ID_KEY = re.compile(r"(?i:(?:^|[_-])(?:id|uuid|key|sku|slug|code|number|ref)s?)$|[a-z](?:Id|ID|Key|Code|Number)s?$")
_ID_TEXT = re.compile(r"(?=.*\d)(?!\d{4}-\d\d-\d\d(?:T|$))[\w.:/-]{6,100}")  # but not a date
_LABEL_KEYS = ("title", "name", "subject", "label", "text", "summary")


def explain_ids(arguments: dict[str, Any], results: Sequence[tuple[str, Any]]) -> list[str]:
    """A line for each id that is found. `results` are (tool, output), newest first."""
    ids = list(dict.fromkeys(_ids(arguments, "")))
    outputs = [(tool, output) for tool, output in results if not tool.startswith("browser_")]
    lines = [line for key, value in ids[:_MAX_EXPLAINED] if (line := _explain(key, value, outputs))]
    return [*lines, f"{len(ids) - _MAX_EXPLAINED} more ids are not shown."] if ids[_MAX_EXPLAINED:] and lines else lines


def _ids(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _ids(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _ids(each, key)
    elif type(value) in (str, int) and value != "" and (_ID_KEY.search(key[-60:]) or _ID_TEXT.fullmatch(str(value))):
        yield key, str(value)


def _explain(key: str, value: str, outputs: Sequence[tuple[str, Any]]) -> str | None:
    # Small numbers repeat between kinds of thing, so a result that is about "list" goes first for "list_id".
    kind = _ID_KEY.sub("", key[-60:]).lower()
    for tool, output in sorted(outputs, key=lambda each: kind not in each[0].lower()):
        if found := list(dict.fromkeys(_matches(output, key, value))):
            return f"{shortened(to_json(value), 100)} in the result of {tool}: {' or '.join(found[:3])}"
    return None


def _matches(output: Any, key: str, value: str) -> Iterator[str]:
    output = structured(output)
    if isinstance(output, dict):
        own = [name for name in output if name == key or name.lower() in ("id", "_id", "uuid", "key", "sku", "slug")]
        if any(type(output[name]) in (str, int) and str(output[name]) == value for name in own):
            yield from _summary(output, value)
        output = list(output.values())
    if isinstance(output, list):
        for each in output:
            yield from _matches(each, key, value)
    elif isinstance(output, str) and output != value and _ID_TEXT.fullmatch(value) and (at := output.find(value)) >= 0:
        start = max(output.rfind("\n", 0, at) + 1, at - 80)
        yield to_json(output[start : at + 160].partition("\n")[0])


def _summary(item: dict[str, Any], value: str) -> Iterator[str]:
    """The item's short fields, its label first. An item that only echoes the id says nothing."""
    plain = {
        name: shortened(each, 80) if isinstance(each, str) else each
        for name, each in item.items()
        if isinstance(each, str | int | float) and str(each) not in ("", value) and not _ID_KEY.search(name[-60:])
    }
    if any(isinstance(each, str) for each in plain.values()):
        shown = sorted(plain.items(), key=lambda each: each[0].lower() not in _LABEL_KEYS)[:4]
        yield shortened(to_json(dict(shown)), 400)
