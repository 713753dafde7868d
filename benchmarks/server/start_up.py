"""How long the command takes to start."""

import subprocess
import sys
import time
from statistics import median

from benchmarks.server.rows import Size, Verdict

COMMANDS = {
    "bothways --help": ["-m", "bothways", "--help"],
    "Importing MCPServer": ["-c", "from mcp.server import MCPServer"],
}


async def start_up(size: Size):
    """A new process, with its bytecode already compiled"""
    taken = {name: [] for name in COMMANDS}
    for _ in range(2 + size.rounds // 6):
        for name, arguments in COMMANDS.items():
            start = time.perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
            taken[name].append(time.perf_counter() - start)
    ours, theirs = medians = [median(each[1:]) for each in taken.values()]
    for name, seconds in zip(taken, medians, strict=True):
        print(f"  {name:<32}{seconds * 1000:>8.0f} ms")
    yield Verdict("bothways --help / importing MCPServer", ours / theirs, "at most", 0.35)
