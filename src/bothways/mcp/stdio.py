"""Keeps standard input and output for JSON-RPC alone."""

import os
import sys
from dataclasses import dataclass
from typing import TextIO


@dataclass(frozen=True)
class StdioStreams:
    input: TextIO
    output: TextIO


def claim_stdio() -> StdioStreams:
    """Call this before the app is imported. From then on, all that it or a child process prints goes to stderr."""
    sys.stdout.flush()
    streams = StdioStreams(
        os.fdopen(os.dup(0), encoding="utf-8", errors="replace"),
        os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n"),
    )
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams
