"""Labels of your own, for `hotpickle record`."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# A variable of the context, so that threads and tasks can be inside one label object at once.
_open: ContextVar[tuple[Any, ...]] = ContextVar("hotpickle_labels", default=())


class request:
    """Makes a block, or each call of a function, one request of that name in the recording.

        with hotpickle.request("nightly export"): ...

        @hotpickle.request("resize")
        async def handle(message): ...

    Unless the program runs under `hotpickle record`, it does nothing.
    """

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError('a request needs a name, as in @hotpickle.request("resize")')
        self.name = name

    def __enter__(self) -> None:
        if recorder := sys.modules.get("hotpickle_native"):
            _open.set((*_open.get(), recorder.begin_request("label", self.name)))

    def __exit__(self, *_error: object) -> None:
        if labels := _open.get():
            _open.set(labels[:-1])
            if labels[-1]:
                sys.modules["hotpickle_native"].end_request(labels[-1][0])

    def __call__(self, function: Function) -> Function:
        import inspect

        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("a generator runs in pieces; label the loop that uses it")

        def plain(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        async def awaiting(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return await function(*arguments, **keywords)

        wrapper = awaiting if inspect.iscoroutinefunction(function) else plain
        return cast(Function, functools.wraps(function)(wrapper))
