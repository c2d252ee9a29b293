"""Typed views of the command's JSON. A result's `data` has every field; these have the usual ones.

Shares are fractions of the profile's total, with `low <= share <= high`. Other costs are in the
profile's unit. None means that the input does not say.
"""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Optional, TypeVar, cast, get_args, get_origin

__all__ = [
    "Advice",
    "Category",
    "Change",
    "Finding",
    "Function",
    "Part",
    "Pickle",
    "PicklePath",
    "PickleType",
    "Portion",
    "Profile",
    "ProfileFinding",
    "Site",
]

Row = TypeVar("Row")


@dataclass(frozen=True)
class Part:
    name: str
    value: float
    share: float
    low: float
    high: float
    certainty: str


@dataclass(frozen=True)
class Site:
    path: str
    line: int
    code: str
    changed: bool
    others: int = 0  # further lines of the function that could be the call


@dataclass(frozen=True)
class Portion(Part):
    """The part of a category's cost that belongs to one function."""

    file: Optional[str]
    line: Optional[int]
    calls: Optional[int]
    site: Optional[Site]
    yours: bool = False
    named: Optional[str] = None  # "cause", "proven" or "possible"


@dataclass(frozen=True)
class Advice:
    id: str
    text: str
    unsafe: Optional[str]
    measured: Optional[str]


@dataclass(frozen=True)
class Category(Part):
    parts: list[Part]
    inside: list[Portion]
    blame: list[Portion]
    origins: list[Portion]
    advice: list[Advice]


@dataclass(frozen=True)
class Function:
    name: str
    file: Optional[str]
    line: Optional[int]
    module: Optional[str]
    kind: str
    category: Optional[str]
    self: Optional[float]
    total: Optional[float]
    calls: Optional[int]
    primitive_calls: Optional[int]
    yours: bool = False


@dataclass(frozen=True)
class ProfileFinding(Part):
    """A function to change, which `name` names. A pickle's findings are of another class."""

    kind: str
    file: Optional[str]
    line: Optional[int]
    yours: bool
    headline: str
    why: str
    site: Optional[Site]
    your_code: Optional[Portion]
    advice: list[Advice]


@dataclass(frozen=True)
class Profile:
    unit: str
    event: Optional[str]
    evidence: str
    total: float
    samples: Optional[int]
    verdict: str
    categories: list[Category]
    functions: list[Function]
    findings: list[ProfileFinding] = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    name: str
    before: float
    after: float
    delta: float


@dataclass(frozen=True)
class PickleType:
    name: str
    count: int
    self_bytes: int
    total_bytes: int


@dataclass(frozen=True)
class PicklePath:
    path: str
    count: int
    bytes: int


@dataclass(frozen=True)
class Finding:
    id: str
    message: str
    saves_bytes: Optional[int]


@dataclass(frozen=True)
class Pickle:
    path: str
    container: Optional[str]
    bytes: int
    streams: int
    protocol: int
    opcodes: int
    types: list[PickleType]
    paths: list[PicklePath]
    findings: list[Finding]


def _convert(kind: Any, value: Any) -> Any:
    if value is None:
        return None
    if get_origin(kind) is list:
        return [_convert(get_args(kind)[0], item) for item in value]
    if get_args(kind):  # Optional
        return _convert(get_args(kind)[0], value)
    if isinstance(kind, type) and is_dataclass(kind):
        given = (each for each in fields(kind) if each.name in value)
        return kind(**{each.name: _convert(each.type, value[each.name]) for each in given})
    return value


def _typed(kind: type[Row], rows: list[Any]) -> list[Row]:
    return cast("list[Row]", [_convert(kind, row) for row in rows])
