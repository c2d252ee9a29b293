"""Samples a `with` block, for the Python package.

A block is a request of its own kind, so whatever works for it is known. Its samples are then read
back from the process's file, whose format is in model/samples_file.h.
"""

from __future__ import annotations

import gc
from _io import open
from _thread import RLock
from os import fsencode, register_at_fork
from posix import getpid
from time import perf_counter_ns

import hotpickle_native as native  # type: ignore[import-not-found]
import hotpickle_sample as sample
import hotpickle_twins as twins
from hotpickle_shim import FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Callable

    Fields = tuple[str, ...]
    Chain = tuple[Any, ...]  # empty, or an outer chain and the fields of one frame or label

MAGIC = "hotpickle samples 1"
FIRST_NUMBERS = {"F": 0, "N": 1, "L": 2, "W": 1}
FIGURES = {"S": 2, "R": 2, "B": 2, "C": 3}  # how many numbers end each kind of sum

lock = RLock()
followers: dict[int, Follower] = {}  # by process

# A forked child lacks the thread that may hold it.
register_at_fork(after_in_child=lambda: globals().update(lock=RLock()))


def unchained(chain: Chain) -> list[Any]:
    links = []
    while chain:
        chain, link = chain
        links.append(link)
    return links[::-1]


class Follower:
    """Reads the file as it grows, and gives each open block its sums."""

    def __init__(self) -> None:
        if not sample.is_whole:
            native.begin(fsencode(FOLDER), False)
        self.path, self.offset, self.is_ours = native.output_path(), 0, False
        self.open: dict[int, Sampled] = {}  # by label
        self.missed: dict[Fields, None] = {}

    def define(self, kind: str, fields: Fields) -> None:
        if kind == MAGIC:
            self.labels: list[Chain] = [(), ()]
            self.places: list[Fields] = [()]
        if kind in (MAGIC, "X"):
            self.frames: list[Fields] = []
            self.stacks: list[Chain] = [()]
        elif kind == "F":
            self.frames.append(fields)
        elif kind == "N":
            self.stacks.append((self.stacks[int(fields[0])], self.frames[int(fields[1])]))
        elif kind == "L":
            self.labels.append((self.labels[int(fields[0])], (len(self.labels), *fields[1:])))
        elif kind == "W":
            self.places.append(fields)
        elif kind == "M":
            self.missed[fields] = None

    def subject(self, kind: str, fields: Fields) -> Any:
        if kind == "C":
            return fields[1], self.places[int(fields[2])]
        return kind != "R" and (self.stacks if kind == "S" else self.frames)[int(fields[1])]

    def hand_out(self, kind: str, fields: Fields) -> None:
        labels = unchained(self.labels[int(fields[0])])
        for depth, (number, *_) in enumerate(labels):
            if block := self.open.get(number):
                inner = tuple(label[1:] for label in labels[depth:] if label[1] != "block")
                block.add(kind, inner, self.subject(kind, fields), fields[-FIGURES[kind] :])

    def read(self) -> None:
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            whole_lines = b"".join(file.read().rpartition(b"\n")[:2])
        self.offset += len(whole_lines)
        for line in whole_lines.decode(errors="replace").split("\n")[:-1]:
            kind, *fields = line.split("\t")
            if kind in (MAGIC, "P"):  # a child may have had to share the file
                self.is_ours = fields[0] == str(getpid())
            if self.is_ours:
                (self.hand_out if kind in FIGURES else self.define)(kind, tuple(fields))

    def switch(self, on: bool) -> None:
        """Unless the whole process is being recorded, nothing runs between blocks."""
        if sample.is_whole or self.open:
            return
        native.set_hooks_on(on)
        twins.use(on)
        others = [each for each in gc.callbacks if each is not native.on_collection]
        gc.callbacks[:] = others + [native.on_collection] * on
        native.resume() if on else native.pause(False)


