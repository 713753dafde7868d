"""How search on a docs site slows down from 500 pages to 5,000.

Run `python benchmarks/docs_search.py`. It exits 1 if any kind of query takes more than 3 times as long.
The pages are generated, with word frequencies that follow Zipf's law as in real text.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from itertools import accumulate
from pathlib import Path

from bothways.apps.docs import create_app
from bothways.testing import serve

SIZES = (500, 5000)
LIMIT = 3
ROUNDS = 100

_random = random.Random(1)
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aiou"]
_HANGUL = "가나다라마바사아자차카타파하고노도로모보소오조초"
WORDS = list(dict.fromkeys("".join(_random.choices(_SYLLABLES, k=_random.randint(2, 4))) for _ in range(30_000)))
KOREAN = list(dict.fromkeys("".join(_random.choices(_HANGUL, k=2)) for _ in range(1000)))
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))

QUERIES = {
    "rare word": WORDS[5000],
    "ordinary word": WORDS[300],
    "frequent word": WORDS[30],
    "word in nearly every section": WORDS[0],
    "three words": f"{WORDS[20]} {WORDS[150]} {WORDS[900]}",
    "three very frequent words": " ".join(WORDS[1:4]),
    "half a word": next(word for word in WORDS[200:] if len(word) == 8)[:5],
    "Korean stem": KOREAN[5],
    "no match": "xylophone",
}


def _text(length: int, korean: bool) -> str:
    if korean:
        stems = _random.choices(KOREAN, cum_weights=_WEIGHTS[: len(KOREAN)], k=length)
        return " ".join(stem + _random.choice(["", "를", "에서", "하려면"]) for stem in stems)
    return " ".join(_random.choices(WORDS, cum_weights=_WEIGHTS, k=length))


def write_pages(folder: Path, count: int) -> None:
    """Pages of six sections and about 400 words. One in ten is in Korean."""
    for number in range(count):
        korean = number % 10 == 0
        sections = (f"{'##' if i else '#'} {_text(3, korean)}\n\n{_text(64, korean)}.\n" for i in range(6))
        path = folder / f"part-{number // 100}" / f"page-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(sections), encoding="utf-8")


async def main(scratch: Path) -> int:
    async with AsyncExitStack() as stack:
        clients = []
        for size in SIZES:
            write_pages(scratch / str(size), size)
            started = time.perf_counter()
            server = await stack.enter_async_context(serve(create_app(scratch / str(size)), rate_limit=0))
            print(f"{size} pages: ready in {time.perf_counter() - started:.1f} s")
            clients.append(server.client(user=None, surface="site_tool"))

        print(f"\nMedian of {ROUNDS} search_docs calls through the HTTP route, in process, in ms\n")
        print(f"{'query':30}{SIZES[0]:8}{SIZES[1]:8}   ratio")
        worst = 0.0
        for name, query in QUERIES.items():
            times: list[list[float]] = [[], []]
            for _ in range(ROUNDS):  # in turns, so that other load on the machine slows both alike
                for client, samples in zip(clients, times, strict=True):
                    started = time.perf_counter()
                    answer = await client.call("search_docs", query=query)
                    samples.append((time.perf_counter() - started) * 1000)
                    if bool(answer["results"]) == (name == "no match"):
                        sys.exit(f"The query for {name!r} gave {len(answer['results'])} results.")
            small, large = map(statistics.median, times)
            worst = max(worst, large / small)
            print(f"{name:30}{small:8.2f}{large:8.2f}{large / small:8.2f}")
    print(f"\nWorst ratio: {worst:.2f} (limit {LIMIT})")
    return int(worst > LIMIT)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(asyncio.run(main(Path(directory))))
