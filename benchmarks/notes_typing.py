"""What a batch of keystrokes costs the server in a document with 1,000 resolved threads, against one with none.

Run `python benchmarks/notes_typing.py`. It exits 1 if either way of sending takes more than twice as long.
"""

import asyncio
import statistics
import sys
import time
from base64 import b64encode

from pycrdt import Text, merge_updates

from bothways.apps.notes import app
from bothways.apps.notes.anchors import Span
from bothways.apps.notes.document import Note, new_id
from bothways.testing import Client, serve

THREADS = 1000
LIMIT = 2
ROUNDS = 400  # enough for the stored updates to be folded into one twice
TEXT = "".join(f"Point {number} of the plan is still open.\n" for number in range(THREADS))


def encoded(data: bytes) -> str:
    return b64encode(data).decode()


def document(threads: int) -> Note:
    """As after that many calls of add_comment and resolve_thread, each of which is a Yjs client of its own."""
    note = Note.create("Plan", TEXT)
    bare = note.doc.get_update()
    for number in range(threads):
        quote, commenter, resolver = f"Point {number} of", Note(bare), Note()
        id = commenter.add_thread("comment", "agent", Span(TEXT.index(quote), TEXT.index(quote) + len(quote)), quote)
        commenter.add_message(id, "agent", "Is it still?")
        resolver.set_state(id, "resolved")
        note.doc.apply_update(merge_updates(commenter.doc.get_update(), resolver.doc.get_update()))
    return note


class Typist:
    """A browser's copy of a document."""

    def __init__(self, page: Client, note: Note) -> None:
        self.page, self.note, self.id, self.version = page, note, new_id(), ""

    async def upload(self) -> None:
        doc = self.note.doc
        whole = {"update": encoded(doc.get_update()), "vector": encoded(doc.get_state())}
        self.version = (await self.page.call("push_changes", id=self.id, **whole))["version"]

    async def send(self, tool: str) -> float:
        """Type a word, and return the milliseconds of CPU time that sending it takes."""
        doc, updates = self.note.doc, []
        subscription = doc.observe(lambda event: updates.append(event.update))
        doc.get("text", type=Text).insert(100, "word ")
        doc.unobserve(subscription)
        base = {"version": self.version} if tool == "append_changes" else {"vector": encoded(doc.get_state())}
        started = time.process_time()
        reply = await self.page.call(tool, id=self.id, update=encoded(updates[0]), **base)
        spent = (time.process_time() - started) * 1000
        assert reply["version"] not in (None, self.version)
        self.version = reply["version"]
        return spent


async def main() -> int:
    async with serve(app, rate_limit=0) as server:
        typists = [Typist(server.client(surface="page"), document(threads)) for threads in (0, THREADS)]
        for typist in typists:
            await typist.upload()

        print(f"Mean CPU time of {ROUNDS} calls through the HTTP route, in process, in ms\n")
        print(f"{'threads':60}{0:8}{THREADS:8}   ratio")
        ratios = {}
        for tool, use in ("append_changes", "a batch of keystrokes"), ("push_changes", "after a change from elsewhere"):
            rounds = [[await typist.send(tool) for typist in typists] for _ in range(ROUNDS)]
            none, many = map(statistics.mean, zip(*rounds, strict=True))
            ratios[tool] = many / none
            print(f"{f'{tool}: {use}':60}{none:8.1f}{many:8.1f}{ratios[tool]:8.2f}")
        return int(max(ratios.values()) > LIMIT)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
