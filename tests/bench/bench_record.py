"""How far each profiler moves the shares that a program measures itself.

Time is the program's own for its loop, so no tool's start-up or report is in it. Each round runs
every tool once, and a figure is the median over rounds of the ratio to that round's plain run. The
error is the largest gap, in points, between a category's share and the unrecorded program's clock.
Whole runs differ by several per cent, so see bench_cost.py for costs as small as the sampler's.
"""

from __future__ import annotations

import importlib.util
import json
import shutil
import statistics
import sys
from pathlib import Path

from harness import ROOT, Row, Unavailable, once

PROGRAM = ROOT / "tests" / "data" / "phases.py"
ROUNDS, RUNS = 600, 7


def commands(binary: Path, out: Path, program: list[object]) -> dict[str, list[object]]:
    python = sys.executable
    spy = ["py-spy", "record", "--idle", "--full-filenames", "--format=speedscope", "-o", out]
    return {
        "record": [binary, "record", "-o", out, "--", python, *program],
        "py-spy": [*spy, "--", python, *program],
        "py-spy --native": [*spy, "--native", "--", python, *program],
        "pyinstrument": [python, "-m", "pyinstrument", "-r", "speedscope", "-o", out, *program],
        "record --trace": [binary, "record", "--trace", "-o", out, "--", python, *program],
    }


def own_figures(command: list[object]) -> dict:
    """py-spy can fail after it has written its file, when the program ends under it."""
    output = once(["sh", "-c", '"$@"; true', "sh", *command]).output.decode()
    return json.loads(next(line for line in output.splitlines() if line.startswith('{"seconds')))


def shares_in(binary: Path, recording: Path) -> dict[str, float]:
    report = once([binary, "--json", "--focus", "phases.py:main", recording]).output
    return {row["name"]: row["share"] for row in json.loads(report)["profiles"][0]["categories"]}


def worst_gap(pairs: list[tuple[dict, dict]]) -> float:
    """Between the two sides' means, so that the chance of one run does not count as bias."""
    return 100 * max(
        abs(statistics.mean(seen.get(name, 0) - truth[name] for seen, truth in pairs))
        for name in pairs[0][1]
    )


def row_for(name: str, plain: list[dict], runs: list[dict]) -> Row:
    def overhead(figure: str) -> float:
        return statistics.median(run[figure] / alone[figure] for run, alone in zip(runs, plain)) - 1

    alone = statistics.median(run["seconds"] for run in plain)
    error = worst_gap([(run["seen"], alone["shares"]) for run, alone in zip(runs, plain)])
    same_run = max(worst_gap([(run["seen"], run["shares"])]) for run in runs)
    note = (
        f"{overhead('seconds'):+.1%} time, {overhead('cpu'):+.1%} CPU in the process; "
        f"off by {error:.1f} points, and by at most {same_run:.1f} from the recorded run's clock"
    )
    seconds = alone * (1 + overhead("seconds"))
    return Row(name, seconds, "unrecorded", alone, note=note)


def run(binary: Path, scratch: Path, scale: float) -> list[Row]:
    if not shutil.which("py-spy") or not importlib.util.find_spec("pyinstrument"):
        raise Unavailable("pip install py-spy pyinstrument")
    program = [PROGRAM, "--rounds", max(int(ROUNDS * scale), 50)]
    plain: list[dict] = []
    recorded: dict[str, list[dict]] = {}
    for number in range(RUNS):
        plain.append(own_figures([sys.executable, *program]))
        for index, name in enumerate(commands(binary, scratch, program)):
            out = scratch / f"{number}-{index}"
            figures = own_figures(commands(binary, out, program)[name])
            recorded.setdefault(name, []).append({**figures, "seen": shares_in(binary, out)})
    return [row_for(name, plain, runs) for name, runs in recorded.items()]
