"""Reads Scalene's JSON; read/lines/scalene.c takes the records.

seconds, bytes  of a line; then its file, its function and that one's line, its number, its code
elapsed         the seconds of the whole run
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from hotpickle_json_stream import Stream
from hotpickle_records import Records

PERCENTAGES = ("n_cpu_percent_python", "n_cpu_percent_c", "n_sys_percent")
LONG_LISTS = ("stacks", "combined_stacks", "combined_stacks_timeline", "memory_stacks", "samples")
ESCAPES = {"\\u0026": "&", "\\u003c": "<", "\\u003e": ">"}  # applied before JSON's own


class Line(NamedTuple):
    percent: float
    megabytes: float
    place: tuple[str, str, int, int, str]


def line_number(value: int) -> int:
    if not 0 <= value < 2**32:
        raise ValueError
    return int(value)


def lines_of(path: str, file: dict[str, Any]) -> Iterator[Line]:
    """Scalene lists the functions that it sampled, by their first line, a decorator's included."""
    names = {line_number(row["lineno"]): str(row["line"]) for row in file.get("functions", [])}
    starts = sorted(names)
    for row in file["lines"]:
        percent = sum(float(row.get(name, 0)) for name in PERCENTAGES)
        megabytes, code = float(row.get("n_malloc_mb", 0)), str(row["line"])
        if not (percent or megabytes):
            continue
        number = line_number(row["lineno"])
        before = bisect_right(starts, row.get("start_function_line", number))
        if not row.get("start_function_line", code[:1].isspace()):
            name, start = "<module>", 1
        elif before:
            name, start = names[starts[before - 1]], starts[before - 1]
        else:
            name, start = "[unknown function]", 0
        for escape, character in ESCAPES.items():
            code = code.replace(escape, character)
        yield Line(percent, megabytes, (path, name, start, number, code))


def load(out: Records, read: Callable[[], bytes], longest_value: int) -> None:
    stream = Stream(read, longest_value, "Scalene")
    fields: dict[str, Any] = {}
    lines: list[Line] = []

    def read_file() -> None:
        path = stream.key()
        lines.extend(lines_of(path, stream.value()))

    readers = dict.fromkeys(LONG_LISTS, partial(stream.each, "[]", stream.skip))
    with stream.expecting("`elapsed_time_sec` is missing, or a line lacks its number or its text"):
        stream.members({**readers, "files": lambda: stream.each("{}", read_file)}, fields)
        elapsed = float(fields["elapsed_time_sec"])
    stream.finish()
    for line in lines:
        if line.percent:
            out.add("seconds", line.percent / 100 * elapsed, *line.place)
    out.add("elapsed", elapsed)
    for line in lines:
        if line.megabytes:
            out.add("bytes", line.megabytes * 2**20, *line.place)
