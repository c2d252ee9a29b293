"""What it costs that the wheel's command starts a Python, against the program that embeds one."""

from __future__ import annotations

import platform
import sys
from pathlib import Path

from harness import ROOT, Row, Unavailable, in_turn, once

RECORDINGS = ROOT / "pyfixtures" / "recordings"
CASES = {
    "--version": ["--version"],
    "a .prof, with its source": [
        "--source-root",
        RECORDINGS.with_name("programs"),
        RECORDINGS / "dispatcher.prof",
    ],
    "perf text, which needs no Python": ["--no-source", RECORDINGS / "cachejob.perf.txt.gz"],
}


def run(binary: Path, scratch: Path, scale: float) -> list[Row]:
    wheels = list(ROOT.glob(f"dist/hotpickle-*-manylinux*_{platform.machine()}.whl"))
    if not wheels:
        raise Unavailable("run `make wheel` first")
    once([sys.executable, "-m", "venv", scratch])
    once([scratch / "bin" / "python", "-m", "pip", "install", wheels[0]])
    rows = []
    for name, words in CASES.items():
        installed = [scratch / "bin" / "hotpickle", *words]
        ours, peer = in_turn(installed, [binary, *words], runs=max(3, round(61 * scale)))
        assert ours.output == peer.output
        rows.append(Row.against(name, ours, "the program of make", peer))
    return rows
