"""Reads hotpickle's sections of an INI or TOML file. cli/config/config.c judges the options.

    [hotpickle]                     [tool.hotpickle]
    max = deepcopy=10%              max = ["deepcopy=10%"]

    [hotpickle.rule.render]         [tool.hotpickle.rule.render]
    file = jinja2/*.py              file = "jinja2/*.py"

Both functions add these records, each of which starts with its line:

    option    its key, and its values, one to a line
    section   its kind and name; then a `text`, `flag` or `pattern` for each field (rule_syntax.py)
    mistake   why the file is wrong
"""

from __future__ import annotations

import sys

from hotpickle_rule_syntax import KEYS, fields_of
from hotpickle_rule_values import Mistake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hotpickle_records import Records

    # The path that leads to it, its kind ("" for the options), its name, and its values by key.
    Section = tuple[tuple[str, ...], str, str, dict[str, str]]

SECTIONS = "[{0}], [{0}.rule.NAME], [{0}.category.NAME], [{0}.advice.NAME] or [{0}.hook.NAME]"


class Misplaced(Exception):
    """Its arguments are the path of a key or a section, and what is wrong with it."""


def decode(data: bytes) -> list[str]:
    try:
        text = data.removeprefix(b"\xef\xbb\xbf").decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line}: not UTF-8 text") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"line {line}: a NUL byte, so this is not UTF-8 text")
    return text.replace("\r\n", "\n").split("\n")


def split_key(text: str) -> tuple[str, ...]:
    return tuple(part.strip().strip("\"'") for part in text.split("."))


class Positions:
    """Neither parser keeps positions, so keys are looked for again in the text."""

    def __init__(self, lines: list[str]) -> None:
        self.first: dict[tuple[str, ...], int] = {}
        table: tuple[str, ...] = ()
        for number, line in enumerate(map(str.strip, lines), 1):
            if line.startswith("["):
                path = table = split_key(line.lstrip("[").partition("]")[0])[:8]
            else:
                path = table + split_key(line.partition("=")[0].partition(":")[0])[:8]
            for depth in range(len(path)):
                self.first.setdefault(path[: depth + 1], number)

    def line(self, *path: str) -> int:
        while path and path not in self.first:
            path = path[:-1]
        return self.first.get(path, 1)


def own_sections(lines: list[str]) -> Iterator[str]:
    """Blanks other tools' sections: their mistakes are not ours to report."""
    ours = False
    for line in lines:
        if line.startswith("["):
            ours = line.startswith("[hotpickle")
        yield line if ours else ""


def parse_ini(lines: list[str]) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    try:
        parser.read_file(own_sections(lines))
    except configparser.DuplicateSectionError as error:
        raise ValueError(f"line {error.lineno}: [{error.section}] appears twice") from None
    except configparser.DuplicateOptionError as error:
        raise ValueError(f"line {error.lineno}: '{error.option}' is set twice") from None
    except configparser.MissingSectionHeaderError as error:
        raise ValueError(f"line {error.lineno}: the section's name has no closing ]") from None
    except configparser.ParsingError as error:
        raise ValueError(f"line {error.errors[0][0]}: expected 'key = value'") from None
    return {name: dict(parser[name]) for name in parser.sections()}


def ini_sections(lines: list[str]) -> Iterator[Section]:
    for header, table in parse_ini(lines).items():
        kind, _, name = header.removeprefix("hotpickle.").partition(".")
        if header == "hotpickle":
            kind = ""
        elif kind not in KEYS or not name:
            raise Misplaced(split_key(header), f"[{header}] is not {SECTIONS.format('hotpickle')}")
        yield split_key(header), kind, name, {key: value.strip() for key, value in table.items()}


def toml_parser() -> Any:
    import importlib

    if sys.version_info >= (3, 11):
        return importlib.import_module("tomllib")
    # The interpreter is isolated, so it does not look among its installed packages by itself.
    prefixes = [sys.executable.rsplit("/", 2)[0], sys.prefix]
    sys.path += importlib.import_module("site").getsitepackages(prefixes)
    try:
        return importlib.import_module("tomli")
    except ImportError:
        raise ValueError(
            f"reading TOML before Python 3.11 needs tomli: run `{sys.executable} -m pip install "
            "tomli`, or keep the settings in setup.cfg"
        ) from None


def toml_table(path: tuple[str, ...], table: dict[str, object]) -> dict[str, str]:
    values = {}
    for key, value in table.items():
        items = value if isinstance(value, list) else [value]
        plain = all(isinstance(item, (str, int)) and "\0" not in str(item) for item in items)
        if not (plain and key and key.isprintable()):
            allowed = "text, a whole number, true or false, or a list of text"
            raise Misplaced((*path, key), f"{key!r} takes {allowed}")
        values[key] = "\n".join(map(str, items)).strip()
    return values


def parse_toml(lines: list[str]) -> Any:
    parser = toml_parser()
    try:
        return parser.loads("\n".join(lines))
    except parser.TOMLDecodeError as error:
        cause, _, place = str(error).partition(" (at ")
        place = place.partition(",")[0] if "line" in place else f"line {len(lines)}"
        raise ValueError(f"{place}: not valid TOML: {cause}") from None


def toml_sections(lines: list[str]) -> Iterator[Section]:
    top, expected = ("tool", "hotpickle"), f"expected {SECTIONS.format('tool.hotpickle')}"
    tools = parse_toml(lines).get("tool", {})
    options = tools.get("hotpickle", {}) if isinstance(tools, dict) else None
    if not isinstance(options, dict):
        raise Misplaced(top, expected)
    groups = {kind: options.pop(kind, {}) for kind in KEYS}
    yield top, "", "", toml_table(top, options)
    for kind, group in groups.items():
        if not isinstance(group, dict):
            raise Misplaced((*top, kind), expected)
        for name, table in group.items():
            path = (*top, kind, name)
            if not (name and name.isprintable() and isinstance(table, dict)):
                raise Misplaced(path, f"it needs a name: [tool.hotpickle.{kind}.NAME]")
            yield path, kind, name, toml_table(path, table)


def add_section(out: Records, positions: Positions, section: Section) -> None:
    path, kind, name, table = section
    try:
        fields = fields_of(kind, name, table)
    except Mistake as mistake:
        raise Misplaced((*path, mistake.key), f"{kind} {name}: {mistake}") from None
    out.add("section", positions.line(*path), kind, name)
    for field, value in fields.items():
        line = positions.line(*path, field)
        if not isinstance(value, list):
            out.add("text" if isinstance(value, str) else "flag", line, field, value)
            continue
        for pattern in value:
            globs = (pattern.get(key, "") for key in ("name", "file", "module", "witness"))
            out.add("pattern", line, field, *globs, "anywhere" in pattern)


def add_all(out: Records, lines: list[str], sections: Iterator[Section]) -> None:
    positions = Positions(lines)
    try:
        for section in sections:
            path, kind, _, table = section
            if kind:
                add_section(out, positions, section)
                continue
            for key, value in table.items():
                out.add("option", positions.line(*path, key), key, value)
    except Misplaced as mistake:
        out.add("mistake", positions.line(*mistake.args[0]), mistake.args[1])


def read_ini(out: Records, data: bytes) -> None:
    lines = decode(data)
    add_all(out, lines, ini_sections(lines))


def read_toml(out: Records, data: bytes) -> None:
    lines = decode(data)
    add_all(out, lines, toml_sections(lines))
