"""Runs the benchmarks in this folder and prints their ratios, targets and memory."""

from __future__ import annotations

import argparse
import importlib
import os
import platform
import re
import sys
import tempfile
from pathlib import Path
from unittest import SkipTest

from harness import ROOT, Row, Unavailable

HEADINGS = ("Case", "Time", "Memory", "Against", "Its time", "Its memory", "Ratio", "Target", "")
LEFT_ALIGNED = {"Case", "Against", ""}


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    memory_bytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{memory_bytes / 2**30:.0f} GiB, {platform.system()}, Python {platform.python_version()}"
    )


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def size(count_bytes: int | None) -> str:
    return "" if count_bytes is None else f"{count_bytes / 1e6:.0f} MB"


def cells(row: Row) -> tuple[str, ...]:
    return (
        row.name,
        duration(row.seconds),
        size(row.peak_bytes),
        row.peer,
        duration(row.peer_seconds),
        size(row.peer_peak_bytes),
        "" if row.ratio is None else f"{row.ratio:.{2 if row.ratio < 1 else 1}f}x",
        "" if row.target is None else f"{row.target:g}x {'MISSED' if row.missed else 'met'}",
        row.note,
    )


def print_table(rows: list[Row]) -> None:
    columns = [column for column in zip(HEADINGS, *map(cells, rows)) if any(column[1:])]
    padded = []
    for column in columns:
        pad = str.ljust if column[0] in LEFT_ALIGNED else str.rjust
        padded.append([pad(cell, max(map(len, column))) for cell in column])
    for line in zip(*padded):
        print("  " + "  ".join(line).rstrip())


def main() -> None:
    topics = sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "hotpickle")
    parser.add_argument("--scale", type=float, default=1.0, help="input size; 1 is the full size")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of: {', '.join(topics)}")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(topics):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; there are: {', '.join(topics)}")

    sys.path.append(str(ROOT / "tests"))  # for interpreters.py
    print(f"{hardware()}; scale {options.scale:g}")
    for topic in options.topics or topics:
        print(f"\n{topic}", flush=True)
        with tempfile.TemporaryDirectory(prefix="hotpickle-bench-") as scratch:
            try:
                benchmark = importlib.import_module(f"bench_{topic}")
                print_table(benchmark.run(options.binary.resolve(), Path(scratch), options.scale))
            except (Unavailable, SkipTest) as reason:
                print(f"  skipped: {reason}")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
