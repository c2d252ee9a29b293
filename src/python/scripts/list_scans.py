"""Finds a line that walks or copies a whole list each time it runs. The source is never run.

None of these makes a call, so a profiler charges them to the function as a whole.
"""

import _ast as ast

from hotpickle_call_facts import indexed
from hotpickle_call_site import Source, walk
from hotpickle_syntax import UNPARSABLE, Module, assigned, last_name, module_of, parent, scope_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hotpickle_records import Records

LIST_MAKERS = ("list", "sorted", "split", "splitlines", "readlines")
GROWERS = ("append", "extend", "insert")
SHORT_LIST = 20


def kind(node: "Any") -> str:
    return type(node).__name__


def name_of(node: "Any") -> str:
    return str(node.id) if kind(node) == "Name" else ""


def makes_list(value: "Any") -> bool:
    if kind(value) == "BinOp":
        return kind(value.op) == "Add" and (makes_list(value.left) or makes_list(value.right))
    if kind(value) == "Call":
        return last_name(value.func) in LIST_MAKERS
    return kind(value) in ("List", "ListComp")


def adds_to(name: str, value: "Any") -> bool:
    return kind(value) == "BinOp" and kind(value.op) == "Add" and name_of(value.left) == name


def values_of(bindings: "list[Any]") -> "list[Any]":
    return [assigned(bound) for bound in bindings if kind(parent(bound)) != "AugAssign"]


def bindings_of(name: "Any") -> "list[Any]":
    return module_of(name).bound_by(name.id, scope_of(name))


def is_list(name: str, bindings: "list[Any]") -> bool:
    fresh = [value for value in values_of(bindings) if not adds_to(name, value)]
    return bool(fresh) and all(map(makes_list, fresh))


def may_be_long(name: str, bindings: "list[Any]") -> bool:
    uses = module_of(bindings[0]).uses(name, scope_of(bindings[0]))
    grows = (kind(parent(n)) == "AugAssign" or last_name(parent(n)) in GROWERS for n in uses)
    short = (
        kind(value) == "List" and len(value.elts) < SHORT_LIST for value in values_of(bindings)
    )
    return not all(short) or any(grows)


def whole(source: Source) -> "Module | None":
    try:
        return indexed(source.data)
    except UNPARSABLE:
        return None


def searched_list(node: "Any", source: Source) -> str:
    if kind(node) != "Compare" or len(node.ops) != 1 or kind(node.ops[0]) not in ("In", "NotIn"):
        return ""
    name = name_of(node.comparators[0])
    bindings = bindings_of(node.comparators[0]) if name else []
    if name and not bindings and (module := whole(source)):
        bindings = module.bound_by(name, module.tree)
    return name if is_list(name, bindings) and may_be_long(name, bindings) else ""


def rebuilt(node: "Any") -> "tuple[str, str]":
    """`rows = rows + [row]` and `text = text[end:]` copy all that they keep."""
    if kind(node) != "Assign" or len(node.targets) != 1 or not name_of(node.targets[0]):
        return "", ""
    name, value = node.targets[0].id, node.value
    if adds_to(name, value) and is_list(name, bindings_of(node.targets[0])):
        return "joins-lists", name
    if kind(value) == "Subscript" and name_of(value.value) == name and kind(value.slice) == "Slice":
        cut = value.slice
        return ("cuts-front", name) if cut.lower and not cut.upper and not cut.step else ("", "")
    return "", ""


def find(out: "Records", data: bytes, line: int, executing: bool) -> None:
    """Adds a `scan`, if the function at `line` has one: its line, how many others there are, the
    code, the fact and the name. Where a sampler saw `line` executing, only that line counts."""
    source = Source(data)
    definition = source.around(line)
    lines, tree = source.body(definition)
    if not definition or not hasattr(tree, "body"):
        return
    Module(ast.Module([tree], []))  # only the function is parsed, until a global is searched
    found = []
    for node, depth in walk(tree):
        at = getattr(node, "lineno", 0) + lines.start - 2
        if executing and at != line:
            continue
        if name := searched_list(node, source):
            found.append((-depth, at, "searches-list", name))
        elif depth and (copied := rebuilt(node))[0]:
            found.append((-depth, at, *copied))
    if found:
        _, at, fact, name = min(found)
        others = len({row[1] for row in found}) - 1
        out.add("scan", at, others, source.lines[at].strip()[:300], fact, name)
