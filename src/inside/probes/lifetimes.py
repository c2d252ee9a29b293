"""Follows each result of a site for as long as the program holds any part of it, to see whether
it changes, or the original of a copy does. Reference counts tell when the program has let go."""

from __future__ import annotations

from operator import gt
from sys import getrefcount
from typing import Any

from hotpickle_facts import Facts
from hotpickle_values import Shape, children, content

NO_ORIGINAL = object()
RECENT = 3


class Held:
    def __init__(self, value: Any, shape: Shape, digest: int, original: Any) -> None:
        self.value, self.parts, self.digest, self.original = value, shape.parts, digest, original
        self.below = children(value)
        self.below_original = [] if original is NO_ORIGINAL else children(original)
        self.digest_below = 0
        self.at_rest: list[int] = []

    def count_references(self) -> None:
        """Call this when nothing but the value's own parts and this object refer to them."""
        self.at_rest = list(map(getrefcount, self.parts))

    def in_use(self) -> bool:
        return any(map(gt, map(getrefcount, self.parts), self.at_rest))

    def change(self, value: Any, below: list[Any]) -> str:
        if content(value) == self.digest:
            return ""
        return "top" if content(below) == self.digest_below else "deep"


class Lifetimes:
    """Notes "changed top", "changed deep", "original top" and "original deep"."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.held: list[Held] = []
        self.next_sweep = 2 * RECENT
        self.settled = False  # no edit that shares the value is left
        self.last_digests = (0, 0)

    def digest_below(self, held: Held) -> int:
        if self.last_digests[0] != held.digest:
            self.last_digests = held.digest, content(held.below)
        return self.last_digests[1]

    def release(self, held: Held) -> None:
        changes = {"changed": held.change(held.value, held.below)}
        if held.original is not NO_ORIGINAL:
            changes["original"] = held.change(held.original, held.below_original)
        for what, depth in changes.items():
            if depth:
                self.facts.add(f"{what} {depth}")
                self.settled |= depth == "deep"

    def sweep(self, everything: bool = False) -> None:
        """Older results are looked at ever more rarely, since a program may keep them all."""
        whole = everything or len(self.held) >= self.next_sweep
        start = 0 if whole else max(len(self.held) - RECENT, 0)
        kept = []
        for held in self.held[start:]:
            if held.in_use():
                kept.append(held)
            else:
                self.release(held)
        self.held[start:] = kept
        if whole and kept and not everything:
            self.release(kept[0])  # an early look, which often settles the matter
            self.next_sweep = 2 * max(len(kept), RECENT)
        if self.settled:
            self.held.clear()

    def finish(self) -> None:
        while self.held and not self.settled:
            self.release(self.held.pop())