def follower_here() -> Follower:
    if getpid() not in followers:
        twins.use(sample.is_whole)
        sample.prepare()
        followers[getpid()] = Follower()
    return followers[getpid()]


class Sampled:
    """`hidden` starts the paths of the package's own files."""

    def __init__(self, hidden: str) -> None:
        with lock:
            follower_here()
        self.hidden = hidden
        self.sums: dict[tuple[str, Any, Any], list[int]] = {}
        self.missed: list[Fields] = []
        self.lasted_ns = 0

    def begin(self, host: CodeType) -> None:
        """The host is the code that the block is in. What lies above it is left out."""
        self.host = ("p", str(host.co_firstlineno), host.co_name, host.co_filename)
        with lock:
            follower = self.follower = follower_here()
            taken = {block.name for block in follower.open.values()}
            self.name: str = min({str(number) for number in range(len(taken) + 1)} - taken)
            follower.switch(on=True)
            begun: tuple[int, int] = native.begin_request("block", self.name) or (
                0,
                -int(self.name),
            )
            self.token, self.label = begun
            follower.open[self.label] = self
        self.began_ns = perf_counter_ns()

    def end(self, _host: CodeType) -> None:
        self.lasted_ns += perf_counter_ns() - self.began_ns
        native.end_request(self.token)
        with lock:
            native.pause(False)
            try:
                self.follower.read()
            finally:
                del self.follower.open[self.label]
                self.follower.switch(on=False)
                native.resume()
            self.missed = [*self.follower.missed]

    def shown(self, stack: Chain) -> tuple[Fields, ...]:
        frames: list[Fields] = unchained(stack)
        hosts = (at for at, frame in enumerate(frames) if frame[:2] + frame[3:] == self.host)
        kept, ours = [], False
        for frame in frames[next(hosts, 0) :]:
            ours = frame[4].startswith(self.hidden) or (ours and frame[3].startswith("<built-in"))
            kept += [frame] * (not ours)
        return tuple(kept)

    def add(self, kind: str, labels: Any, subject: Any, figures: Fields) -> None:
        key = kind, labels, self.shown(subject) if kind == "S" else subject
        before = self.sums.get(key, [0] * len(figures))
        self.sums[key] = [total + int(more) for total, more in zip(before, figures)]

    def files(self) -> set[str]:
        stacks = (subject for kind, _, subject in self.sums if kind == "S")
        places = (subject[1] for kind, _, subject in self.sums if kind == "C" and subject[1])
        return {frame[4] for stack in stacks for frame in stack} | {place[2] for place in places}

    def contents(self, rename: Callable[[str], str]) -> bytes:
        """As a file of samples of its own."""
        records: list[tuple[object, ...]] = [(MAGIC, getpid()), ("A",)]
        numbers: dict[str, dict[Any, int]] = {kind: {} for kind in FIRST_NUMBERS}

        def number(kind: str, *fields: Any) -> int:
            if fields not in numbers[kind]:
                numbers[kind][fields] = FIRST_NUMBERS[kind] + len(numbers[kind])
                records.append(
                    (kind, *fields[:-1], rename(fields[-1]) if kind in "FW" else fields[-1])
                )
            return numbers[kind][fields]

        for (kind, labels, subject), figures in self.sums.items():
            label = stack = 0
            for fields in labels:
                label = number("L", label, *fields)
            for frame in subject if kind == "S" else ():
                stack = number("N", stack, number("F", *frame))
            if kind == "C":
                about = [subject[0], number("W", *subject[1]) if subject[1] else 0]
            else:
                about = [] if kind == "R" else [stack if kind == "S" else number("F", *subject)]
            records.append((kind, label, *about, *figures))
        if not numbers["N"]:  # it was too short to be seen
            records.append(("S", 0, 0, 0, self.lasted_ns))
        records += (("M", *fields) for fields in self.missed)
        return "".join("\t".join(map(str, record)) + "\n" for record in records).encode()
