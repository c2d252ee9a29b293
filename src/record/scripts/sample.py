"""Samples the process that imports it, with its threads and forks. The work is in sampler/."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import atexit
import gc
import os
import posix
from _thread import get_ident

import hotpickle_layout as layout
import hotpickle_native as native  # type: ignore[import-not-found]
import hotpickle_payloads as payloads
import hotpickle_requests as requests
import hotpickle_watch as watch

ENDING_SIGNALS = (_signal.SIGTERM, _signal.SIGHUP, _signal.SIGINT)

# These end the process without its exit handlers, or mind a second thread.
ALONE = ("_exit", "abort", "execv", "execve", "fork", "forkpty", "setns", "unshare")


def follow_forks(directory: bytes) -> None:
    spawning = set()

    def note_spawn(*_arguments: object) -> int:
        spawning.add(get_ident())
        return get_ident()

    def begin_in_child() -> None:
        """subprocess runs this too when it has a preexec_fn, in a child that is about to exec."""
        if get_ident() in spawning:
            return
        requests.live.clear()
        payloads.submitted.clear()
        try:
            native.begin(directory)
        except OSError:
            return
        native.resume()

    watch.around("_posixsubprocess:fork_exec", note_spawn, lambda who, _: spawning.discard(who))
    os.register_at_fork(after_in_child=begin_in_child)


def save_at_every_exit() -> None:
    """Setting a signal back to its default takes away the sampler's handler beneath it."""

    def if_ending(number: int, _handler: object) -> int | None:
        return number if number in ENDING_SIGNALS else None

    atexit.register(native.pause)
    for name in ALONE:
        if hasattr(posix, name):
            native.watch_and_pause(getattr(posix, name))
    native.watch(_signal.signal, if_ending, lambda number, _: native.save_samples_on(number))
    for number in ENDING_SIGNALS:
        native.save_samples_on(number)


def start(hidden: str, settings: list[str], wanted: bool) -> None:
    directory = os.fsencode(os.path.dirname(hidden))
    layout.describe(requests.CURRENT)
    if wanted:
        native.begin(directory)
    requests.start()
    payloads.start(hidden, settings)
    follow_forks(directory)
    save_at_every_exit()
    watch.start()
    gc.callbacks.append(native.on_collection)
    native.resume()
