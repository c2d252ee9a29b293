"""Finds a line that walks or copies a whole list each time it runs. The source is never run.

None of these makes a call, so a profiler charges them to the function as a whole.
"""

from hotpickle_call_site import Source, walk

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
        return (name_of(value.func) or getattr(value.func, "attr", "")) in LIST_MAKERS
    return kind(value) in ("List", "ListComp")


def adds_to(name: str, value: "Any") -> bool:
    return kind(value) == "BinOp" and kind(value.op) == "Add" and name_of(value.left) == name


class Names:
    """What the statements of one scope bind each name to."""

    def __init__(self, tree: "Any") -> None:
        self.values: dict[str, list[Any]] = {}
        self.grown: set[str] = set()
        assigned = set()
        nodes = [node for node, _ in walk(tree)]
        for node in nodes:
            if kind(node) in ("Assign", "AnnAssign") and node.value:
                for target in getattr(node, "targets", None) or [node.target]:
                    self.values.setdefault(name_of(target), []).append(node.value)
                    assigned.add(id(target))
            elif kind(node) == "AugAssign":
                self.grown.add(name_of(node.target))
                assigned.add(id(node.target))
            elif kind(node) == "Attribute" and node.attr in GROWERS:
                self.grown.add(name_of(node.value))
        for node in nodes:
            if kind(node) == "Name" and kind(node.ctx) == "Store" and id(node) not in assigned:
                self.values.setdefault(node.id, []).append(None)
        arguments = getattr(tree, "args", None)
        for group in ("posonlyargs", "args", "kwonlyargs") if arguments else ():
            for parameter in getattr(arguments, group):
                self.values.setdefault(parameter.arg, []).append(None)
        self.values.pop("", None)

    def is_list(self, name: str) -> bool:
        fresh = [value for value in self.values.get(name, ()) if not adds_to(name, value)]
        return bool(fresh) and all(map(makes_list, fresh))

    def may_be_long(self, name: str, grown_elsewhere: "set[str]") -> bool:
        literal = all(
            kind(value) == "List" and len(value.elts) < SHORT_LIST for value in self.values[name]
        )
        return not literal or name in self.grown | grown_elsewhere


def searched_list(node: "Any", local: Names, source: Source) -> str:
    if kind(node) != "Compare" or len(node.ops) != 1 or kind(node.ops[0]) not in ("In", "NotIn"):
        return ""
    name, scope = name_of(node.comparators[0]), local
    if name and name not in local.values:
        module = source.body(0)[1]
        if module is None or f"global {name}" in source.text:
            return ""
        scope = Names(module)
    return name if scope.is_list(name) and scope.may_be_long(name, local.grown) else ""


def rebuilt(node: "Any", local: Names) -> "tuple[str, str]":
    """`rows = rows + [row]` and `text = text[end:]` copy all that they keep."""
    if kind(node) != "Assign" or len(node.targets) != 1 or not name_of(node.targets[0]):
        return "", ""
    name, value = node.targets[0].id, node.value
    if adds_to(name, value) and local.is_list(name):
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
    local = Names(tree)
    found = []
    for node, depth in walk(tree):
        at = getattr(node, "lineno", 0) + lines.start - 2
        if executing and at != line:
            continue
        if name := searched_list(node, local, source):
            found.append((-depth, at, "searches-list", name))
        elif depth and (copied := rebuilt(node, local))[0]:
            found.append((-depth, at, *copied))
    if found:
        _, at, fact, name = min(found)
        others = len({row[1] for row in found}) - 1
        out.add("scan", at, others, source.lines[at].strip()[:300], fact, name)
