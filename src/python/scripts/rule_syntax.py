"""What the sections of a rule file mean; rules/data/README.md describes them.

A user's rules pass through here when they are read, and the built-in ones when hotpickle is built.
A section becomes the fields of its struct in rules/rules.h.
"""

from __future__ import annotations

import hotpickle_hook_syntax as hooks
from hotpickle_rule_values import Mistake, flag, items, listing, name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Union

    Pattern = dict[str, Union[str, bool]]  # the fields of a struct hp_pattern
    Value = Union[str, bool, list[Pattern]]
    Fields = dict[str, Value]

MAX_TEXT_BYTES = 400
TIERS = ("specific", "general", "last-resort")


def glob(value: str) -> str:
    """People reach for regular expressions, which would match nothing and say nothing."""
    value = value.replace("|\n", "|").replace("\n", "|")
    if any(sign in value for sign in "^\\?") or value.endswith("$"):
        raise Mistake(f"'{value}' is not a pattern: only * and | are special, and paths use /")
    if not all(value.split("|")):
        raise Mistake(f"'{value}' has an empty alternative")
    return value


def text(value: str) -> str:
    if len(value.encode()) > MAX_TEXT_BYTES:
        raise Mistake(f"advice must fit a report: at most {MAX_TEXT_BYTES} bytes")
    return value.replace("\n", " ")


def color(value: str) -> str:
    if len(value) != 7 or value[0] != "#" or value[1:].strip("0123456789abcdefABCDEF"):
        raise Mistake(f"'{value}' is not a colour such as #3b8cf0")
    return value


def tier(value: str) -> str:
    if value not in TIERS:
        raise Mistake(f"a tier is {listing(TIERS, 'or')}, not '{value}'")
    return value


def pattern(line: str) -> Pattern:
    head, *conditions = line.split(", ")
    file, separator, function = head.partition(".py:")
    found: Pattern = {"name": glob(head)}
    if separator:
        found = {"file": glob(f"{file}.py"), "name": glob(function)}
    elif head.startswith("*:"):
        found = {"name": glob(head[2:]), "anywhere": True}
    elif head.endswith(".py"):
        raise Mistake(f"'{head}' names no function; {head}:* stands for all of them")
    for condition in conditions:
        if separator and condition == "stripped":
            found["witness"] = "*"
        elif separator and condition.startswith("stripped with ") and ".py:" in condition:
            found["witness"] = glob(condition.removeprefix("stripped with "))
        elif not separator and condition.startswith("in "):
            found["module"] = glob(condition.removeprefix("in "))
        else:
            allowed = "'stripped' or 'stripped with FILE:FUNCTION'" if separator else "'in OBJECT'"
            raise Mistake(f"after '{head}' comes {allowed}, not '{condition}'")
    return found


def patterns(value: str) -> list[Pattern]:
    return [pattern(line) for line in items(value)]


def finish_rule(section: str, fields: Fields) -> None:
    fields.setdefault("category", section)
    keys = {"function": "name", "file": "file", "module": "module"}
    plain: Pattern = {field: str(fields.pop(key)) for key, field in keys.items() if key in fields}
    if "file" in plain and "module" in plain:
        raise Mistake(
            "a Python function has a file and a native one has a module, so none has both; "
            "write two rules"
        )
    more = [{**plain, "anywhere": True}] if plain else []
    if ("builtin" in fields) != bool(fields.keys() & {"source", "hidden_in", "callbacks"}):
        raise Mistake("builtin goes with source, hidden-in or callbacks")
    if "builtin" in fields:
        more.append({"name": glob(str(fields["builtin"]))})
    if more:
        written = fields.get("match", [])
        assert isinstance(written, list)
        fields["match"] = more + written
    if not fields.keys() & {"match", "when"}:
        raise Mistake("it needs a function, a file or a module to match")
    name(str(fields["category"]))


def finish_category(section: str, fields: Fields) -> None:
    fields["name"] = name(section)
    if ("call" in fields) != ("calls" in fields):
        raise Mistake("it needs both call and calls, or neither")
    if not fields.pop("uncounted", False):
        for field, usual in (("call", "call"), ("calls", "calls"), ("inner_calls", "inner calls")):
            fields.setdefault(field, usual)


def finish_advice(section: str, fields: Fields) -> None:
    fields["id"] = name(str(fields.get("id", section)))
    fields.setdefault("tier", TIERS[0])
    if "category" not in fields or ("text" not in fields and fields["id"] == section):
        raise Mistake("it needs a category, and a text or the id of earlier advice")
    if "signs" in fields and "callers" in fields:
        raise Mistake("it can have signs or callers, but not both")


KEYS: dict[str, dict[str, Callable[[str], Value]]] = {
    "rule": {
        "category": name,
        "part": name,
        "function": glob,
        "file": glob,
        "module": glob,
        "match": patterns,
        "called-by": patterns,
        "not-called-by": patterns,
        "when": name,
        "builtin": text,
        "source": glob,
        "hidden-in": patterns,
        "callbacks": patterns,
        "also-called-by": patterns,
        "lines-only": flag,
        "advice": text,
    },
    "category": {
        "activity": text,
        "call": text,
        "calls": text,
        "inner-calls": text,
        "counts": patterns,
        "operation": name,
        "performs": patterns,
        "uncounted": flag,
        "color": color,
        "finding": name,
        "set-up": flag,
        "idle": flag,
        "runs-modules": flag,
        "seen-by-tracer": flag,
        "native-only": flag,
        "shown-by": text,
    },
    "advice": {
        "id": name,
        "category": glob,
        "tier": tier,
        "signs": patterns,
        "callers": patterns,
        "beneath": patterns,
        "shows": patterns,
        "often": patterns,
        "through": patterns,
        "needs": patterns,
        "unless": patterns,
        "absent": patterns,
        "when": str,
        "text": text,
        "avoid": text,
        "measured": text,
    },
    "hook": hooks.KEYS,
}
FINISH = {
    "rule": finish_rule,
    "category": finish_category,
    "advice": finish_advice,
    "hook": hooks.finish,
}
FOR_TESTS = ("example", "look-alike")


def fields_of(kind: str, section: str, table: dict[str, str]) -> Fields:
    fields: Fields = {}
    for key, value in table.items():
        try:
            if key not in KEYS[kind] and key not in FOR_TESTS:
                known = listing((*KEYS[kind], *FOR_TESTS), "and")
                raise Mistake(f"its keys are {known}, not '{key}'")
            if not value:
                raise Mistake(f"'{key}' is empty")
            if key in KEYS[kind]:
                fields[key.replace("-", "_")] = KEYS[kind][key](value)
        except Mistake as mistake:
            mistake.key = key
            raise
    FINISH[kind](section, fields)
    return fields
