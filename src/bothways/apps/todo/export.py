"""The export: every task that a user can see, as one JSON file."""

import tempfile
from collections.abc import Iterator
from typing import IO, Any

from pydantic_core import to_json
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from bothways import Db
from bothways.apps.todo import clock, reading
from bothways.apps.todo.queries import SHOWN, Selection

_CHUNK_BYTES = 64 * 1024


def download(db: Db, user: str) -> Response:
    """Write one snapshot to a temporary file, and send that: a slow reader holds no transaction and little memory."""
    file = tempfile.SpooledTemporaryFile(4 * _CHUNK_BYTES)  # noqa: SIM115  # closed once it has been sent
    try:
        for part in _json_parts(db, user):
            file.write(part)
    except BaseException:
        file.close()
        raise
    headers = {
        "Content-Disposition": 'attachment; filename="todo.json"',
        "Content-Length": str(file.tell()),
        "Cache-Control": "no-store",
    }
    return _FileResponse(file, headers)


class _FileResponse(StreamingResponse):
    """Sends an open file, and closes it however the download ends."""

    def __init__(self, file: IO[bytes], headers: dict[str, str]) -> None:
        file.seek(0)
        super().__init__(iter(lambda: file.read(_CHUNK_BYTES), b""), headers=headers, media_type="application/json")
        self._file = file

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._file:
            await super().__call__(scope, receive, send)


def _json_parts(db: Db, user: str) -> Iterator[bytes]:
    about = reading.overview(db, user)
    yield b'{"exported_at":%b,"time_zone":%b,"tasks":[' % (to_json(clock.timestamp()), to_json(about.zone))
    separator, reached_deleted = b"\n", False
    for *row, _ in Selection(user, about.joined).stream(db, *SHOWN, "repeat_day"):
        task: dict[str, Any] = {**reading.as_task(row)}
        if "repeat" in task and row[-1]:
            task["repeat_day"] = row[-1]
        if "deleted_at" in task and not reached_deleted:
            separator, reached_deleted = b'\n],"deleted_tasks":[\n', True
        yield separator + to_json(task)
        separator = b",\n"
    yield b"\n]}\n" if reached_deleted else b'\n],"deleted_tasks":[]}\n'
