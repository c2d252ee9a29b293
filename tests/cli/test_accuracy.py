"""From a .prof alone, the exact figures must lie inside the reported intervals.

With -s, the test on real libraries prints the errors that docs/reference/figures.md gives.
"""

import collections
import cProfile
import os
import random
import subprocess
import sys

import pytest
from command import ROOT, profile

ACCURACY = ROOT / "tests" / "accuracy"
PROGRAMS = sorted((ACCURACY / "programs").glob("*.py"))

# cProfile drops one of two functions that share a key, so its run is a little short.
DROPPED = 0.002

# Sets of objects iterate in the order of their addresses, so two runs differ by a few calls.
SAME_RUN = 0.005


def record_both(program, folder):
    environment = {**os.environ, "PYTHONHASHSEED": "0"}
    outputs = [folder / "run.prof", folder / "run.folded"]
    # The first run only makes sure that the other two find the same cached bytecode.
    for out in [outputs[0], *outputs]:
        command = [sys.executable, ACCURACY / "recorder.py", program, out]
        subprocess.run(command, env=environment, check=True)
    return [profile("--no-source", out) for out in outputs]


def by_function(rows):
    """Stacks cannot tell two functions of one name and file apart, so their rows are added."""
    sums = collections.defaultdict(lambda: dict.fromkeys(("low", "share", "high"), 0))
    for row in rows:
        for field, value in sums[row["name"], row["file"]].items():
            sums[row["name"], row["file"]][field] = value + row[field]
    return sums


def worst_error(reported, exact, slack):
    for key in {*reported, *exact}:
        row, truth = reported[key], exact[key]["share"]
        assert row["low"] - slack <= truth <= row["high"] + slack, (key, row, truth)
    return max((abs(reported[key]["share"] - exact[key]["share"]) for key in exact), default=0)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the two recorders agree only up to 3.11")
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_real_libraries_come_within_half_a_point(program, tmp_path):
    estimated, exact = record_both(program, tmp_path)
    assert (estimated["evidence"], exact["evidence"]) == ("edges", "stacks")
    assert estimated["total"] * 1e6 == pytest.approx(exact["total"], rel=SAME_RUN)
    sides = [{row["name"]: row for row in side["categories"]} for side in (estimated, exact)]
    assert sides[0].keys() == sides[1].keys()
    assert len(sides[1]) >= 3

    errors = {}
    for name in sides[1]:
        rows = [side[name] for side in sides]
        whole = [by_function([{**row, "file": None}]) for row in rows]
        errors["category", name] = worst_error(*whole, DROPPED)
        for field in ("blame", "origins"):
            errors[field, name] = worst_error(*(by_function(row[field]) for row in rows), DROPPED)
    worst = {kind: max(e for (k, _), e in errors.items() if k == kind) for kind, _ in errors}
    print(program.stem, len(sides[1]), {k: f"{e * 100:.2f} points" for k, e in worst.items()})
    assert worst["category"] <= 0.005


class RandomProgram:
    """Functions that call one another at random, and note exactly where each tick is spent."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.ticks, self.stack = 0, []
        self.exact = collections.Counter()
        self.exact_totals, self.exact_copying = collections.Counter(), collections.Counter()
        files = {"/srv/app/app.py": "user", "/usr/lib/python3.11/site-packages/lib.py": "lib"}
        files["/usr/lib/python3.11/copy.py"] = "_deepcopy_"
        self.functions = {}
        for file, prefix in files.items():
            for number in range(self.random.randint(1, 4)):
                self.define(f"{prefix}{number}", file)
        names = list(self.functions)
        self.define("shared", "/usr/lib/python3.11/site-packages/decorators.py")
        self.callees = {
            name: self.random.sample(names, self.random.randint(0, 3)) for name in names
        }
        self.decorated = set(self.random.sample(names, self.random.randint(0, 3)))
        self.roots = [*self.random.sample(names, self.random.randint(0, 1)), "user0"]

    def define(self, name, file):
        """The generator is stepped by the function itself, so that calls have no go-between."""
        source = (
            f"def {name}(then=None):\n"
            f"    for function, argument in plan({name!r}, then):\n"
            "        function(argument)\n"
        )
        namespace = {"plan": self.plan}
        exec(compile(source, file, "exec"), namespace)
        self.functions[name] = namespace[name]

    def plan(self, name, then):
        self.stack.append(name)
        self.spend(self.random.choice([0, 1, 3, 50]))
        for callee in [then] if then else self.callees[name]:
            if then:
                yield self.functions[callee], None
            elif self.random.random() < 1.1 - len(self.stack) / 9:
                wrapped = callee in self.decorated
                yield self.functions["shared" if wrapped else callee], callee if wrapped else None
        self.stack.pop()

    def spend(self, ticks):
        self.ticks += ticks
        entries = [i for i, name in enumerate(self.stack) if name.startswith("_deepcopy_")]
        self.exact_totals.update(dict.fromkeys(self.stack, ticks))
        if entries:
            self.exact_copying.update(dict.fromkeys(self.stack[: entries[-1]], ticks))
            above = self.stack[: entries[0]]
            users = [name for name in above if name.startswith("user")]
            self.exact["category", "deepcopy"] += ticks
            self.exact.update({("blame", name): ticks for name in above[-1:]})
            self.exact.update({("origins", name): ticks for name in users[-1:]})

    def record(self, path):
        profiler = cProfile.Profile(lambda: self.ticks, 1e-6, builtins=False)
        profiler.enable()
        for root in self.roots * 4:
            self.functions[root]()
        profiler.disable()
        profiler.dump_stats(path)


def check_findings(program, findings, seed):
    assert findings, seed
    for finding in findings:
        name = finding["name"]
        if finding["why"].startswith("It "):
            assert finding["low"] <= program.exact_totals[name] / program.ticks + 1e-6, (seed, name)
        if finding["why"].startswith("It ") and finding["kind"] == "deepcopy":
            truth = program.exact_copying[name] / program.ticks
            assert finding["low"] - 1e-6 <= truth <= finding["high"] + 1e-6, (seed, name)


def test_random_call_graphs_stay_inside_the_intervals(tmp_path):
    undecided = 0
    for seed in range(int(os.environ.get("ACCURACY_SEEDS", "300"))):
        program = RandomProgram(seed)
        program.record(tmp_path / "random.prof")
        if not program.exact["category", "deepcopy"]:
            continue
        report = profile(
            "--no-source", "--loader=native", "--app=/srv/app", tmp_path / "random.prof"
        )
        (category,) = report["categories"]
        check_findings(program, report["findings"], seed)
        rows = {("category", "deepcopy"): category}
        for field in ("blame", "origins"):
            rows.update({(field, row["name"]): row for row in category[field]})
        for key in {*rows, *program.exact}:
            row, truth = rows.get(key, {"low": 0, "high": 0}), program.exact[key] / program.ticks
            assert row["low"] - 1e-6 <= truth <= row["high"] + 1e-6, (seed, key)
        assert category["certainty"] != "estimate", seed
        undecided += category["high"] - category["low"] > 0.01
    assert undecided > 10, "the graphs are too easy to test the bounds"
