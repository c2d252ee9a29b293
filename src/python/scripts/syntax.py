"""A file's syntax tree, and what its names stand for. Nothing in it is run.

Every report may load this, so it imports only what is built in.
"""

import _ast as ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.AsyncFor, ast.While, *COMPREHENSIONS)
SCOPES = (*FUNCTIONS, ast.Lambda, ast.ClassDef, ast.Module)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def parse(code: "str | bytes") -> "Any":
    return compile(code, "", "exec", ast.PyCF_ONLY_AST, dont_inherit=True)


def parent(node: "Any") -> "Any":
    return node.parent


def ancestors(node: "Any") -> "Iterator[Any]":
    while node := node.parent:
        yield node


def scope_of(node: "Any") -> "Any":
    """The function, lambda, class or module whose body has the node."""
    return node.scope


def module_of(node: "Any") -> "Module":
    module: Module = node.home
    return module


def last_name(node: "Any") -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def children(node: "Any") -> "Iterator[tuple[str, Any]]":
    """Each with its field. A context is one object for all trees, so it is left out."""
    for field in node._fields:
        value = getattr(node, field, None)
        for item in value if isinstance(value, list) else (value,):
            if isinstance(item, ast.AST) and field != "ctx":
                yield field, item


def below(node: "Any") -> "list[Any]":
    """It, and all nodes in it."""
    nodes = [node]
    for each in nodes:
        nodes += [child for _, child in children(each)]
    return nodes


def own_nodes(function: "Any") -> "list[Any]":
    return module_of(function).bodies[function]


def is_generator(function: "Any") -> bool:
    return any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in own_nodes(function))


def constant(node: "Any") -> object:
    return node.value if isinstance(node, ast.Constant) else None


def is_scalar(node: "Any") -> bool:
    return isinstance(node, (ast.Constant, ast.JoinedStr))


def is_counter(node: "Any") -> bool:
    """Whether it is a variable that only loops over a range set."""
    module = module_of(node)
    bindings = module.bound_by(node.id, scope_of(node)) if isinstance(node, ast.Name) else []
    calls = [getattr(parent(bound), "iter", None) for bound in bindings]
    return {module.dotted(getattr(call, "func", None)) for call in calls} == {"range"}


def decorators_of(function: "Any") -> "set[str]":
    given = getattr(function, "decorator_list", ())
    return {last_name(getattr(decorator, "func", decorator)) for decorator in given}


def takes_self(function: "Any") -> bool:
    is_method = isinstance(parent(function), ast.ClassDef)
    return is_method and "staticmethod" not in decorators_of(function)


def position_in(item: "Any") -> "int | None":
    items = parent(item).elts
    return None if any(isinstance(each, ast.Starred) for each in items) else items.index(item)


def bound_in(node: "Any") -> "Any":
    return parent(parent(node)) if isinstance(node, ast.arg) else node.scope


def assigned(bound: "Any") -> "Any":
    """The expression that a binding gives to its whole name, or None."""
    plain = isinstance(bound.parent, (ast.Assign, ast.AnnAssign, ast.NamedExpr))
    return bound.parent.value if plain else None


def imported(node: "Any") -> str:
    if not isinstance(node, ast.alias):
        return ""
    statement = parent(node)
    if isinstance(statement, ast.ImportFrom):
        return f"{'.' * statement.level}{statement.module or ''}.{node.name}"
    return node.name if node.asname else node.name.partition(".")[0]


class Module:
    def __init__(self, tree: "Any") -> None:
        self.tree = tree
        self.nodes = [tree]  # outermost first
        self.bodies: dict[Any, list[Any]] = {}  # the nodes of each scope
        self.named: dict[str, list[Any]] = {}  # names and attributes that are read
        self.bindings: dict[str, list[Any]] = {}
        self.declared: dict[str, list[Any]] = {}  # global and nonlocal
        self.imported_names: list[ast.alias] = []
        self.owners: dict[tuple[str, Any], Any] = {}
        self.variables: dict[str, dict[Any, list[Any]]] = {}  # the uses of each, by owner
        tree.parent, tree.scope = None, tree
        for node in self.nodes:
            node.home, opens = self, isinstance(node, SCOPES)
            if opens:
                self.bodies[node] = []
            for field, child in children(node):
                child.parent, child.scope = node, node if opens and field == "body" else node.scope
                self.nodes.append(child)
                self.bodies[child.scope].append(child)
            self.index(node)

    def index(self, node: "Any") -> None:
        if isinstance(node, (ast.Name, ast.Attribute)):
            reads = isinstance(node.ctx, ast.Load)
            if reads or isinstance(parent(node), ast.AugAssign):
                self.named.setdefault(last_name(node), []).append(node)
            if isinstance(node, ast.Name) and not reads:
                self.bindings.setdefault(node.id, []).append(node)
        elif isinstance(node, ast.alias):
            self.imported_names += [node] * isinstance(parent(node), ast.ImportFrom)
            self.bindings.setdefault(node.asname or node.name.partition(".")[0], []).append(node)
        elif isinstance(node, ast.arg):
            self.bindings.setdefault(node.arg, []).append(node)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            for name in node.names:
                self.declared.setdefault(name, []).append(node)
        elif isinstance(getattr(node, "name", None), str):
            self.bindings.setdefault(node.name, []).append(node)

    def owner(self, name: str, scope: "Any") -> "Any":
        """The scope whose variable a name means, when it is used in `scope`."""
        if (name, scope) not in self.owners:
            self.owners[name, scope] = self.find_owner(name, scope)
        return self.owners[name, scope]

    def find_owner(self, name: str, scope: "Any") -> "Any":
        first = scope
        while scope is not self.tree:
            declared = [node for node in self.declared.get(name, ()) if node.scope is scope]
            if any(isinstance(node, ast.Global) for node in declared):
                break
            visible = not declared and (scope is first or not isinstance(scope, ast.ClassDef))
            if visible and any(bound_in(node) is scope for node in self.bindings.get(name, ())):
                return scope
            scope = scope.scope
        return self.tree

    def bound_by(self, name: str, scope: "Any") -> "list[Any]":
        owner = self.owner(name, scope)
        found = self.bindings.get(name, ())
        return [node for node in found if self.owner(name, bound_in(node)) is owner]

    def uses(self, name: str, scope: "Any") -> "list[Any]":
        if name not in self.variables:
            owners = self.variables[name] = {}
            for node in self.named.get(name, ()):
                if isinstance(node, ast.Name):
                    owners.setdefault(self.owner(name, scope_of(node)), []).append(node)
        return list(self.variables[name].get(self.owner(name, scope), ()))

    def dotted(self, node: "Any") -> str:
        """ "copy.deepcopy" however it was imported, "len" for a builtin, and otherwise nothing."""
        if isinstance(node, ast.Attribute):
            base = self.dotted(node.value)
            return base and f"{base}.{node.attr}"
        if not isinstance(node, ast.Name):
            return ""
        meanings = {imported(bound) for bound in self.bound_by(node.id, scope_of(node))}
        return node.id if not meanings else meanings.pop() if len(meanings) == 1 else ""
