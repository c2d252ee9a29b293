"""What the keys of a hook's section mean; rules/data/HOOKS.md describes them.

A value is only a path to something, never code, so a rule file cannot make a program do anything.
The C code passes the result on unread, to inside/scripts/hooks.py.
"""

from __future__ import annotations

import marshal

from hotpickle_rule_values import Mistake, flag, items, listing, name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

MAX_STEPS = 8  # as in inside/hooks/values.c
PLAIN_MARSHAL = 2  # which every Python reads


def is_dotted(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def version(text: str) -> tuple[int, ...]:
    if not all(part.isdigit() for part in text.split(".")):
        raise Mistake(f"'{text}' is not a version such as 3.1")
    return tuple(map(int, text.split(".")))


def targets_in(line: str) -> Iterator[tuple[Any, ...]]:
    head, *conditions = line.split(", ")
    limits: dict[str, tuple[int, ...]] = {"from": (), "before": ()}
    for word, _, number in (condition.partition(" ") for condition in conditions):
        if word not in limits:
            raise Mistake(f"after '{head}' comes 'from VERSION' or 'before VERSION', not '{word}'")
        limits[word] = version(number)
    modules, _, path = head.partition(":")
    owner, dot, functions = path.rpartition(".")
    for module in modules.split("|"):
        for function in functions.split("|"):
            if not is_dotted(module) or not is_dotted(owner + dot + function):
                raise Mistake(f"'{head}' is not a target such as shop.mail:Client.send|send_many")
            if module == "__main__":
                raise Mistake("a target must be in a module that is imported, not in the script")
            yield module, owner + dot + function, *limits.values()


def targets(value: str) -> tuple[Any, ...]:
    return tuple(target for line in items(value) for target in targets_in(line))


def path(text: str) -> tuple[Any, ...]:
    """The root, and then for each step whether it is an attribute, and its key."""
    if len(text) > 1 and text[0] == text[-1] == "'":
        return (text[:-1],)
    root, *rest = text.replace("[", "\0[").split("\0")
    root, *attributes = root.split(".")
    steps: list[tuple[bool, Any]] = [(True, attribute) for attribute in attributes]
    for part in rest:
        key, closed, after = part[1:].partition("]")
        quoted = len(key) > 1 and key[0] == key[-1] == "'"
        if not closed or after[:1] not in ("", ".") or not (quoted or key.isdigit()):
            raise Mistake(f"in '{text}', brackets must have a number or a word in single quotes")
        steps.append((False, key[1:-1] if quoted else int(key)))
        steps += [(True, attribute) for attribute in after.split(".")[1:]]
    names = [key for is_attribute, key in steps if is_attribute] + [root] * (not root.isdigit())
    if not all(map(str.isidentifier, names)) or len(steps) > MAX_STEPS:
        raise Mistake(f"'{text}' is not a path such as self.scope['path'] or result[0]")
    return int(root) if root.isdigit() else root, *(word for step in steps for word in step)


def paths(value: str) -> tuple[Any, ...]:
    return tuple(path(text.strip()) for text in value.replace("\n", " ").split("|"))


def condition(value: str) -> tuple[Any, ...]:
    negated = value.startswith("not ") or " is not " in value
    left, _, right = value.removeprefix("not ").replace(" is not ", " is ").partition(" is ")
    return paths(left), paths(right) if right else (), negated


def one_of(*words: str) -> Callable[[str], str]:
    def check(value: str) -> str:
        if value not in words:
            raise Mistake(f"it is {listing(words, 'or')}, not '{value}'")
        return value

    return check


KEYS: dict[str, Callable[[str], Any]] = {
    "target": targets,
    "if": condition,
    "at": one_of("start", "end"),
    "counts": name,
    "hides": name,
    "payload": paths,
    "file": flag,
    "passes-on": paths,
    "moves": paths,
    "request": one_of("route", "task", "test", "start-up"),
    "server": flag,
    "name": paths,
    "method": paths,
    "path": paths,
    "route": paths,
    "pattern": flag,
    "prefix": paths,
    "router": one_of("django", "flask", "starlette"),
    "routes": paths,
    "body": paths,
    "resumes": paths,
    "until-closed": flag,
    "closes": paths,
    "hands-over": paths,
    "takes-over": paths,
    "receives": paths,
    "runs": paths,
    "queue": paths,
    "decodes": flag,
    "runs-loop": paths,
    "awaits": paths,
    "starts-task": paths,
    "greenlets": flag,
}

# A key that only says more about another.
BELONGS_TO = {
    "counts": ("payload", "file", "passes-on"),
    "request": ("server", "name", "method", "path"),
    "route": ("pattern",),
    "router": ("routes",),
    "resumes": ("until-closed",),
}
NEEDS = {"route": ("method", "path"), "task": ("name",), "test": ("name",)}


def finish(section: str, parsed: dict[str, Any]) -> None:
    """Leaves the two fields of struct hp_hook_rule."""
    fields = {key.replace("_", "-"): value for key, value in parsed.items() if value is not False}
    details = {detail: key for key, listed in BELONGS_TO.items() for detail in listed}
    for detail in fields.keys() & details.keys():
        if details[detail] not in fields:
            raise Mistake(f"'{detail}' goes with '{details[detail]}'")
    needed = (
        "target",
        *NEEDS.get(fields.get("request", ""), ()),
        *["routes"] * ("router" in fields),
    )
    for key in needed:
        if key not in fields:
            raise Mistake(f"it needs '{key}'")
    if not fields.keys() - details.keys() - {"target", "if", "at", "queue"}:
        raise Mistake("it needs something to do, such as 'counts' or 'request'")
    listed = fields.pop("target")
    encoded = marshal.dumps((name(section), listed, fields), PLAIN_MARSHAL).hex()
    parsed.clear()
    parsed.update(
        name=section, setting=" ".join([*dict.fromkeys(row[0] for row in listed), encoded])
    )
