"""The YAML or TOML block at the top of a page, and a folder's `_category_` file."""

import json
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
    label: str = ""  # its name in the side bar
    id: str = ""
    slug: str = ""
    unlisted: bool = False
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
    fields = _scalars(values or {})
    matter = FrontMatter(
        title=fields.get("title", ""),
        description=fields.get("description", ""),
        order=_number(next((fields[key] for key in _ORDER_KEYS if key in fields), "")),
        label=fields.get("sidebar_label", ""),
        id=fields.get("id", ""),
        slug=fields.get("slug", ""),
        unlisted=fields.get("unlisted", "").lower() in ("true", "yes"),
        draft=fields.get("draft", "").lower() in ("true", "yes"),
    )
    return matter, text[block.end() :]


def read_category(name: str, text: str) -> FrontMatter:
    """What a `_category_` file says of its folder. `id` is the page that the folder opens."""
    try:
        values = json.loads(text) if name.endswith(".json") else yaml.load(text, yaml.BaseLoader)
        if not isinstance(values, dict):
            raise ValueError("it holds no settings")
    except (yaml.YAMLError, ValueError) as error:
        return FrontMatter(problem=f"the settings are not valid ({getattr(error, 'problem', None) or error}).")
    fields, link = _scalars(values), _scalars(values["link"]) if isinstance(values.get("link"), dict) else {}
    return FrontMatter(
        label=fields.get("label", ""),
        description=link.get("description") or fields.get("description", ""),
        order=_number(fields.get("position", "")),
        id=link.get("id", ""),
        slug=link.get("slug", ""),
    )


def _scalars(values: dict[str, object]) -> dict[str, str]:
    return {key: one_line(value) for key, value in values.items() if isinstance(value, str | int | float)}


def one_line(value: object) -> str:
    # YAML's escapes can spell a lone surrogate, which can be neither stored nor sent.
    return " ".join(str(value).split()).encode(errors="replace").decode()


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
