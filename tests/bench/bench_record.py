"""What recording costs a program, and how far it moves the shares that the program measures itself.

Time is the program's own for its loop, so no tool's start-up or report is in it. Each round runs
every tool once, and a figure is the median over rounds of the ratio to that round's plain run. The
error is the largest gap, in points, between a category's share and the unrecorded program's clock.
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

# A machine's speed drifts by more than 3% between runs, so this turns the sampler off and on within
# one. It prints the CPU time of the program's thread in each state, and then the sampling thread's
# as a fraction of the time that it was on. Neither changes much when the machine is busy.
IN_TURNS = """
import gc, sys, time, hotpickle_native as sampler
sys.path.insert(0, sys.argv[1])
import phases
work = [phases.copying, phases.multiplying, phases.unpickling, phases.decoding]
def block():
    gc.collect()
    clocks = time.thread_time, time.process_time, time.perf_counter
    began = [clock() for clock in clocks]
    for phase in work * 15: phase()
    own, whole, wall = (clock() - start for clock, start in zip(clocks, began))
    return own, (whole - own) / wall
for turn in range(int(sys.argv[2])):
    on = block() if turn % 2 else None
    sampler.pause(), gc.callbacks.pop()
    off = block()
    sampler.resume(), gc.callbacks.append(sampler.on_collection)
    print("turn", off[0], *(on or block()))
"""


def commands(binary: Path, out: Path, program: list[object]) -> dict[str, list[object]]:
    python = sys.executable
    spy = ["py-spy", "record", "--idle", "--full-filenames", "--format=speedscope", "-o", out]
    return {
        "record --sample": [binary, "record", "--sample", "-o", out, "--", python, *program],
        "py-spy": [*spy, "--", python, *program],
        "py-spy --native": [*spy, "--native", "--", python, *program],
        "pyinstrument": [python, "-m", "pyinstrument", "-r", "speedscope", "-o", out, *program],
        "record (cProfile)": [binary, "record", "-o", out, "--", python, *program],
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


def sampler_in_turns(binary: Path, out: Path, turns: int) -> Row:
    program = [sys.executable, "-B", "-c", IN_TURNS, PROGRAM.parent, turns]
    lines = once([binary, "record", "--sample", "-o", out, "--", *program]).output.splitlines()
    rows = [[*map(float, line.split()[1:])] for line in lines if line.startswith(b"turn ")]
    slower = statistics.median(on / off for off, on, _ in rows) - 1
    beside = statistics.mean(share for _, _, share in rows)
    off = sum(row[0] for row in rows)
    note = f"{slower:+.1%} CPU in the program's thread, and {beside:.1%} of a CPU in the sampler's"
    return Row("sampler on and off", off * (1 + slower + beside), "off", off, 0.97, note=note)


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
    rows = [row_for(name, plain, runs) for name, runs in recorded.items()]
    return [*rows, sampler_in_turns(binary, scratch / "turns", max(int(200 * scale), 10))]
