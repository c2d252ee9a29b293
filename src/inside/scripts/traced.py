"""Times every call of the thread that begins it, and of the threads that it starts or gives work.

A thread has one tracer however many recordings follow it. Each takes what the tracer counted
between its joining and its leaving, so a nested recording takes nothing from the outer one.
"""

from __future__ import annotations

import _thread
import os
import sys
from _functools import partial  # type: ignore[import-not-found]
from _weakref import proxy
from marshal import dumps
from time import perf_counter

from hotpickle_endings import StandIn
from hotpickle_stats import Stats, key_of
from hotpickle_tracer import MONITORING, Profiler, Routed, Tracer, new_tracer, on_new_thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Callable

THREAD_STARTERS = ("start_new_thread", "start_joinable_thread")

now = partial(perf_counter)  # a profiler hears only direct calls of builtins
lock = _thread.RLock()
in_progress: list[Traced] = []
here = _thread._local()  # its `tracer` is the last that this thread had
replaced: list[tuple[object, str, object]] = []


class Traced:
    """Beginning it again adds to it. `hidden` starts the paths of the package's own files. One of
    the `whole` process follows every thread that it can hear."""

    def __init__(self, hidden: str = "<hotpickle>", whole: bool = False) -> None:
        self.hidden, self.whole = hidden, whole
        self.stats = Stats(hidden)
        self.counted_before: dict[Tracer, list[Any]] = {}

    def begin(self, host: CodeType | None) -> None:
        """The host is the code that the block is in."""
        with lock:
            self.tracer, is_new = join([self])
            if self.whole:
                on_new_thread[:] = [partial(follow, [self])]
            if not in_progress:
                follow_threads()
            in_progress.append(self)
        self.host, self.began = host, now()
        if is_new:
            self.tracer.start()

    def end(self, host: CodeType | None) -> None:
        """With an ExitStack, the block ends in other code than it began in."""
        seconds = now() - self.began
        with lock:
            if self.whole:
                on_new_thread.clear()
            stats = self.leave(self.tracer)
            if host and host is self.host:
                stats.add_host(key_of(host), seconds)
            elif self.whole and not stats.rows:  # a child that was ended at once
                stats.add_host(key_of("<built-in method posix.fork>"), seconds)
            self.stats.merge(stats)
            for tracer in [*self.counted_before]:
                self.stats.merge(self.leave(tracer))
            self.abandon()

    def abandon(self) -> None:
        while self.counted_before:
            tracer = self.counted_before.popitem()[0]
            if not following(tracer):
                tracer.stop(is_done=True)
        in_progress[:] = [other for other in in_progress if other is not self]
        while replaced and not in_progress:
            setattr(*replaced.pop())

    def leave(self, tracer: Any, is_done: bool = False) -> Stats:
        stats = Stats(self.hidden)
        if tracer in self.counted_before:
            before = self.counted_before[tracer]
            del self.counted_before[tracer]
            stats.add(tracer.profiler.getstats() if following(tracer) else tracer.stop(is_done))
            stats.add(before, -1)
            stats.hide_own_calls()
            stats.total_reentered_calls()
        return stats

    def files(self) -> set[str]:
        return {key[0] for key in self.stats.rows}

    def contents(self, rename: Callable[[str], str]) -> bytes:
        """As a .prof file."""
        return dumps(self.stats.as_pstats(rename))


def following(tracer: Tracer | None) -> list[Traced]:
    return [each for each in in_progress if tracer in each.counted_before]


def join(recordings: list[Traced]) -> tuple[Tracer, bool]:
    """This thread's tracer, and whether it has yet to be started."""
    is_new = not following(getattr(here, "tracer", None))
    if is_new:
        here.tracer = new_tracer()
    for recording in recordings:
        recording.counted_before[here.tracer] = here.tracer.profiler.getstats()
    return here.tracer, is_new


def follow(recordings: list[Traced]) -> list[Traced]:
    """Has those follow this thread that do not yet, and returns them."""
    with lock:
        already = following(getattr(here, "tracer", None))
        joining = [each for each in recordings if each in in_progress and each not in already]
        tracer, is_new = join(joining) if joining else (None, False)
    if tracer and is_new:
        tracer.start()
    return joining


def followed(function: Callable[..., Any], owns_thread: bool = False) -> Callable[..., Any]:
    """The function, to be recorded on any thread by whatever records this one now."""
    recordings = following(getattr(here, "tracer", None))

    def recorded(*arguments: Any, **keywords: Any) -> Any:
        joined = follow(recordings)
        try:
            return function(*arguments, **keywords)
        finally:  # a server with a thread for each request must not keep a profiler for each
            with lock:
                for recording in recordings if owns_thread else joined:
                    recording.stats.merge(recording.leave(getattr(here, "tracer", None), True))

    return recorded if recordings else function


def start_followed(start: Any, *arguments: Any, **keywords: Any) -> Any:
    if arguments and callable(arguments[0]):
        arguments = followed(arguments[0], owns_thread=True), *arguments[1:]
    return start(*arguments, **keywords)


def follow_threads() -> None:
    """A pool's threads may be older than the recording, as those of asyncio.to_thread often are."""

    def make_item(item: Any, *arguments: Any) -> None:
        usual(item, *arguments)
        # A reference from the item to itself would keep its arguments and result alive.
        item.run = partial(followed(type(item).run), proxy(item))

    for module, prefix in ((_thread, ""), (sys.modules.get("threading"), "_")):
        for name in (prefix + name for name in THREAD_STARTERS):
            if type(starter := getattr(module, name, None)) not in (type(None), StandIn):
                replaced.append((module, name, starter))
                StandIn(module, name, start_followed)
    if items := getattr(sys.modules.get("concurrent.futures.thread"), "_WorkItem", None):
        replaced.append((items, "__init__", usual := items.__init__))
        items.__init__ = make_item


def make_way_for_cprofile(around: Callable[..., None]) -> None:
    """Up to 3.11 a thread has room for one profiler, so ours pauses for the program's."""

    def ours_unless_given(profiler: Any, *_arguments: object) -> Any:
        tracer = getattr(here, "tracer", None)
        is_guest = type(profiler) is not Profiler and tracer and following(tracer)
        return tracer.profiler if tracer and is_guest else None

    def pause(*arguments: object) -> None:
        if ours := ours_unless_given(*arguments):
            ours.disable()

    if MONITORING:
        around(MONITORING.use_tool_id, Routed.make_way)
    else:
        around(Profiler.enable, pause)
        around(Profiler.disable, ours_unless_given, lambda ours, _: ours.enable())


os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
