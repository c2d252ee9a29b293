"""Reads hotpickle's sections of an INI or TOML file. cli/config/config.c judges what they say.

    [hotpickle]                     [tool.hotpickle]
    max = deepcopy=10%              max = ["deepcopy=10%"]

    [hotpickle.rule.render]         [tool.hotpickle.rule.render]
    file = jinja2/*.py              file = "jinja2/*.py"

Both functions add a `setting` record for each setting: its line, its rule (empty for an option),
its key, and its values, one to a line. An empty key starts a rule; when it comes with a value, that
says why the file is wrong.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hotpickle_records import Records

    Setting = tuple[int, str, str, str]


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


def ini_settings(lines: list[str]) -> Iterator[Setting]:
    line = Positions(lines).line
    for section, table in parse_ini(lines).items():
        path = split_key(section)
        rule = section.removeprefix("hotpickle.rule.") if section != "hotpickle" else ""
        if rule == section or (section != "hotpickle" and not rule):
            yield line(*path), "", "", f"[{section}] is not [hotpickle] or [hotpickle.rule.NAME]"
        elif rule:
            yield line(*path), rule, "", ""
        for key, value in table.items():
            yield line(*path, key), rule, key, value.strip()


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


def toml_setting(line: int, rule: str, key: str, value: object) -> Setting:
    items = value if isinstance(value, list) else [value]
    plain = all(isinstance(item, (str, int)) and "\0" not in str(item) for item in items)
    if not (plain and key and key.isprintable()):
        return line, "", "", f"{key!r} takes text, a whole number, true or false, or a list of text"
    return line, rule, key, "\n".join(map(str, items)).strip()


def parse_toml(lines: list[str]) -> Any:
    parser = toml_parser()
    try:
        return parser.loads("\n".join(lines))
    except parser.TOMLDecodeError as error:
        cause, _, place = str(error).partition(" (at ")
        place = place.partition(",")[0] if "line" in place else f"line {len(lines)}"
        raise ValueError(f"{place}: not valid TOML: {cause}") from None


def toml_settings(lines: list[str]) -> Iterator[Setting]:
    positions = Positions(lines)

    def line(*path: str) -> int:
        return positions.line("tool", "hotpickle", *path)

    tools = parse_toml(lines).get("tool", {})
    options = tools.get("hotpickle", {}) if isinstance(tools, dict) else None
    rules = options.pop("rule", {}) if isinstance(options, dict) else None
    if not isinstance(options, dict) or not isinstance(rules, dict):
        yield line("rule"), "", "", "expected [tool.hotpickle] or [tool.hotpickle.rule.NAME]"
        return
    for key, value in options.items():
        yield toml_setting(line(key), "", key, value)
    for rule, table in rules.items():
        if not (rule and rule.isprintable() and isinstance(table, dict)):
            yield line("rule", rule), "", "", "a rule needs a name: [tool.hotpickle.rule.NAME]"
            return
        yield line("rule", rule), rule, "", ""
        for key, value in table.items():
            yield toml_setting(line("rule", rule, key), rule, key, value)


def read_ini(out: Records, data: bytes) -> None:
    for setting in ini_settings(decode(data)):
        out.add("setting", *setting)


def read_toml(out: Records, data: bytes) -> None:
    for setting in toml_settings(decode(data)):
        out.add("setting", *setting)
