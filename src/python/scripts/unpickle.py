"""Loads a pickled profile that the C walker has vetted. Nothing it names is imported or called.

It adds these records:

    stats        a marshalled stats dictionary
    total        the total seconds of a table of functions
    function     file, line, name, own seconds, cumulative seconds, calls, primitive calls
    line         file, line of the definition, name, line, seconds, hits
    allocations  bytes, then a file and a line for each frame, outermost first
"""

from __future__ import annotations

import _pickle
import io
import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hotpickle_records import Records

    Record = tuple[Any, ...]


class StandIn:
    """Takes the place of every class and function, and only remembers the state it is given."""

    state: Any = None

    def __init__(self, *arguments: object, **keywords: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        self.state = state

    def __setitem__(self, key: object, value: object) -> None:
        """yappi's entries are dicts as well, repeating their attributes."""


class Loader(_pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        # BUILD on the class itself fails, for want of `self`, so no file can alter it.
        return StandIn


def attribute(instance: object, name: str) -> Any:
    if type(instance) is not StandIn:
        raise TypeError(f"something other than an object where {name} should be")
    return instance.state[name]


def plain(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise TypeError(f"something other than {types[0].__name__} in a row")
    return value


class Converter:
    """Shared references let a small file describe endless rows, so work is charged to its size."""

    def __init__(self, size: int) -> None:
        self.steps_left = 4 * size
        self.characters_left = 1000 * size

    def each(self, items: Any) -> Any:
        self.steps_left -= len(plain(items, list, tuple, dict))
        if self.steps_left < 0:
            raise TypeError("more rows than its size can account for")
        return items.items() if type(items) is dict else items

    def text(self, value: object) -> str:
        self.characters_left -= len(plain(value, str))
        if self.characters_left < 0:
            raise TypeError("more text than its size can account for")
        return str(value).replace("\0", "\N{REPLACEMENT CHARACTER}")

    def key(self, key: Any) -> tuple[str, int, str]:
        file, line, name = key
        return self.text(file), plain(line, int), self.text(name)

    def stats(self, stats: Any) -> Iterator[Record]:
        rows: dict[object, object] = {}
        for key, row in self.each(plain(stats, dict)):
            if key == ("__sampled__",):
                rows[key] = True
                continue
            primitive, calls, own, total, callers = row
            edges = {self.key(caller): edge_of(edge) for caller, edge in self.each(callers)}
            rows[self.key(key)] = (*numbers(primitive, calls, own, total), edges)
        yield "stats", marshal.dumps(rows)

    def ystat(self, entries: Any) -> Iterator[Record]:
        """yappi lists a function once per thread, and with its callees rather than its callers."""
        rows: dict[tuple[str, int, str], Any] = {}
        callers: dict[tuple[str, int, str], Any] = {}
        for entry in self.each(attribute(entries, "_as_list")):
            key = self.add_entry(rows, entry)
            for child in self.each(attribute(attribute(entry, "children"), "_as_list")):
                self.add_entry(callers.setdefault(self.entry_key(child), {}), child, key)
        stats = {
            key: (primitive, calls, own, total, callers.get(key, {}))
            for key, (calls, primitive, own, total) in rows.items()
        }
        yield "stats", marshal.dumps(stats)

    def entry_key(self, entry: object) -> tuple[str, int, str]:
        return self.key([attribute(entry, name) for name in ("module", "lineno", "name")])

    def add_entry(self, sums: Any, entry: object, key: Any = None) -> Any:
        key = key or self.entry_key(entry)
        more = numbers(*(attribute(entry, n) for n in ("ncall", "nactualcall", "tsub", "ttot")))
        sums[key] = tuple(a + b for a, b in zip(sums.get(key, (0, 0, 0.0, 0.0)), more))
        return key

    def stats_profile(self, profile: object) -> Iterator[Record]:
        yield "total", *numbers(attribute(profile, "total_tt"))
        for name, row in self.each(attribute(profile, "func_profiles")):
            calls, _, primitive = self.text(attribute(row, "ncalls")).partition("/")
            key = self.key((attribute(row, "file_name"), attribute(row, "line_number"), name))
            times = numbers(attribute(row, "tottime"), attribute(row, "cumtime"))
            yield "function", *key, *times, float(calls), float(primitive or calls)

    def lprof(self, stats: object) -> Iterator[Record]:
        tick_seconds = plain(attribute(stats, "unit"), float)
        for key, lines in self.each(attribute(stats, "timings")):
            for row in self.each(lines):
                line, hits, ticks = numbers(*self.each(row))
                yield "line", *self.key(key), line, ticks * tick_seconds, hits

    def tracemalloc(self, snapshot: object) -> Iterator[Record]:
        stacks: dict[int, Any] = {}
        for trace in self.each(attribute(attribute(snapshot, "traces"), "_traces")):
            if plain(trace[1], int) < 0:
                raise TypeError("an allocation of negative size")
            stacks.setdefault(id(trace[2]), [0, trace[2]])[0] += trace[1]
        for size, frames in stacks.values():
            places = [(self.text(file), *numbers(line)) for file, line in self.each(frames)]
            yield "allocations", size, *(field for place in reversed(places) for field in place)

    def records(self, format_name: str, value: Any) -> Iterator[Record]:
        if format_name == "pstats-pickle":
            return self.stats(value if type(value) is dict else attribute(value, "stats"))
        if format_name == "ystat":
            return self.ystat(value[0])
        if format_name == "stats-profile":
            return self.stats_profile(value)
        return self.lprof(value) if format_name == "lprof" else self.tracemalloc(value)


def numbers(*values: object) -> tuple[Any, ...]:
    return tuple(plain(value, float, int) for value in values)


def edge_of(edge: Any) -> object:
    if type(edge) is int:
        return edge
    calls, primitive, own, total = edge
    return numbers(calls, primitive, own, total)


class Buffered(io.BufferedReader):
    """With everything in one buffer, frames cannot make the unpickler read differently from the
    walker that vetted it. A damaged one may ask for terabytes, which would be allocated first."""

    def __init__(self, data: bytes) -> None:
        self.most = len(data) + 1
        super().__init__(io.BytesIO(data), self.most)

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size and min(size, self.most))


def load(out: Records, data: bytes, format_name: str, streams: int, shares_memo: bool) -> None:
    file = Buffered(data)
    converter = Converter(len(data))
    loader = None
    for _ in range(streams):
        start = file.tell()
        if not loader or not shares_memo:
            loader = Loader(file, fix_imports=False, encoding="utf-8", errors="replace")
        try:
            for record in converter.records(format_name, loader.load()):
                out.add(*record)
        except MemoryError:
            raise
        except Exception as error:  # damaged data raises all kinds
            cause = f"it lacks {error}" if type(error) is KeyError else error
            raise ValueError(f"byte {start}: the pickled profile is damaged: {cause}") from None
