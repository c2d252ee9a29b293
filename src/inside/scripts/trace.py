"""Times every call of the process that imports it, with its threads and forks, and saves a .prof
file when it ends. `native` is the extension module, or None where that cannot be loaded."""

from __future__ import annotations

import os
import posix
from _io import open
from posix import access, fstat, getpid, rename, write

import hotpickle_traced as traced
from hotpickle_endings import Endings
from hotpickle_shim import FOLDER, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DIRECTORY = os.path.dirname(FOLDER)
USER_CHANGERS = ("setuid", "seteuid", "setreuid", "setresuid", "chroot")


class Process:
    def __init__(self, native: Any, wanted: bool) -> None:
        self.native, self.wanted = native, wanted
        self.spool = self.spool_inode = -1
        self.whole = traced.Traced(whole=True)

    def has_spool(self) -> bool:
        try:
            return fstat(self.spool).st_ino == self.spool_inode
        except OSError:
            return False

    def open_spool(self, *_arguments: object) -> None:
        """A process that has given up root or used up its descriptors can make no file, but can
        write to an open one. `hotpickle record` moves what it finds there to files of their own."""
        try:
            if not self.has_spool():
                self.spool = self.native.open_high(os.fsencode(f"{FOLDER}/spool"))
                self.spool_inode = fstat(self.spool).st_ino
        except OSError:
            pass

    def write(self, data: bytes) -> None:
        """Under a hidden name first, so that nobody reads half a file."""
        stem = f"python-{getpid()}"
        unfinished = f"{DIRECTORY}/.{stem}"
        try:
            with open(unfinished, "wb") as file:
                file.write(data)
        except OSError:
            if not self.has_spool():
                raise
            write(self.spool, b"%d %d\n%b" % (getpid(), len(data), data))
            return
        while access(path := f"{DIRECTORY}/{stem}.prof", os.F_OK):
            stem += "+"  # a long run can see a process id twice
        rename(unfinished, path)

    def save(self) -> None:
        try:
            self.whole.end(None)
            if self.wanted:
                self.write(self.whole.contents(str))
        except (OSError, ValueError, MemoryError) as error:
            write(2, f"hotpickle: cannot save process {getpid()}: {error!r}\n".encode())

    def begin_in_child(self) -> None:
        """The parent reports what happened so far."""
        self.whole.abandon()
        self.whole, self.wanted = traced.Traced(whole=True), True
        self.whole.begin(None)


def start(native: Any, wanted: bool) -> None:
    process = Process(native, wanted)
    os.register_at_fork(after_in_child=process.begin_in_child)
    Endings(process.save, native)
    if native:
        around = load("hotpickle_watch").around
        process.open_spool()
        for name in filter(vars(posix).get, USER_CHANGERS):
            around(getattr(posix, name), process.open_spool)
        traced.make_way_for_cprofile(around)
    process.whole.begin(None)
