"""Reads speedscope JSON; read/json/speedscope.c makes stacks of the records.

Equal samples collapse while they are still text, and numbers go into arrays. The frames can come
last, so the profiles' records follow the end of the input.
"""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Callable
from itertools import count, islice
from operator import itemgetter
from typing import Any

from hotpickle_json_stream import Stream
from hotpickle_records import Records
from hotpickle_stack_tree import time_left_out

ITEMS_PER_RECORD = 20_000
END_OF_SAMPLES = re.compile(r"\][ \t\r\n]*\]")


class Profile:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.fields: dict[str, Any] = {}
        self.stacks: defaultdict[str, int] = defaultdict(count().__next__)
        self.samples, self.weights = array("I"), array("d")
        self.kinds, self.frames, self.times = bytearray(), array("d"), array("d")

    def read_samples(self) -> None:
        """As many samples as have arrived whole. Each is kept as the text `,[1,2,3`."""
        s = self.stream
        s.expect("[")
        while s.text.find("]", s.at) < 0:
            s.more()
        last = END_OF_SAMPLES.search(s.text, s.at)
        end = last.start() if last else s.text.rfind("]")
        self.samples.extend(map(self.stacks.__getitem__, f",[{s.text[s.at : end]}".split("]")))
        s.at = end + 1

    def take_events(self, events: list[Any]) -> None:
        self.kinds += "".join(map(itemgetter("type"), events)).encode("ascii", "replace")
        self.frames.fromlist(list(map(itemgetter("frame"), events)))
        self.times.fromlist(list(map(itemgetter("at"), events)))
        if len(self.kinds) != len(self.times):
            raise TypeError

    def read(self) -> None:
        s = self.stream
        readers = {
            "samples": lambda: s.each("[]", self.read_samples),
            "weights": lambda: s.batches(",", self.weights.fromlist, "a weight is not a number"),
            "events": lambda: s.batches(
                "}", self.take_events, "an event lacks `type` (O or C), or numbers `frame` and `at`"
            ),
        }
        s.members(readers, self.fields)
        kind = self.fields.get("type")
        if kind not in ("sampled", "evented"):
            s.fail(f"a profile's `type` is {kind!r:.40}, not 'sampled' or 'evented'")
        if len(self.samples) != len(self.weights):
            s.fail(f"a profile has {len(self.samples)} samples but {len(self.weights)} weights")
        if self.kinds if kind == "sampled" else self.samples:
            s.fail(f"a profile's data does not fit its `type`, {kind!r}")

    def lacks_short_calls(self) -> bool:
        """Unless told to show all, pyinstrument leaves out each call under 1% of the run."""
        starts: list[float] = []
        for kind, time in zip(self.kinds, self.times):
            if kind == ord("O"):
                starts.append(time)
            elif starts and time - starts.pop() < (self.times[-1] - self.times[0]) * 0.0099:
                return False
        return bool(self.times)

    def add_to(self, out: Records, among_others: bool, of_pyinstrument: bool) -> None:
        unit = self.fields.get("unit") or "none"
        if unit == "none" and self.samples:
            unit = "samples"
        name = str(self.fields.get("name") or "")
        out.add("profile", f"{unit!s:.40}".replace("\n", " "), name, among_others)
        stacks = iter(self.stacks)
        while batch := list(islice(stacks, ITEMS_PER_RECORD)):
            out.add("stacks", "]".join(batch) + "]")
        self.stacks.clear()
        for start in range(0, len(self.samples), ITEMS_PER_RECORD):
            part = slice(start, start + ITEMS_PER_RECORD)
            out.add("samples", self.weights[part], self.samples[part])
        for start in range(0, len(self.kinds), ITEMS_PER_RECORD):
            part = slice(start, start + ITEMS_PER_RECORD)
            out.add("events", self.times[part], self.frames[part], self.kinds[part])
        if of_pyinstrument and self.times:
            lost = time_left_out(self.times[-1] - self.times[0], self.fields.get("endValue"))
            if lost:
                out.add("lost", lost)
        out.add("end")


def add_frames(out: Records, frames: list[Any]) -> None:
    for frame in frames:
        name, file, line = frame["name"], frame.get("file") or "", frame.get("line")
        if not (isinstance(name, str) and isinstance(file, str)):
            raise TypeError
        known = isinstance(line, (int, float)) and 0 < line < 2**32
        out.add("frame", name, file, line if known else 0)


def load(out: Records, read: Callable[[], bytes], longest_value: int) -> None:
    stream = Stream(read, longest_value, "speedscope")
    fields: dict[str, Any] = {}
    profiles: list[Profile] = []

    def read_frames() -> None:
        stream.batches(
            "}", lambda batch: add_frames(out, batch), "a frame's `name` or `file` is not a string"
        )

    def read_profile() -> None:
        profiles.append(Profile(stream))
        profiles[-1].read()

    readers = {
        "shared": lambda: stream.members({"frames": read_frames}, {}),
        "profiles": lambda: stream.each("[]", read_profile),
    }
    stream.members(readers, fields)
    stream.finish()
    # pyinstrument gives the line of a function's definition, and samplers the executing line.
    of_pyinstrument = fields.get("exporter") == "pyinstrument"
    if of_pyinstrument:
        out.add("definition-lines")
        if all(profile.lacks_short_calls() for profile in profiles):
            out.add("short-calls-missing")
    for profile in profiles:
        profile.add_to(out, len(profiles) > 1, of_pyinstrument)
