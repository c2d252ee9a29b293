"""Reads pyinstrument's session, its JSON, and the data in its HTML page."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from hotpickle_json_stream import Stream
from hotpickle_records import Records
from hotpickle_stack_tree import ROOT, Tree, time_left_out

DATA_IN_PAGE = re.compile(r"(?:const sessionData|window\.profileSession) = (?=\{)")
# Times are written with six decimals, so children can outweigh their parent by this much each.
ROUNDING = 1e-6
# Unless told to show all, pyinstrument leaves out calls under this share of the run.
SMALLEST_SHARE = 0.01

Place = tuple[str, str, int, int]  # a function, its file, its first line and the executing one


def line_in(attribute: str) -> int:
    return int(attribute[1:]) if attribute[:1] == "l" and attribute[1:].isdecimal() else 0


def place_named(identifier: str) -> Place:
    """Attributes follow, each after \\x01: the class of `self`, and the line as in "l12"."""
    identity, *attributes = identifier.split("\x01")
    name, file, line, *_ = *identity.split("\0"), "", ""
    return (
        name,
        file,
        int(line) if line.isdecimal() else 0,
        max(map(line_in, attributes), default=0),
    )


class Node:
    """A frame of the JSON's or the page's tree, which lasts for one sample or more."""

    def __init__(self, parent: int, members: dict[str, Any]) -> None:
        self.parent = parent
        self.seconds: float = members["time"]
        self.children: list[Node] = []
        self.caller = ROOT
        if "identifier" in members:
            self.place = place_named(members["identifier"])
        else:
            file, line = members.get("file_path") or "", members.get("line_no") or 0
            self.place = members["function"], file, line, 0
        attributes = members.get("attributes", {}).items()
        self.lines = [(line_in(name), seconds) for name, seconds in attributes if line_in(name)]

    def can_call(self) -> bool:
        return not self.place[0].startswith("[") and self.place[1] != "<built-in>"

    def lines_of_children(self) -> list[int]:
        """The page gives each line's time, but not the line of a call. Calls of a function that
        take just as long as one line were made there."""
        if len(self.lines) == 1:
            return [self.lines[0][0]] * len(self.children)
        times: dict[Place, list[float]] = {}
        for child in self.children:
            times.setdefault(child.place, []).append(child.seconds)
        found = {}
        for place, calls in times.items():
            total, slack = sum(calls), ROUNDING * len(calls)
            lines = [line for line, seconds in self.lines if abs(seconds - total) <= slack]
            found[place] = lines[0] if len(lines) == 1 else 0
        return [found[child.place] for child in self.children]


def is_cut_timeline(nodes: list[Node]) -> bool:
    """A timeline does not add up the calls of one function, so any amount of them can be left out.
    It has no mark, but otherwise calls are merged and sorted."""
    if min(node.seconds for node in nodes) + ROUNDING < nodes[0].seconds * SMALLEST_SHARE:
        return False
    return any(
        len({child.place for child in node.children}) < len(node.children)
        or any(a.seconds < b.seconds for a, b in zip(node.children, node.children[1:]))
        for node in nodes
    )


def is_launcher(place: Place) -> bool:
    """The frames by which the `pyinstrument` command starts a program."""
    name, file, *_ = place
    file = file.replace("\\", "/")
    if file.endswith(("pyinstrument/__main__.py", "bin/pyinstrument", "runpy.py")):
        return True
    return file == "<frozen runpy>" or (name, file) == ("<module>", "<string>")


class Session:
    def __init__(self, out: Records, stream: Stream) -> None:
        self.stream = stream
        self.tree = Tree(out)
        self.fields: dict[str, Any] = {}
        self.is_rendered = False
        self.pushed: dict[tuple[int, str], int] = {}

    def push(self, stack: int, place: Place) -> int:
        name, file, *_ = place
        if name in ("[self]", "[root]") or file == "<thread>":
            return stack
        if stack == ROOT and is_launcher(place):
            return stack
        return self.tree.push(stack, self.tree.frame("function" if file else "label", *place))

    def gap_in(self, stack: int) -> int:
        return self.tree.push(stack, self.tree.frame("gap", ""))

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

    def read_tree(self, may_be_cut: bool) -> None:
        if self.stream.peek() == "n":
            self.stream.value()
            return
        self.is_rendered = may_be_cut
        nodes: dict[int, Node] = {}
        for number, parent, members in self.stream.tree("children"):
            nodes[number] = Node(parent, members)
        ordered = [nodes[number] for number in range(len(nodes))]
        for node in ordered[1:]:
            nodes[node.parent].children.append(node)
        leaves_are_cut = may_be_cut and is_cut_timeline(ordered)
        for node in ordered:
            for child, line in zip(node.children, node.lines_of_children()):
                child.caller = self.push(node.caller, (*node.place[:3], line))
            own = node.seconds - sum(child.seconds for child in node.children)
            if abs(own) <= ROUNDING * (len(node.children) + 1):
                continue
            stack = self.push(node.caller, node.place)
            # Own time beside other calls is a child, `[self]`; what remains was left out.
            if may_be_cut and node.can_call() and (node.children or leaves_are_cut):
                stack = self.gap_in(stack)
            self.add(stack, own)

    def read(self) -> None:
        stream = self.stream
        readers = {
            "frame_records": lambda: stream.each("[]", self.read_record),
            "root_frame": lambda: self.read_tree(may_be_cut=True),
            "frame_tree": lambda: self.read_tree(may_be_cut=False),
            "session": lambda: stream.members({}, self.fields),
        }
        with stream.expecting("a frame lacks its name or its time"):
            stream.members(readers, self.fields)
        lost = time_left_out(sum(self.tree.weights), self.fields.get("duration"))
        if lost and self.is_rendered:
            self.add(self.gap_in(ROOT), lost)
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
