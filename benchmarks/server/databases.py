"""Reads and writes on each database, by one user and by many at once."""

import tempfile
from contextlib import ExitStack, contextmanager

from benchmarks.server.load import CONNECTIONS, latencies
from benchmarks.server.processes import bothways
from benchmarks.server.rows import Size, Verdict, add_call, list_call, race
from tests.support.postgres import Cluster


@contextmanager
def postgresql():
    """A throwaway cluster with the default, durable settings. It shares a core with the load."""
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(folder)
        cluster.start()
        try:
            yield cluster.create_database()
        finally:
            cluster.stop()


async def databases(size: Size):
    """list_todos and add_todo on SQLite and PostgreSQL, with a bearer token"""
    with ExitStack() as stack:
        for name, url in (("SQLite", None), ("PostgreSQL", stack.enter_context(postgresql()))):
            with bothways("todo", database_url=url) as ours:
                reader, *writers = ours.tokens(1 + CONNECTIONS)
                await latencies(add_call(ours, 20, reader), 1)
                calls = {
                    f"{name}, reads": list_call(ours, 20, reader),
                    f"{name}, one user's writes": add_call(ours, 1, writers[0]),
                    f"{name}, {len(writers)} users' writes": [add_call(ours, 1, each) for each in writers],
                }
                _, alone, together = await race(size, calls)
            yield Verdict(f"{name}: writes by {len(writers)} users / by one", together / alone, "at least", 0.8)
