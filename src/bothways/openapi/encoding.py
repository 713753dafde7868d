"""Writes values as a query or a body, in the styles and media types that a document names."""

import json
import re
import secrets
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from bothways.core.file import File
from bothways.openapi.document import Json

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|"}
_IN_QUOTES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A"})  # as browsers write a part's name


def is_json(media_type: str) -> bool:
    return bool(re.fullmatch(r"[\w.-]+/([\w.+-]+\+)?json|\*/\*", media_type.partition(";")[0].strip().lower()))


def as_text(value: Any) -> str:
    return json.dumps(value) if value is None or isinstance(value, bool | list | dict) else str(value)


def query_pairs(key: str, value: Any, parameter: Json) -> list[tuple[str, str]]:
    style = parameter.get("style", "form")
    if "content" in parameter:
        return [(key, json.dumps(value))]
    if style == "deepObject":
        return list(_bracketed(key, value))
    if value in (None, [], {}):
        return []
    if not parameter.get("explode", style == "form") and isinstance(value, list | dict):
        parts = [part for pair in value.items() for part in pair] if isinstance(value, dict) else value
        return [(key, _SEPARATORS.get(style, ",").join(map(as_text, parts)))]
    return [(name, as_text(each)) for name, each in _pairs(value if isinstance(value, dict) else {key: value})]


def encode_body(media_type: str, value: Any) -> tuple[str, bytes]:
    """The `Content-Type` and the bytes."""
    if isinstance(value, File):
        return value.media_type if "*" in media_type else media_type, value.read()
    if is_json(media_type):
        return "application/json" if "*" in media_type else media_type, json.dumps(value).encode()
    if media_type.startswith(FORM):
        return FORM, urlencode([(key, as_text(each)) for key, each in _pairs(value)]).encode()
    if media_type.startswith(MULTIPART):
        boundary = secrets.token_hex(16)
        parts = (b"--%b\r\n%b\r\n" % (boundary.encode(), _part(*pair)) for pair in _pairs(value))
        return f"{MULTIPART}; boundary={boundary}", b"".join(parts) + f"--{boundary}--\r\n".encode()
    return f"{media_type.partition(';')[0].replace('*', 'plain')}; charset=utf-8", value.encode()


def _part(key: str, value: Any) -> bytes:
    heading = f'Content-Disposition: form-data; name="{key.translate(_IN_QUOTES)}"'
    if isinstance(value, File):
        return f'{heading}; filename="{value.name}"\r\nContent-Type: {value.media_type}\r\n\r\n'.encode() + value.read()
    return f"{heading}\r\n\r\n{as_text(value)}".encode()


def _pairs(fields: Json) -> list[tuple[str, Any]]:
    listed = ((key, value if isinstance(value, list) else [value]) for key, value in fields.items())
    return [(key, each) for key, values in listed for each in values if each is not None]


def _bracketed(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{key}[{name}]", each)
    elif value is not None:
        yield key, as_text(value)
