from starlette.requests import Request
from starlette.responses import JSONResponse

from bothways import App, Caller, Db, Job, JobStatus

app = App("words")


@app.job
def count(job: Job, pages: list[str]) -> int:
    words = 0
    for done, page in enumerate(pages):
        job.progress(done, len(pages))
        words += len(page.split())
    return words


@app.tool
def start_count(pages: list[str], caller: Caller, db: Db) -> dict[str, str]:
    """Start counting words. The count is not finished when this returns: follow the link."""
    status: JobStatus = app.jobs.start(count, db, caller, pages=pages)
    return {"state": status.state, "link": f"{caller.base_url}/counts/{status.id}"}


@app.route("/counts/{id}")
def show_count(request: Request, caller: Caller, db: Db) -> JSONResponse:
    return JSONResponse(app.jobs.get(db, caller, request.path_params["id"]).model_dump())
