"""Samples the process that imports it, with its threads and forks. The work is in ../sampler."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import atexit
import gc
import os
import posix
from _io import BytesIO, open
from posix import getpid

import hotpickle_layout as layout
import hotpickle_native as native  # type: ignore[import-not-found]
from hotpickle_hooks import Libraries
from hotpickle_shim import FOLDER
from hotpickle_start import setting
from hotpickle_watch import around, imported_unseen, own_hook, pass_on_if_foreign

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DIRECTORY = os.fsencode(os.path.dirname(FOLDER))
ENDING_SIGNALS = (_signal.SIGTERM, _signal.SIGHUP, _signal.SIGINT)

# These end the process without its exit handlers, and these mind a second thread.
ENDINGS = ("_exit", "abort", "execv", "execve")
ALONE = ("fork", "forkpty", "setns", "unshare")

is_prepared = is_whole = False  # the second if this process is being recorded from its start


def keep(operation: str, place: int, size: int, payload: Any) -> str | None:
    """Each replaces a smaller one. Only its owner may read it, as it may hold private data."""

    def private(path: str, flags: int, create: Any = posix.open) -> Any:
        return create(path, flags, 0o600)

    if type(payload) is BytesIO:
        payload = payload.getvalue()[: payload.tell()][-size:]
    if not operation.endswith("pickle") or not isinstance(payload, (bytes, bytearray, memoryview)):
        return None
    name = f"payloads/{operation}-{getpid()}-{place}.pkl"
    try:
        with open(f"{FOLDER}/{name}", "wb", opener=private) as file:
            file.write(payload)
    except OSError as error:
        pass_on_if_foreign(error)
        return None
    return name


def prepare() -> None:
    """What a whole process and a block both need."""
    global is_prepared
    if is_prepared:
        return
    layout.describe()
    is_prepared = True
    native.set_app([os.fsencode(prefix) for prefix in setting("app")])
    for name in ENDINGS + ALONE:
        if hasattr(posix, name):
            native.watch(getattr(posix, name), own_hook("pause", flag=name in ENDINGS))
    atexit.register(native.pause, True)
    Libraries(setting("hook")).start()


def save_on_signals() -> None:
    """Setting a signal back to its default takes away the sampler's handler beneath it."""

    def if_ending(*arguments: object) -> object:
        return arguments[0] if arguments[1:] and arguments[0] in ENDING_SIGNALS else None

    around(_signal.signal, if_ending, lambda number, _: native.save_samples_on(number))
    for number in ENDING_SIGNALS:
        native.save_samples_on(number)


def start(wanted: bool) -> None:
    global is_whole
    prepare()
    if wanted:
        native.begin(DIRECTORY, True)
    native.begin_in_children(DIRECTORY)
    if setting("keep-payloads"):
        native.keep_payloads(keep)
    native.watch(imported_unseen("_posixsubprocess").fork_exec, own_hook("spawn"))
    os.register_at_fork(after_in_child=native.follow_fork)
    save_on_signals()
    gc.callbacks.append(native.on_collection)
    is_whole = True
    native.resume()
