"""Parses JSON a slice at a time, so that a long array never exists whole as Python objects."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NoReturn

LONGEST_BATCH = 32 * 1024  # its objects then stay in the processor's cache
LONGEST_TOKEN = 32
BLANKS = re.compile(r"[ \t\r\n]*")
# Neighbouring events mostly share their time, and samples their weight.
decode = json.JSONDecoder(parse_float=lru_cache(maxsize=16)(float)).raw_decode


class Stream:
    """The part of the text that has arrived and is not yet consumed."""

    def __init__(self, read: Callable[[], bytes], longest_value: int, format_name: str) -> None:
        self.read = read
        self.format_name = format_name
        self.longest_value = longest_value
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.text = ""
        self.at = 0
        self.ended = self.failed = False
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
        self.failed = True
        raise ValueError(f"line {self.line}, column {self.column + 1}: {cause}")

    @contextmanager
    def expecting(self, cause: str) -> Iterator[None]:
        """Code inside may take the shape of the data for granted."""
        try:
            yield
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            if self.failed:
                raise
            self.fail(cause)

    def more(self) -> None:
        if self.ended:
            self.at = len(self.text)
            self.fail("the JSON ends early (truncated copy?)")
        self.consume()
        if len(self.text) > self.longest_value:
            self.fail("a value is over the limit for a line; raise it with --raise-limit line=N")
        data = self.read()
        self.ended = not data
        self.text += self.decoder.decode(data, self.ended)

    def peek(self) -> str:
        """The next character that is not blank; empty at the end."""
        while True:
            blanks = BLANKS.match(self.text, self.at)
            self.at = blanks.end() if blanks else self.at
            if self.at < len(self.text) or self.ended:
                return self.text[self.at : self.at + 1]
            self.more()

    def skip_past(self, pattern: re.Pattern[str]) -> bool:
        """For JSON inside other text. The pattern must be shorter than LONGEST_TOKEN."""
        while not (found := pattern.search(self.text, self.at)):
            if self.ended:
                return False
            self.at = max(self.at, len(self.text) - LONGEST_TOKEN)
            self.more()
        self.at = found.end()
        return True

    def expect(self, choices: str) -> str:
        found = self.peek()
        if not found:
            self.more()
        if found not in choices:
            self.fail(
                f"not {self.format_name} JSON: expected {' or '.join(choices)}, found {found!r}"
            )
        self.at += 1
        return found

    def value(self) -> Any:
        self.peek()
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
            self.more()
            while len(self.text) < min(wanted, self.longest_value) and not self.ended:
                self.more()

    def each(self, brackets: str, read_one: Callable[[], None]) -> None:
        self.expect(brackets[0])
        if self.peek() == brackets[1]:
            self.at += 1
            return
        read_one()
        while self.expect("," + brackets[1]) == ",":
            read_one()

    def skip(self) -> None:
        self.value()

    def key(self) -> str:
        key = self.value()
        if not isinstance(key, str):
            self.fail("not valid JSON: expected a key")
        self.expect(":")
        return key

    def tree(self, children: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
        """Objects nested to any depth in the arrays under one key. As each ends, this gives its
        number in order of starting, its parent's number, and its other members."""
        path: list[tuple[int, dict[str, Any]]] = []
        started, mark = 0, self.expect("{")
        while True:
            if mark == "{":
                path.append((started, {}))
                started += 1
            if mark == "}":
                number, members = path.pop()
                yield number, path[-1][0] if path else -1, members
                if not path:
                    return
                mark = self.expect("{") if self.expect(",]") == "," else self.expect(",}")
            elif (key := self.key()) != children:
                path[-1][1][key] = self.value()
                mark = self.expect(",}")
            elif self.expect("[") and (mark := self.expect("{]")) == "]":
                mark = self.expect(",}")

    def members(self, readers: dict[str, Callable[[], None]], others: dict[str, Any]) -> None:
        """An object. Members without a reader of their own are decoded into `others`."""

        def member() -> None:
            key = self.key()
            if key in readers:
                readers[key]()
            else:
                others[key] = self.value()

        self.each("{}", member)

    def batches(self, cut_after: str, take: Callable[[list[Any]], None], what: str) -> None:
        """An array, decoded up to the last `cut_after` that has arrived, all in one call."""
        careful = ""  # text in which that did not give whole items
        reach = 1024  # grows, so that a short array does not copy a whole slice

        def batch() -> None:
            nonlocal careful, reach
            self.peek()
            items = None
            end = self.text.rfind(cut_after, self.at, self.at + reach) + (cut_after != ",")
            reach = min(2 * reach, LONGEST_BATCH)
            if self.text is not careful and end > self.at:
                try:
                    items, used = decode(f"[{self.text[self.at : end]}]")
                    self.at += used - 2
                except (RecursionError, ValueError):
                    careful = self.text
            items = items or [self.value()]
            with self.expecting(f"in the array that reaches here, {what}"):
                take(items)

        self.each("[]", batch)

    def finish(self) -> None:
        while (extra := self.peek()) == "`":  # a Markdown fence
            self.at += 1
        if extra:
            self.fail("something follows the JSON; if files were joined, give them separately")
