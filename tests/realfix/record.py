"""Install the slow and the fixed release of each case, and profile its workload on both."""

from __future__ import annotations

import argparse
import gzip
import json
import marshal
import os
import shutil
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build" / "realfix"
ROUNDS = 3

Function = tuple[str, int, str]
Stats = dict[Function, tuple[int, int, float, float, dict[Function, Any]]]


@dataclass
class Release:
    """One side of a case, installed and ready to run."""

    python: str
    workload_folder: Path
    package_folders: list[Path]

    def run_in(self, folder: str, *profile_path: str) -> float:
        folders = [self.workload_folder, *self.package_folders]
        environment = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": os.pathsep.join(map(str, folders)),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
        }
        # -S hides the interpreter's own site-packages, so only pinned packages can be imported.
        command = [self.python, "-S", "-B", str(HERE / "run_workload.py"), *profile_path]
        output = subprocess.check_output(command, env=environment, cwd=folder, text=True)
        return float(output.split()[-1])

    def cpu_seconds(self) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return self.run_in(folder)

    def profile(self) -> Stats:
        """Profile one run, with this machine's paths replaced by neutral ones."""
        ask_prefix = [self.python, "-S", "-c", "import sys; print(sys.base_prefix)"]
        with tempfile.TemporaryDirectory() as folder:
            self.run_in(folder, "run.prof")
            stats = marshal.loads(Path(folder, "run.prof").read_bytes())
        paths = {
            folder: "/opt/work",
            str(self.workload_folder): "/opt/work",
            **{str(packages): "/opt/venv/site-packages" for packages in self.package_folders},
            subprocess.check_output(ask_prefix, text=True).strip(): "/opt/python",
        }
        return rewrite_paths(stats, paths)


def find_python(version: str) -> str:
    name = "python" + ".".join(version.split(".")[:2])
    found = shutil.which(name)
    if not found:
        raise FileNotFoundError(f"{name} is not on PATH")
    return found


def install(python: str, pins: list[str], installs: Path) -> Path:
    """Return a folder with just these packages. Its name changes whenever a pin does."""
    folder = installs / f"{Path(python).name}-{zlib.crc32(' '.join(pins).encode()):08x}"
    if not folder.exists():
        pip = [python, "-m", "pip", "install", "--quiet", "--no-deps", "--target", str(folder)]
        subprocess.run([*pip, *pins], check=True)
    return folder


def install_releases(source: Path, installs: Path) -> dict[str, Release]:
    case = json.loads((source / "case.json").read_text())
    python = find_python(case["python"])
    shared = [install(python, case["requirements"], installs)] if case["requirements"] else []
    releases = {}
    for side in ("slow", "fixed"):
        pin = f"{case['package']}=={case[f'{side}_version']}"
        releases[side] = Release(python, source, [install(python, [pin], installs), *shared])
    return releases


def rewrite_paths(stats: Stats, paths: dict[str, str]) -> Stats:
    def moved(function: Function) -> Function:
        file, line, name = function
        for old, new in paths.items():
            if file.startswith(old + os.sep):
                return new + file[len(old) :], line, name
        return function

    return {
        moved(function): (*row[:4], {moved(caller): edge for caller, edge in row[4].items()})
        for function, row in stats.items()
    }


def total_seconds(stats: Stats) -> float:
    return sum(row[2] for row in stats.values())


def measure_speedup(slow: Release, fixed: Release) -> float:
    turns = [(slow.cpu_seconds(), fixed.cpu_seconds()) for _ in range(ROUNDS)]
    return min(turn[0] for turn in turns) / min(turn[1] for turn in turns)


def record(source: Path, target: Path, releases: dict[str, Release]) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for side, release in releases.items():
        # cProfile reads the wall clock, so the shortest run is the least disturbed one.
        stats = min((release.profile() for _ in range(ROUNDS)), key=total_seconds)
        (target / f"{side}.prof.gz").write_bytes(gzip.compress(marshal.dumps(stats)))
    for name in ("workload.py", "case.json"):
        shutil.copyfile(source / name, target / name)


def main() -> int:
    known = sorted(path.parent.name for path in HERE.glob("cases/*/case.json"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every case")
    parser.add_argument("--out", type=Path, default=BUILD, help="default: build/realfix")
    options = parser.parse_args()
    if unknown := sorted(set(options.names) - set(known)):
        parser.error(f"no such case: {', '.join(unknown)}")
    out = options.out.resolve()
    failed = False
    for name in options.names or known:
        source = HERE / "cases" / name
        case = json.loads((source / "case.json").read_text())
        try:
            releases = install_releases(source, out / "installs")
            record(source, out / case["set"] / name, releases)
            print(f"{name}: {measure_speedup(**releases):.1f}x faster after the fix", flush=True)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
