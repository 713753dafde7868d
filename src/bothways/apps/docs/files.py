"""The files beside the pages: images, and whatever a page links to."""

import mimetypes
from pathlib import PurePosixPath

from starlette.responses import FileResponse

from bothways.apps.docs.folder import is_markdown
from bothways.apps.docs.library import DocsLibrary

# Spelled out, because what `mimetypes` knows differs between machines.
_IMAGES = {f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif")} | {
    ".jpg": "image/jpeg",
    ".svg": "image/svg+xml",
    ".ico": "image/x-icon",
}
_HEADERS = {
    # An SVG opened on its own is a document, and could otherwise run scripts as this site.
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def file_response(library: DocsLibrary, source: str) -> FileResponse | None:
    """A folder often holds more than its owner means to publish, so other files need a link from a page."""
    path = None if is_markdown(source) else library.folder.locate(source)
    if path is None:
        return None
    name = PurePosixPath(source)
    if image := _IMAGES.get(name.suffix.lower()):
        return FileResponse(path, media_type=image, headers=_HEADERS)
    if not library.index.is_linked(source):
        return None
    guessed = mimetypes.guess_type(f"file{name.suffix}")[0] or ""
    if guessed.startswith("text/") or guessed == "application/json":
        return FileResponse(path, media_type="text/plain", headers=_HEADERS)
    return FileResponse(path, media_type="application/octet-stream", filename=name.name, headers=_HEADERS)
