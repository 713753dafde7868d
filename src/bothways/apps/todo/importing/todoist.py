"""Todoist's CSV: one project, as Todoist writes it or as a spreadsheet has saved it since."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from pydantic_core import from_json

from bothways.apps.todo import repeat
from bothways.apps.todo.catalog import fold
from bothways.apps.todo.importing.batch import Batch, Draft, quoted, refusal
from bothways.apps.todo.importing.dates import DateOrder, DateReader, Day, without_time
from bothways.apps.todo.schemas import Priority

Cells = dict[str, str]

_LINES_ABOVE_HEADER = 20
# In a file, 1 is the highest; Todoist's API has it the other way round. 4 is what a task has unless one is chosen.
_PRIORITIES: dict[str, Priority] = {"1": "urgent", "2": "high", "3": "normal", "4": "normal", "": "normal"}
_COLUMNS = {
    *("TYPE", "CONTENT", "DESCRIPTION", "IS_COLLAPSED", "PRIORITY", "INDENT", "AUTHOR", "RESPONSIBLE"),
    *("DATE", "DATE_LANG", "TIMEZONE", "DURATION", "DURATION_UNIT", "DEADLINE", "DEADLINE_LANG"),
}
_ASSUMED = {
    "relative": "Relative dates were counted from today",
    "without_year": "Dates with no year got the nearest year",
}
_ATTACHMENT = re.compile(r"\[\[file ?(\{.{0,5000}?\})\]\]")


class Project:
    """The rows of one file, each with where it stands."""

    def __init__(self, name: str, rows: list[tuple[str, Cells]]) -> None:
        # "Work [2203306141].csv", and "Work (1).csv" from a second download, are both the project Work.
        stem = re.sub(r"(?i)\.(csv|tsv|txt)$", "", name)
        self.name = re.sub(r"( ?\[\w+\])?( ?\(\d{1,2}\))?$", "", stem)
        self.rows = rows


def find_project(name: str, text: str, place: str = "") -> Project | None:
    """The project in a file, or None if it has no Todoist header. `place` begins each row's source."""
    lines = io.StringIO(text, newline=None)
    for above, line in enumerate(islice(lines, _LINES_ABOVE_HEADER), 1):
        for delimiter in ",;\t|":
            header = ["_".join(cell.strip().strip('"').upper().split()) for cell in line.split(delimiter)]
            if {"TYPE", "CONTENT"} <= {*header}:
                rows = list(_rows(lines, delimiter, place, above))
                return Project(name, list(_by_column(rows, header, delimiter)))
    return None


def read(projects: list[Project], batch: Batch, date_order: DateOrder | None) -> None:
    texts = (cells.get(column, "") for each in projects for _, cells in each.rows for column in ("DATE", "DEADLINE"))
    dates = DateReader(batch.today, date_order, texts)
    for project in projects:
        _ProjectReader(project.name, batch, dates).read(project.rows)


def _rows(lines: io.StringIO, delimiter: str, place: str, above: int) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield f"{place}line {line}", cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise refusal(f"The file's {place}line {line} is not valid CSV ({error}). Check its quotes.") from None


def _by_column(rows: list[tuple[str, list[str]]], header: list[str], delimiter: str) -> Iterator[tuple[str, Cells]]:
    """Refuses a row whose text was split by a delimiter outside quotes, which moves every later cell along."""
    narrowest = min((len(row) for _, row in rows if row[header.index("TYPE") :][:1] == ["task"]), default=0)
    for source, row in rows:
        cells = dict(zip(header, row, strict=False))
        # Rows end in blank cells, and typed ones often in one too many. So a misplaced priority must show the move.
        misplaced = cells.get("TYPE") == "task" and _priority_number(cells.get("PRIORITY", "1")) not in {*"1234"}
        if any(row[len(header) :]) or (misplaced and len(row) > max(len(header), narrowest)):
            raise refusal(
                f"The file's {source} has more cells than the header. "
                f"Put quotes around text that holds {quoted(delimiter)}."
            )
        yield source, cells


