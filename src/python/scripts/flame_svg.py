"""Lists the boxes of a flame graph in SVG; src/read/flame/svg.c makes stacks of them."""

from __future__ import annotations

from math import nan
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyexpat import XMLParserType

    from hotpickle_records import Records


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

    def add_to(self, out: Records) -> None:
        title = "".join(self.words["title"]) or self.hover
        if self.rectangle is not None and title:
            place = (number(self.rectangle, name) for name in ("x", "width", "y", "fg:x", "fg:w"))
            out.add("box", *place, self.line, title, "".join(self.words["text"]))


class Collector:
    def __init__(self, out: Records, parser: XMLParserType, most_entities: int) -> None:
        self.parser = parser
        self.most_entities = most_entities
        self.entities = 0
        self.groups = [Group("")]
        self.words: list[str] | None = None
        self.out = out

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
            self.groups.pop().add_to(self.out)

    def characters(self, text: str) -> None:
        if self.words is not None:
            self.words.append(text)

    def declare_entity(self, *_: object) -> None:
        self.entities += 1
        if self.entities > self.most_entities:
            raise TooManyEntitiesError


def boxes(out: Records, document: bytes, most_entities: int, first_line: int) -> None:
    """Adds each `box`, or the number of `entities` if the document declares too many."""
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
    collector = Collector(out, parser, most_entities)
    parser.buffer_text = True
    parser.StartElementHandler = collector.start
    parser.EndElementHandler = collector.end
    parser.CharacterDataHandler = collector.characters
    parser.EntityDeclHandler = collector.declare_entity
    try:
        parser.Parse(text, True)
    except TooManyEntitiesError:
        out.add("entities", collector.entities)
    except pyexpat.ExpatError as error:
        line = error.lineno + first_line - 1
        cause = pyexpat.ErrorString(error.code)
        hint = "" if text.endswith("</svg>") else " (truncated copy?)"
        raise ValueError(f"line {line}: the SVG is not valid XML: {cause}{hint}") from None
