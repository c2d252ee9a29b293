"""Starts the back end that `hotpickle record` asked for, in the process that imports it.

The recorder's scripts use only built-in modules, since importing any other would hide its cost.
They take the functions that they need at once: a program may mock or patch any module later.
"""

from __future__ import annotations

import _imp
import _signal  # type: ignore[import-not-found]
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

NATIVE = "hotpickle_native"


def is_main_interpreter() -> bool:
    """The main one records the whole process, and is the only one that may handle signals."""
    try:
        _signal.set_wakeup_fd(_signal.set_wakeup_fd(-1))
    except ValueError:
        return False
    return True


def is_housekeeping(native: Any) -> bool:
    """These helpers of multiprocessing and joblib only wait, and outlive the program."""
    words = native.original_arguments() if native else getattr(sys, "orig_argv", [])
    command = " ".join(words)
    return ".resource_tracker import main" in command or ".forkserver import main" in command


def finish_start_up() -> None:
    """site would import usercustomize next, which is no work of the program's."""
    site = sys.modules.get("site")
    if site and site.ENABLE_USER_SITE:
        site.execusercustomize()
        vars(site)["execusercustomize"] = int  # does nothing, and cProfile does not see it


def load_native(hidden: str) -> Any:
    if sys.implementation.name != "cpython" or sys.hexversion < 0x03090000:
        raise ImportError("it needs CPython 3.9 or later")
    if "t" in sys.abiflags or hasattr(sys, "getobjects"):
        raise ImportError("it needs a Python that has the GIL and the stable ABI")
    describe = sys.modules["_frozen_importlib"].ModuleSpec
    spec = describe(NATIVE, None, origin=os.path.join(hidden, NATIVE + ".so"))
    sys.modules[NATIVE] = _imp.create_dynamic(spec)
    return sys.modules[NATIVE]


def leave_note(hidden: str, reason: Exception) -> None:
    """`hotpickle record` reads it. The program's own output is not the place."""
    try:
        with open(os.path.join(hidden, "not-sampled"), "w") as file:
            file.write(f"{sys.executable}: {reason}")
    except OSError:
        pass


def start(hidden: str, load: Callable[[str], Any]) -> None:
    if not is_main_interpreter():
        return
    finish_start_up()
    with open(os.path.join(hidden, "settings"), "rb") as file:
        settings = os.fsdecode(file.read()).split("\0")
    native = None
    try:
        native = load_native(hidden)
        if "sample" in settings:
            for name in ("layout", "watch", "requests", "payloads"):
                load("hotpickle_" + name)
            load("hotpickle_sample").start(hidden, settings, not is_housekeeping(native))
            return
    except OSError:
        return  # it may not write to the recording, so cProfile would only slow it down
    except (ImportError, LookupError, AttributeError, ValueError) as error:
        sys.modules.pop("hotpickle_requests", None)  # hotpickle.request looks for it
        if "sample" in settings:
            leave_note(hidden, error)
    load("hotpickle_totals")
    load("hotpickle_trace").start(hidden, native, not is_housekeeping(native))
