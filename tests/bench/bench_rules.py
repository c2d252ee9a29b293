"""A user's rules: ten times as many may cost ten times as much, and no more."""

from __future__ import annotations

from pathlib import Path

from harness import ROOT, Row, in_turn

RECORDING = ROOT / "pyfixtures" / "recordings" / "cli.prof"


def write_rules(path: Path, count: int) -> Path:
    """Each rule is a category of its own, and they overlap, which is the costliest case."""
    files = [f"*{letter}*.py" for letter in "aeiostnrl"]
    rules = (f"[hotpickle.rule.r{at}]\nfile = {files[at % len(files)]}\n" for at in range(count))
    path.write_text("".join(rules))
    return path


def run(binary: Path, scratch: Path, scale: float) -> list[Row]:
    counts = (20, 200, 1000)
    files = [write_rules(scratch / f"{count}.cfg", count) for count in counts]
    commands = [[binary, "--no-source", RECORDING, "--rules", file] for file in files]
    few, *others = in_turn(*commands, runs=max(1, round(5 * scale)))
    return [
        Row(f"{count} rules", ours.cpu_seconds, f"20 rules, {count // 20} times", linear, 0.8)
        for count, ours in zip(counts[1:], others)
        for linear in [few.cpu_seconds * count / 20]
    ]
