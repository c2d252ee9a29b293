"""Profiles the process that imports it with cProfile, with its threads and forks, and saves when
it ends. `native` is the module of sampler/, or None where that cannot be loaded.
"""

from __future__ import annotations

import _thread
import atexit
import os
import posix
import sys
from _io import open
from _lsprof import Profiler
from _operator import attrgetter
from _signal import (  # type: ignore[import-not-found]
    SIG_BLOCK,
    SIG_DFL,
    SIG_SETMASK,
    SIGHUP,
    SIGINT,
    SIGTERM,
    getsignal,
    pthread_sigmask,
    signal,
)
from _thread import RLock, _local, get_ident
from marshal import dumps
from posix import access, fstat, getpid, kill, rename, write

from hotpickle_shim import FOLDER, load
from hotpickle_totals import Totals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

MONITORING = getattr(sys, "monitoring", None)
ENDING_SIGNALS = (SIGTERM, SIGHUP)
THREAD_STARTERS = ("start_new_thread", "start_joinable_thread")
USER_CHANGERS = ("setuid", "seteuid", "setreuid", "setresuid", "chroot")


def around(*arguments: Any) -> None:
    load("hotpickle_watch").around(*arguments)


def route_by_thread(monitoring: Any, profiler_here: Callable[[], Any]) -> None:
    """Sends each thread's events to its own profiler.

    From 3.12 one profiler hears all threads and takes them for one stack. The way from an event
    to its profiler is made of C objects only: a Python function there would add its own overhead.
    """
    names = {}
    for event in vars(monitoring.events).values():
        callback = event and monitoring.register_callback(monitoring.PROFILER_ID, event, None)
        if callback:
            names[event] = callback.__name__

    class Callbacks(_local):
        def __init__(self) -> None:
            profiler = profiler_here()
            for name in names.values():
                setattr(self, name, getattr(profiler, name))

    callbacks = Callbacks()
    for event, name in names.items():
        members = {"callbacks": callbacks, "__call__": property(attrgetter("callbacks." + name))}
        monitoring.register_callback(monitoring.PROFILER_ID, event, type("Route", (), members)())


