"""Builds a project's views with its own Vite."""

import asyncio
import os
import re
import shutil
import textwrap
from pathlib import Path

from bothways import SetupError

_SCRIPT = Path("node_modules/vite/bin/vite.js")
_NOISE = re.compile(
    r"(. )?Build failed (in|with) .*|error during build:|at .*(:\d+:\d+|<anonymous>|index \d+)\)?( \{)?|errors: \[.*|\}"
)


def uses_vite(folder: Path) -> bool:
    return any(folder.glob("vite.config.*"))


def is_source(folder: Path, path: Path) -> bool:
    """Only Vite's usual inputs count, so that what a build writes never starts another."""
    if path.parent == folder:
        # Vite loads its configuration through a temporary file beside it.
        return path.suffix in {".html", ".json", ".ts", ".js", ".mjs"} and ".timestamp-" not in path.name
    return path.suffix != ".py" and any(path.is_relative_to(folder / name) for name in ("src", "public"))


async def build(folder: Path) -> None:
    """One whole build a change: unlike `--watch`, it ends, and its exit status says whether it worked."""
    node = shutil.which("node")
    if node is None:
        raise SetupError("This project's view is built with Vite. Install Node, or start from `bothways new --plain`.")
    script = next((parent / _SCRIPT for parent in (folder, *folder.parents) if (parent / _SCRIPT).exists()), None)
    if script is None:
        raise SetupError("This project's view is built with Vite, which is not installed. Run: npm install")
    process = await asyncio.create_subprocess_exec(
        *(node, script, "build", "--logLevel", "error"),
        cwd=folder,
        env={**os.environ, "NO_COLOR": "1"},
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        raise SetupError(f"The view did not build.\n{_mistakes(output.decode(errors='replace'))}")


def _mistakes(output: str) -> str:
    """Vite's report, without its headings and its own stack."""
    lines = [line for line in output.splitlines() if not _NOISE.fullmatch(line.strip())]
    return textwrap.dedent("\n".join(lines)).strip()
