"""Stacks, as the scripts of the JSON formats build them; read/json/script.c takes the records."""

from __future__ import annotations

from array import array

from hotpickle_records import Records

ROOT = 0


def known_line(line: object) -> int:
    return line if isinstance(line, int) and 0 < line < 2**32 else 0


def time_left_out(shown: float, duration: object) -> float:
    """pyinstrument looks for the program under its own first frames, and in a timeline it can pick
    a short call instead. A small difference is only the time after the last sample."""
    if isinstance(duration, (int, float)) and duration > shown * 2 + 0.01:
        return duration - shown
    return 0


class Tree:
    """A frame is a number from 0, and a stack a number from ROOT. Weights are in seconds."""

    def __init__(self, out: Records) -> None:
        self.out = out
        self.frames: dict[tuple[str, str, str, int, int], int] = {}
        self.stacks: dict[tuple[int, int], int] = {}
        self.weights = array("d", [0])

    def frame(
        self, kind: str, name: object, file: object = "", defined: object = 0, executing: object = 0
    ) -> int:
        """A `function` has a file and, if known, two lines. Otherwise the name is a sampler's
        `label`, or that of a `builtin`, or of a `group` such as a thread. A `gap` stands
        for frames that the profiler left out."""
        if not (isinstance(name, str) and isinstance(file, str)):
            raise TypeError
        key = kind, name, file, known_line(defined), known_line(executing)
        return self.frames.setdefault(key, len(self.frames))

    def push(self, stack: int, frame: int) -> int:
        pushed = self.stacks.setdefault((stack, frame), len(self.weights))
        if pushed == len(self.weights):
            self.weights.append(0)
        return pushed

    def send(self, traced: bool, clock: str, samples: float | None = None) -> None:
        """`clock` is "CPU time", "wall time", or empty if unknown."""
        self.out.add("profile", traced, clock, samples, self.weights[ROOT])
        for frame in self.frames:
            self.out.add("frame", *frame)
        parents, frames = (array("d", (pair[i] for pair in self.stacks)) for i in (0, 1))
        self.out.add("stacks", parents, frames, self.weights[1:])
