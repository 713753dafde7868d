"""The todo.txt format, with the `due:`, `pri:` and `rec:` conventions."""

import re
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from bothways.apps.todo import clock, repeat
from bothways.apps.todo.importing.batch import Batch, Draft
from bothways.apps.todo.importing.dates import DateOrder, DateReader
from bothways.apps.todo.schemas import Priority

_DATE = r"\d{4}-\d\d-\d\d"
_LINE = re.compile(
    rf"(?:(?P<done>x|X(?= {_DATE})) (?:\((?P<early>[A-Z])\) )?(?:(?P<completed>{_DATE}) )?)?"
    rf"(?:\((?P<priority>[A-Z])\) )?(?:(?P<created>{_DATE}) )?(?P<text>.*)"
)
_PROJECT = re.compile(r"\+(?![\d()+.-]+$)(\S+)")  # not +1 or a telephone number
_RECURRENCE = re.compile(r"(\+?)(\d*)([dbwmy])")
_UNITS = {"d": "days", "b": "weekdays", "w": "weeks", "m": "months", "y": "years"}
_PRIORITIES: dict[str, Priority] = {"A": "urgent", "B": "high", "C": "normal", "": "normal"}


def read(text: str, batch: Batch, date_order: DateOrder | None) -> None:
    dates = DateReader(batch.today, date_order, re.findall(r"(?i)\bdue:(\S+)", text))
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if (found := _LINE.fullmatch(" ".join(line.split()))) and found[0]:
            _task(found, f"line {number}", batch, dates)


def _task(line: re.Match[str], source: str, batch: Batch, dates: DateReader) -> None:
    draft = batch.add(Draft(source, ""))
    letter = line["priority"] or line["early"] or ""
    words = []
    for word in line["text"].split():
        if re.fullmatch("pri:[A-Z]", word):
            letter = letter or word[-1]
        elif not _take(word, draft, batch, dates):
            words.append(word)
    draft.title = " ".join(words) or line["text"]
    draft.priority = _PRIORITIES.get(letter, "low")
    draft.identity = ("todo.txt", line["text"], line["created"] or "", line["completed"] or "", line["done"] or "")
    draft.created_at = _instant(line["created"], source, batch)
    if line["done"]:
        draft.completed_at = _instant(line["completed"], source, batch) or clock.timestamp()


def _take(word: str, draft: Draft, batch: Batch, dates: DateReader) -> bool:
    """Move a word that states a field into the draft. Any other word, such as @phone or a URL, is the title's."""
    key, _, value = word.lower().partition(":")
    if project := _PROJECT.fullmatch(word):
        if not draft.list:
            draft.list = project[1]
            return True
        batch.remark("A task is in one list, so further projects stay in the title", draft.source, word)
    elif key == "due" and value:
        if not draft.due and (day := dates.read(value, draft.source)):
            if day.stated != "whole":
                batch.remark("Dates with no year were taken to be the nearest", draft.source, word)
            draft.due = day.date.isoformat()
            return True
        batch.remark("Due dates that were not understood stay in the title", draft.source, word)
    elif key == "rec" and value:
        if rule := _rule(value):
            draft.repeat = str(rule)
            return True
        batch.remark("Repeats that were not understood stay in the title", draft.source, word)
    elif key == "t" and re.fullmatch(_DATE, value):
        batch.remark("Start dates stay in the title, and hide nothing", draft.source, word)
    return False


def _rule(value: str) -> repeat.Recurrence | None:
    """`rec:+1w` counts from the due date, and `rec:1w` from completion."""
    found = _RECURRENCE.fullmatch(value)
    return found and repeat.parse(f"every {found[2] or 1} {_UNITS[found[3]]}{'' if found[1] else ' after completion'}")


def _instant(day: str | None, source: str, batch: Batch) -> str | None:
    """The start of a day in the user's zone."""
    if not day:
        return None
    try:
        if date(1971, 1, 1) <= date.fromisoformat(day) < date(3000, 1, 1):
            return clock.timestamp(datetime.combine(date.fromisoformat(day), time(), ZoneInfo(batch.zone)))
    except ValueError:
        pass
    batch.remark("Creation and completion dates that cannot be right became today", source, day)
    return None
