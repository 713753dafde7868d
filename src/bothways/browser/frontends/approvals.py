"""Questions that wait in the control panel."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bothways.browser.models import Answer, Question, Unanswered
from bothways.browser.tasks import settle


@dataclass(frozen=True)
class Pending:
    key: str
    source: str
    question: Question
    answer: asyncio.Future[Answer]


class Approvals:
    def __init__(self) -> None:
        self.pending: dict[str, Pending] = {}

    @contextmanager
    def posted(self, source: str, question: Question) -> Iterator[Pending]:
        key = secrets.token_urlsafe(16)
        self.pending[key] = Pending(key, source, question, asyncio.get_running_loop().create_future())
        try:
            yield self.pending[key]
        finally:
            del self.pending[key]

    def answer(self, key: str, answer: Answer) -> bool:
        """Only whoever was shown a question knows its key. The first answer counts."""
        if key in self.pending:
            settle(self.pending[key].answer, answer)
        return key in self.pending

    def withdraw(self, key: str, why: str) -> None:
        """End a question with no answer."""
        if key in self.pending and not self.pending[key].answer.done():
            self.pending[key].answer.set_exception(Unanswered(why))
