"""The YAML or TOML block at the top of a page."""

import math
import re
import tomllib
from dataclasses import dataclass

import yaml

_BLOCK = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$\n?", re.S | re.M)
# After a blank line, dashes are a rule unless a setting follows them.
_RULE = re.compile(r"[ \t]*\n(?!\s*[a-z_]+ ?[:=]\s)")
_DRAFT = re.compile(r"""^draft ?[:=] *["']?(true|yes)\b""", re.I | re.M)
_ORDER_KEYS = ("order", "nav_order", "sidebar_position", "weight")  # as the common site generators spell it


@dataclass(frozen=True)
class FrontMatter:
    title: str = ""
    description: str = ""
    order: float | None = None
    draft: bool = False
    problem: str | None = None


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    """The settings and the rest. A block that holds no settings stays in the text."""
    block = _BLOCK.match(text)
    if block is None or _RULE.match(block[2]):
        return FrontMatter(), text
    try:
        # BaseLoader builds only strings, lists and dicts, so `title: No` and `title: 1.10` stay as typed.
        values = tomllib.loads(block[2]) if block[1] == "+++" else yaml.load(block[2], yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        reason = getattr(error, "problem", None) or error
        problem = f"its front matter is not valid ({reason}), so it is shown as text."
        # A slip on another line must not publish a draft.
        return FrontMatter(draft=_DRAFT.search(block[2]) is not None, problem=problem), text
    if not isinstance(values, dict | None):
        return FrontMatter(), text
    fields = {key: _line(value) for key, value in (values or {}).items() if isinstance(value, str | int | float)}
    matter = FrontMatter(
        title=fields.get("title", ""),
        description=fields.get("description", ""),
        order=_number(next((fields[key] for key in _ORDER_KEYS if key in fields), "")),
        draft=fields.get("draft", "").lower() in ("true", "yes"),
    )
    return matter, text[block.end() :]


def _line(value: object) -> str:
    # YAML's escapes can spell a lone surrogate, which can be neither stored nor sent.
    return " ".join(str(value).split()).encode(errors="replace").decode()


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
