"""Reads speedscope JSON a slice at a time; read/flame/speedscope.c makes stacks of the records.

The long arrays never exist as Python objects. Equal samples collapse while they are still text,
and numbers go into arrays. The frames can come last, so the records follow the end of the input.
"""

from __future__ import annotations

import codecs
import json
import re
import struct
from array import array
from collections import defaultdict
from functools import lru_cache
from itertools import count, islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from typing import TypeVar

    T = TypeVar("T")
    # Yields to ask for input, and is sent the next slice of it.
    Parse = Generator[bytes, bytes, T]

FRAME = struct.Struct("=3Q")  # the line, then the lengths of name and file
ITEMS_PER_RECORD = 20_000
LONGEST_BATCH = 32 * 1024  # its objects then stay in the processor's cache
LONGEST_TOKEN = 32
BLANKS = re.compile(r"[ \t\r\n]*")
END_OF_SAMPLES = re.compile(r"\][ \t\r\n]*\]")
# Neighbouring events mostly share their time, and samples their weight.
decode = json.JSONDecoder(parse_float=lru_cache(maxsize=16)(float)).raw_decode


class Stream:
    """The part of the text that has arrived and is not yet consumed."""

    def __init__(self, longest_value: int) -> None:
        self.longest_value = longest_value
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.text = ""
        self.at = 0
        self.ended = False
        self.line = 1
        self.column = 0

    def consume(self) -> None:
        newline = self.text.rfind("\n", 0, self.at)
        if newline >= 0:
            self.line += self.text.count("\n", 0, self.at)
        self.column = self.at - newline - 1 + (self.column if newline < 0 else 0)
        self.text, self.at = self.text[self.at :], 0

    def fail(self, cause: str) -> NoReturn:
        self.consume()
        raise ValueError(f"line {self.line}, column {self.column + 1}: {cause}")

    def more(self) -> Parse[None]:
        if self.ended:
            self.at = len(self.text)
            self.fail("the JSON ends early (truncated copy?)")
        self.consume()
        if len(self.text) > self.longest_value:
            self.fail("a value is over the limit for a line; raise it with --raise-limit line=N")
        data = yield b""
        self.ended = not data
        self.text += self.decoder.decode(data, self.ended)

    def peek(self) -> Parse[str]:
        """The next character that is not blank; empty at the end."""
        while True:
            blanks = BLANKS.match(self.text, self.at)
            self.at = blanks.end() if blanks else self.at
            if self.at < len(self.text) or self.ended:
                return self.text[self.at : self.at + 1]
            yield from self.more()

    def expect(self, choices: str) -> Parse[str]:
        found = yield from self.peek()
        if not found:
            yield from self.more()
        if found not in choices:
            self.fail(f"not speedscope JSON: expected {' or '.join(choices)}, found {found!r}")
        self.at += 1
        return found

    def value(self) -> Parse[Any]:
        yield from self.peek()
        while True:
            try:
                value, end = decode(self.text, self.at)
                if end + LONGEST_TOKEN < len(self.text) or self.ended:
                    self.at = end
                    return value
            except json.JSONDecodeError as error:
                cut = error.pos + LONGEST_TOKEN > len(self.text) and not self.ended
                if not cut and error.pos < len(self.text) and "Unterminated" not in error.msg:
                    self.at = error.pos
                    self.fail(f"not valid JSON: {error.msg}")
            except (RecursionError, ValueError):
                self.fail("a value is nested too deeply or has too many digits")
            wanted = 2 * (len(self.text) - self.at)
            yield from self.more()
            while len(self.text) < min(wanted, self.longest_value) and not self.ended:
                yield from self.more()

    def each(self, brackets: str, read_one: Callable[[], Parse[None]]) -> Parse[None]:
        yield from self.expect(brackets[0])
        if (yield from self.peek()) == brackets[1]:
            self.at += 1
            return
        yield from read_one()
        while (yield from self.expect("," + brackets[1])) == ",":
            yield from read_one()

    def members(
        self, readers: dict[str, Callable[[], Parse[None]]], others: dict[str, Any]
    ) -> Parse[None]:
        """An object. Members without a reader of their own are decoded into `others`."""

        def member() -> Parse[None]:
            key = yield from self.value()
            if not isinstance(key, str):
                self.fail("not valid JSON: expected a key")
            yield from self.expect(":")
            if key in readers:
                yield from readers[key]()
            else:
                others[key] = yield from self.value()

        return self.each("{}", member)

    def batches(self, cut_after: str, take: Callable[[list[Any]], None], what: str) -> Parse[None]:
        """An array, decoded up to the last `cut_after` that has arrived, all in one call."""
        careful = ""  # text in which that did not give whole items
        reach = 1024  # grows, so that a short array does not copy a whole slice

        def batch() -> Parse[None]:
            nonlocal careful, reach
            yield from self.peek()
            items = None
            end = self.text.rfind(cut_after, self.at, self.at + reach) + (cut_after != ",")
            reach = min(2 * reach, LONGEST_BATCH)
            if self.text is not careful and end > self.at:
                try:
                    items, used = decode(f"[{self.text[self.at : end]}]")
                    self.at += used - 2
                except (RecursionError, ValueError):
                    careful = self.text
            items = items or [(yield from self.value())]
            try:
                take(items)
            except (AttributeError, LookupError, OverflowError, TypeError, struct.error):
                self.fail(f"in the array that reaches here, {what}")

        return self.each("[]", batch)


