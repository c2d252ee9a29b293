"""cProfile's profiler, made to hear one thread only and to stop at any other's word.

Up to 3.11 a profiler belongs to a thread, and only that thread can take it off. From 3.12 it hears
every thread and takes them for one stack, so here the events are routed to it instead.
"""

from __future__ import annotations

import _thread
import sys
from _lsprof import Profiler
from _operator import attrgetter, methodcaller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, ClassVar

__all__ = ["MONITORING", "Profiler", "Routed", "Tracer", "new_tracer", "on_new_thread"]

MONITORING: Any = getattr(sys, "monitoring", None)
FREE_TOOL_IDS = (3, 4, 5, 1, 0)  # cProfile's own stays free, for a program that uses it

CALLBACKS = {
    "PY_START": "_pystart_callback",
    "PY_RESUME": "_pystart_callback",
    "PY_THROW": "_pythrow_callback"
    if hasattr(Profiler, "_pythrow_callback")
    else "_pystart_callback",
    "PY_RETURN": "_pyreturn_callback",
    "PY_YIELD": "_pyreturn_callback",
    "PY_UNWIND": "_pyreturn_callback",
    "CALL": "_ccall_callback",
    "C_RETURN": "_creturn_callback",
    "C_RAISE": "_creturn_callback",
}

on_new_thread: list[Callable[[], object]] = []


class Tracer:
    """Made on the thread that it is for."""

    def __init__(self) -> None:
        self.thread = _thread.get_ident()
        self.profiler: Any = Profiler()

    def start(self) -> None:
        raise NotImplementedError

    def stop(self, is_done: bool) -> list[Any]:
        """Returns the profiler's `getstats()`, with any calls in progress ended. A thread that
        `is_done` has none, which saves from 3.12 having all code instrumented anew."""
        raise NotImplementedError


def _reinstate(profiler: Any) -> None:
    if isinstance(profiler, Profiler):
        profiler.enable()
    else:
        sys.setprofile(profiler)


class _Attached(Tracer):
    def __init__(self) -> None:
        super().__init__()
        self.replaced = sys.getprofile()

    def start(self) -> None:
        self.profiler.enable()

    def stop(self, is_done: bool) -> list[Any]:
        here = self.replaced if self.thread == _thread.get_ident() else sys.getprofile()
        self.profiler.disable()  # this takes off the calling thread's profiler, whichever that is
        entries: list[Any] = self.profiler.getstats()
        self.profiler.__init__(self._take_off)  # its clock, which its thread reads at each call
        _reinstate(here)
        return entries

    @staticmethod
    def _take_off() -> float:
        sys.setprofile(None)
        return 0.0


class _Route(_thread._local):
    """Takes one kind of event to the calling thread's `callback`. The way is made of C objects,
    and as few as possible, since all of it adds to each recorded call."""

    callback = "".format  # a builtin that takes any arguments, and does next to nothing
    __call__ = property(attrgetter("callback"))

    def __init__(self) -> None:
        """Runs at a thread's first event, which is the only word of one that C code has started."""
        for function in on_new_thread:
            function()


class Routed(Tracer):
    routes: ClassVar = {event: _Route() for event in CALLBACKS}
    users: ClassVar[set[Tracer]] = set()
    tool = 0

    def __init__(self) -> None:
        super().__init__()
        if not self.users:
            self._take_tool()
        self.users.add(self)
        # This thread's own attributes, which another thread can reach only this way.
        self.slots = {event: vars(route) for event, route in self.routes.items()}
        self.all_slots = self.slots.values()

    @classmethod
    def _take_tool(cls) -> None:
        free = [tool for tool in FREE_TOOL_IDS if not MONITORING.get_tool(tool)]
        if not free:
            raise RuntimeError("other tools have taken every free id of sys.monitoring")
        cls.tool = free[0]
        MONITORING.use_tool_id(cls.tool, "hotpickle")
        events = {name: getattr(MONITORING.events, name) for name in CALLBACKS}
        for name, event in events.items():
            MONITORING.register_callback(cls.tool, event, cls.routes[name])
        MONITORING.set_events(cls.tool, sum(events.values()))

    @classmethod
    def make_way(cls, tool: object, *_name: object) -> None:
        """For a program that asks for our id, as long as there is another."""
        if cls.users and tool == cls.tool:
            cls._take_tool()
            MONITORING.set_events(tool, 0)
            MONITORING.free_tool_id(tool)

    def start(self) -> None:
        methods = [(event, getattr(self.profiler, name)) for event, name in CALLBACKS.items()]
        for event, method in methods:  # with no call, so no event comes while some are missing
            self.slots[event]["callback"] = method

    def stop(self, is_done: bool) -> list[Any]:
        list(map(dict.clear, self.all_slots))  # in one call, for the same reason
        self.users.discard(self)
        if not self.users:
            MONITORING.set_events(self.tool, 0)
            MONITORING.free_tool_id(self.tool)
        # Only disabling ends calls. No bytecode runs between the two, so nothing is heard.
        try:
            call = methodcaller("__call__")
            list(map(call, () if is_done else (self.profiler.enable, self.profiler.disable)))
        except ValueError:  # the program's own cProfile is on
            pass
        entries: list[Any] = self.profiler.getstats()
        return entries


def new_tracer() -> Tracer:
    return Routed() if MONITORING else _Attached()
