"""Puts hooks on functions, for hooks.py and for the recorder's own needs; see ../hooks/hook.h."""

from __future__ import annotations

import sys

import hotpickle_native as native  # type: ignore[import-not-found]
from hotpickle_shim import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Callable

    Value = tuple[tuple[Any, ...], ...]
    Condition = tuple[Value, Value, bool]
    Hook = tuple[str, str, str, bool, bool, tuple[Value, ...], Condition]

RESULT, SELF, POSITION, KEYWORD, LOCAL, LITERAL = range(6)  # as in hooks/values.c
ALWAYS: Condition = ((), (), False)
MONITORING: Any = getattr(sys, "monitoring", None)
UNWIND_IS_LOCAL = sys.version_info >= (3, 15)
TOOL_IDS = (4, 3, 5, 1, 0, 2)  # those that other tools are least likely to want come first


def given(thing: object) -> Value:
    return ((LITERAL, thing),)


def own_hook(action: str, *values: Value, flag: bool = False, at_end: bool = False) -> Hook:
    return action, "of the recorder", "", flag, at_end, values, ALWAYS


def around(
    function: Any, before: Callable[..., Any] | None, after: Callable[..., Any] | None = None
) -> None:
    """For a built-in function; see hp_around in hooks/scripts.h."""
    is_method = type(function) is type(str.join)
    native.watch(function, own_hook("around", given(before), given(after), flag=is_method))


def pass_on_if_foreign(error: Exception) -> None:
    """A signal's handler may raise what a script expects of its own calls, such as an OSError."""
    entry = error.__traceback__
    while entry and entry.tb_frame.f_code.co_filename == given.__code__.co_filename:
        entry = entry.tb_next
    if entry:
        raise error


def imported_unseen(name: str) -> Any:
    """The program may not expect it in sys.modules. Hooks on built-in functions outlast that."""
    before = set(sys.modules)
    module = __import__(name)
    for new in set(sys.modules) - before:
        del sys.modules[new]
    return module


class Monitor:
    """sys.monitoring has few tool ids, so this gives its own up to a program that asks for it."""

    def __init__(self) -> None:
        self.wanted: dict[int, tuple[CodeType, int]] = {}
        self.move()
        around(MONITORING.use_tool_id, self.make_way)

    def move(self, asked_for: object = None) -> None:
        self.tool: int | None = None
        for tool in TOOL_IDS:
            if tool != asked_for and not MONITORING.get_tool(tool):
                MONITORING.use_tool_id(tool, "hotpickle")
                self.tool = tool
                return self.listen(on=True)
        native.miss("*", "the program has taken every id of sys.monitoring")

    def listen(self, on: bool) -> None:
        events = MONITORING.events
        callbacks = native.on_start, native.on_return, native.on_unwind
        for event, callback in zip(
            (events.PY_START, events.PY_RETURN, events.PY_UNWIND), callbacks
        ):
            MONITORING.register_callback(self.tool, event, callback if on else None)
        MONITORING.set_events(self.tool, events.PY_UNWIND * (on and not UNWIND_IS_LOCAL))
        for code, wanted in self.wanted.values():
            MONITORING.set_local_events(self.tool, code, wanted * on)

    def make_way(self, tool: object, *_name: object) -> None:
        if tool == self.tool:
            self.listen(on=False)
            MONITORING.free_tool_id(tool)
            self.move(tool)

    def watch(self, code: CodeType, starts: int, ends: int) -> None:
        events = MONITORING.events
        endings = events.PY_RETURN | events.PY_UNWIND * UNWIND_IS_LOCAL
        wanted = events.PY_START * starts | endings * ends
        self.wanted[id(code)] = code, wanted
        if self.tool is not None:
            MONITORING.set_local_events(self.tool, code, wanted)


class Functions:
    """Watches functions written in Python. The interpreter's layout must have been described."""

    def __init__(self) -> None:
        self.monitor = Monitor() if MONITORING else None
        self.exchange = None if MONITORING else load("hotpickle_exchange")

    def watch(self, function: Any, code: CodeType, hook: Hook) -> None:
        """The code is the function's own, or that of one that it defines."""
        if self.exchange:
            self.exchange.watch(self.exchange.give_probes(function, code), hook)
        elif self.monitor and (heard := native.watch(code, hook)):
            self.monitor.watch(code, *heard)
