"""Custom guides, written in the background from the sections that match a topic."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import BaseModel

from bothways import App, Caller, Db, Job, JobStatus, SetupError, ToolError
from bothways.apps.docs.library import Library

MAX_SOURCES = 8
MAX_SOURCE_LENGTH = 20_000
MAX_GUIDE_LENGTH = 200_000
ASSEMBLED = (
    "This guide was assembled, not written: these are the sections that best match the topic, "
    "unchanged and in reading order."
)


@dataclass(frozen=True)
class Source:
    """A section of the documentation."""

    title: str  # the page's
    heading: str
    path: str  # the route, with the section's anchor
    file: str
    markdown: str


@dataclass(frozen=True)
class GuideRequest:
    """What a writer gets. `progress(done, total, message)` shows on the guide's page."""

    topic: str
    sources: list[Source]  # in reading order
    progress: Callable[[float, float, str], None]


Writer = Callable[[GuideRequest], str | Awaitable[str]]


class Guide(BaseModel):
    sources: list[Source]
    written: str | None = None  # a writer's Markdown. Without it, the sources are the guide.

    def as_markdown(self, base_url: str) -> str:
        links = [f"[{source.title}: {source.heading}]({base_url}{source.path})" for source in self.sources]
        if self.written is not None:
            return "\n".join([self.written, *(["\n## Sources\n"] if links else []), *(f"- {x}" for x in links)])
        parts = (
            f"## {source.heading}\n\n{source.markdown}\n\nSource: {link}"
            for source, link in zip(self.sources, links, strict=True)
        )
        return "\n\n".join([ASSEMBLED, *parts])


class Guides:
    def __init__(self, app: App, library: Library, writer: Writer | None) -> None:
        if writer is not None and not callable(writer):
            raise SetupError(f"The writer must be a function that takes a GuideRequest, but it is {writer!r}.")
        self._app = app

        @app.job
        def write_guide(job: Job, topic: str) -> Guide:
            job.progress(0, 2, "Finding the relevant sections")
            sources = _find_sources(library, topic)
            if writer is not None:
                job.progress(1, 2, "Writing")
                return Guide(sources=sources, written=_write(writer, GuideRequest(topic, sources, job.progress)))
            if not sources:
                raise ToolError("not_found", "No section matches this topic. Try words that the pages use.")
            return Guide(sources=sources)

        self._job = write_guide

    def start(self, db: Db, caller: Caller, topic: str) -> JobStatus:
        if not topic.strip():
            raise ToolError("invalid_input", "The topic is empty. Say what the guide should cover.")
        return self._app.jobs.start(self._job, db, caller, topic=" ".join(topic.split()))

    def get(self, db: Db, caller: Caller, guide_id: str) -> tuple[JobStatus, Guide | None]:
        status = self._app.jobs.get(db, caller, guide_id)
        return status, Guide.model_validate(status.result) if status.state == "done" else None


def _find_sources(library: Library, topic: str) -> list[Source]:
    # Twice as many as needed, since a heading with nothing under it makes no part of a guide.
    best = [found for found in library.search(topic, MAX_SOURCES * 2) if found.hit.text][:MAX_SOURCES]
    documents = {page: library.document(page) for page in {found.page for found in best}}
    sources = []
    for found in sorted(best, key=lambda found: (found.page.number, found.hit.position)):
        page, document = found.page, documents[found.page]
        if found.hit.position < len(document.sections):  # the file may have shrunk since the search
            markdown = _shorten(document.body(document.sections[found.hit.position]))
            sources.append(Source(page.title, found.hit.heading, found.route, page.source, markdown))
    return sources


def _shorten(markdown: str) -> str:
    if len(markdown) <= MAX_SOURCE_LENGTH:
        return markdown
    kept = markdown[:MAX_SOURCE_LENGTH]
    return f"{kept.rpartition(chr(10))[0] or kept}\n\n… (the section goes on in its source)"


def _write(writer: Writer, request: GuideRequest) -> str:
    async def finish(pending: Awaitable[str]) -> str:
        return await pending

    result = writer(request)
    text = asyncio.run(finish(result)) if inspect.isawaitable(result) else result
    if not isinstance(text, str) or not text.strip():
        raise ToolError("internal", "The site's guide writer returned no Markdown text.")
    if len(text) > MAX_GUIDE_LENGTH:
        raise ToolError("internal", f"The guide is longer than {MAX_GUIDE_LENGTH:,} characters.")
    return text
