"""What one file says about one call, as words that advice can ask for (rules/data/README.md).

Whether a value is changed takes more files and more imports, so changes.py is asked apart.
"""

import _ast as ast

from hotpickle_known import FRESH_CALLS, TEXT_MAKERS
from hotpickle_syntax import (
    LOOPS,
    UNPARSABLE,
    Module,
    ancestors,
    assigned,
    below,
    last_name,
    module_of,
    parent,
    parse,
    scope_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LITERALS = (ast.Constant, ast.Dict, ast.List, ast.Tuple, ast.Set)
latest: "dict[bytes, Module]" = {}  # a report asks about the same call several times


def indexed(data: bytes) -> Module:
    module = latest.get(data) or Module(parse(data))
    latest.clear()
    latest[data] = module
    return module


def loops_of(node: "Any") -> "list[Any]":
    return [outer for outer in ancestors(node) if isinstance(outer, LOOPS)]


def value_of(node: "Any") -> "Any":
    """For a variable, what it is set to if that happens in just one place, and otherwise None."""
    if not isinstance(node, ast.Name):
        return node
    found = module_of(node).bound_by(node.id, scope_of(node))
    return assigned(found[0]) if len(found) == 1 else None


def is_fresh(given: "Any") -> bool:
    """Whether it was made for this one copy, and nothing else can reach any part of it."""
    module, scope, value = module_of(given), scope_of(given), value_of(given)
    if isinstance(given, ast.Name):
        local = value and scope_of(value) is scope is module.owner(given.id, scope)
        alone = local and scope is not module.tree and module.uses(given.id, scope) == [given]
        if not alone or loops_of(value) != loops_of(given) or shares_target(value):
            return False
    if isinstance(value, ast.Call):
        is_response = last_name(value.func) == "json" and "json" not in defined(module)
        return is_response or module.dotted(value.func) in FRESH_CALLS
    return all(isinstance(node, LITERALS) for node in below(value))


def shares_target(value: "Any") -> bool:
    return (
        isinstance(parent(value), ast.NamedExpr) or len(getattr(parent(value), "targets", "")) > 1
    )


def defined(module: Module) -> "set[str]":
    return {getattr(scope, "name", "") for scope in module.bodies}


def is_constant(given: "Any") -> bool:
    value = value_of(given)
    if not isinstance(given, ast.Name):
        return isinstance(given, ast.Constant)
    # A file or a bytearray has different contents each time.
    is_text = not isinstance(value, ast.Call) or last_name(value.func) in TEXT_MAKERS
    return value is not None and scope_of(value) is module_of(given).tree and is_text


def is_built(given: "Any") -> bool:
    """Whether the text is put together for this call."""
    value = value_of(given)
    if value is None or scope_of(value) is not scope_of(given):
        return False
    if isinstance(value, ast.Call):
        return last_name(value.func) in ("format", "join")
    varies = any(isinstance(node, ast.Name) for node in below(value))
    return isinstance(value, (ast.JoinedStr, ast.BinOp)) and varies


def is_iso(given: "Any") -> bool:
    """Whether a format for strptime is known to be one that fromisoformat reads alike.

    A literal Z is not: strptime drops it, and fromisoformat makes the time aware.
    """
    value = value_of(given)
    rest = str(value.value) if isinstance(value, ast.Constant) else ""
    if not rest.startswith("%Y-%m-%d"):
        return False
    for part in ("%Y-%m-%d", "T%H", " %H", ":%M", ":%S", ".%f", "%z"):
        rest = rest.removeprefix(part)
    return not rest


def describe(data: bytes, line: int, names: "list[str]") -> "tuple[list[str], Any, int]":
    """For the call of `names` on that line: the facts, its first argument, and its place among the
    file's nodes if it matters whether its result is changed."""
    try:
        module = indexed(data)
    except UNPARSABLE:
        return [], None, 0
    found = [node for name in names for node in module.named.get(name, ())]
    found = [n for n in found if n.end_lineno == line and getattr(parent(n), "func", None) is n]
    if len(found) != 1 or not parent(found[0]).args:
        return [], None, 0
    name, call = last_name(found[0]), parent(found[0])
    given, followed = call.args[0], False
    facts = ["built"] if is_built(given) else []
    if name == "strptime" and not is_iso(call.args[-1]):
        facts.append("other-format")
    elif name == "deepcopy" and getattr(given, "id", "") == "self":
        # A method that returns the copy as it is promises its callers a deep one.
        facts += [] if isinstance(parent(call), ast.Return) else ["self"]
    elif name == "deepcopy":
        followed = not is_fresh(given)
        facts += [] if followed else ["fresh"]
    elif "load" in name and is_constant(given):
        followed = scope_of(call) is not module.tree or bool(loops_of(call))
        facts += ["constant"] if followed else []
    return facts, given, module.nodes.index(call) if followed else 0
