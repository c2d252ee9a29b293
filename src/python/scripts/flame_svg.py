"""Lists the boxes of a flame graph in SVG; src/read/flame/svg.c makes stacks of them."""

from __future__ import annotations

import struct
from math import nan
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyexpat import XMLParserType

COUNT = struct.Struct("=Q")
BOX = struct.Struct("=5d3Q")  # x, width, y, fg:x, fg:w; line, then the lengths of title and text


class TooManyEntitiesError(Exception):
    """Stops the parser before any entity is expanded."""


def number(attributes: dict[str, str], name: str) -> float:
    try:
        return float(attributes[name].rstrip("%"))
    except (KeyError, ValueError):
        return nan


def hover_text(attributes: dict[str, str]) -> str:
    """Graphs from before 2013 have the title only in a script: s('name (1 samples, 2%)')."""
    script = attributes.get("onmouseover", "")
    return script[3:-2] if script.startswith("s('") and script.endswith("')") else ""


class Group:
    """An element that may hold a box: its rectangle, title and displayed text."""

    def __init__(self, hover: str) -> None:
        self.hover = hover
        self.rectangle: dict[str, str] | None = None
        self.line = 0
        self.words: dict[str, list[str]] = {"title": [], "text": []}

    def record(self) -> bytes:
        title = ("".join(self.words["title"]) or self.hover).encode()
        if self.rectangle is None or not title:
            return b""
        text = "".join(self.words["text"]).encode()
        figures = (number(self.rectangle, name) for name in ("x", "width", "y", "fg:x", "fg:w"))
        return BOX.pack(*figures, self.line, len(title), len(text)) + title + text


class Collector:
    def __init__(self, parser: XMLParserType, most_entities: int) -> None:
        self.parser = parser
        self.most_entities = most_entities
        self.entities = 0
        self.groups = [Group("")]
        self.words: list[str] | None = None
        self.records = bytearray()

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name in ("g", "a") or (name == "rect" and "onmouseover" in attributes):
            self.groups.append(Group(hover_text(attributes)))
        group = self.groups[-1]
        if name == "rect" and group.rectangle is None and len(self.groups) > 1:
            group.rectangle, group.line = attributes, self.parser.CurrentLineNumber
        self.words = group.words.get(name)

    def end(self, name: str) -> None:
        self.words = None
        rectangle = self.groups[-1].rectangle or {}
        if name in ("g", "a") or (name == "rect" and "onmouseover" in rectangle):
            self.records += self.groups.pop().record()

    def characters(self, text: str) -> None:
        if self.words is not None:
            self.words.append(text)

    def declare_entity(self, *_: object) -> None:
        self.entities += 1
        if self.entities > self.most_entities:
            raise TooManyEntitiesError


def boxes(document: bytes, most_entities: bytes, first_line: bytes) -> bytes:
    """The number of entities declared, then a record for each box."""
    try:
        import pyexpat
    except ImportError:
        raise ValueError(
            "reading SVG needs Python's pyexpat module; install libexpat and a Python built with it"
        ) from None
    try:
        text = document.decode()
    except UnicodeDecodeError:
        text = document.decode("latin-1")
    parser = pyexpat.ParserCreate()
    collector = Collector(parser, COUNT.unpack(most_entities)[0])
    parser.buffer_text = True
    parser.StartElementHandler = collector.start
    parser.EndElementHandler = collector.end
    parser.CharacterDataHandler = collector.characters
    parser.EntityDeclHandler = collector.declare_entity
    try:
        parser.Parse(text, True)
    except TooManyEntitiesError:
        pass
    except pyexpat.ExpatError as error:
        line = error.lineno + COUNT.unpack(first_line)[0] - 1
        cause = pyexpat.ErrorString(error.code)
        hint = "" if text.endswith("</svg>") else " (truncated copy?)"
        raise ValueError(f"line {line}: the SVG is not valid XML: {cause}{hint}") from None
    return COUNT.pack(collector.entities) + collector.records
