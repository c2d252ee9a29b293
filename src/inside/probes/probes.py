"""Runs inside the program, as `__hotpickle__`, which the instrumented code calls at each site."""

from __future__ import annotations

import builtins
import functools
import marshal
import os
import sys
import threading
from time import thread_time
from typing import Any, Callable

from hotpickle_endings import Endings
from hotpickle_facts import MOST_DISTINCT, Call, Facts
from hotpickle_probe import Probe
from hotpickle_values import content

EXACT = frozenset({int, str, type(None)})  # two of these that are equal are the same
WRITING = os.O_WRONLY | os.O_RDWR
process_id = os.getpid


class Probes:
    def __init__(self, folder: str, plan: dict[int, tuple[list[str], bool, float]]) -> None:
        self.folder = folder
        self.sites = {number: Probe(*settings) for number, settings in plan.items()}
        self.reset()

    def reset(self) -> None:
        self.lock = threading.RLock()
        self.run = Facts()
        self.path = ""
        self.busy = False
        for probe in self.sites.values():
            probe.reset()

    def look(self, site: int, step: Callable[..., object], *arguments: Any) -> None:
        """A failure of ours must not become the program's; it only rules the site out."""
        with self.lock:
            if self.busy:
                return
            self.busy, start = True, thread_time()
            try:
                self.begin()
                step(*arguments)
            except Exception as error:
                self.sites[site].facts.note("failed", f"{type(error).__name__}: {error}")
            finally:
                self.busy = False
                self.sites[site].spent += thread_time() - start

    def begin(self) -> None:
        """A file that stays empty tells that a process ended without saving."""
        if not self.path:
            self.path = f"{self.folder}/facts-{process_id()}-{id(self.run)}"
            open(self.path, "wb").close()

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
        """A small function can be called millions of times, so a repeat takes a short cut."""
        probe = self.sites[site]

        def decorate(function: Any) -> Any:
            def call(*args: Any, **kwargs: Any) -> Any:
                is_simple = not kwargs and EXACT.issuperset(map(type, args))
                if is_simple and args in probe.known:
                    value = function(*args)
                    probe.repeats += 1
                    if type(value) not in EXACT or value != probe.known[args]:
                        self.look(site, probe.note_unsteady, value)
                    return value
                value = self.watch(site, function, *args, **kwargs)
                if is_simple and type(value) in EXACT and len(probe.known) < MOST_DISTINCT:
                    probe.known[args] = value
                return value

            return functools.wraps(function)(call)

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
            self.busy = True
            self.begin()
            found = {site: probe.finish() for site, probe in self.sites.items()}
            found[-1] = ({}, {}, self.run.sets)
            with open(self.path, "wb") as file:
                file.write(marshal.dumps(found))


def start(folder: str, plan: dict[int, tuple[list[str], bool, float]], native: Any) -> None:
    probes = vars(builtins)["__hotpickle__"] = Probes(folder, plan)

    os.register_at_fork(after_in_child=probes.reset)
    Endings(probes.save, native)
    sys.addaudithook(probes.audit)
