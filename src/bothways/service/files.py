"""Brings files in from the addresses that ChatGPT gives, and hands results' files out by link."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from bothways.core.caller import Caller
from bothways.core.errors import ToolError
from bothways.core.file import File
from bothways.core.log import logger
from bothways.http.fetch import FetchError, fetch_public
from bothways.http.responses import PRIVATE
from bothways.store.files import PATH, FileStore

DOWNLOAD_SECONDS = 30
# A browser could run these as a page, a script or a style sheet of our own origin.
_ACTIVE = re.compile("html|xml|xsl|script|css|wasm|multipart")


class FileTransfer:
    def __init__(self, store: FileStore) -> None:
        self._store = store
        self.route = Route(f"{PATH}/{{token}}/{{name}}", self._send)

    async def download(self, url: str, max_bytes: int) -> bytes:
        try:
            return (await fetch_public(url, max_bytes=max_bytes, seconds=DOWNLOAD_SECONDS)).body
        except FetchError as error:
            raise ToolError("invalid_input", f"The file could not be read from its download_url: {error}.") from None

    async def publish(self, files: Sequence[File], caller: Caller) -> Sequence[str]:
        """The call is saved by now, so a failure here must not fail it. The files then travel in the result."""
        try:
            return await self._store.publish(files, caller) if caller.base_url else ()
        except Exception:
            logger.exception("A result's files could not be stored")
            return ()

    async def _send(self, request: Request) -> Response:
        file = await self._store.open(request.scope["path"])
        headers = {
            **PRIVATE,
            "content-disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}",
            "content-type": "application/octet-stream" if _ACTIVE.search(file.media_type) else file.media_type,
            "content-security-policy": "default-src 'none'; sandbox",
            "referrer-policy": "no-referrer",
        }
        return Response(file.read(), headers=headers)
