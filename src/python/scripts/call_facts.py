"""What the source says about one call, as words that advice can ask for (rules/data/README.md).

Only one file is read, so a fact means "as far as this file shows"; advice says what else to check.
"""

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

UNCHANGED, AT_TOP, INSIDE = range(3)
CHANGES = ("unchanged", "changed-at-top", "changed-inside")
MAX_HOPS = 3  # how far a value is followed through variables and functions

READING = "get keys items values copy index count format join split strip lower upper startswith"
CHANGING_TOP = "update pop popitem setdefault clear append extend insert remove sort reverse add"
# Each result shares nothing with any other object.
FRESH = "loads load safe_load deepcopy json"
MAKES_TEXT = "dumps dump safe_dump join format encode decode read read_text read_bytes dedent"
# These change none of their arguments.
HARMLESS = "len print isinstance str repr dumps dump sum min max sorted any all bool deepcopy"


def kind(node: "Any") -> str:
    return type(node).__name__


def below(node: "Any") -> "Iterator[Any]":
    """It, and all nodes in it; each gets a `parent`."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        for field in node._fields:
            value = getattr(node, field, None)
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, _ast.AST):
                    item.parent = node  # type: ignore[attr-defined]
                    pending.append(item)


def dotted(node: "Any") -> str:
    """Such as "self.items"; empty for any other kind of expression."""
    names = []
    while kind(node) == "Attribute":
        names.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(names)]) if kind(node) == "Name" else ""


def called_name(call: "Any") -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def root_of(node: "Any") -> "Any":
    while kind(node) in ("Attribute", "Subscript"):
        node = node.value
    return node


def around(node: "Any") -> "Iterator[Any]":
    while node := getattr(node, "parent", None):
        yield node


def scopes_of(node: "Any") -> "list[Any]":
    """The functions around it, innermost first, and then the module."""
    return [outer for outer in around(node) if kind(outer).endswith(("FunctionDef", "Module"))]


def loops_of(node: "Any") -> "list[Any]":
    return [
        outer for outer in around(node) if kind(outer).endswith(("For", "While", "Comp", "Exp"))
    ]


def bindings(scope: "Any", name: str) -> "list[Any]":
    return [
        node
        for node in below(scope)
        if getattr(node, "arg" if kind(node) == "arg" else "id", "") == name
        and kind(getattr(node, "ctx", None)) != "Load"
    ]


def only_value(scope: "Any", name: str) -> "Any":
    """What the variable is set to, if that happens in just one place."""
    found = bindings(scope, name)
    plain = len(found) == 1 and kind(found[0].parent) in ("Assign", "AnnAssign")
    return found[0].parent.value if plain else None


class Module:
    def __init__(self, tree: "Any") -> None:
        self.tree = tree
        nodes = list(below(tree))
        self.calls = [node for node in nodes if kind(node) == "Call"]
        declarations = (node for node in nodes if kind(node) == "Global")
        self.declared_global = {name for node in declarations for name in node.names}
        self.functions = [node for node in nodes if kind(node).endswith("FunctionDef")]

    def change_of_name(self, scope: "Any", name: str, depth: int, hops: int) -> int:
        shared = "." in name or name in self.declared_global
        uses = [
            node
            for node in below(self.tree if shared else scope)
            if kind(getattr(node, "ctx", None)) == "Load" and dotted(node) == name
        ]
        return max((self.change_of(node, depth, hops) for node in uses), default=UNCHANGED)

    def change_of(self, node: "Any", depth: int = 0, hops: int = 0) -> int:
        """How deep the value of this expression gets changed. It lies `depth` levels down."""
        while kind(node.parent) in ("Attribute", "Subscript") and node.parent.value is node:
            node = node.parent
            method = kind(node.parent) == "Call" and node.parent.func is node
            name = getattr(node, "attr", "") if method else ""
            if kind(node.ctx) != "Load" or name in CHANGING_TOP.split():
                # What setdefault or += reaches is shared with the original.
                reaches = kind(node.parent) == "AugAssign" or (
                    method and kind(node.parent.parent) != "Expr"
                )
                return INSIDE if depth or reaches else AT_TOP
            if method and name not in READING.split():
                return INSIDE
            node, depth = node.parent if method else node, depth + 1
        return max(self.changes_elsewhere(node, depth, hops + 1), default=UNCHANGED)

    def changes_elsewhere(self, node: "Any", depth: int, hops: int) -> "Iterator[int]":
        """Follows the value into a variable, a function of this file, or its function's callers."""
        if hops > MAX_HOPS:
            return
        user, scope = node.parent, scopes_of(node)[0]
        targets = getattr(user, "targets", None) or [getattr(user, "target", None)]
        if kind(user) == "Return":
            for call in self.calls:
                if called_name(call) == scope.name:
                    yield self.change_of(call, depth, hops)
        elif kind(user) in ("Call", "keyword"):
            yield from self.changes_in_call(node, depth, hops)
        elif kind(user) in ("List", "Tuple", "Dict", "ListComp", "DictComp", "IfExp", "BoolOp"):
            yield INSIDE if self.change_of(user, 0, hops) == INSIDE else UNCHANGED
        elif targets[0] is not None and node in (
            getattr(user, "value", None),
            getattr(user, "iter", None),
        ):
            for target in targets:
                whole = not hasattr(user, "iter") and kind(target) != "Tuple"
                for name in [dotted(target)] if whole else map(dotted, below(target)):
                    if name:
                        yield self.change_of_name(scope, name, depth + (not whole), hops)

    def changes_in_call(self, node: "Any", depth: int, hops: int) -> "Iterator[int]":
        by_name = getattr(node.parent, "arg", None)
        call = node.parent.parent if kind(node.parent) == "keyword" else node.parent
        if kind(call) != "Call" or called_name(call) in HARMLESS.split():
            return
        callees = [function for function in self.functions if function.name == called_name(call)]
        for callee in callees:
            names = [each.arg for each in callee.args.args if each.arg not in ("self", "cls")]
            name = by_name or dict(zip(call.args, names)).get(node, "")
            yield self.change_of_name(callee, name, depth, hops) if name else UNCHANGED
        # A call whose result is thrown away is there for its effect, as random.shuffle(copy) is.
        if not callees and kind(call.parent) == "Expr":
            yield INSIDE

    def is_fresh(self, value: "Any", call: "Any") -> bool:
        """Whether it was made for this one copy, and nothing else can reach any part of it."""
        scope = scopes_of(call)[0]
        if kind(value) == "Name":
            uses = sum(dotted(node) == value.id for node in below(scope))
            value = only_value(scope, value.id) if uses == 2 and scope is not self.tree else None
            if value is None or loops_of(value) != loops_of(call):
                return False
        if kind(value) == "Call":
            ours = any(function.name == called_name(value) for function in self.functions)
            return called_name(value) in FRESH.split() and not ours
        literals = ("Constant", "Dict", "List", "Tuple", "Set", "Load")
        return all(kind(node) in literals for node in below(value))

    def facts_of_load(self, call: "Any") -> "Iterator[str]":
        value, scopes = call.args[0], scopes_of(call)
        if kind(value) == "Name":
            name = value.id
            value = only_value(self.tree, name)
            if value is None or scopes_of(value)[0] is not self.tree:
                return
            # A file or a bytearray has different contents each time.
            if kind(value) == "Call" and called_name(value) not in MAKES_TEXT.split():
                return
        elif kind(value) != "Constant":
            return
        if len(scopes) > 1 or loops_of(call):
            yield from ("constant", CHANGES[self.change_of(call)])

    def facts_of_copy(self, call: "Any") -> "Iterator[str]":
        value, scopes = call.args[0], scopes_of(call)
        name = dotted(root_of(value))
        if dotted(value) == "self":
            # A method that returns the copy as it is promises its callers a deep one.
            yield from [] if kind(call.parent) == "Return" else ["self"]
        elif self.is_fresh(value, call):
            yield "fresh"
        elif name:
            is_global = not any(bindings(scope, name) for scope in scopes[:-1])
            original = dotted(value) or name
            where = self.functions if is_global and len(scopes) > 1 else scopes[:1]
            # If the original goes on changing, the copy is a snapshot of it.
            if not any(self.change_of_name(scope, original, 0, 0) for scope in where):
                yield CHANGES[self.change_of(call)]
                yield from ["global"] if is_global and len(scopes) > 1 else []


