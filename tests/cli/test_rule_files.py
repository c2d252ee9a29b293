"""Every built-in rule and piece of advice has examples that trigger it, and look-alikes."""

import functools
import re

import pytest
from command import RECORDINGS, ROOT, run
from rule_files import (
    FILES,
    SECTIONS,
    advice_in,
    build,
    categories_by,
    ids_in,
    lines,
    report,
    sections,
    share_of,
)

RULES, ADVICE = sections("rule"), sections("advice")


def test_names_are_unique_and_every_category_is_described():
    assert len({section[:2] for section in SECTIONS}) == len(SECTIONS)
    used = {table.get("category", name) for name, table in RULES.items()}
    assert used == set(sections("category"))
    used.add("hot")  # a finding in a function's own code
    assert {name for table in ADVICE.values() for name in table["category"].split("|")} <= used


@pytest.mark.parametrize("name", RULES)
def test_a_rule_finds_its_examples_and_not_its_look_alikes(name):
    rule = RULES[name]
    category = rule.get("category", name)
    what = f"{category}/{rule['part']}" if "part" in rule else category
    assert lines(rule, "example"), "a rule needs an example"
    assert lines(rule, "look-alike"), "a rule needs a look-alike"
    share = functools.partial(share_of, what, by_line="lines-only" in rule)
    assert [stack for stack in lines(rule, "example") if share(stack) < 0.99] == []
    assert [stack for stack in lines(rule, "look-alike") if share(stack) > 0] == []


def test_each_pattern_of_a_rule_finds_one_of_its_examples():
    """Each pattern becomes a category of a user's, so users can write all that these files do."""
    missed = []
    for name, rule in RULES.items():
        patterns = {f"line{at}": line for at, line in enumerate(lines(rule, "match"))}
        text = "".join(f"[hotpickle.rule.{key}]\nmatch = {patterns[key]}\n" for key in patterns)
        found = categories_by(text, lines(rule, "example")) if patterns else ()
        missed += [(name, line) for key, line in patterns.items() if key not in found]
    assert missed == []


@pytest.mark.parametrize("name", ADVICE)
def test_advice_is_given_for_its_examples_and_not_for_its_look_alikes(name):
    table = ADVICE[name]
    known_as = table.get("id", name)
    assert lines(table, "example"), "advice needs an example"
    assert lines(table, "look-alike"), "advice needs a look-alike"
    start = " ".join(table.get("text", "").split()).partition("{")[0]
    for example in lines(table, "example"):
        (advice,) = (row for row in advice_in(report(example)) if row["id"] == known_as)
        assert advice["text"].startswith(start)
        assert len(advice["text"]) <= 180
        assert not re.search(r"\{[a-z]+\}", advice["text"])
        assert re.match("(if|for|with|without|under) ", advice["unsafe"])
    assert [
        other for other in lines(table, "look-alike") if known_as in ids_in(report(other))
    ] == []


def test_the_built_in_files_are_also_valid_as_a_users():
    rules = [argument for path in FILES for argument in ("--rules", path)]
    recording = RECORDINGS / "podwatch.prof"
    assert run(recording, *rules).stdout == run(recording).stdout


def test_the_manual_explains_every_key():
    pages = "docs/reference/configuration.md", "src/rules/data/README.md", "src/rules/data/HOOKS.md"
    manual = "".join((ROOT / page).read_text() for page in pages)
    keys = {key for table in build.syntax.KEYS.values() for key in table}
    assert {key for key in keys if f"`{key}`" not in manual} == set()
