"""Samples which line makes each call. cProfile knows only which function does.

A builtin can keep the GIL for long, so a sample stands for all the time since the one before. That
is right only if it is taken just as the builtin returns, and another thread may get the GIL before
ours does. So when ours is late, a signal makes the main thread take the sample itself.

What runs in that signal's handler is heard by the profiler, so it calls only builtins.
"""

from __future__ import annotations

import _thread
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import FrameType
from typing import ClassVar, Optional

PAUSE_SECONDS = 0.002
LATE_SECONDS = 0.01  # of CPU time; waiting for the GIL usually takes 0.005
ENTRY_BYTES = 4  # of bytecode

Function = tuple[str, str]  # its file and name
Call = tuple[Function, int, Optional[Function]]  # the callee is None for a builtin
Milliseconds = dict[Call, int]


def _calls_in(frame: FrameType | None) -> set[Call]:
    calls: set[Call] = set()
    callee = None
    while frame:
        caller = (frame.f_code.co_filename, frame.f_code.co_name)
        calls.add((caller, frame.f_lineno or 0, callee))
        # A function that has only just been entered did not take the time that led up to it.
        callee, frame = caller if frame.f_lasti >= ENTRY_BYTES else None, frame.f_back
    return calls


class Sampler:
    """`wanted` gives the threads to look at, each with the sums to add to. A `late` one has no
    thread until its first signal."""

    running: ClassVar[Sampler | None] = None

    def __init__(
        self, wanted: Callable[[], Iterable[tuple[int, Milliseconds]]], late: bool = False
    ) -> None:
        self.wanted = wanted
        self.last, self.first_cpu_seconds = time.perf_counter(), time.process_time()
        self.task = 0  # the system's id of our thread
        self.going, self.alive = _thread.allocate_lock(), _thread.allocate_lock()
        Sampler.running = self
        # The handler stays for good: a signal that is on its way would otherwise end the process.
        if signal.getsignal(signal.SIGPROF) == signal.SIG_DFL:
            with suppress(ValueError):  # not on the main thread
                signal.signal(signal.SIGPROF, _on_signal)
                signal.siginterrupt(signal.SIGPROF, False)
        if not (_signal_in(LATE_SECONDS) and late):
            self._start_thread()

    def _start_thread(self) -> None:
        if self.going.acquire(False) and self.alive.acquire():
            try:
                _thread.start_new_thread(self._run, ())
            except RuntimeError:  # no more threads can be had
                self.alive.release()

    def on_signal(self) -> None:
        if not self.going.locked():  # nobody saw where the program waited until now
            self.last = time.perf_counter() - (time.process_time() - self.first_cpu_seconds)
        self.sample()
        self._start_thread()
        signal.setitimer(signal.ITIMER_PROF, LATE_SECONDS)

    def _run(self) -> None:
        self.task = _thread.get_native_id()
        try:
            while not self.going.acquire(timeout=PAUSE_SECONDS):
                self.sample()
                _signal_in(LATE_SECONDS)
        finally:
            self.alive.release()

    def sample(self) -> None:
        frames, now = sys._current_frames(), time.perf_counter()
        milliseconds, self.last = round((now - self.last) * 1000), now
        for thread, sums in self.wanted():
            for call in _calls_in(frames.get(thread)):
                sums[call] = sums.get(call, 0) + milliseconds
        frames.clear()  # it holds this very frame

    def stop(self) -> None:
        """Returns when the thread has gone, which is a little after its Python code ends."""
        Sampler.running = None
        self.going.acquire(False)
        self.going.release()
        self.alive.acquire()
        _signal_in(0)
        while os.access(f"/proc/self/task/{self.task}", os.F_OK):
            time.sleep(PAUSE_SECONDS / 10)


def _on_signal(_number: int, _frame: object) -> None:
    if sampler := Sampler.running:
        sampler.on_signal()


def _signal_in(seconds: float) -> bool:
    """False when the program has its own use for the timer."""
    if is_ours := signal.getsignal(signal.SIGPROF) is _on_signal:
        signal.setitimer(signal.ITIMER_PROF, seconds)
    return is_ours


def as_folded(sums: Milliseconds, rename: Callable[[str], str]) -> str:
    """Stacks of one or two frames, for the command's --lines."""

    def label(function: Function, line: int = 0) -> str:
        place = rename(function[0]) + (f":{line}" if line else "")
        return f"{function[1]} ({place})".replace(";", ",").replace("\n", " ")

    return "".join(
        f"{label(caller, line)}{';' + label(callee) if callee else ''} {milliseconds}\n"
        for (caller, line, callee), milliseconds in list(sums.items())
        if milliseconds
    )
