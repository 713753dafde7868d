"""Which words differ between two texts. web/notes/difference.ts follows the same rules."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from .anchors import Span

# Punctuation, and the letters of scripts that put no spaces between words, are a token each.
_SINGLE = r"!-/:-@\[-`{-~\u0e00-\u0eff\u2010-\u2027\u3001-\u30ff\u3400-\u9fff\uff01-\uff65"
_LINES = re.compile(r"\n|[^\n]+")
_WORDS = re.compile(rf"[\s{_SINGLE}]|[^\s{_SINGLE}]+")
_MAX_COMPARISONS = 200_000_000  # one bit of memory each


class Replacement(NamedTuple):
    """Put `text` in place of the code points from `start` to `end`."""

    start: int
    end: int
    text: str


def difference(old: str, new: str, offset: int = 0) -> list[Replacement]:
    """The replacements of whole words that turn `old`, which starts at `offset`, into `new`, in order."""
    return [
        word
        for lines in _compare(old, new, offset, _LINES)
        for word in _compare(old[lines.start - offset : lines.end - offset], lines.text, lines.start, _WORDS)
    ]


def _compare(old: str, new: str, offset: int, token: re.Pattern[str]) -> Iterator[Replacement]:
    before, after = token.findall(old), token.findall(new)
    i = j = 0
    for next_i, next_j in [*_common(before, after), (len(before), len(after))]:
        for gone, come in _paired(before[i:next_i], after[j:next_j], corrections=token is _WORDS):
            if gone != come:
                yield Replacement(offset, offset + len(gone), come)
            offset += len(gone)
        offset += len("".join(before[next_i : next_i + 1]))
        i, j = next_i + 1, next_j + 1


def _common(before: list[str], after: list[str]) -> Iterator[tuple[int, int]]:
    """The indexes of the tokens that stay. Spaces are left out, since any two texts have those in common."""
    left, right = ([index for index, each in enumerate(tokens) if each.strip()] for tokens in (before, after))
    if len(left) * len(right) <= _MAX_COMPARISONS:
        for block in LCSseq.editops([before[i] for i in left], [after[j] for j in right]).as_matching_blocks():
            yield from zip(left[block.a : block.a + block.size], right[block.b : block.b + block.size], strict=True)


def _paired(gone: list[str], come: list[str], *, corrections: bool) -> list[tuple[str, str]]:
    """Pair the tokens at both ends that are equal or, with `corrections`, respelled. The rest is one pair."""

    def alike(old: str, new: str) -> bool:
        return old == new or (corrections and _respelled(old, new))

    most, head, tail = min(len(gone), len(come)), 0, 0
    while head < most and alike(gone[head], come[head]):
        head += 1
    while tail < most - head and alike(gone[-1 - tail], come[-1 - tail]):
        tail += 1
    gone_end, come_end = len(gone) - tail, len(come) - tail
    return [
        *zip(gone[:head], come[:head], strict=True),
        ("".join(gone[head:gone_end]), "".join(come[head:come_end])),
        *zip(gone[gone_end:], come[come_end:], strict=True),
    ]


def _respelled(old: str, new: str) -> bool:
    shared = Counter(old.lower()) & Counter(new.lower())
    return 3 * shared.total() >= 2 * max(len(old), len(new))


def word_for_word(text: str, replacement: Replacement) -> Iterator[Replacement]:
    """Split a replacement of several words by as many, so that what is on or between the words stays in place."""
    start, end, new = replacement
    gone, come = re.split(r"(\s+)", text[start:end]), re.split(r"(\s+)", new)
    if len(gone) != len(come) or "" in gone + come:
        yield replacement
        return
    for old, new in zip(gone, come, strict=True):
        if old != new:
            yield Replacement(start, start + len(old), new)
        start += len(old)


def follow(span: Span, text: str, replacements: Sequence[Replacement]) -> Span:
    """Where a passage of `text` is after the replacements. It takes in the words that replace its own."""
    start = _follow_edge(span.start, text, replacements, is_end=False)
    return Span(start, max(start, _follow_edge(span.end, text, replacements, is_end=True)))


def _follow_edge(position: int, text: str, replacements: Sequence[Replacement], *, is_end: bool) -> int:
    shift = 0
    for start, end, new in replacements:
        if position < start or (position == start and (is_end or start < end)):
            break
        if position < end:
            old = text[start:end]
            if position - start <= len(commonprefix([old, new])):  # noqa: RUF071  # these are not paths
                break
            if new.endswith(old[position - start :]):
                return start + shift + len(new) - (end - position)
            return start + shift + (len(new) if is_end else 0)
        shift += len(new) - (end - start)
    return position + shift


def insertion_point(text: str, replacement: Replacement) -> int:
    """Where the new words go before the old are deleted: inside the first old word, if it has an inside.

    There they are within any anchor on that word, and on the right side of whatever is being typed next to it.
    """
    first = _WORDS.match(text, replacement.start, replacement.end)
    return replacement.start + bool(first and len(first[0]) > 1)
