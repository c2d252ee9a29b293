"""Looks at the program's values without running any of their code, and mostly at the speed of C."""

from __future__ import annotations

import gc
import pickle
import re
import types
from collections import OrderedDict, deque
from enum import Enum
from functools import cache
from hashlib import blake2b
from itertools import chain, compress
from typing import Any

SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...)})
FROZEN = frozenset({tuple, frozenset})
CONTAINERS = frozenset({dict, list, set, bytearray}) | FROZEN
HAVE_ITEMS = (*CONTAINERS, deque, str, int, float, bytes)
NAMED = (type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)
# Values of these modules' classes cannot change, and their repr says all about them.
UNCHANGING = re.compile(
    r"(datetime|decimal|fractions|uuid|pathlib|zoneinfo|typing|typing_extensions|annotationlib)\b"
    r"|re\.(Pattern|Match)$|inspect\.(Signature|Parameter)$|types\.(GenericAlias|UnionType)$"
    r"|dateutil\.tz\."
)
HOOKS = (
    *("__deepcopy__", "__copy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"),
    *("__getnewargs__", "__getnewargs_ex__", "__new__", "__del__", "__getattr__", "__setitem__"),
    "__getattribute__",
)
KNOWN_BASES = ("builtins", "collections", "typing", "abc", "types")
ADDRESS = re.compile(r" at 0x[0-9a-f]+")
HEAP_TYPE = 1 << 9
MOST_BYTES = 1 << 27  # without its memo, pickle can blow a shared structure up without end
WORD = (1 << 64) - 1

atoms: set[type] = set(SCALARS)
composites: set[type] = set(CONTAINERS)


def name_of(kind: Any) -> str:
    module = str(getattr(kind, "__module__", "")).replace("__mp_main__", "__main__")
    return f"{module}.{getattr(kind, '__qualname__', kind.__name__)}".removeprefix("builtins.")


def is_atom(kind: type) -> bool:
    if kind not in atoms and kind not in composites:
        unchanging = issubclass(kind, (*NAMED, Enum)) or UNCHANGING.match(name_of(kind))
        (atoms if unchanging else composites).add(kind)
    return kind in atoms


def oddity(kind: type) -> str:
    """Why a copy of such an object may be more than its attributes; empty if it cannot be."""
    if kind in CONTAINERS or kind in (OrderedDict, deque, types.SimpleNamespace):
        return ""
    if name_of(kind) in ("collections.defaultdict", "collections.Counter"):
        return ""
    for base in kind.__mro__:
        if base in CONTAINERS or base in SCALARS or (base is object and kind is not object):
            continue
        if not base.__flags__ & HEAP_TYPE or "__module__" not in vars(base):
            return f"{name_of(kind)}, whose state cannot be seen"
        is_record = "_fields" in vars(base) and issubclass(base, tuple)
        hooks = [hook for hook in HOOKS if hook in vars(base)]
        if hooks and not is_record and base.__module__ not in KNOWN_BASES:
            return f"{name_of(kind)}, which has its own {hooks[0]}"
    return ""


@cache
def slots_of(kind: Any) -> list[tuple[str, Any]]:
    found = (item for base in kind.__mro__ for item in vars(base).items())
    return [
        (name, slot)
        for name, slot in found
        if (type(slot) is types.MemberDescriptorType and name != "__weakref__")
        or (type(slot) is types.GetSetDescriptorType and name == "__dict__")
    ]


