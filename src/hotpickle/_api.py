"""The public functions. Keywords are the command's options: app="/srv/api", skip_bad=True."""

from __future__ import annotations

import json
import os
import pickle
from pathlib import Path
from typing import Any

from ._command import flags
from ._inputs import Files, Input
from ._results import Call, Diff, PickleReport, Report, Result, Top


def report(*inputs: Input, **options: object) -> Report:
    """Which categories cost the most, who causes them, and what to change."""
    return Report(Call("report", Files(inputs), flags(options)))


def top(*inputs: Input, **options: object) -> Top:
    """The functions; sort="self", "total" or "calls"."""
    return Top(Call("top", Files(inputs), flags(options)))


def explain(what: str, *inputs: Input, **options: object) -> Result:
    """One category or function: its callers, callees, paths and source."""
    return Result(Call("explain", Files(inputs), flags(options), what))


def diff(before: Input, after: Input, **options: object) -> Diff:
    """What changed, by category, caller and function."""
    files = Files()
    for side in (Files([before]), Files([after])):
        if len(side.paths) == 1:
            files.extend(side)
        else:  # a report of several inputs
            merged = Call("export", side, ["--to=graph"]).run()
            files.new(f"{len(side.paths)} inputs").write_bytes(merged)
    return Diff(Call("diff", files, flags(options)))


def inspect_pickle(
    subject: object, *inputs: Input, protocol: int | None = None, **options: object
) -> PickleReport:
    """What fills a pickle; none of it is run.

    A str or path names a file, bytes are a pickle, and any other object is pickled first, with
    `protocol`. Further inputs are more pickles, or profiles of the program that uses them.
    """
    files = Files()
    if isinstance(subject, (str, os.PathLike)):
        files.add(subject)
    elif isinstance(subject, (bytes, bytearray, memoryview)):
        files.new("bytes.pkl").write_bytes(subject)
    else:
        with files.new("object.pkl").open("wb") as file:
            pickle.dump(subject, file, protocol)
    files.extend(Files(inputs))
    return PickleReport(Call("pickle", files, flags(options)))


def schema(command: str = "report") -> dict[str, Any]:
    """The JSON Schema of what `hotpickle COMMAND --json` prints."""
    whole: dict[str, Any] = json.loads(Path(__file__).with_name("schema.json").read_bytes())
    choices = [choice["$ref"] for choice in whole.pop("anyOf")]
    chosen = "#/$defs/" + {"top": "report", "record": "report"}.get(command, command)
    if chosen not in choices:
        raise ValueError(f"{command!r} is not a command that prints JSON")
    return {**whole, "$ref": chosen}