class Files:
    def __init__(self, hidden: str) -> None:
        self.hidden, self.directory = hidden, os.path.dirname(hidden)
        self.spool: tuple[int, int] | None = None  # a descriptor and its inode

    def open_spool(self, *_arguments: object, create: Callable[..., int] = os.open) -> None:
        """A process that gives up root may no longer make a file, but can write to an open one.
        `hotpickle record` moves what it finds there to files of their own."""
        if not self.spool:
            try:
                file = create(f"{self.hidden}/spool", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
            except OSError:
                return
            self.spool = file, fstat(file).st_ino

    def write(self, data: bytes) -> None:
        """Under a hidden name first, so that nobody reads half a file."""
        stem = f"python-{getpid()}"
        unfinished = f"{self.directory}/.{stem}"
        try:
            with open(unfinished, "wb") as file:
                file.write(data)
        except OSError:
            if not self.spool or fstat(self.spool[0]).st_ino != self.spool[1]:
                raise
            write(self.spool[0], b"%d %d\n%b" % (getpid(), len(data), data))
            return
        while access(path := f"{self.directory}/{stem}.prof", os.F_OK):
            stem += "+"  # a long run can see a process id twice
        rename(unfinished, path)


class Recorder:
    def __init__(self, files: Files, wanted: bool) -> None:
        self.files = files
        self.wanted = wanted
        self.guests: set[int] = set()  # the program's own profilers that are enabled
        self.begin()

    def begin(self) -> None:
        self.totals = Totals()
        self.lock = RLock()
        self.local = _local()
        self.profilers: list[Any] = []
        self.routed = self.saving = self.saved = False
        self.late_signal = 0
        self.first = self.profiler_here()

    def profiler_here(self) -> Any:
        if not hasattr(self.local, "profiler"):
            self.local.profiler = Profiler()
            self.profilers.append(self.local.profiler)
        return self.local.profiler

    def after_fork(self) -> None:
        """The parent reports what happened so far."""
        if not self.guests:
            self.first.disable()
        self.begin()
        self.wanted = True
        if not self.guests:
            self.first.enable()

    def route(self) -> None:
        """With only some callbacks in place, calls and returns would not pair up."""
        monitoring: Any = MONITORING
        self.routed = True
        events = not self.guests and monitoring.get_events(monitoring.PROFILER_ID)
        if events:
            monitoring.set_events(monitoring.PROFILER_ID, 0)  # heard starting, never returning
            route_by_thread(monitoring, self.profiler_here)
            monitoring.set_events(monitoring.PROFILER_ID, events)  # and this one only returning

    def in_thread(self, function: Callable[..., Any]) -> Callable[..., None]:
        if MONITORING and not self.routed and not self.saving:
            self.route()

        def run(*arguments: Any, **keywords: Any) -> None:
            profiler = self.profiler_here()
            if not MONITORING:
                profiler.enable()
            try:
                function(*arguments, **keywords)
            finally:
                self.retire(profiler)

        return run

    def retire(self, profiler: Any) -> None:
        """A server with a thread per request must not keep a profiler for each."""
        if not MONITORING:
            profiler.disable()
        with self.lock:
            if profiler in self.profilers and not self.saving:
                self.totals.add(profiler)
                self.profilers.remove(profiler)

    def make_way(self, profiler: Any, *_arguments: object) -> Any:
        """A thread has room for one profiler; from 3.12, so has the process."""
        if self.saving or any(profiler is own for own in self.profilers):
            return None
        if not self.guests:
            (self.first if MONITORING else self.profiler_here()).disable()
        return id(profiler)

    def guest_enabled(self, guest: int, _result: None) -> None:
        self.guests.add(guest)

    def guest_disabled(self, guest: int, _result: None) -> None:
        self.guests.discard(guest)
        if not self.guests:
            (self.first if MONITORING else self.profiler_here()).enable()
            if self.routed:
                self.route()

    def collect(self) -> None:
        if not self.guests:
            self.first.disable()
        for profiler in list(self.profilers):
            # Disabling closes the calls in progress, but only in a profiler that was enabled.
            if not (MONITORING and self.guests):
                if MONITORING:
                    profiler.enable()
                profiler.disable()
            self.totals.add(profiler)

    def save(self, *_arguments: object) -> None:
        """A thread that is about to end the process waits here for one that is saving."""
        with self.lock:
            if self.saving or not self.wanted:
                return
            self.saving = True
            interrupts = pthread_sigmask(SIG_BLOCK, [SIGINT])
            try:
                self.collect()
                self.files.write(dumps(self.totals.as_pstats()))
            except (OSError, ValueError) as error:
                write(2, f"hotpickle: cannot save process {getpid()}: {error}\n".encode())
            finally:
                self.saved = True
                if self.late_signal:
                    kill(getpid(), self.late_signal)
                pthread_sigmask(SIG_SETMASK, interrupts)


class Endings:
    """Saves before a signal ends the process. The program is told that it has the default."""

    def __init__(self, recorder: Recorder, native: Any) -> None:
        self.recorder, self.native = recorder, native
        self.handler = self.on_signal
        self.dying = False
        for number in ENDING_SIGNALS:
            if getsignal(number) == SIG_DFL:
                self.take(number)
        around(getsignal, None, self.hide)
        around(signal, self.before_change, self.after_change)

    def take(self, number: int) -> None:
        signal(number, self.handler)
        self.native.insist_on(number)

    def hide(self, _state: object, handler: object) -> object:
        return SIG_DFL if handler is self.handler else None

    def before_change(self, number: int, handler: object) -> tuple[int, object] | None:
        wanted = number in ENDING_SIGNALS and handler is not self.handler and not self.dying
        return (number, handler) if wanted else None

    def after_change(self, change: tuple[int, object], earlier: object) -> object:
        if earlier is not None and change[1] == SIG_DFL:
            self.take(change[0])
        return self.hide(None, earlier)

    def on_signal(self, number: int, _frame: object) -> None:
        self.native.stop_insisting()
        self.dying = True
        self.recorder.late_signal = number
        self.recorder.save()
        if self.recorder.saved or not self.recorder.wanted:
            signal(number, SIG_DFL)
            kill(getpid(), number)


class StandIn:
    """Replaces a built-in function, and like one can be pickled and never becomes a method."""

    def __init__(self, module: Any, name: str, behaviour: Callable[..., Any]) -> None:
        self.__wrapped__, self.behaviour = getattr(module, name), behaviour
        self.__module__, self.__name__, self.__qualname__ = module.__name__, name, name
        self.__doc__ = self.__wrapped__.__doc__
        setattr(module, name, self)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.behaviour(self.__wrapped__, *arguments, **keywords)

    def __reduce__(self) -> str:
        return self.__name__


def follow_threads(recorder: Recorder) -> None:
    def start_recorded(start: Any, function: Any, *rest: Any, **keywords: Any) -> Any:
        return start(recorder.in_thread(function), *rest, **keywords)

    for name in THREAD_STARTERS:
        if hasattr(_thread, name):
            starter = StandIn(_thread, name, start_recorded)
            if "threading" in sys.modules:  # a .pth file imported it, and it kept the original
                setattr(sys.modules["threading"], "_" + name, starter)


def follow_forks(recorder: Recorder) -> None:
    """A new child forgets signals that came before it first ran, so they are held until then."""
    masks = {}

    def hold() -> None:
        masks[get_ident()] = pthread_sigmask(SIG_BLOCK, ENDING_SIGNALS)

    def release() -> None:
        pthread_sigmask(SIG_SETMASK, masks.pop(get_ident()))

    os.register_at_fork(after_in_child=recorder.after_fork)
    os.register_at_fork(before=hold, after_in_parent=release, after_in_child=release)


def watch_endings(recorder: Recorder, native: Any) -> None:
    """multiprocessing's children end in os._exit, without running exit handlers."""

    def save_and_leave(leave: Any, status: int) -> None:
        try:
            recorder.save()
        finally:
            leave(status)

    atexit.register(recorder.save)
    if not native:
        StandIn(os, "_exit", save_and_leave)
        return
    around(os._exit, recorder.save, None)
    Endings(recorder, native)
    for name in USER_CHANGERS:
        if hasattr(posix, name):
            around(getattr(posix, name), recorder.files.open_spool, None)


def start(native: Any, wanted: bool) -> None:
    recorder = Recorder(Files(FOLDER), wanted)
    follow_threads(recorder)
    watch_endings(recorder, native)
    follow_forks(recorder)
    if native:
        around(Profiler.enable, recorder.make_way, recorder.guest_enabled)
        around(Profiler.disable, recorder.make_way, recorder.guest_disabled)
    recorder.first.enable()
