"""Runs inside the program, as `__hotpickle__`, which the instrumented code calls at each site."""

from __future__ import annotations

import atexit
import builtins
import functools
import io
import marshal
import os
import signal
import sys
import threading
from collections import deque
from contextlib import suppress
from time import thread_time
from typing import Any, Callable

from hotpickle_facts import MOST_DISTINCT, Call, Facts
from hotpickle_lifetimes import NO_ORIGINAL, Held, Lifetimes
from hotpickle_values import (
    WORD,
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
COUNTING_SECONDS = 1.0  # at a site where no edit applies
WRITING = os.O_WRONLY | os.O_RDWR
real_open, real_exit, process_id = open, os._exit, os.getpid


class Probe:
    def __init__(self, edits: list[str], by_input: bool) -> None:
        self.edits = [__import__(name) for name in edits]
        self.by_input = by_input  # a cached function may be called less often than before
        self.shares = any(getattr(edit, "SHARES", "") for edit in self.edits)
        self.copies = any(getattr(edit, "SHARES", "") == "original" for edit in self.edits)
        self.reads = any(hasattr(edit, "READS_FILES") for edit in self.edits)
        self.reset()

    def reset(self) -> None:
        self.facts = Facts()
        self.lifetimes = Lifetimes(self.facts)
        self.ordered = 0
        self.spent = 0.0
        self.first: list[Any] = []
        self.last: deque[Any] = deque(maxlen=KEPT_TO_THE_END)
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
        if self.reads and hasattr(call.first, "read"):
            read_ahead(call)
        if self.spent < COUNTING_SECONDS or self.edits:
            start = thread_time()
            call.kept["input"] = content((call.first, call.args[1:], call.kwargs))
            self.facts.add("identified")
            self.facts.collect("inputs", call.kept["input"])
            self.spent += thread_time() - start
        self.run_hooks("before", call)

    def after(self, call: Call) -> None:
        if call.error:
            self.facts.note("raised", name_of(type(call.error)))
        elif self.edits:
            self.take_result(call)
        elif "input" in call.kept:
            start = thread_time()
            self.facts.collect("results", content(call.result))
            self.spent += thread_time() - start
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
            facts.note("unsteady", f"the same argument later gave {shown(call.result)}")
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


class Probes:
    def __init__(self, folder: str, plan: dict[int, tuple[list[str], bool]]) -> None:
        self.folder = folder
        self.sites = {number: Probe(*settings) for number, settings in plan.items()}
        self.reset()

    def reset(self) -> None:
        self.lock = threading.RLock()
        self.run = Facts()
        self.path = ""
        self.busy = self.saving = False
        for probe in self.sites.values():
            probe.reset()

    def look(self, site: int, step: Callable[..., object], *arguments: Any) -> None:
        """A failure of ours must not become the program's; it only rules the site out."""
        with self.lock:
            if self.busy:
                return
            self.busy = True
            try:
                self.begin()
                step(*arguments)
            except Exception as error:
                self.sites[site].facts.note("failed", f"{type(error).__name__}: {error}")
            finally:
                self.busy = False

    def begin(self) -> None:
        """A file that stays empty tells that a process ended without saving."""
        if not self.path:
            self.path = f"{self.folder}/facts-{process_id()}-{id(self.run)}"
            real_open(self.path, "wb").close()

    def watch(self, site: int, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        probe, call = self.sites[site], Call(function, args, kwargs)
        self.look(site, probe.before, call)
        try:
            call.result = call.stand_in(*call.args, **kwargs)
        except Exception as error:
            call.error = error
            self.look(site, probe.after, call)
            call.error = None
            raise
        self.look(site, probe.after, call)
        return call.result

    def value(self, site: int, value: Any) -> Any:
        self.look(site, self.sites[site].check, value)
        return value

    def watched(self, site: int) -> Callable[[Any], Any]:
        def decorate(function: Any) -> Any:
            return functools.wraps(function)(lambda *a, **k: self.watch(site, function, *a, **k))

        return decorate

    def checked(self, site: int) -> Callable[[Any], Any]:
        def take(value: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            self.sites[site].check(value, content((args[0] if args else None, args[1:], kwargs)))

        def decorate(function: Any) -> Any:
            def call(*args: Any, **kwargs: Any) -> Any:
                value = function(*args, **kwargs)
                self.look(site, take, value, args, kwargs)
                return value

            return functools.wraps(function)(call)

        return decorate

    def scope(self, site: int) -> Callable[[Any], Any]:
        """A copy that ends with its function is released before its original changes again."""

        def decorate(function: Any) -> Any:
            def call(*args: Any, **kwargs: Any) -> Any:
                value = function(*args, **kwargs)
                self.look(site, self.sites[site].lifetimes.sweep)
                return value

            return functools.wraps(function)(call)

        return decorate

    def reach(self, site: int, mark: int, value: Any) -> Any:
        """Notes that an expression has run."""
        probe = self.sites[site]
        if mark not in probe.facts.all("reached"):
            self.look(site, probe.facts.collect, "reached", mark)
        return value

    def touch(self, site: int, mark: int, value: Any) -> Any:
        """Notes too whether a copy is in use, as a statement is about to change the original."""
        probe = self.sites[site]

        def see() -> None:
            probe.lifetimes.sweep(everything=True)
            if probe.lifetimes.held:
                probe.facts.collect("touched", mark)

        if probe.lifetimes.held and mark not in probe.facts.all("touched"):
            self.look(site, see)
        return self.reach(site, mark, value)

    def step(self, site: int, name: str) -> None:
        """Before and after a statement that is no call."""
        probe = self.sites[site]
        self.look(site, probe.facts.add, "calls", name == "before")
        self.look(site, probe.run_hooks, name, probe.statement)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str) and arguments[2] & WRITING:
            path = os.path.abspath(arguments[0])
            if not path.startswith(self.folder) and "__pycache__" not in path:
                self.run.collect("written", path)

    def save(self) -> None:
        with self.lock:
            if self.busy or not (self.path or self.run.sets):
                return
            self.busy = self.saving = True
            self.begin()
            found = {site: probe.finish() for site, probe in self.sites.items()}
            found[-1] = ({}, {}, self.run.sets)
            with real_open(self.path, "wb") as file:
                file.write(marshal.dumps(found))
            self.saving = False


def start(folder: str, plan: dict[int, tuple[list[str], bool]]) -> None:
    probes = vars(builtins)["__hotpickle__"] = Probes(folder, plan)

    def leave(status: int) -> None:
        try:
            probes.save()
        finally:
            real_exit(status)

    def terminate(number: int, _: object) -> None:
        """This is how a pool ends its workers."""
        if probes.saving:
            return  # it is ending anyway
        probes.save()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    atexit.register(probes.save)
    os.register_at_fork(after_in_child=probes.reset)
    vars(os)["_exit"] = leave
    sys.addaudithook(probes.audit)
    with suppress(ValueError):
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, terminate)
