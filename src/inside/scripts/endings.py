"""Has Python code save what it has gathered, however the process ends, short of a crash.

`native` is the extension module, or None where that cannot be loaded; a signal then ends the
process unsaved.
"""

from __future__ import annotations

import atexit
import os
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
from _thread import RLock, get_ident
from posix import getpid, kill

from hotpickle_shim import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

ENDING_SIGNALS = (SIGTERM, SIGHUP)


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


class Endings:
    """The program is told that the signals have their default."""

    def __init__(self, save: Callable[[], None], native: Any) -> None:
        self.save_all, self.native, self.handler = save, native, self.on_signal
        self.masks: dict[int, Any] = {}
        self.begin()
        atexit.register(self.save)
        os.register_at_fork(after_in_child=self.begin)
        os.register_at_fork(
            before=self.hold, after_in_parent=self.release, after_in_child=self.release
        )
        if not native:
            StandIn(os, "_exit", self.save_and_leave)
            return
        for number in ENDING_SIGNALS:
            if getsignal(number) == SIG_DFL:
                self.take(number)
        around = load("hotpickle_watch").around
        around(os._exit, self.save)  # multiprocessing's children run no exit handlers
        around(getsignal, None, self.hide)
        around(signal, self.before_change, self.after_change)

    def begin(self) -> None:
        self.lock = RLock()
        self.saving = self.saved = False
        self.late_signal = 0

    def hold(self) -> None:
        """A new child forgets signals that came before it first ran."""
        self.masks[get_ident()] = pthread_sigmask(SIG_BLOCK, ENDING_SIGNALS)

    def release(self) -> None:
        pthread_sigmask(SIG_SETMASK, self.masks.pop(get_ident()))

    def save(self, *_arguments: object) -> None:
        """A thread that is about to end the process waits here for one that is saving."""
        with self.lock:
            if self.saving:
                return
            self.saving = True
            interrupts = pthread_sigmask(SIG_BLOCK, [SIGINT])
            try:
                self.save_all()
            finally:
                self.saved = True
                if self.late_signal:
                    kill(getpid(), self.late_signal)
                pthread_sigmask(SIG_SETMASK, interrupts)

    def save_and_leave(self, leave: Any, status: int) -> None:
        try:
            self.save()
        finally:
            leave(status)

    def take(self, number: int) -> None:
        signal(number, self.handler)
        self.native.insist_on(number)

    def hide(self, _state: object, handler: object) -> object:
        return SIG_DFL if handler is self.handler else None

    def before_change(self, number: int, handler: object) -> tuple[int, object] | None:
        wanted = number in ENDING_SIGNALS and handler is not self.handler and not self.late_signal
        return (number, handler) if wanted else None

    def after_change(self, change: tuple[int, object], earlier: object) -> object:
        if earlier is not None and change[1] == SIG_DFL:
            self.take(change[0])
        return self.hide(None, earlier)

    def on_signal(self, number: int, _frame: object) -> None:
        self.native.stop_insisting()
        self.late_signal = number
        self.save()
        if self.saved:
            signal(number, SIG_DFL)
            kill(getpid(), number)
