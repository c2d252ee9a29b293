"""Sums and differences of what profilers counted, and their layout in a .prof file.

An outer recording hears this code run, and can hide only our own functions and builtins.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Callable

    Key = tuple[str, int, str]

_BUILTIN = "~"


class Cost:
    __slots__ = ("calls", "outer_calls", "own_seconds", "total_seconds")

    def __init__(self, calls: int = 0, outer_calls: int = 0, own: float = 0, total: float = 0):
        self.calls, self.outer_calls = calls, outer_calls
        self.own_seconds, self.total_seconds = max(own, 0.0), max(total, 0.0)

    def plus(self, other: Cost, times: int = 1) -> Cost:
        return Cost(
            self.calls + times * other.calls,
            self.outer_calls + times * other.outer_calls,
            self.own_seconds + times * other.own_seconds,
            self.total_seconds + times * other.total_seconds,
        )


def key_of(code: CodeType | str) -> Key:
    if isinstance(code, str):
        return (_BUILTIN, 0, code)
    return (code.co_filename, code.co_firstlineno, code.co_name)


def _add(costs: dict[Any, Cost], key: object, cost: Cost, times: int = 1) -> None:
    costs[key] = costs.get(key, Cost()).plus(cost, times)
    if costs[key].calls <= 0:
        del costs[key]


def _cost_of(entry: Any) -> Cost:
    outer_calls = entry.callcount - entry.reccallcount
    return Cost(entry.callcount, outer_calls, entry.inlinetime, entry.totaltime)


def _reached_from(start: Key, callees: dict[Key, list[Key]]) -> set[Key]:
    reached, pending = {start}, [start]
    while pending:
        new = set(callees.get(pending.pop(), ())) - reached
        reached |= new
        pending += new
    return reached


class Stats:
    """Calls that have ended. Functions with one key, as dataclass constructors have, are added."""

    def __init__(self, hidden: str) -> None:
        self.hidden = hidden, "<hotpickle>"
        self.rows: dict[Key, Cost] = {}
        self.edges: dict[tuple[Key, Key], Cost] = {}

    def is_ours(self, key: Key) -> bool:
        return key[0].startswith(self.hidden)

    def add(self, entries: list[Any], times: int = 1) -> None:
        """Takes a profiler's `getstats()`."""
        for entry in entries:
            caller = key_of(entry.code)
            _add(self.rows, caller, _cost_of(entry), times)
            for call in entry.calls or ():
                _add(self.edges, (caller, key_of(call.code)), _cost_of(call), times)

    def merge(self, other: Stats) -> None:
        for key, cost in other.rows.items():
            _add(self.rows, key, cost)
        for pair, cost in other.edges.items():
            _add(self.edges, pair, cost)

    def hide_own_calls(self) -> None:
        """Our time, with that of the builtins that we call, becomes our caller's own. A function
        that we wrap becomes its callee."""
        callers = {callee: caller for caller, callee in self.edges if self.is_ours(callee)}
        ours = [pair for pair in self.edges if self.is_ours(pair[0]) or self.is_ours(pair[1])]
        for caller, callee in sorted(ours, key=lambda pair: self.is_ours(pair[0])):
            cost, above = self.edges.pop((caller, callee)), callers.get(caller, caller)
            if not self.is_ours(caller):
                _add(self.rows, caller, Cost(own=cost.total_seconds))
            elif callee[0] == _BUILTIN:
                _add(self.rows, callee, cost, -1)
            elif not self.is_ours(callee) and not self.is_ours(above):
                _add(self.rows, above, Cost(own=cost.total_seconds), -1)
                _add(self.edges, (above, callee), cost)
        self.rows = {key: cost for key, cost in self.rows.items() if not self.is_ours(key)}

    def _neighbours(self, of_caller: bool) -> dict[Key, list[Key]]:
        found: dict[Key, list[Key]] = {key: [] for key in self.rows}
        for pair in self.edges:
            found.setdefault(pair[not of_caller], []).append(pair[of_caller])
        return found

    def total_reentered_calls(self) -> None:
        """A profiler totals only outermost calls, which may have begun before a nested run."""
        callees = self._neighbours(of_caller=True)
        for key, row in self.rows.items():
            if not row.outer_calls:
                beneath = (self.edges[key, each] for each in callees[key] if each != key)
                row.total_seconds = row.own_seconds + sum(edge.total_seconds for edge in beneath)
                row.outer_calls = row.calls

    def add_host(self, host: Key, seconds: float) -> None:
        """A profiler never sees the code that starts it, whose lines could then not be blamed.
        That made the calls that have no caller, unless it was left and resumed meanwhile."""
        if host in self.rows or self.is_ours(host):
            return
        callers, callees = self._neighbours(of_caller=False), self._neighbours(of_caller=True)
        own_seconds = seconds - sum(row.own_seconds for row in self.rows.values())
        for key, row in self.rows.items():
            edges = {caller: self.edges[caller, key] for caller in callers[key]}
            if (calls := row.calls - sum(edge.calls for edge in edges.values())) > 0:
                within = _reached_from(key, callees) if row.outer_calls < row.calls else set()
                others = sum(edges[each].total_seconds for each in edges if each not in within)
                own = row.own_seconds - sum(edge.own_seconds for edge in edges.values())
                self.edges[host, key] = Cost(
                    calls, calls, own, max(row.total_seconds - others, own)
                )
        self.rows[host] = Cost(1, 1, own_seconds, seconds - min(own_seconds, 0))

    def as_pstats(self, rename: Callable[[str], str]) -> dict[Key, Any]:
        """A row has its two counts in the opposite order to an edge."""
        names = {key: (rename(key[0]), key[1], key[2]) for key in self.rows}
        callers: dict[Key, dict[Key, Any]] = {key: {} for key in self.rows}
        for (caller, callee), cost in self.edges.items():
            if caller in callers and callee in callers:
                times = cost.own_seconds, cost.total_seconds
                callers[callee][names[caller]] = (cost.calls, cost.outer_calls, *times)
        return {
            names[key]: (
                cost.outer_calls,
                cost.calls,
                cost.own_seconds,
                cost.total_seconds,
                callers[key],
            )
            for key, cost in self.rows.items()
        }
