"""Reads the Trace Event format, as viztracer, py-spy and PyTorch write it.

Only spans count: complete events (X), and pairs that begin and end (B, E). They come in any order,
so each thread's are kept in arrays until the end.
"""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Callable
from itertools import chain
from math import inf
from operator import neg
from typing import Any

from hotpickle_json_stream import Stream
from hotpickle_records import Records
from hotpickle_stack_tree import ROOT, Tree

VIZTRACER_NAME = re.compile(r"(.*?) \((.*):(\d{1,9})\)")
PYTORCH_NAME = re.compile(r"(.*)\((\d{1,9})\): (.*)")
ROUNDING_MICROSECONDS = 1.0
LATEST = 1e30
COLLECTION = "garbage collection"  # a counter of viztracer's --log_gc, which is 1 meanwhile


class Thread:
    def __init__(self) -> None:
        self.name = ""
        self.starts, self.ends, self.frames = array("d"), array("d"), array("I")
        self.open: list[int] = []

    def close_all(self) -> None:
        """A span that never ends lasts until the thread's last event."""
        last = max(max(self.starts), max(self.ends))
        for index in self.open:
            self.ends[index] = last

    def add_to(self, tree: Tree, root: int) -> int:
        """Returns how many spans stick out of the one around them, and were cut to fit."""
        self.close_all()
        order = sorted(range(len(self.starts)), key=array("d", map(neg, self.ends)).__getitem__)
        order.sort(key=self.starts.__getitem__)
        around: list[tuple[int, float]] = []
        stack, limit = root, inf
        now, cut, weights = -inf, 0, tree.weights
        spans = ((self.starts[index], self.ends[index], self.frames[index]) for index in order)
        last = max(self.ends)
        for start, end, frame in chain(spans, [(last, last, -1)]):
            # By its middle, since rounding can start a span before its elder sibling has ended.
            while limit <= start + (end - start) / 2:
                if limit > now:
                    weights[stack] += (limit - now) / 1e6
                    now = limit
                stack, limit = around.pop()
            if frame < 0:
                break
            if now - start > ROUNDING_MICROSECONDS or end - limit > ROUNDING_MICROSECONDS:
                cut += 1
            if start > now:
                weights[stack] += (start - now) / 1e6 if around else 0
                now = start
            around.append((stack, limit))
            stack = tree.stacks.get((stack, frame)) or tree.push(stack, frame)
            limit = end if end < limit else limit
        return cut


class Trace:
    def __init__(self, out: Records) -> None:
        self.out = out
        self.tree = Tree(out)
        self.threads: defaultdict[tuple[Any, Any], Thread] = defaultdict(Thread)
        self.named: dict[str, int] = {}
        self.sampled = False
        self.unbegun = 0

    def frame_named(self, name: str, category: object) -> int:
        if found := VIZTRACER_NAME.fullmatch(name):
            return self.tree.frame("function", found[1], found[2], int(found[3]))
        if found := PYTORCH_NAME.fullmatch(name):
            return self.tree.frame("function", found[3], found[1], int(found[2]))
        if name == COLLECTION:
            return self.tree.frame("builtin", "<GC>")
        return self.tree.frame("builtin" if category in ("fee", "FEE") else "label", name)

    def frame_of(self, event: dict[str, Any]) -> int:
        name, category = event["name"], event.get("cat")
        if category == "py-spy":
            self.sampled = True
            place = event["args"]
            return self.tree.frame("function", name, place["filename"], 0, place.get("line"))
        self.named[name] = self.frame_named(name, category)
        return self.named[name]

    def take(self, events: list[Any]) -> None:
        for event in events:
            phase = event.get("ph")
            thread = self.threads[event.get("pid"), event.get("tid")]
            if phase == "C" and event.get("name") == COLLECTION:
                phase = "B" if event["args"]["collecting"] else "E"
            if phase == "X" or phase == "B":
                start = float(event["ts"])
                end = start + float(event.get("dur", 0))
                if not -LATEST < start <= end < LATEST:
                    raise TypeError
                if phase == "B":
                    thread.open.append(len(thread.starts))
                frame = self.named.get(event["name"])
                thread.frames.append(self.frame_of(event) if frame is None else frame)
                thread.starts.append(start)
                thread.ends.append(end)
            elif phase == "E" and thread.open:
                index, end = thread.open.pop(), float(event["ts"])
                if not thread.starts[index] <= end < LATEST:
                    raise TypeError
                thread.ends[index] = end
            elif phase == "E":
                self.unbegun += 1
            elif phase == "M" and event.get("name") == "thread_name":
                thread.name = str(event["args"]["name"])

    def send(self, overflowed: bool) -> None:
        threads = {key: thread for key, thread in self.threads.items() if thread.starts}
        cut = 0
        for (process, number), thread in threads.items():
            root = ROOT
            if len(threads) > 1:
                name = f"{thread.name or 'thread'} ({process}:{number})"
                root = self.tree.push(ROOT, self.tree.frame("group", name))
            cut += thread.add_to(self.tree, root)
        if cut:
            message = f"{cut} of its spans overlap without nesting, and were cut to fit"
            self.out.add("warning", "inconsistent-times", message)
        if overflowed:
            message = "the earliest calls were dropped, and count as their callers' own time"
            self.out.add("warning", "partial", f"{message}; raise viztracer's --tracer_entries")
        elif self.unbegun:
            self.out.add("warning", "partial", f"{self.unbegun} of its spans end but never begin")
        self.tree.send(not self.sampled, "" if self.sampled else "wall time")


def load(out: Records, read: Callable[[], bytes], longest_value: int) -> None:
    stream, trace = Stream(read, longest_value, "Chrome trace"), Trace(out)
    viztracer: dict[str, Any] = {}

    def read_events() -> None:
        stream.batches("}", trace.take, "a span lacks its name or times, or ends before it starts")

    if stream.peek() == "[":
        read_events()
    else:
        readers = {
            "traceEvents": read_events,
            "viztracer_metadata": lambda: stream.members({}, viztracer),
        }
        stream.members(readers, {})
    stream.finish()
    trace.send(overflowed=viztracer.get("overflow") is True)
