"""Compares inputs by the stacks that hotpickle finds in them."""

from collections import Counter

from command import ROOT, run

DATA = ROOT / "tests" / "data" / "formats"


def parse_folded(text):
    stacks = Counter()
    for line in text.splitlines():
        stack, weight = line.rsplit(" ", 1)
        stacks[stack] += float(weight)
    return stacks


def stacks_in(text):
    data = text.encode() if isinstance(text, str) else text
    return parse_folded(run("export", "--to", "folded", "-o", "-", "-", input=data).stdout)


def refusal(data, *arguments):
    """The one line that says why the input was refused."""
    data = data.encode() if isinstance(data, str) else data
    (line,) = run("-", *arguments, input=data, status=3).stderr.splitlines()
    assert "standard input" in line
    return line


def random_stacks(rng, count, heaviest):
    stacks = Counter()
    for _ in range(count):
        inner = [f"f{rng.randrange(4)} (<a&b>.py:{rng.randrange(1, 3)})" for _ in range(6)]
        stack = ["<module> (job.py:1)", *inner[: rng.randrange(7)]]
        stacks[";".join(stack)] += rng.randint(1, heaviest)
    return stacks
