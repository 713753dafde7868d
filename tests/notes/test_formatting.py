"""The formatting controls and list keys, judged by how another parser renders what they write."""

import random
import re

import pytest
from markdown_it import MarkdownIt

render = MarkdownIt("js-default").render


def plain(marked):
    return re.sub("[«»]", "", marked)


@pytest.mark.parametrize(
    ("before", "control", "after"),
    [
        ("«문장»입니다", "Italic", "*문장*입니다"),
        ("«“문장”»입니다", "Bold", "**“문장**”입니다"),
        ("«`코드`»입니다", "Bold", "**`코드`입니다**"),
        ("a« word »b", "Bold", "a **word** b"),
        ("«- one\n- [ ] two\n  1. three»", "Bold", "- **one**\n- [ ] **two**\n  1. **three**"),
        ("«- **one**\n- **two**»", "Bold", "- one\n- two"),
        ("«## Title ##\n\n> one\n> two»", "Bold", "## **Title** ##\n\n> **one**\n> **two**"),
        ("«a **b** c»", "Bold", "**a b c**"),
        ("«a **b» c** d", "Bold", "**a b c** d"),
        ("«**a**»", "Bold", "a"),
        ("__«a»__", "Bold", "a"),
        ("**a «b» c**", "Bold", "**a** b **c**"),
        ("**«a»**", "Italic", "***a***"),
        ("***«a»***", "Italic", "**a**"),
        ("«***a***»", "Bold", "*a*"),
        ("_«a»_", "Italic", "a"),
        ("«a [b» c](d) e", "Bold", "**a [b c](d)** e"),
        ("[«b» c](d)", "Bold", "[**b** c](d)"),
        ("`a «b»`", "Italic", "*`a b`*"),
        ("«a\n\n```\ncode\n```»", "Bold", "**a**\n\n```\ncode\n```"),
        ("«| a | b |\n|---|---|»", "Bold", "| **a** | **b** |\n|---|---|"),
        ("«a ` b»", "Code", "`` a ` b ``"),
        ("wo«»rd", "Bold", "**word**"),
        ("**two wo«»rds**", "Bold", "two words"),
        ("«- one\n- two»", "Link", "- [one]()\n- two"),
        ("1. one\n2. «»two\n3. three", "Numbered list", "1. one\n\ntwo\n\n3. three"),
    ],
)
def test_a_control_writes_markdown_that_renders(driver, before, control, after):
    assert plain(driver("press", before, control)) == after


@pytest.mark.parametrize(
    ("before", "presses", "after"),
    [
        ("", "Bold|a|Bold| b", "**a** b"),
        ("", "Italic|a |Italic|b", "*a* b"),
        ("x ", "Bold|Italic|Italic|Bold|a", "x a"),
        ("- a", "Enter|Enter|text", "- a\n\ntext"),
        ("1. a\n2. b", "Enter|Enter|text", "1. a\n2. b\n\ntext"),
        ("- [x] a", "Enter|b|Enter|Enter|text", "- [x] a\n- [ ] b\n\ntext"),
        ("- a\n  - b", "Enter|Enter|c|Enter|Enter|text", "- a\n  - b\n- c\n\ntext"),
        ("- a\n- b", "Enter|Backspace|Backspace|text", "- a\n- b\n\ntext"),
        ("- a", "Enter|Bulleted list|text", "- a\n\ntext"),
        ("> a", "Enter|Enter|text", "> a\n\ntext"),
        ("- a\n- b", "Tab", "- a\n  - b"),
        ("- a", "Enter|Tab|b", "- a\n  - b"),
        ("- a", "Tab", "- a"),
        ("> - a\n> - b", "Tab", "> - a\n>   - b"),
        ("1. a\n2. b«»\n   - c\n3. d", "Tab", "1. a\n   1. b\n      - c\n2. d"),
        ("1. a\n2. b«»\n   - c\n3. d", "Tab|Shift-Tab", "1. a\n2. b\n   - c\n3. d"),
        ("1. a", "Enter|Tab|b|Enter|c|Enter|Shift-Tab|d", "1. a\n   1. b\n   2. c\n2. d"),
        ("- a", "Enter|Tab|Shift-Tab|b", "- a\n- b"),
        ("```\ncode«»\n```", "Tab", "```\n  code\n```"),
    ],
)
def test_typing_with_the_list_keys_and_marks(driver, before, presses, after):
    assert plain(driver("press", before if "«" in before else f"{before}«»", *presses.split("|"))) == after


SAMPLE = """# 제목 with `code`

문장입니다. A “quoted”말, a [link](/to) and 😀 too.
Some **bold words** and *slanted ones* (in brackets).

- first item
- second **item**

> a quote
> of two lines
"""


@pytest.mark.parametrize(("control", "tag"), [("Bold", "<strong>"), ("Italic", "<em>")])
def test_no_selection_leaves_a_star_that_shows_or_changes_the_words(driver, control, tag):
    def shown(text):
        return re.sub("</?(strong|em)>", "", render(text))

    draw = random.Random(control)
    for _ in range(400):
        start = draw.randrange(len(SAMPLE))
        end = start + draw.choice([1, 2, 3, 5, 8, 20, 60])
        before = f"{SAMPLE[:start]}«{SAMPLE[start:end]}»{SAMPLE[end:]}"
        after = plain(driver("press", before, control))
        assert shown(after) == shown(SAMPLE), (before, after)
        assert after == SAMPLE or render(after) != render(SAMPLE), (before, after)
