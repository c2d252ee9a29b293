"""What the functions return: the command's JSON, and its text and page when they are asked for."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _command, _notebook
from ._command import HotpickleError
from ._inputs import AnyPath, Files, files_below
from .rows import Category, Change, Function, Pickle, Profile, ProfileFinding, _typed

if TYPE_CHECKING:
    import pandas

FILTERS = ("--focus", "--ignore", "--comm", "--keep-plumbing", "--rules")
READING = ("--skip-bad", "--input-format", "--loader", "--raise-limit")
SETTINGS = ("--config", "--no-config", "--jobs")
SWITCHES = ("--keep-plumbing", "--skip-bad", "--no-config")


def among(flags: Sequence[str], names: Sequence[str]) -> list[str]:
    """Those with one of the names, each as one word: a magic's come as they were typed."""
    words = iter(flags)
    return [
        word if "=" in word or word in SWITCHES else f"{word}={next(words, '')}"
        for word in words
        if word.partition("=")[0] in names
    ]


class Call:
    """One question to the command, which can be asked again for another format."""

    def __init__(self, command: str, files: Files, flags: Sequence[str], what: str = "") -> None:
        self.command, self.files, self.flags = command, files, list(flags)
        self.what = [what] if what else []
        self.directory = os.getcwd()
        self.versions = self._versions()

    def _versions(self) -> list[object]:
        paths = (os.path.join(self.directory, path) for path in self.files.paths)
        found = (
            os.stat(file) for path in paths for file in files_below(path) if os.path.isfile(file)
        )
        return [(status.st_ino, status.st_size, status.st_mtime_ns) for status in found]

    def unchanged_files(self) -> Files:
        if self._versions() != self.versions:
            raise HotpickleError(
                "an input has changed since this result was made", _command.BAD_INPUT
            )
        files = Files()
        files.extend(self.files, self.directory)
        return files

    def run(self, *flags: str) -> bytes:
        needed = self.files.flags
        if self.command == "pickle":  # it looks for no source
            needed = among(needed, READING)
        words = [self.command, *needed, *self.flags, *flags, "--", *self.what, *self.files.paths]
        return _command.run(words, self.directory)


class Result:
    """`data` is the command's JSON. In a notebook a result shows itself as the report page."""

    _JSON_FLAGS: tuple[str, ...] = ()

    def __init__(self, call: Call, earlier_warnings: Sequence[dict[str, str]] = ()) -> None:
        if any(flag.startswith(("--output=", "--format=")) for flag in call.flags):
            raise TypeError("a result has no output or format; use its render() or export()")
        self._call = call
        self._rendered: dict[str, str] = {}
        chose_limit = any(flag.startswith("--limit") for flag in call.flags)
        self.data: dict[str, Any] = json.loads(
            call.run("--json", *(() if chose_limit else self._JSON_FLAGS))
        )
        if earlier_warnings:
            self.data["warnings"] += earlier_warnings
        for warning in self.warnings:
            _command.announce(warning)

    @property
    def warnings(self) -> list[_command.HotpickleWarning]:
        rows = self.data.get("warnings", ())
        return [_command.HotpickleWarning(row["id"], row["message"]) for row in rows]

    def render(self, format: str = "text") -> str:
        """As text, markdown, csv or html. The inputs are read again, and must not have changed."""
        if format not in self._rendered:
            self._call.unchanged_files()
            text = self._call.run("--format", format).decode(errors="replace")
            self._rendered[format] = self._call.files.without_scratch(text)
        return self._rendered[format]

    def __repr__(self) -> str:
        try:
            return self.render().rstrip("\n")
        except HotpickleError as error:
            return f"<hotpickle.{type(self).__name__}: {error}; .data still has the result>"

    def _repr_html_(self) -> str | None:
        try:
            text = None if self._call.command == "report" else self.render()
            return _notebook.show(self.render("html"), text)
        except HotpickleError:
            return None  # the notebook then shows the text


def _table(rows: list[dict[str, Any]]) -> pandas.DataFrame:
    """Lists and objects within a row are left out."""
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_pandas() needs pandas: pip install pandas") from error
    return pandas.DataFrame(
        {name: value for name, value in row.items() if not isinstance(value, (list, dict))}
        for row in rows
    )


def _rows_of(owner: dict[str, Any], table: str) -> list[dict[str, Any]]:
    tables = [name for name, value in owner.items() if isinstance(value, list)]
    if table not in tables:
        raise ValueError(f"there is no table {table!r}; there are {', '.join(tables)}")
    return list(owner[table])


class Report(Result):
    """Inputs that measure different things give several profiles; the shortcuts use the first."""

    _TABLE = "categories"

    @cached_property
    def profiles(self) -> list[Profile]:
        return _typed(Profile, self.data["profiles"])

    @property
    def verdict(self) -> str:
        return self.profiles[0].verdict

    @property
    def findings(self) -> list[ProfileFinding]:
        return self.profiles[0].findings

    @property
    def categories(self) -> list[Category]:
        return self.profiles[0].categories

    @property
    def functions(self) -> list[Function]:
        return self.profiles[0].functions

    def category(self, name: str) -> Category | None:
        """None when the profile shows no time in it."""
        return next((category for category in self.categories if category.name == name), None)

    def to_pandas(self, table: str | None = None) -> pandas.DataFrame:
        """The "categories", "findings" or "functions" of every profile, with its index and unit."""
        return _table(
            [
                {**row, "profile": index, "unit": profile["unit"]}
                for index, profile in enumerate(self.data["profiles"])
                for row in _rows_of(profile, table or self._TABLE)
            ]
        )

    def export(self, to: str, path: AnyPath, **options: object) -> None:
        """Writes the inputs in a format of `hotpickle export`, such as pstats or speedscope."""
        flags = _command.flags({**options, "to": to, "output": path})
        kept = among(self._call.flags, FILTERS + READING + SETTINGS)
        Call("export", self._call.unchanged_files(), [*kept, *flags]).run()

    def _as_files(self) -> Files:
        if filters := " ".join(among(self._call.flags, FILTERS)):
            message = f"as an input, a report stands for its whole files; give {filters} again"
            _command.announce(_command.HotpickleWarning("filters-dropped", message))
        files = self._call.unchanged_files()
        files.flags += among(self._call.flags, READING)
        return files


class Top(Report):
    """The function table: all of it in `data`, unless a limit was given."""

    _TABLE = "functions"
    _JSON_FLAGS = ("--limit=0",)


class Diff(Result):
    @property
    def unit(self) -> str:
        return str(self.data["unit"])

    @property
    def before(self) -> float:
        return float(self.data["before"])

    @property
    def after(self) -> float:
        return float(self.data["after"])

    @cached_property
    def categories(self) -> list[Change]:
        return _typed(Change, self.data["categories"])

    @cached_property
    def functions(self) -> list[Change]:
        return _typed(Change, self.data["functions"])

    def to_pandas(self, table: str = "categories") -> pandas.DataFrame:
        """The changes of "categories" or "functions"."""
        return _table([{**row, "unit": self.unit} for row in _rows_of(self.data, table)])


class PickleReport(Result):
    @cached_property
    def pickles(self) -> list[Pickle]:
        return _typed(Pickle, self.data["pickles"])

    def to_pandas(self, table: str = "types") -> pandas.DataFrame:
        """The "types", "paths", "globals" or "findings" of every pickle."""
        pickles = self.data["pickles"]
        return _table(
            [{**row, "pickle": one["path"]} for one in pickles for row in _rows_of(one, table)]
        )
