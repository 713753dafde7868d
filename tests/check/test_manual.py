"""The pages that must keep in step with the code."""

import re
import runpy
from pathlib import Path

from bothways.devkit.check.rules import RULES

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_reference_is_not_stale(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    render = runpy.run_path(str(ROOT / "scripts" / "reference"))["render"]
    assert page("reference.md") == render(), "Run scripts/reference with the project's Python."


def test_the_manual_gives_each_rule_its_severity_and_says_if_it_is_unofficial():
    rows = re.findall(r"^\| `([a-z0-9-]+)` \| (error|warning)(, unofficial)? \|", page("check.md"), re.M)
    documented = {name: (severity, bool(unofficial)) for name, severity, unofficial in rows}
    assert documented == {name: (rule.severity, rule.unofficial) for name, rule in RULES.items()}