class Profile:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.fields: dict[str, Any] = {}
        self.stacks: defaultdict[str, int] = defaultdict(count().__next__)
        self.samples, self.weights = array("I"), array("d")
        self.kinds, self.frames, self.times = bytearray(), array("d"), array("d")

    def read_samples(self) -> Parse[None]:
        """As many samples as have arrived whole. Each is kept as the text `,[1,2,3`."""
        s = self.stream
        yield from s.expect("[")
        while s.text.find("]", s.at) < 0:
            yield from s.more()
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

    def read(self) -> Parse[None]:
        s = self.stream
        readers = {
            "samples": lambda: s.each("[]", self.read_samples),
            "weights": lambda: s.batches(",", self.weights.fromlist, "a weight is not a number"),
            "events": lambda: s.batches(
                "}", self.take_events, "an event lacks `type` (O or C), or numbers `frame` and `at`"
            ),
        }
        yield from s.members(readers, self.fields)
        kind = self.fields.get("type")
        if kind not in ("sampled", "evented"):
            s.fail(f"a profile's `type` is {kind!r:.40}, not 'sampled' or 'evented'")
        if len(self.samples) != len(self.weights):
            s.fail(f"a profile has {len(self.samples)} samples but {len(self.weights)} weights")
        if self.kinds if kind == "sampled" else self.samples:
            s.fail(f"a profile's data does not fit its `type`, {kind!r}")

    def records(self, among_others: bool) -> Iterator[bytes]:
        unit = self.fields.get("unit") or "none"
        if unit == "none" and self.samples:
            unit = "samples"
        heading = f"{unit!s:.40}".replace("\n", " ") + f"\n{self.fields.get('name') or ''}"
        yield (b"T" if among_others else b"P") + encode(heading)
        stacks = iter(self.stacks)
        while batch := list(islice(stacks, ITEMS_PER_RECORD)):
            yield b"K" + encode("]".join(batch) + "]")
        self.stacks.clear()
        for start in range(0, len(self.samples), ITEMS_PER_RECORD):
            part = slice(start, start + ITEMS_PER_RECORD)
            yield b"S" + self.weights[part].tobytes() + self.samples[part].tobytes()
        for start in range(0, len(self.kinds), ITEMS_PER_RECORD):
            part = slice(start, start + ITEMS_PER_RECORD)
            yield b"E" + self.times[part].tobytes() + self.frames[part].tobytes() + self.kinds[part]
        yield b"."


def encode(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def frame_record(frame: dict[str, Any]) -> bytes:
    name, file, line = encode(frame["name"]), encode(frame.get("file") or ""), frame.get("line")
    known = isinstance(line, (int, float)) and 0 < line < 2**32
    return FRAME.pack(int(line or 0) if known else 0, len(name), len(file)) + name + file


def read(longest_value: int) -> Parse[None]:
    stream = Stream(longest_value)
    fields: dict[str, Any] = {}
    frames: list[bytes] = []
    profiles: list[Profile] = []

    def read_frames() -> Parse[None]:
        return stream.batches(
            "}",
            lambda batch: frames.extend(map(frame_record, batch)),
            "a frame's `name` or `file` is not a string",
        )

    def read_profile() -> Parse[None]:
        profiles.append(Profile(stream))
        return profiles[-1].read()

    readers = {
        "shared": lambda: stream.members({"frames": read_frames}, {}),
        "profiles": lambda: stream.each("[]", read_profile),
    }
    yield from stream.members(readers, fields)
    while (extra := (yield from stream.peek())) == "`":  # a Markdown fence
        stream.at += 1
    if extra:
        stream.fail("something follows the JSON; if files were joined, give them separately")
    # pyinstrument gives the line of a function's definition, and samplers the executing line.
    yield (b"D" if fields.get("exporter") == "pyinstrument" else b"F") + b"".join(frames)
    for profile in profiles:
        # `yield from` would pass on what is sent.
        for record in profile.records(among_others=len(profiles) > 1):  # noqa: UP028
            yield record


readings: dict[bytes, Parse[None]] = {}


def start(reading: bytes, longest_value: bytes) -> bytes:
    readings[reading] = read(struct.unpack("=Q", longest_value)[0])
    return next(readings[reading])


def advance(reading: bytes, data: bytes) -> bytes:
    """Takes a slice, and then empty ones. Gives nothing until the end, then a record a call."""
    try:
        return readings[reading].send(data)
    except StopIteration:
        return b"$"


def stop(reading: bytes) -> bytes:
    readings.pop(reading, None)
    return b""
