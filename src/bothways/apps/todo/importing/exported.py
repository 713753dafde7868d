"""Our own export, from this release or an earlier one."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError

from bothways.apps.todo import clock
from bothways.apps.todo.importing.batch import Batch, Draft, refusal
from bothways.apps.todo.schemas import Due, Priority, Repeat


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("Text cannot hold a NUL character")
    return text


_Text = Annotated[str, AfterValidator(_without_nul)]
_Instant = Annotated[AwareDatetime, Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]


class _ExportedTask(BaseModel):
    id: str
    title: _Text
    completed: bool = False
    notes: _Text = ""
    list: _Text = ""
    priority: Priority = "normal"
    due: Due | None = None
    repeat: Repeat | None = None
    repeat_day: Annotated[int, Field(ge=1, le=31)] | None = None
    created_at: _Instant
    completed_at: _Instant | None = None
    deleted_at: _Instant | None = None


class _Export(BaseModel):
    exported_at: _Instant
    tasks: Annotated[list[_ExportedTask], Field(fail_fast=True)]
    deleted_tasks: Annotated[list[_ExportedTask], Field(fail_fast=True)] = []


def read(text: str, batch: Batch) -> None:
    try:
        export = _Export.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            raise refusal(f"The file is not complete, valid JSON ({first['msg']}).") from None
        if len(first["loc"]) < 2:
            raise refusal("The file is JSON, but not an export of this app: that has exported_at and tasks.") from None
        raise refusal(f"The export is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    for number, task in enumerate(export.tasks, 1):
        batch.add(_draft(task, f"task {number}"))
    for number, task in enumerate(export.deleted_tasks, 1):
        draft = batch.add(_draft(task, f"deleted task {number}"))
        draft.deleted_at = clock.timestamp(task.deleted_at or export.exported_at)


def _draft(task: _ExportedTask, source: str) -> Draft:
    return Draft(
        source,
        task.title,
        [task.notes],
        task.list,
        task.priority,
        due=task.due or "",
        repeat=task.repeat or "",
        repeat_day=task.repeat_day,
        created_at=clock.timestamp(task.created_at),
        completed_at=clock.timestamp(task.completed_at) if task.completed else None,
        id=task.id,
        identity=("export", task.id),
    )
