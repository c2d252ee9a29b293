"""Each piece of advice as a pair of programs: one that needs it, and one that took it.

A case is a function named after the advice's id. It sets up, and returns the two versions, which
give equal results. record.py profiles them, and tests/bench/bench_fixes.py times them.
"""

from __future__ import annotations

from typing import Callable

from fixes import copies, databases, libraries, loops, set_up, standard
from fixes.case import CASES

__all__ = ["CASES", "copies", "databases", "libraries", "loops", "prepare", "set_up", "standard"]


def prepare(name: str, version: str) -> Callable[[], object]:
    """The "slow" or "fixed" version, after one run that gets lazy imports out of the way."""
    slow, fixed = CASES[name]()
    run = fixed if version == "fixed" else slow
    run()
    return run
