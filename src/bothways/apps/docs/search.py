"""Ranking. BM25 costs time for each match, so the number of matches that get scored is bounded."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bothways.apps.docs.words import Word

MAX_SCORED = 300
# The weights are in the order of the columns: title, heading, parents, recurring, body, spellings.
_SCORE = "SELECT bm25(terms, 8, 8, 1.5, 0, 1, 0.5), rowid FROM terms WHERE terms MATCH ? LIMIT ?"
_COUNT = "SELECT count(*) FROM (SELECT 1 FROM terms WHERE terms MATCH ? LIMIT ?)"
_STRONGEST_FIRST = ("{title heading}", "{title heading parents recurring}")


@dataclass(frozen=True)
class SearchHit:
    id: int
    source: str
    heading: str
    anchor: str
    text: str


def search(db: sqlite3.Connection, words: Sequence[Word], limit: int) -> list[SearchHit]:
    found: dict[int, None] = {}
    for expression, most in _attempts(db, words) if words else ():
        found |= dict.fromkeys(section for _, section in sorted(db.execute(_SCORE, [expression, most])))
        if len(found) >= limit:
            break
    select = "SELECT id, source, heading, anchor, text FROM sections WHERE id = ?"
    return [SearchHit(*db.execute(select, [section]).fetchone()) for section in list(found)[:limit]]


def _attempts(db: sqlite3.Connection, words: Sequence[Word]) -> Iterator[tuple[str, int]]:
    """FTS5 expressions from strict to loose, each with how many of its matches to score."""
    exact = [word.exact for word in words]
    yield from _narrowed(db, " AND ".join(exact))
    if words[-1].begun != exact[-1]:
        yield from _narrowed(db, " AND ".join([*exact[:-1], words[-1].begun]))
    loose = list(dict.fromkeys(part.exact for word in words for part in word.loosened()))
    if len(loose) > 1:
        # The rare words tell sections apart, and all of their matches can be scored.
        if rare := [each for each in loose if not _is_common(db, each)]:
            yield " OR ".join(rare), MAX_SCORED * len(rare)
        if len(rare) < len(loose):
            yield from _narrowed(db, " OR ".join(loose))


def _narrowed(db: sqlite3.Connection, expression: str) -> Iterator[tuple[str, int]]:
    """With too many matches to score, look first where a word weighs most: headings, then repeats."""
    if _is_common(db, expression):
        for columns in _STRONGEST_FIRST:
            yield f"{columns} : ({expression})", MAX_SCORED
    yield expression, MAX_SCORED


def _is_common(db: sqlite3.Connection, expression: str) -> bool:
    return bool(db.execute(_COUNT, [expression, MAX_SCORED + 1]).fetchone()[0] > MAX_SCORED)
