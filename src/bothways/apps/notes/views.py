"""The two views, and the service worker that lets the editor load while the server is down."""

from pathlib import Path

from starlette.responses import FileResponse

from bothways import Toolset

views = Toolset()
views.view("editor", "static/editor.html", path="/documents/{id}")
preview = views.view("preview", "static/preview.html")


@views.route("/worker.js", anonymous=True)
def service_worker() -> FileResponse:
    path = Path(__file__).parent / "static" / "worker.js"
    return FileResponse(path, media_type="text/javascript", headers={"Cache-Control": "no-cache"})
