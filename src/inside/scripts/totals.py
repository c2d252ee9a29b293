"""Adds up what profilers saw, in the layout of a .prof file."""

from __future__ import annotations

TYPE_CHECKING = False  # importing typing would hide its cost from the recorded program
if TYPE_CHECKING:
    from typing import Any

    Key = tuple[str, int, str]

OWN_FILE = "<hotpickle>"


def key_of(code: Any) -> Key | None:
    """None for the recorder's own functions."""
    if isinstance(code, str):
        return None if "_lsprof.Profiler" in code else ("~", 0, code)
    if code.co_filename == OWN_FILE:
        return None
    return (code.co_filename, code.co_firstlineno, code.co_name)


def add_entry(sums: list[float], entry: Any) -> None:
    sums[0] += entry.callcount
    sums[1] += entry.callcount - entry.reccallcount
    sums[2] += entry.inlinetime
    sums[3] += entry.totaltime


class Totals:
    """Functions that share a key, as dataclass constructors do, are added. cProfile keeps one."""

    def __init__(self) -> None:
        self.rows: dict[Key, list[float]] = {}
        self.callers: dict[Key, dict[Key, list[float]]] = {}

    def add(self, profiler: Any) -> None:
        for entry in profiler.getstats():
            caller = key_of(entry.code)
            if caller is None:
                continue
            add_entry(self.rows.setdefault(caller, [0, 0, 0.0, 0.0]), entry)
            for call in entry.calls or ():
                callee = key_of(call.code)
                if callee is not None and call.callcount:
                    edges = self.callers.setdefault(callee, {})
                    add_entry(edges.setdefault(caller, [0, 0, 0.0, 0.0]), call)

    def as_pstats(self) -> dict[Key, Any]:
        """A row has its two counts in the opposite order to an edge."""
        return {
            key: (
                primitive,
                calls,
                own,
                cumulative,
                {caller: tuple(sums) for caller, sums in self.callers.get(key, {}).items()},
            )
            for key, (calls, primitive, own, cumulative) in self.rows.items()
        }
