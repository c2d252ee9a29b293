"""What recording adds to a page and to tight loops, beside other tools that watch a program.

A machine's speed drifts by more than the page's target, so each tool has a long-lived process, and
they take turns on short blocks of the same work. A round adds up several turns, and a figure is the
median over rounds of the ratio to the plain process. One process can also be lucky in its layout,
so all are started anew several times, and a second plain one shows the noise that remains.

CPU time is that of all threads, and of the command that records from outside. The C library's locks
cost nothing until a process has a second thread, so one process shows what any thread adds.
"""

from __future__ import annotations

import contextlib
import json
import os
import random
import statistics
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import Row, once
from interpreters import NEWEST, environment

PROGRAM = Path(__file__).with_name("cost_program.py")
INSTRUMENTED = ["django", "flask", "starlette"]
REQUIREMENTS = [*INSTRUMENTED, "sentry-sdk", "opentelemetry-sdk"]
REQUIREMENTS += [f"opentelemetry-instrumentation-{name}" for name in [*INSTRUMENTED, "sqlite3"]]
STARTS, TURNS_IN_A_ROUND = 6, 3
PLAIN, NOISE, OURS, OTEL, SENTRY = "plain", "plain again", "hotpickle", "OpenTelemetry", "Sentry"
PYTHONS, THREAD = "Python's sampler", "an idle thread"
# That sampler keeps a core busy between its turns, so it takes them apart from the others.
GROUPS = [[PLAIN, NOISE, THREAD, OURS, OTEL, SENTRY], [PLAIN, PYTHONS]]


class Case(NamedTuple):
    name: str
    function: str  # of cost_cases.py
    calls: int  # in a block, which takes about 10 ms
    rounds: int = 3  # after each start


PAGE = Case("a Django page", "django_page", 12, rounds=12)
LOOPS = [
    Case("pickle.dump to a file", "pickle_dump", 10_000),
    Case("pickle.dumps", "pickle_dumps", 15_000),
    Case("pickle.loads", "pickle_loads", 15_000),
    Case("json.dumps", "json_dumps", 6_000),
    Case("json.loads", "json_loads", 8_000),
    Case("deepcopy of a small dict", "deepcopy", 3_000),
    Case("a sqlite query", "sqlite_query", 6_000),
    Case("queue put and get", "queue_put_get", 8_000),
    Case("an empty Starlette route", "starlette_route", 1_000),
    Case("an empty Flask route", "flask_route", 250),
    Case("an empty Django route", "django_route", 250),
    Case("arithmetic, with no call", "arithmetic", 250_000),
]


class Worker:
    def __init__(self, process: subprocess.Popen, log: Path) -> None:
        self.process, self.log, self.traced = process, log, 0
        self.calls: Counter[Case] = Counter()

    def block(self, case: Case) -> tuple[float, float]:
        """Its CPU and wall time."""
        print(case.function, case.calls, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, self.log.read_text()
        cpu, wall, self.traced = map(float, answer.split())
        self.calls[case] += case.calls
        return cpu, wall


def command_for(tool: str, binary: Path, python: str) -> list[object]:
    sampled = [PROGRAM, "parent"]
    return {
        OURS: [binary, "record", "-o", "run", "--", python, *sampled],
        PYTHONS: [python, "-m", "profiling.sampling", "run", "-o", "run", *sampled],
    }.get(tool, [python, PROGRAM, tool.lower()])


@contextlib.contextmanager
def started(command: list[object], folder: Path, seed: int) -> Iterator[Worker]:
    """The SDKs' variables are left out, since they can name a place to export to."""
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("OTEL_", "SENTRY_"))}
    variables.update(PYTHONHASHSEED=str(seed), PYTHONDONTWRITEBYTECODE="1")
    folder.mkdir(parents=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with open(folder / "log", "w") as log:
        process = subprocess.Popen(command, cwd=folder, env=variables, stderr=log, **pipes)
    try:
        yield Worker(process, folder / "log")
    finally:
        process.communicate()
    assert process.returncode == 0, (folder / "log").read_text()


def one_round(workers: dict[str, Worker], case: Case) -> dict[str, list[float]]:
    """In a new order for each turn, since a block finds the caches as the last one left them."""
    blocks = defaultdict(list)
    for _ in range(TURNS_IN_A_ROUND):
        for tool in random.sample(list(workers), len(workers)):
            blocks[tool].append(workers[tool].block(case))
    return {tool: [*map(sum, zip(*times))] for tool, times in blocks.items()}


def check_all_watched(workers: dict[str, Worker], binary: Path, folder: Path) -> None:
    """A tool that failed to start would cost nothing."""
    if OURS in workers:
        pages = workers[OURS].calls[PAGE]
        report = json.loads(once([binary, "--json", "--limit", 0, folder / OURS / "run"]).output)
        counts = {row["name"]: row["count"] for row in report["profiles"][0]["requests"]}
        assert counts["GET /shelf/<int:number>/"] == pages
        assert min(workers[OTEL].traced, workers[SENTRY].traced) >= pages
    else:
        assert (folder / PYTHONS / "run").stat().st_size


def rounds_of(
    group: list[str], binary: Path, folder: Path, seed: int
) -> Iterator[tuple[Case, dict[str, list[float]]]]:
    python = environment(NEWEST, *REQUIREMENTS)
    with contextlib.ExitStack() as stack:
        workers = {
            tool: stack.enter_context(
                started(command_for(tool, binary, python), folder / tool, seed)
            )
            for tool in group
        }
        for case in PAGE, *LOOPS:
            for worker in workers.values():
                worker.block(case)  # prepares it, and warms it up
            for _ in range(case.rounds):
                yield case, one_round(workers, case)
    check_all_watched(workers, binary, folder)


def rows_for(case: Case, rounds: list[dict[str, list[float]]]) -> list[Row]:
    def added(tool: str, clock: int = 0) -> float:
        ratios = (one[tool][clock] / one[PLAIN][clock] for one in rounds if tool in one)
        return statistics.median(ratios) - 1

    shown = 1000 if case is PAGE else 1_000_000
    plain = statistics.median(one[PLAIN][0] for one in rounds)
    plain *= shown / (case.calls * TURNS_IN_A_ROUND)
    tools = OURS, OTEL, SENTRY, PYTHONS, THREAD, NOISE
    note = ", ".join(f"{tool} {added(tool):+.1%} ({added(tool, 1):+.1%})" for tool in tools)
    name, recorded = f"{case.name}, {shown:,} times", plain * (1 + added(OURS))
    if case is not PAGE:
        return [Row(name, recorded, PLAIN, plain, target=1 / 1.25, note=note)]
    ours = max(added(OURS), abs(added(NOISE)))  # less than the noise cannot be claimed
    return [
        Row(name, recorded, PLAIN, plain, note=f"CPU (and wall) time: {note}"),
        Row("what is added to that", plain * ours, OTEL, plain * added(OTEL), target=10),
    ]


def run(binary: Path, scratch: Path, scale: float) -> list[Row]:
    rounds = defaultdict(list)
    for start in range(max(round(STARTS * scale), 1)):
        for number, group in enumerate(GROUPS):
            for case, times in rounds_of(group, binary, scratch / f"{start}-{number}", start + 1):
                rounds[case].append(times)
    return [row for case, times in rounds.items() for row in rows_for(case, times)]