def attributes(value: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    kind: Any = type(value)
    for name, slot in slots_of(kind):
        try:
            held = slot.__get__(value)
        except (AttributeError, TypeError):
            continue
        found.update(held if name == "__dict__" else {name: held})
    return found


def items(value: Any) -> list[Any]:
    """What a container holds, or an object of a subclass of one."""
    kind = type(value)  # isinstance would ask a proxy for its class
    if not issubclass(kind, HAVE_ITEMS):
        return []
    for base in (OrderedDict, dict):
        if issubclass(kind, base):
            return list(chain.from_iterable(base.items(value)))
    kinds: tuple[Any, ...] = (list, tuple, set, frozenset, deque, bytearray)
    for base in kinds:
        if issubclass(kind, base):
            return list(base.__iter__(value))
    return [base.__repr__(value) for base in (str, int, float, bytes) if isinstance(value, base)]


def children(value: Any) -> list[Any]:
    return items(value) + ([] if type(value) in CONTAINERS else list(attributes(value).values()))


def describe(atom: Any) -> str:
    if isinstance(atom, NAMED):
        return name_of(atom)
    if isinstance(atom, Enum):
        return f"{name_of(type(atom))}.{atom._name_}"
    if isinstance(atom, re.Match):
        return repr((atom.re.pattern, atom.re.flags, atom.regs, atom.group()))
    if isinstance(atom, re.Pattern):
        return repr((atom.pattern, atom.flags))
    return repr(atom) if type(atom) in SCALARS else ADDRESS.sub("", repr(atom))


class Digester(pickle.Pickler):
    unseen = 0  # objects so far that show nothing of their state, such as generators

    def reducer_override(self, value: Any) -> Any:
        if value is str:
            return NotImplemented
        if is_atom(type(value)):
            return str, (describe(value),)
        state = items(value), attributes(value), buffer_of(value)
        Digester.unseen += not any(state) and not type(value).__flags__ & HEAP_TYPE
        return str, (name_of(type(value)),), state


def buffer_of(value: Any) -> bytes:
    try:
        return memoryview(value).tobytes()
    except (TypeError, ValueError, BufferError):
        return b""


class Sink:
    def __init__(self, room: float) -> None:
        self.hash, self.room = blake2b(digest_size=8), room

    def write(self, data: bytes) -> None:
        self.hash.update(data)
        self.room -= len(data)
        if self.room < 0:
            raise ValueError


def content(value: Any) -> int:
    """The same number for the same types, contents and order. 1, 1.0 and True all differ."""
    if is_atom(type(value)):
        return hash((type(value).__name__, describe(value)))
    try:
        return digest(value, remember=False)
    except (ValueError, RecursionError):  # it contains itself
        return digest(value, remember=True)


def digest(value: Any, remember: bool) -> int:
    sink = Sink(float("inf") if remember else MOST_BYTES)
    pickler = Digester(sink, 5)
    pickler.fast = not remember
    pickler.dump(value)
    return int.from_bytes(sink.hash.digest(), "little")


class Shape:
    """The parts of a value that can change, level by level, and which of them are shared."""

    def __init__(self, value: Any) -> None:
        self.parts: list[Any] = []
        self.kinds: set[type] = set()
        self.sharing: list[tuple[int, int]] = []  # a reference's number, and the part it repeats
        self.levels = 0
        seen: dict[int, Any] = {}
        level = [] if is_atom(type(value)) else [value]
        depth = 0
        while level:
            depth += 1
            level = self.without_repeats(level, seen)
            kinds = set(map(type, level))
            self.kinds |= kinds
            changing = [p for p in level if type(p) not in FROZEN] if kinds & FROZEN else level
            self.parts += changing
            self.levels = depth if changing else self.levels
            if kinds <= CONTAINERS:
                below = gc.get_referents(*level)
            else:
                below = list(chain.from_iterable(map(children, level)))
            types_below = list(map(type, below))
            wanted = {kind for kind in set(types_below) if not is_atom(kind)}
            level = list(compress(below, map(wanted.__contains__, types_below)))

    def without_repeats(self, level: list[Any], seen: dict[int, Any]) -> list[Any]:
        fresh = dict(zip(map(id, level), level))
        if len(fresh) == len(level) and seen.keys().isdisjoint(fresh):
            seen.update(fresh)
            return level
        numbers = {id(part): number for number, part in enumerate(self.parts)}
        kept, count = [], len(self.parts)
        for part in level:
            changes = type(part) not in FROZEN
            if id(part) not in seen:
                seen[id(part)] = part
                kept.append(part)
                if changes:
                    numbers[id(part)], count = count, count + 1
            elif changes:
                self.sharing.append((count, numbers[id(part)]))
        return kept


def fingerprint(value: Any) -> int:
    """Types, contents and sharing."""
    if is_atom(type(value)):
        return hash((content(value),))
    return hash((content(value), *Shape(value).sharing))


def keys_of(shape: Shape) -> tuple[set[str], set[str]]:
    """The keys and attribute names that lead to what cannot change, and those that lead on."""
    ends: set[str] = set()
    ways: set[str] = set()
    for part in shape.parts:
        named = {} if type(part) in CONTAINERS else attributes(part)
        for key, held in chain(named.items(), dict.items(part) if isinstance(part, dict) else ()):
            if type(key) is str:
                (ends if is_atom(type(held)) and held is not None else ways).add(key)
    return ends, ways


def shown(value: Any) -> str:
    text = describe(value) if is_atom(type(value)) else f"a {name_of(type(value))}"
    return text if len(text) <= 100 else text[:97] + "..."
