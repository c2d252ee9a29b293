"""Judges runs that were made in turns: one plain run and one of each variant in every round."""

from __future__ import annotations

from dataclasses import dataclass, field
from statistics import median

from hotpickle_runs import Run

LEAST_ROUNDS, CLEAR_RATIO = 3, 1.25
LEAST_RATIO, LEAST_SECONDS = 1.05, 0.01
# By rounds, how many of them a small gain must win. Chance does that less than once in 60 times.
WINS_NEEDED = {7: 7, 11: 10}
MOST_MEMORY_RATIO, MEMORY_ROOM_KB = 1.5, 64 * 1024


@dataclass
class Timing:
    by_cpu: bool
    plain: list[Run] = field(default_factory=list)
    patched: list[Run] = field(default_factory=list)

    def times(self, runs: list[Run]) -> list[float]:
        return [max(run.cpu_seconds if self.by_cpu else run.seconds, 1e-6) for run in runs]

    @property
    def before(self) -> float:
        return median(self.times(self.plain))

    @property
    def after(self) -> float:
        return median(self.times(self.patched))

    @property
    def ratios(self) -> list[float]:
        return [a / b for a, b in zip(self.times(self.plain), self.times(self.patched))]

    def is_faster(self) -> bool | None:
        """None while more rounds are needed."""
        rounds = len(self.patched)
        if rounds < LEAST_ROUNDS:
            return None
        gains = self.before >= max(self.after * LEAST_RATIO, self.after + LEAST_SECONDS)
        if gains and min(self.times(self.plain)) > max(self.times(self.patched)) * CLEAR_RATIO:
            return True
        losses = sum(ratio <= 1 for ratio in self.ratios)
        if gains and rounds - losses >= WINS_NEEDED.get(rounds, rounds + 1):
            return True
        last = max(WINS_NEEDED)
        hopeless = losses > last - WINS_NEEDED[last] or (not gains and rounds >= 5)
        return False if hopeless or rounds >= last else None

    def objection(self) -> str:
        before, after = (median(run.peak_kb for run in runs) for runs in (self.plain, self.patched))
        if after > before * MOST_MEMORY_RATIO + MEMORY_ROOM_KB:
            return f"the peak of memory grows from {before / 1024:,.0f} to {after / 1024:,.0f} MB"
        if self.is_faster():
            return ""
        spread = f"{min(self.ratios):.2f}x to {max(self.ratios):.2f}x"
        return f"the gain does not beat the noise ({spread} in {len(self.ratios)} rounds)"
