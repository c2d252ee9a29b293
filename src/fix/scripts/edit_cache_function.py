"""A function of the user's that only computes, and gets the same arguments again, is cached."""

from __future__ import annotations

import ast
import types
from typing import Any

from hotpickle_facts import Call, Facts
from hotpickle_patch import MOST_CACHED, Patch, Site
from hotpickle_purity import Purity
from hotpickle_sharing import require_unchanged
from hotpickle_values import CONTAINERS, Shape, children, name_of

ID = "cache-function"
SHARES = "result"
KEYS = (str, bytes, int, bool, float, type(None))
EXAMPLE = """
def divisors(number):
    return tuple(n for n in range(1, number + 1) if number % n == 0)

result = [divisors(20_000 + n % 3) for n in range(200)]
"""


def fits(site: Site) -> bool:
    is_function = isinstance(site.node, ast.FunctionDef)
    return is_function and not Purity(site.project, site.node).objection


def is_key(value: object) -> bool:
    """The cache tells 1 from 1.0 and True, but not inside a tuple."""
    if type(value) is tuple:
        return all(type(item) in (str, bytes, int) for item in value)
    return type(value) in KEYS and repr(value) != "-0.0"


def variables(function: Any) -> dict[str, Any]:
    """The module's variables that it may read, also through the module's other functions."""
    found: dict[str, Any] = {}
    waiting = [function.__code__]
    while waiting:
        code = waiting.pop()
        waiting += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
        for name in set(code.co_names) & function.__globals__.keys() - found.keys():
            value = found[name] = function.__globals__[name]
            if isinstance(value, types.FunctionType):
                value = getattr(value, "__wrapped__", value)
                waiting += [value.__code__] * (value.__globals__ is function.__globals__)
    return found


def holds_code(value: Any, parts: list[Any]) -> bool:
    inside = (
        item for part in (value, *parts) if type(part) in CONTAINERS for item in children(part)
    )
    return any(map(callable, inside))


def before(call: Call, facts: Facts) -> None:
    if len(facts.all("inputs")) > MOST_CACHED:
        facts.note(ID, "it gets too many distinct arguments")
    for given in (*call.args, *call.kwargs.values()):
        if not is_key(given):
            facts.note(ID, f"its argument, a {name_of(type(given))}, is no safe key for a cache")
    for name, value in variables(call.function).items() if facts.count("calls") == 1 else ():
        shape = Shape(value)
        is_made = isinstance(value, types.FunctionType) and value.__name__ != name
        if shape.kinds - CONTAINERS or is_made or holds_code(value, shape.parts):
            facts.note(ID, f"it uses {name}, which is more than plain data")


def propose(site: Site) -> Patch:
    leaves = site.repeated()
    site.require_no("unsteady")
    passed = require_unchanged(site, "the result")
    patch = Patch(
        site,
        f"{site.node.name} has no effects, and the same arguments always give the same result.",
        f"Its arguments are always hashable, and no other run changes its result.{passed}",
        leaves + 0.05,  # where they save about the same, an edit of one call inside assumes less
        compared=True,
    )
    size = site.cache_size(len(site.facts.all("inputs")))
    typed = ", typed=True" if any(isinstance(n, ast.arg) for n in ast.walk(site.node.args)) else ""
    patch.insert(
        site.node.lineno, f"@{patch.name('functools', 'lru_cache')}(maxsize={size}{typed})\n"
    )
    return patch
