"""Profiles the process that imports it, with its threads and forks, and saves when it ends.

`hotpickle record` has each Python import this at start-up, so the program runs as its own
__main__. Only built-in modules are used: importing any other would hide its cost.
"""

from __future__ import annotations

import _lsprof
import _signal  # type: ignore[import-not-found]
import _thread
import atexit
import marshal
import os
import sys
import time
from _operator import attrgetter

from hotpickle_totals import Totals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

MONITORING = getattr(sys, "monitoring", None)
ENDING_SIGNALS = (_signal.SIGTERM, _signal.SIGHUP)
WAKING_SIGNAL = _signal.SIGURG  # ignored by a process that has no handler for it
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.002, 0.25
THREAD_STARTERS = ("start_new_thread", "start_joinable_thread")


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

    class Callbacks(_thread._local):
        def __init__(self) -> None:
            profiler = profiler_here()
            for name in names.values():
                setattr(self, name, getattr(profiler, name))

    callbacks = Callbacks()
    for event, name in names.items():
        members = {"callbacks": callbacks, "__call__": property(attrgetter("callbacks." + name))}
        monitoring.register_callback(monitoring.PROFILER_ID, event, type("Route", (), members)())


class Recorder:
    def __init__(self, directory: str, wanted: bool) -> None:
        self.directory = directory
        self.wanted = wanted
        self.begin()

    def begin(self) -> None:
        self.totals = Totals()
        self.lock = _thread.RLock()
        self.local = _thread._local()
        self.profilers: list[Any] = []
        self.routed = self.saving = self.saved = False
        self.late_signal = 0
        self.first = self.profiler_here()

    def profiler_here(self) -> Any:
        if not hasattr(self.local, "profiler"):
            self.local.profiler = _lsprof.Profiler()
            self.profilers.append(self.local.profiler)
        return self.local.profiler

    def after_fork(self) -> None:
        """The parent reports what happened so far."""
        self.first.disable()
        self.begin()
        self.wanted = True
        self.first.enable()

    def in_thread(self, function: Callable[..., Any]) -> Callable[..., None]:
        if MONITORING and not self.routed and not self.saving:
            self.routed = True
            self.pause_to(route_by_thread, MONITORING, self.profiler_here)

        def run(*arguments: Any, **keywords: Any) -> None:
            profiler = self.profiler_here()
            if not MONITORING:
                profiler.enable()
            try:
                function(*arguments, **keywords)
            finally:
                self.retire(profiler)

        return run

    @staticmethod
    def pause_to(change: Callable[..., None], monitoring: Any, *arguments: Any) -> None:
        """With only some callbacks in place, calls and returns would not pair up."""
        events = monitoring.get_events(monitoring.PROFILER_ID)
        if events:
            monitoring.set_events(monitoring.PROFILER_ID, 0)  # heard starting, never returning
            change(monitoring, *arguments)
            monitoring.set_events(monitoring.PROFILER_ID, events)  # and this one only returning

    def retire(self, profiler: Any) -> None:
        """A server with a thread per request must not keep a profiler for each."""
        if not MONITORING:
            profiler.disable()
        with self.lock:
            if profiler in self.profilers and not self.saving:
                self.totals.add(profiler)
                self.profilers.remove(profiler)

    def collect(self) -> None:
        self.first.disable()
        with self.lock:
            for profiler in list(self.profilers):
                # Disabling closes the calls in progress, but only in a profiler that was enabled.
                if MONITORING:
                    profiler.enable()
                profiler.disable()
                self.totals.add(profiler)

    def write(self) -> None:
        """Under a hidden name first, so that nobody reads half a file."""
        stem = f"python-{os.getpid()}"
        unfinished = os.path.join(self.directory, f".{stem}")
        with open(unfinished, "wb") as file:
            marshal.dump(self.totals.as_pstats(), file)
        while os.path.exists(path := os.path.join(self.directory, f"{stem}.prof")):
            stem += "+"  # a long run can see a process id twice
        os.rename(unfinished, path)

    def save(self) -> None:
        if self.saving or not self.wanted:
            return
        self.saving = True
        interrupts = _signal.pthread_sigmask(_signal.SIG_BLOCK, [_signal.SIGINT])
        try:
            self.collect()
            self.write()
        except (OSError, ValueError) as error:
            os.write(2, f"hotpickle: cannot save process {os.getpid()}: {error}\n".encode())
        finally:
            self.saved = True
            if self.late_signal:
                os.kill(os.getpid(), self.late_signal)
            _signal.pthread_sigmask(_signal.SIG_SETMASK, interrupts)

    def on_signal(self, number: int, _frame: object) -> None:
        """Ends the process as the signal would have, once the recording is safe."""
        _signal.signal(number, _signal.SIG_DFL)
        if self.saving and not self.saved:
            self.late_signal = number
        else:
            self.save()
            os.kill(os.getpid(), number)


