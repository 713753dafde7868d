"""Find a Node that is new enough for the conformance suite and MCP Inspector."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

INSTALLED = Path(__file__).parents[2] / ".tools" / "node" / "bin"


@cache
def node22() -> str:
    """The path of Node 22 or newer: the one on PATH, else the one that scripts/test installs."""
    for node in (shutil.which("node"), shutil.which("node", path=INSTALLED)):
        if node and _major_version(node) >= 22:
            return node
    raise RuntimeError(
        "These tests need Node 22 or newer. Install it, or run: "
        'micromamba create -y -p .tools/node -c conda-forge "nodejs=22"'
    )


def _major_version(node: str) -> int:
    version = subprocess.run([node, "--version"], capture_output=True, text=True, check=True).stdout
    return int(version.removeprefix("v").partition(".")[0])