class _ProjectReader:
    def __init__(self, name: str, batch: Batch, dates: DateReader) -> None:
        self._name = name
        self._batch = batch
        self._dates = dates
        self._section = ""
        self._parents: list[tuple[int, str]] = []

    def read(self, rows: list[tuple[str, Cells]]) -> None:
        task = None
        for source, cells in rows:
            kind, content = fold(cells.get("TYPE", "")).rstrip("."), cells.get("CONTENT", "")
            if kind == "task":
                task = self._task(source, cells)
            elif kind == "section":
                self._section, self._parents, task = content, [], None
            elif kind == "note" and task:
                task.notes.append(self._comment(source, content))
            elif kind == "note":
                self._batch.remark("Comments on a project were left out", source, content)
            elif kind not in ("meta", "type"):  # a layout, or the header again where files were joined
                self._batch.remark(
                    "Rows whose TYPE is not task, section or note were left out", source, content or kind
                )

    def _task(self, source: str, cells: Cells) -> Draft:
        title = cells.get("CONTENT", "")
        draft = self._batch.add(Draft(source, title, [cells.get("DESCRIPTION", "")], self._name))
        draft.priority = self._priority(draft, cells.get("PRIORITY", ""))
        indent = _whole_number(cells.get("INDENT", ""))
        depth = int(indent) if re.fullmatch("[0-9]{1,3}", indent) else 1
        self._parents = [each for each in self._parents if each[0] < depth]
        parent = self._parents[-1][1] if self._parents else ""
        self._parents.append((depth, title))
        when = self._schedule(draft, cells.get("DATE", ""), cells.get("DEADLINE", ""))
        draft.identity = ("todoist", self._name, self._section, parent, title, when)
        duration = cells.get("DURATION", "") and f"{_whole_number(cells['DURATION'])} {cells.get('DURATION_UNIT', '')}"
        self._as_note(draft, "Section", self._section, "Sections are named in the notes")
        self._as_note(draft, "Subtask of", parent, "Subtasks became tasks, with their parent in the notes")
        self._as_note(draft, "Assigned to", cells.get("RESPONSIBLE", ""), "Assignees are named in the notes")
        self._as_note(draft, "Duration", duration.strip(), "Durations are in the notes")
        if others := [f"{name}: {cell}".lstrip(": ") for name, cell in cells.items() if cell and name not in _COLUMNS]:
            self._batch.remark("Columns that Todoist does not write were left out", source, ", ".join(others))
        return draft

    def _priority(self, draft: Draft, cell: str) -> Priority:
        number = _priority_number(cell)
        if number not in _PRIORITIES:
            self._as_note(draft, "Priority", cell, "Priorities other than 1 to 4 became normal, and are in the notes")
        elif number == "3":
            self._batch.remark("Priority 3 became normal, as 4 does", draft.source)
        return _PRIORITIES.get(number, "normal")

    def _schedule(self, draft: Draft, text: str, deadline: str) -> str:
        """Set the due date and the repeat. Returns them in a form that is the same on any day."""
        if not text:
            text, deadline = deadline, ""
        self._as_note(draft, "Deadline", deadline, "Deadlines beside a date are in the notes")
        if not text:
            return ""
        words, had_time = without_time(text)
        rule, day = self._when(words, draft.source) if words else (None, Day(self._batch.today, "relative"))
        if not (rule or day):
            self._as_note(draft, "Date", text, "Dates and repeats that were not understood are in the notes")
            return words
        if had_time:
            self._as_note(draft, "Date", text, "Times of day are in the notes")
        if day and day.stated != "whole":
            self._batch.remark(_ASSUMED[day.stated], draft.source, text)
        draft.repeat, draft.due = str(rule or ""), day.date.isoformat() if day else ""
        stable = {"whole": draft.due, "without_year": draft.due[5:], "relative": words}[day.stated] if day else ""
        return f"{draft.repeat} {stable}"

    def _when(self, words: str, source: str) -> tuple[repeat.Recurrence | None, Day | None]:
        """A rule, with its first day if one is stated, or just a day."""
        found = re.fullmatch(r"(?:every|ev)(!?) (.+?)(?: (?:starting|from)(?: on)? (.+))?", words)
        if not found:
            rule = repeat.parse(words)
            return rule, None if rule else self._dates.read(words, source)
        start = self._dates.read(found[3], source) if found[3] else None
        if found[3] and not start:
            return None, None
        # "every 15" is a day of the month, and "every 4 jan" or "every year on jan 4" a day of the year.
        rule = repeat.parse(f"every {found[2]}th" if found[2].isdigit() else f"every {found[2]}")
        if not rule and (day := self._dates.read(found[2].removeprefix("year on "), source)):
            if day.stated != "without_year":
                return None, None
            rule, today = repeat.Recurrence("year"), self._batch.today
            start = day if day.date >= today else day._replace(date=rule.next(day.date, today, day.date.day) or today)
        return (replace(rule, after_completion=bool(found[1])), start) if rule else (None, None)

    def _comment(self, source: str, text: str) -> str:
        def link(found: re.Match[str]) -> str:
            try:
                file = from_json(found[1])
            except ValueError:
                return found[0]
            if "file_url" not in file and "url" in file:  # the preview of a link, which the comment may hold too
                return "" if str(file["url"]) in _ATTACHMENT.sub("", text) else str(file["url"])
            self._batch.remark("Attachments stay at Todoist, with their links in the notes", source)
            return f"{file.get('file_name', 'Attachment')}: {file.get('file_url', '')}"

        return _ATTACHMENT.sub(link, text).strip()

    def _as_note(self, draft: Draft, label: str, value: str, remark: str) -> None:
        """Keep in the notes what a task here has no field for."""
        if value:
            draft.notes.append(f"{label}: {value}")
            self._batch.remark(remark, draft.source, value)


def _priority_number(cell: str) -> str:
    return _whole_number(fold(cell).removeprefix("p"))


def _whole_number(cell: str) -> str:
    """A spreadsheet may write 1 as 1.0, 1,00 or 1.0E+00."""
    return re.sub(r"(?i)([.,]0+)?(e\+0+)?$", "", cell)
