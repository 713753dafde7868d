"""The site's replies as results that always fit the advertised schema, whatever the site sends."""

import mimetypes
from collections.abc import Sequence
from contextlib import suppress
from email.message import EmailMessage
from typing import Any

from pydantic_core import from_json, to_json

from bothways.core.file import File
from bothways.core.reply import Image, Reply
from bothways.openapi.document import Document, Json, Operation, UnsupportedRoute
from bothways.openapi.encoding import is_json
from bothways.openapi.schemas import output_schema, types_of
from bothways.openapi.transport import SiteResponse

NOTICE, UNDOCUMENTED = "_notice", "_undocumented"
_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")


class ReplyReader:
    def __init__(self, document: Document, operation: Operation, narrowing: Sequence[str]) -> None:
        """`narrowing` names the arguments with which a caller may ask for less."""
        schema = _documented(document, operation)
        if "object" in types_of(schema) and set(types_of(schema)) <= {"object", "null"}:
            self.schema: Json = {**schema, "type": "object"}
        else:
            self.schema = {"type": "object", "properties": {"result": schema} if schema else {}}
        self._wrapped = bool(types_of(schema)) and self.schema.get("properties", {}).get("result") is schema
        self._shape = _Shape(self.schema)
        self._advice = f"Ask for less, with: {', '.join(narrowing)}." if narrowing else "Use a tool that returns less."
        if operation.method != "GET":
            self._advice = "The request itself succeeded, so do not repeat it."

    def read(self, response: SiteResponse, limit: int) -> Reply[Json]:
        """What is no JSON object comes as `{"result": ...}`, and an empty reply as `{}`."""
        media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        if response.status >= 300:
            location = response.headers.get("location", "")[:2000]
            return Reply({NOTICE: f"The site accepted the request, and redirected to {location}"})
        if not response.body and response.complete:
            return Reply({})
        if media_type in _IMAGES and response.complete:
            return Reply({}, images=[Image(bytes(response.body), media_type)])
        value = _decode(response, media_type)
        if isinstance(value, bytearray):
            if not response.complete:
                return Reply({NOTICE: f"The site's answer is a file that is too large or broke off. {self._advice}"})
            return Reply({}, files=[File(bytes(value), name=_file_name(response, media_type), media_type=media_type)])
        data = value if isinstance(value, dict) and not self._wrapped else {} if value is None else {"result": value}
        notices = [] if response.complete else ["Only the start of the reply was read."]
        if len(response.body) > limit:
            notices += _cut(data, limit)
        misfits: Json = {}
        self._shape.fit(data, "", misfits)
        if misfits:
            data[UNDOCUMENTED] = misfits
        if notices:
            data[NOTICE] = " ".join([*notices, self._advice])
        return Reply(data)


def _documented(document: Document, operation: Operation) -> Json:
    responses = operation.details.get("responses") or {}
    successes = [each for status, each in responses.items() if status.startswith("2")]
    content = [pair for each in successes for pair in (document.resolve(each).get("content") or {}).items()]
    if content and all(media_type.startswith("text/event-stream") for media_type, _ in content):
        raise UnsupportedRoute("it answers with a stream of events")
    if nodes := [(each or {}).get("schema") for media_type, each in content if is_json(media_type)]:
        return output_schema(document, nodes)
    return {"type": "string"} if any(media_type.startswith("text/") for media_type, _ in content) else {}


def _decode(response: SiteResponse, media_type: str) -> Any:
    """JSON, text, or else the bytes."""
    if is_json(media_type) or not media_type:
        with suppress(ValueError):
            partial: Any = False if response.complete else "trailing-strings"
            value = from_json(response.body, allow_partial=partial)
            return from_json(to_json(value, inf_nan_mode="null"))  # Python's encoders write NaN, which is no JSON
    if media_type and not media_type.startswith("text/") and not media_type.endswith(("json", "xml", "yaml")):
        return response.body
    charset = response.headers.get("content-type", "").lower().partition("charset=")[2].strip('"; ')
    try:
        return response.body.decode(charset or "utf-8", "replace")
    except LookupError:
        return response.body.decode(errors="replace")


def _file_name(response: SiteResponse, media_type: str) -> str:
    headers = EmailMessage()
    with suppress(ValueError):
        headers["content-disposition"] = response.headers.get("content-disposition", "")
    return headers.get_filename() or f"reply{mimetypes.guess_extension(media_type) or ''}"


class _Shape:
    """An output schema, prepared so that checking a reply costs little."""

    def __init__(self, schema: Json) -> None:
        self._types = {each for kind in types_of(schema) for each in _TYPES[kind]}
        self._fields = {name: _Shape(each) for name, each in schema.get("properties", {}).items()}
        self._items = _Shape(schema["items"]) if schema.get("items") else None

    def fit(self, value: Any, place: str, misfits: Json) -> bool:
        """Move the fields that have another type than documented into `misfits`. False if the value itself has."""
        kind = type(value)
        if self._types and kind not in self._types:
            return False
        if kind is list and (items := self._items):
            if items._types and not items._types.issuperset(map(type, value)):
                return False
            if items._fields or items._items:
                return all(items.fit(each, f"{place}[{index}]", misfits) for index, each in enumerate(value))
        elif kind is dict:
            for name, shape in self._fields.items():
                if name not in value or (type(value[name]) in shape._types and not (shape._fields or shape._items)):
                    continue
                inner = f"{place}.{name}" if place else name
                # Null where none is documented is common, and says no more than a field that is left out.
                if not shape.fit(value[name], inner, misfits) and (misfit := value.pop(name)) is not None:
                    misfits[inner] = misfit
        return True


def _cut(data: Json, limit: int) -> list[str]:
    """Shorten the largest lists, texts and maps until the whole is within the limit, and say what was cut."""
    notices: dict[str, str] = {}
    for _ in range(10):
        if (excess := _size(data) - limit) <= 0:
            break
        holder, key, place = _bulk(data)
        value = data if holder is None else holder[key]
        kept = _start_of(value, _size(value) - excess)
        unit = "characters" if isinstance(value, str) else "entries"
        total = notices.get(place, "").rpartition(" of ")[2] or f"{len(value):,} {unit}."
        notices[place] = f"The reply is too long, so {place or 'it'} was cut to the first {len(kept):,} of {total}"
        if holder is None:
            data.clear()
            data.update(kept)
        else:
            holder[key] = kept
    return list(notices.values())


def _bulk(data: Json) -> tuple[Any, Any, str]:
    """The innermost value that holds most of its parent's size: what holds it, its key there, and its path."""
    holder: Any = None
    key: Any = None
    value: Any = data
    place = ""
    while isinstance(value, dict | list) and value and (isinstance(value, dict) or len(value) == 1):
        sizes = {each: _size(value[each]) for each in (value if isinstance(value, dict) else [0])}
        largest = max(sizes, key=sizes.__getitem__)
        if sizes[largest] * 5 < _size(value) or not isinstance(value[largest], dict | list | str):
            break
        holder, key, value = value, largest, value[largest]
        place += f"[{largest}]" if isinstance(largest, int) else f".{largest[:60]}"
    return holder, key, place.removeprefix(".")


def _start_of(value: Any, room: int) -> Any:
    if isinstance(value, str):
        return value[: max(0, len(value) * room // _size(value))]
    entries = list(value.items()) if isinstance(value, dict) else value
    count = 0
    while count < len(entries) and (room := room - _size(entries[count]) - 1) > 0:
        count += 1
    # One entry is always kept. If that is too long itself, it is cut in its turn.
    return type(value)(entries[: max(count, 1)])


def _size(value: Any) -> int:
    return len(to_json(value))
