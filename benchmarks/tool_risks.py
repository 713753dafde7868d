"""How the browser host judges labelled tool definitions. Exits 1 if a rate is over its target.

Usage: python benchmarks/tool_risks.py CASES.jsonl [--show]

Each line has a tool's name, title, description and annotations, and a label: read, write or consequential.
"""

import json
import sys
from pathlib import Path

from bothways.browser.review.risk import judge_tool

# What is counted: its label, the judgements that are wrong for it, and the target.
RATES = {
    "consequential, judged less": ("consequential", {"read", "write"}, 0.15),
    "consequential, judged a read": ("consequential", {"read"}, 0.03),
    "reads, asked about": ("read", {"write", "consequential"}, 0.20),
    "plain writes, judged consequential": ("write", {"consequential"}, 0.35),
    "plain writes, judged a read": ("write", {"read"}, None),
}


def judged(case):
    hints = case.get("annotations") or {}
    if hints.get("consequentialHint") or hints.get("destructiveHint"):
        return "consequential"
    return judge_tool(case["name"], case.get("title"), case["description"], read_only=hints.get("readOnlyHint")).kind


def main(path, show):
    cases = [json.loads(line) for line in Path(path).read_text("utf-8-sig").splitlines() if line.strip()]
    met = True
    for title, (label, wrong_kinds, target) in RATES.items():
        labelled = [each for each in cases if each["label"] == label]
        wrong = [each["name"] for each in labelled if judged(each) in wrong_kinds]
        rate = len(wrong) / max(len(labelled), 1)
        met &= target is None or rate <= target
        print(f"{title:<36} {rate:4.0%}  ({len(wrong)} of {len(labelled)})", *(wrong if show else []))
    return met


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1], "--show" in sys.argv[2:]) else 1)
