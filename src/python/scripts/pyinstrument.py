"""Reads pyinstrument's session, its JSON, and the data in its HTML page."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from hotpickle_json_stream import Stream
from hotpickle_records import Records
from hotpickle_stack_tree import ROOT, Tree

DATA_IN_PAGE = re.compile(r"(?:const sessionData|window\.profileSession) = (?=\{)")
# Times are written with six decimals, so children can outweigh their parent by this much each.
ROUNDING = 1e-6

Place = tuple[str, str, int]  # a function, its file, and the line of its definition


def place_named(identifier: str) -> Place:
    """Attributes, such as the class of `self`, follow \\x01."""
    name, file, line, *_ = *identifier.partition("\x01")[0].split("\0"), "", ""
    return name, file, int(line) if line.isdecimal() else 0


def place_of(node: dict[str, Any]) -> Place:
    if "identifier" in node:
        return place_named(node["identifier"])
    return node["function"], node.get("file_path") or "", node.get("line_no") or 0


def is_launcher(place: Place) -> bool:
    """The frames by which the `pyinstrument` command starts a program."""
    name, file, _ = place
    file = file.replace("\\", "/")
    if file.endswith(("pyinstrument/__main__.py", "bin/pyinstrument", "runpy.py")):
        return True
    return file == "<frozen runpy>" or (name, file) == ("<module>", "<string>")


class Session:
    def __init__(self, out: Records, stream: Stream) -> None:
        self.stream = stream
        self.tree = Tree(out)
        self.fields: dict[str, Any] = {}
        self.pushed: dict[tuple[int, str], int] = {}

    def push(self, stack: int, place: Place) -> int:
        name, file, _ = place
        if name in ("[self]", "[root]") or file == "<thread>":
            return stack
        if stack == ROOT and is_launcher(place):
            return stack
        return self.tree.push(stack, self.tree.frame("defined" if file else "label", *place))

    def read_record(self) -> None:
        identifiers, seconds = self.stream.value()
        stack = ROOT
        for identifier in identifiers:
            key = stack, identifier
            if key not in self.pushed:
                self.pushed[key] = self.push(stack, place_named(identifier))
            stack = self.pushed[key]
        self.add(stack, seconds)

    def add(self, stack: int, seconds: float) -> None:
        if seconds < 0:
            self.stream.fail("a time is negative, or a frame's children take longer than it does")
        self.tree.weights[stack] += seconds

    def read_tree(self) -> None:
        if self.stream.peek() == "n":
            self.stream.value()
            return
        parents: list[int] = []
        places: list[Place] = []
        times: list[float] = []
        for index, parent, node in self.stream.tree("children"):
            missing = index + 1 - len(parents)
            parents += [0] * missing
            places += [("", "", 0)] * missing
            times += [0.0] * missing
            parents[index], places[index], times[index] = parent, place_of(node), node["time"]
        own, slack = times[:], [ROUNDING] * len(times)
        stacks = [self.push(ROOT, places[0])]
        for parent, place, seconds in zip(parents[1:], places[1:], times[1:]):
            stacks.append(self.push(stacks[parent], place))
            own[parent] -= seconds
            slack[parent] += ROUNDING
        for stack, seconds, allowed in zip(stacks, own, slack):
            self.add(stack, seconds if abs(seconds) > allowed else 0)

    def read(self) -> None:
        stream = self.stream
        readers = {
            "frame_records": lambda: stream.each("[]", self.read_record),
            "root_frame": self.read_tree,
            "frame_tree": self.read_tree,
            "session": lambda: stream.members({}, self.fields),
        }
        with stream.expecting("a frame lacks its name or its time"):
            stream.members(readers, self.fields)
        count = self.fields.get("sample_count")
        self.tree.send(False, "wall time", count if type(count) is int and count > 0 else None)


def load(out: Records, read: Callable[[], bytes], longest_value: int) -> None:
    stream = Stream(read, longest_value, "pyinstrument")
    is_page = stream.peek() == "<"
    if is_page and not stream.skip_past(DATA_IN_PAGE):
        stream.fail("the page holds no profile; save the file that pyinstrument wrote")
    Session(out, stream).read()
    if not is_page:
        stream.finish()
