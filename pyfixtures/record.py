#!/usr/bin/env python3
"""Remakes the files in recordings/ from the programs in programs/."""

from __future__ import annotations

import argparse
import fnmatch
import gzip
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from environment import HERE, Missing, find_python, python_with_libraries

PROGRAMS = HERE / "programs"
RECORDINGS = HERE / "recordings"


@dataclass(frozen=True)
class Recording:
    name: str
    program: str  # a module of programs/, then its arguments
    profiler: str = "cProfile"  # "py-spy", "perf", or one that profile_program.py knows
    version: str | None = None  # of a bare interpreter; otherwise the one with the libraries
    with_perf: bool = False  # also saves NAME.perf.txt.gz and NAME.perf-report.txt


TABLE = [
    Recording("blame.prof", "blame"),
    Recording("cachejob.prof", "cachejob", with_perf=True),
    Recording("cachejob_fixed.prof", "cachejob fixed"),
    Recording("cli.prof", "cli", "start-up"),
    Recording("cli_lazy.prof", "cli_lazy", "start-up"),
    Recording("dispatcher.prof", "dispatcher"),
    Recording("dispatcher.folded.gz", "dispatcher", "py-spy"),
    Recording("dispatcher_fixed.prof", "dispatcher fixed"),
    Recording("numeric.prof", "numeric"),
    Recording("podwatch.prof", "podwatch"),
    Recording("podwatch_fixed.prof", "podwatch fixed"),
    Recording("pool.prof", "pool", version="3.11"),
    Recording("pool_yappi.prof", "pool", "yappi"),
    Recording("threads_py312.prof", "threads"),
    Recording("stdmix_py27.prof", "stdmix", version="2.7"),
    Recording("stdmix_py39.prof", "stdmix", version="3.9"),
    Recording("stdmix_py313.prof", "stdmix", version="3.13"),
    Recording("stdmix_py315.prof", "stdmix", version="3.15"),
    Recording("stdmix_py315_sampler.prof", "stdmix 30", "sampler", "3.15"),
    Recording("stdmix_profile.prof", "stdmix 1", "profile", "3.11"),
    Recording("stdmix_pyinstrument.prof", "stdmix", "pyinstrument"),
    Recording("stdmix_yappi.prof", "stdmix 3", "yappi"),
    Recording("native_malloc.perf.txt.gz", "native malloc", "perf"),
    Recording("native_gil.perf.txt.gz", "native gil", "perf"),
    Recording("native_pipe.perf.txt.gz", "native pipe", "perf"),
]

# cProfile sees neither C nor threads. Cases with None are only timed.
FIX_PROFILERS = {
    "number-array": "perf",
    "collect-less": "perf",
    "send-less": "yappi",
    "keep-pool": "yappi",
    "lazy-imports": None,  # cli.prof and cli_lazy.prof
    "copy-by-json": None,
    "number-array-each-call": None,
}


def output_of(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=PROGRAMS)
    if done.returncode != 0:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return done.stdout


def fix_recordings() -> list[Recording]:
    rows = []
    for case in output_of(python_with_libraries(), "-B", "-m", "fixes").split():
        if profiler := FIX_PROFILERS.get(case, "cProfile"):
            suffix = "perf.txt.gz" if profiler == "perf" else "prof.gz"
            for version in ("slow", "fixed"):
                name = f"fixes/{case}.{version}.{suffix}"
                rows.append(Recording(name, f"fixes {case} {version}", profiler))
    return rows


def save(path: Path, data: bytes) -> None:
    for private in (Path.home(), HERE.parent):
        if f"{private}/".encode() in data:
            sys.exit(f"{path.name} would reveal {private}")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def run_under_perf(command: list[object], data: Path) -> None:
    if not shutil.which("perf"):
        raise Missing("perf is not installed")
    sampling = ["-e", "cpu-clock", "-F", "99", "--call-graph", "dwarf,32768"]
    output_of("perf", "record", "--no-buildid-cache", *sampling, "-o", data, "--", *command)


def perf_text(python: Path, data: Path, *view: str) -> bytes:
    prefixes = output_of(python, "-c", "import sys; print(sys.prefix); print(sys.base_prefix)")
    text = output_of("perf", *view, "-i", data)
    return re.sub("|".join(map(re.escape, prefixes.splitlines())), "/opt/python", text).encode()


def record(recording: Recording, scratch: Path) -> None:
    python = find_python(recording.version) if recording.version else python_with_libraries()
    target, raw, data = RECORDINGS / recording.name, scratch / "recording", scratch / "perf.data"
    module, *arguments = recording.program.split()
    profiled = [python, "-B", HERE / "profile_program.py", recording.profiler, raw]
    profiled += [module, *arguments]
    if recording.profiler == "perf":
        run_under_perf([*profiled], data)
        raw.write_bytes(perf_text(python, data, "script"))
    elif recording.profiler == "py-spy":
        spy = [python.with_name("py-spy"), "record", "--rate", "300", "--format", "raw", "-o", raw]
        output_of(*spy, "--", python, "-B", f"{module}.py", *arguments)
    elif recording.with_perf:
        run_under_perf([*profiled], data)
        table = perf_text(python, data, "report", "--stdio", "--no-children", "-g", "none")
        save(target.with_suffix(".perf-report.txt"), table)
        save(target.with_suffix(".perf.txt.gz"), perf_text(python, data, "script"))
    else:
        output_of(*profiled)
    save(target, raw.read_bytes())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="GLOB", help="only these, such as 'cli*'")
    globs = parser.parse_args().names or ["*"]
    rows = TABLE + fix_recordings()
    chosen = [row for row in rows if any(fnmatch.fnmatch(row.name, glob) for glob in globs)]
    if not chosen:
        parser.error("no recording has such a name")
    status = 0
    for recording in chosen:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                record(recording, Path(scratch))
            print(recording.name, flush=True)
        except Missing as missing:
            print(f"{recording.name}: not remade, because {missing}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Missing as missing:
        sys.exit(str(missing))