def is_built(value: "Any", scope: "Any") -> bool:
    """Whether the text is put together for this call."""
    value = only_value(scope, value.id) if kind(value) == "Name" else value
    if kind(value) == "Call":
        return called_name(value) in ("format", "join")
    varies = value is not None and any(kind(node) == "Name" for node in below(value))
    return kind(value) in ("JoinedStr", "BinOp") and varies


def is_iso(value: "Any", tree: "Any") -> bool:
    """Whether a format for strptime is known to be one that fromisoformat reads alike.

    A literal Z is not: strptime drops it, and fromisoformat makes the time aware.
    """
    value = only_value(tree, value.id) if kind(value) == "Name" else value
    rest = str(value.value) if kind(value) == "Constant" else ""
    if not rest.startswith("%Y-%m-%d"):
        return False
    for part in ("%Y-%m-%d", "T%H", " %H", ":%M", ":%S", ".%f", "%z"):
        rest = rest.removeprefix(part)
    return not rest


def describe(text: str, line: int, names: "list[str]") -> "tuple[list[str], str]":
    """The facts, and the source of the first argument, for the call of `names` on that line."""
    try:
        module = Module(compile(text, "", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return [], ""
    calls = [
        call
        for call in module.calls
        if call.func.end_lineno == line and called_name(call) in names and call.args
    ]
    if len(calls) != 1:
        return [], ""
    call, value = calls[0], calls[0].args[0]
    facts = ["built"] if is_built(value, scopes_of(call)[0]) else []
    if called_name(call) == "strptime" and not is_iso(call.args[-1], module.tree):
        facts.append("other-format")
    if called_name(call) == "deepcopy":
        facts += module.facts_of_copy(call)
    elif "load" in called_name(call):
        facts += module.facts_of_load(call)
    code = text.split("\n")[value.lineno - 1].encode()[value.col_offset : value.end_col_offset]
    return facts, code.decode(errors="replace") if value.lineno == value.end_lineno else ""
