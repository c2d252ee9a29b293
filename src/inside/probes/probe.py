"""What is done at one site, inside the program, before and after each call."""

from __future__ import annotations

import io
import threading
from collections import deque
from contextlib import suppress
from types import BuiltinMethodType, MethodType
from typing import Any

from hotpickle_facts import MOST_DISTINCT, Call, Facts
from hotpickle_lifetimes import NO_ORIGINAL, Held, Lifetimes
from hotpickle_shim import load
from hotpickle_values import (
    WORD,
    Digester,
    Shape,
    content,
    fingerprint,
    keys_of,
    name_of,
    oddity,
    shown,
)

KEPT_TO_THE_END = 4  # of the first results, and of the last
SURVEYED = 16  # distinct results whose keys are listed
COUNTING_SECONDS = 1.0  # for telling arguments apart, where no edit is left


class Probe:
    def __init__(self, edits: list[str], by_input: bool, most_seconds: float) -> None:
        self.most_seconds = most_seconds
        self.edits = [load(name) for name in edits]
        self.by_input = by_input  # a cached function may be called less often than before
        self.shares = any(getattr(edit, "SHARES", "") for edit in self.edits)
        self.copies = any(getattr(edit, "SHARES", "") == "original" for edit in self.edits)
        self.reads = any(hasattr(edit, "READS_FILES") for edit in self.edits)
        self.reset()

    def reset(self) -> None:
        self.facts = Facts()
        self.lifetimes = Lifetimes(self.facts)
        self.ordered = 0
        self.spent = 0.0  # in CPU time, on looking
        self.first: list[Any] = []
        self.last: deque[Any] = deque(maxlen=KEPT_TO_THE_END)
        self.known: dict[tuple[Any, ...], Any] = {}
        self.repeats = 0  # calls that gave a known number or text for known arguments
        self.statement = Call(print, (), {})  # carries what is kept from before it to after it
        self.latest: tuple[Held, int] | None = None
        self.result_for: dict[int, int] = {}

    def run_hooks(self, name: str, call: Call) -> None:
        for edit in self.edits:
            if hasattr(edit, name) and edit.ID not in self.facts.notes:
                getattr(edit, name)(call, self.facts)

    def before(self, call: Call) -> None:
        self.facts.add("calls")
        if threading.active_count() > 1:
            self.facts.add("threads")
        self.lifetimes.sweep()
        self.drop_rejected()
        if self.reads and hasattr(call.first, "read"):
            read_ahead(call)
        if self.spent < COUNTING_SECONDS or self.edits:
            self.identify(call)
        self.run_hooks("before", call)

    def identify(self, call: Call) -> None:
        first = call.first.__func__ if type(call.first) is MethodType else call.first
        unseen = Digester.unseen
        given = call.kept["input"] = content((first, call.args[1:], call.kwargs))
        if Digester.unseen > unseen:
            self.facts.add("unseen")
        if not self.edits and type(call.function) in (MethodType, BuiltinMethodType):
            given = hash((given, content(getattr(call.function, "__self__", None))))
        self.facts.add("identified")
        self.facts.collect("inputs", given)

    def drop_rejected(self) -> None:
        """Looking at values is slow, so it ends when no edit can come of it."""
        notes = self.facts.notes
        if self.spent > self.most_seconds:
            self.facts.note("failed", "its values are too large to compare in good time")
        ruled_out = (e.ID in notes or ("odd" in notes and hasattr(e, "SHARES")) for e in self.edits)
        if self.edits and ("failed" in notes or all(ruled_out)):
            self.lifetimes.sweep(everything=True)
            self.edits, self.spent = [], 0.0

    def after(self, call: Call) -> None:
        if call.error:
            self.facts.note("raised", name_of(type(call.error)))
        elif self.edits:
            self.take_result(call)
        elif "input" in call.kept:
            self.facts.collect("results", fingerprint(call.result))
        self.run_hooks("after", call)
        if self.edits and not call.error:
            self.tally(call.kept.get("value", call.fingerprint), call.kept["input"])

    def take_result(self, call: Call) -> None:
        digest, shape = content(call.result), Shape(call.result)
        call.fingerprint = hash((digest, *shape.sharing))
        if self.shares:
            self.survey(call, shape)
        self.facts.collect("results", call.fingerprint)
        if not shape.parts:
            return
        held = Held(call.result, shape, digest, call.first if self.copies else NO_ORIGINAL)
        self.keep(held)
        if self.shares and not self.lifetimes.settled:
            held.digest_below = self.lifetimes.digest_below(held)
            call.result = None
            held.count_references()
            call.result = held.value
            self.lifetimes.held.append(held)

    def survey(self, call: Call, shape: Shape) -> None:
        facts, results, root = self.facts, self.facts.all("results"), type(call.result)
        known = self.result_for.get(call.kept["input"], call.fingerprint)
        if known != call.fingerprint:
            self.note_unsteady(call.result)
        if len(self.result_for) < MOST_DISTINCT:
            self.result_for[call.kept["input"]] = known
        facts.collect("levels", shape.levels)
        if any(part == 0 for _, part in shape.sharing):
            facts.note("circular", "a part of it refers back to the whole")
        for kind in sorted(shape.kinds - facts.all("kinds"), key=lambda k: k is not root):
            facts.collect("kinds", kind)
            facts.collect("types", name_of(kind))
            facts.note("odd", oddity(kind))
            if not any("__eq__" in vars(base) for base in kind.__mro__[:-1]):
                facts.note("identity", name_of(kind))
        if call.fingerprint not in results and len(results) < SURVEYED:
            for name, keys in zip(("ends", "ways"), keys_of(shape)):
                facts.sets.setdefault(name, set()).update(keys)

    def note_unsteady(self, result: Any) -> None:
        self.facts.note("unsteady", f"the same argument later gave {shown(result)}")

    def keep(self, held: Any) -> None:
        (self.first if len(self.first) < KEPT_TO_THE_END else self.last).append(held)

    def tally(self, value: int, given: int) -> None:
        self.facts.add("values")
        if self.by_input:
            self.facts.collect("pairs", hash((given, value)))
        else:
            self.facts.add("sum", value & WORD)
            self.ordered = hash((self.ordered, value))

    def check(self, value: Any, given: int = 0) -> None:
        """In a patched run, where the value comes from the new code."""
        digest = content(value)
        if not (self.latest and self.latest[0].value is value and self.latest[0].digest == digest):
            shape = Shape(value)
            self.latest = Held(value, shape, digest, NO_ORIGINAL), hash((digest, *shape.sharing))
        self.tally(self.latest[1], given)
        if self.latest[0].parts:
            self.keep(self.latest[0])

    def finish(self) -> tuple[Any, ...]:
        self.lifetimes.finish()
        for name in ("calls", "identified", "values"):
            self.facts.add(name, self.repeats)
        self.facts.add("ordered", self.ordered)
        for held in (*self.first, *self.last):
            if not self.by_input:
                self.facts.add("later", fingerprint(held.value))
            elif content(held.value) != held.digest:
                self.facts.add("later")
        self.facts.sets.pop("kinds", None)
        return self.facts.counts, self.facts.notes, self.facts.sets


def read_ahead(call: Call) -> None:
    file = call.first
    with suppress(OSError, ValueError):
        if isinstance(file, io.IOBase) and file.seekable():
            place = file.tell()
            call.first, call.from_file = file.read(), True
            call.kept["end"] = file.tell()
            file.seek(place)