class StandIn:
    """Replaces a built-in function, and like one can be pickled and never becomes a method."""

    def __init__(self, module: Any, name: str, behaviour: Callable[..., Any]) -> None:
        self.original, self.behaviour = getattr(module, name), behaviour
        self.__module__, self.__name__ = module.__name__, name
        setattr(module, name, self)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.behaviour(self.original, *arguments, **keywords)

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
        masks[_thread.get_ident()] = _signal.pthread_sigmask(_signal.SIG_BLOCK, ENDING_SIGNALS)

    def release() -> None:
        _signal.pthread_sigmask(_signal.SIG_SETMASK, masks.pop(_thread.get_ident()))

    os.register_at_fork(after_in_child=recorder.after_fork)
    os.register_at_fork(before=hold, after_in_parent=release, after_in_child=release)


def wake_terminated_children() -> None:
    """Python runs a handler only when it is awake, and a pool's worker often goes back to sleep
    on its queue's lock just after SIGTERM. So whoever waits for it to end keeps waking it."""
    terminated = set()

    def kill(send: Any, pid: int, number: int) -> None:
        send(pid, number)
        if pid > 0 and number in ENDING_SIGNALS:
            terminated.add(pid)
            if not isinstance(os.waitpid, StandIn):
                StandIn(os, "waitpid", waitpid)

    def waitpid(wait: Any, pid: int, options: int) -> Any:
        pause = FIRST_PAUSE_SECONDS
        while pid in terminated and not options & os.WNOHANG:
            if (ended := wait(pid, options | os.WNOHANG))[0]:
                terminated.discard(pid)
                return ended
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
            os.kill(pid, WAKING_SIGNAL)
        return wait(pid, options)

    StandIn(os, "kill", kill)
    _signal.signal(WAKING_SIGNAL, lambda _number, _frame: None)


def save_at_every_exit(recorder: Recorder) -> None:
    def save_and_leave(leave: Any, status: int) -> None:
        """multiprocessing's children end here, without running exit handlers."""
        try:
            recorder.save()
        finally:
            leave(status)

    StandIn(os, "_exit", save_and_leave)
    atexit.register(recorder.save)
    for number in ENDING_SIGNALS:
        if _signal.getsignal(number) == _signal.SIG_DFL:
            _signal.signal(number, recorder.on_signal)


def is_housekeeping() -> bool:
    """These helpers of multiprocessing and joblib only wait, and outlive the program."""
    try:
        with open("/proc/self/cmdline", "rb") as file:
            command = file.read()
    except OSError:
        return False
    return b".resource_tracker import main" in command or b".forkserver import main" in command


def finish_start_up() -> None:
    """site would import usercustomize next, which is no work of the program's."""
    site = sys.modules.get("site")
    if site and site.ENABLE_USER_SITE:
        site.execusercustomize()
        vars(site)["execusercustomize"] = int  # does nothing, and cProfile does not see it


def start(directory: str) -> None:
    finish_start_up()
    recorder = Recorder(directory, wanted=not is_housekeeping())
    follow_threads(recorder)
    save_at_every_exit(recorder)
    follow_forks(recorder)
    wake_terminated_children()
    recorder.first.enable()
