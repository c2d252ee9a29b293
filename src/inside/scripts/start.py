"""Starts what the settings ask for, in the process that imports the shim.

These scripts use only built-in modules, since importing any other would hide its cost. They take
the functions that they need at once: a program may mock or patch any module later.
"""

from __future__ import annotations

import _imp
import _signal  # type: ignore[import-not-found]
import os
import sys

from hotpickle_shim import FOLDER, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NATIVE = "hotpickle_native"

# What goes wrong where the sampler cannot run.
UNFIT = (ImportError, LookupError, AttributeError, ValueError, MemoryError)

with open(os.path.join(FOLDER, "settings"), "rb") as settings_file:
    SETTINGS = [each.partition("=")[::2] for each in os.fsdecode(settings_file.read()).split("\0")]


def setting(name: str) -> list[str]:
    return [value for key, value in SETTINGS if key == name]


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


def load_native() -> Any:
    if NATIVE not in sys.modules:
        if sys.implementation.name != "cpython":
            raise ImportError("it needs CPython")
        if "t" in sys.abiflags or hasattr(sys, "getobjects"):
            raise ImportError("it needs a Python that has the GIL and the stable ABI")
        describe = sys.modules["_frozen_importlib"].ModuleSpec
        spec = describe(NATIVE, None, origin=os.path.join(FOLDER, NATIVE + ".so"))
        sys.modules[NATIVE] = _imp.create_dynamic(spec)
    return sys.modules[NATIVE]


def leave_note(reason: Exception) -> None:
    """`hotpickle record` reads it. The program's own output is not the place."""
    try:
        with open(os.path.join(FOLDER, "not-sampled"), "w") as file:
            file.write(f"{sys.executable}: {str(reason) or 'there is too little memory'}")
    except OSError:
        pass


def start() -> None:
    (mode,) = setting("mode")
    if not is_main_interpreter():
        return
    finish_start_up()
    native = None
    try:
        loaded = load_native()
        load("hotpickle_children").hide_path()
        native = loaded
        if mode == "sample":
            load("hotpickle_sample").start(not is_housekeeping(native))
            return
    except OSError:
        return  # it may not write to the recording, so cProfile would only slow it down
    except UNFIT as error:
        if mode == "sample":
            leave_note(error)
    if mode == "patch":
        load("hotpickle_overlay").start(native)
    else:
        load("hotpickle_trace").start(native, not is_housekeeping(native))
