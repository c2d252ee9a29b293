"""A recording follows the thread that began it, and the threads that it starts or gives work.

A thread has one tracer however many recordings follow it. Each takes what the tracer counted
between its joining and its leaving, so a nested recording takes nothing from the outer one.
"""

from __future__ import annotations

import _thread
import functools
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from .stats import Stats, key_of
from .tracer import Tracer, new_tracer

THREAD_STARTERS = ("_start_new_thread", "_start_joinable_thread")

Self = TypeVar("Self", bound="Recording")

_now = functools.partial(time.perf_counter)  # a profiler hears only direct calls of builtins
_lock = _thread.RLock()
_open: list[Recording] = []
_here = _thread._local()  # its `tracer` is the last that this thread had


class Recording:
    """Records a `with` block. Entering it again adds to it."""

    def __init__(self) -> None:
        self._stats = Stats()
        self._counted_before: dict[Tracer, list[Any]] = {}
        self._blocks = self._depth = 0

    def __enter__(self: Self) -> Self:
        host = sys._getframe(1).f_code
        with _lock:
            if self._depth:
                self._depth += 1
                return self
            self._tracer, is_new = _join([self])
            if not _open:
                _hooks.install()
            _open.append(self)
            self._depth = 1
        self._host, self._began = host, _now()
        if is_new:
            self._tracer.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        seconds = _now() - self._began
        with _lock:
            self._depth -= 1
            if self._depth:
                return
            stats = self._leave(self._tracer)
            if sys._getframe(1).f_code is self._host:  # not so with an ExitStack
                stats.add_host(key_of(self._host), seconds)
            self._stats.merge(stats)
            for tracer in [*self._counted_before]:
                self._stats.merge(self._leave(tracer))
            self._blocks += 1
            _open.remove(self)
            if not _open:
                _hooks.remove()

    def _leave(self, tracer: Tracer, is_done: bool = False) -> Stats:
        stats = Stats()
        if tracer in self._counted_before:
            before = self._counted_before[tracer]
            del self._counted_before[tracer]
            stats.add(tracer.profiler.getstats() if _following(tracer) else tracer.stop(is_done))
            stats.add(before, -1)
            stats.hide_own_calls()
            stats.total_reentered_calls()
        return stats


def _following(tracer: Tracer | None) -> list[Recording]:
    return [recording for recording in _open if tracer in recording._counted_before]


def _join(recordings: list[Recording]) -> tuple[Tracer, bool]:
    """This thread's tracer, and whether it has yet to be started."""
    is_new = not _following(getattr(_here, "tracer", None))
    if is_new:
        _here.tracer = new_tracer()
    for recording in recordings:
        recording._counted_before[_here.tracer] = _here.tracer.profiler.getstats()
    return _here.tracer, is_new


def _followed(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, to be recorded on any thread by whatever records this one now."""
    recordings = _following(getattr(_here, "tracer", None))

    def recorded(*arguments: Any, **keywords: Any) -> Any:
        with _lock:
            already = _following(getattr(_here, "tracer", None))
            joining = [each for each in recordings if each in _open and each not in already]
            tracer, is_new = _join(joining) if joining else (None, False)
        if tracer and is_new:
            tracer.start()
        try:
            return function(*arguments, **keywords)
        finally:
            with _lock:
                for recording in joining:
                    recording._stats.merge(recording._leave(_here.tracer, is_done=True))

    return recorded if recordings else function


def _start_thread(original: Callable[..., Any]) -> Callable[..., Any]:
    return lambda function, *rest, **keywords: original(_followed(function), *rest, **keywords)


def _make_work_item(original: Callable[..., None]) -> Callable[..., None]:
    """A pool's threads may be older than the recording, as those of asyncio.to_thread often are."""

    def make(item: Any, *arguments: Any) -> None:
        original(item, *arguments)
        run = _followed(type(item).run)
        # A reference from the item to itself would keep its arguments and result alive.
        item.run = functools.partial(run, weakref.proxy(item))

    return make


class _Hooks:
    """What is in place while any recording is open."""

    def __init__(self) -> None:
        self.replaced: list[tuple[object, str, object]] = []

    def install(self) -> None:
        pools = sys.modules.get("concurrent.futures.thread")
        for owner, name, wrap in (
            *((threading, starter, _start_thread) for starter in THREAD_STARTERS),
            (getattr(pools, "_WorkItem", None), "__init__", _make_work_item),
        ):
            if owner and (original := getattr(owner, name, None)):
                self.replaced.append((owner, name, original))
                setattr(owner, name, wrap(original))

    def remove(self) -> None:
        while self.replaced:
            setattr(*self.replaced.pop())


_hooks = _Hooks()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)
