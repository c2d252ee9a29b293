"""One of the user's files: its text, its syntax tree, and what its names stand for."""

from __future__ import annotations

import ast
import io
import os
import re
import tokenize
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, Union

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def parent(node: ast.AST) -> Any:
    return getattr(node, "parent", None)


def ancestors(node: ast.AST) -> Iterator[Any]:
    while node := parent(node):
        yield node


def source_of(node: ast.AST) -> Source:
    source: Source = vars(node)["source"]
    return source


@cache
def scope_of(node: ast.AST) -> Any:
    """The function, lambda, class or module whose body has the node."""
    for above in ancestors(node):
        if isinstance(above, ast.Lambda) and node is above.body:
            return above
        if isinstance(above, (*FUNCTIONS, ast.ClassDef, ast.Module)) and node in above.body:
            return above
        node = above
    return node


def last_name(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


@cache
def own_nodes(function: ast.AST) -> list[ast.AST]:
    return [
        node for node in ast.walk(function) if node is not function and scope_of(node) is function
    ]


def is_generator(function: ast.AST) -> bool:
    return any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in own_nodes(function))


def parse(text: str, path: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text, path)


class Source:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self.shown = os.path.relpath(path)
        self.encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        self.text = data.decode(self.encoding)
        self.lines: list[str] = LINE.findall(self.text)
        self.starts = [0]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line))
        self.newline = "\r\n" if self.lines and self.lines[0].endswith("\r\n") else "\n"
        self.tree = parse(self.text, path)
        self.nodes: list[Any] = list(ast.walk(self.tree))
        self.named: dict[str, list[Any]] = defaultdict(list)  # names and attributes that are read
        self.bindings: dict[str, list[Any]] = defaultdict(list)
        self.declared: dict[str, list[Any]] = defaultdict(list)  # global and nonlocal
        self.new_names: dict[str, object] = {}  # and the site whose patches define each
        self.imported_names: list[ast.alias] = []
        self.owners: dict[tuple[str, Any], Any] = {}
        self.variables: dict[str, dict[Any, list[ast.Name]]] = {}  # the uses of each, by owner
        for node in self.nodes:
            self.index(node)

    def index(self, node: Any) -> None:
        node.source = self
        for child in ast.iter_child_nodes(node):
            vars(child)["parent"] = node
        if isinstance(node, (ast.Name, ast.Attribute)):
            if isinstance(node.ctx, ast.Load) or isinstance(parent(node), ast.AugAssign):
                self.named[last_name(node)].append(node)
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                self.bindings[node.id].append(node)
        elif isinstance(node, ast.alias):
            self.imported_names += [node] * isinstance(parent(node), ast.ImportFrom)
            self.bindings[node.asname or node.name.partition(".")[0]].append(node)
        elif isinstance(node, ast.arg):
            self.bindings[node.arg].append(node)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            for name in node.names:
                self.declared[name].append(node)
        elif isinstance(getattr(node, "name", None), str):
            self.bindings[node.name].append(node)

    def offset(self, line: int, column: int) -> int:
        """The tree counts columns in bytes of UTF-8."""
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

    def start(self, node: Any) -> int:
        return self.offset(node.lineno, node.col_offset)

    def end(self, node: Any) -> int:
        return self.offset(node.end_lineno, node.end_col_offset)

    def code(self, node: ast.AST) -> str:
        return self.text[self.start(node) : self.end(node)]

    def indent(self, node: Any) -> str:
        line: str = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def indent_step(self) -> str:
        blocks = (node for node in self.tree.body if isinstance(getattr(node, "body", 0), list))
        return next(filter(None, (self.indent(vars(node)["body"][0]) for node in blocks)), "    ")

    def stands_alone(self, node: Any) -> bool:
        """Whether a statement shares its lines with no other."""
        before = self.text[self.starts[node.lineno - 1] : self.start(node)]
        after = self.text[self.end(node) : self.starts[node.end_lineno]].strip()
        return not before.strip() and after[:1] in ("", "#")

    def whole_lines(self, statement: Any) -> tuple[int, int]:
        """What to cut out to remove it. Between blank lines, that includes the one above."""
        first, last = statement.lineno, statement.end_lineno
        if first == 1 and not "".join(self.lines[last:][:1]).strip():
            return 0, self.starts[min(last + 1, len(self.lines))]
        around = [*self.lines[max(first - 2, 0) :][:1], *self.lines[last:][:1]]
        return self.starts[first - 1 - (not "".join(around).strip())], self.starts[last]

    def first_line(self, statement: Any) -> int:
        """With its decorators and the comments right above it, unless those open the file."""
        own: int = min(n.lineno for n in (statement, *getattr(statement, "decorator_list", ())))
        line = own
        while line > 1 and self.lines[line - 2].startswith(self.indent(statement) + "#"):
            line -= 1
        return line if line > 1 else own

    def owner(self, name: str, scope: Any) -> Any:
        """The scope whose variable a name means, when it is used in `scope`."""
        if (name, scope) not in self.owners:
            self.owners[name, scope] = self.find_owner(name, scope)
        return self.owners[name, scope]

    def find_owner(self, name: str, scope: Any) -> Any:
        first = scope
        while scope is not self.tree:
            declared = [node for node in self.declared.get(name, ()) if scope_of(node) is scope]
            if any(isinstance(node, ast.Global) for node in declared):
                break
            visible = not declared and (scope is first or not isinstance(scope, ast.ClassDef))
            if visible and any(bound_in(node) is scope for node in self.bindings.get(name, ())):
                return scope
            scope = scope_of(scope)
        return self.tree

    def bound_by(self, name: str, scope: Any) -> list[Any]:
        owner = self.owner(name, scope)
        found = self.bindings.get(name, ())
        return [node for node in found if self.owner(name, bound_in(node)) is owner]

    def uses(self, name: str, scope: Any) -> list[ast.Name]:
        if name not in self.variables:
            owners = self.variables[name] = defaultdict(list)
            for node in self.named.get(name, ()):
                if isinstance(node, ast.Name):
                    owners[self.owner(name, scope_of(node))].append(node)
        return list(self.variables[name][self.owner(name, scope)])

    def dotted(self, node: ast.AST) -> str:
        """ "copy.deepcopy" however it was imported, "len" for a builtin, and otherwise nothing."""
        if isinstance(node, ast.Attribute):
            base = self.dotted(node.value)
            return base and f"{base}.{node.attr}"
        if not isinstance(node, ast.Name):
            return ""
        meanings = {imported(bound) for bound in self.bound_by(node.id, scope_of(node))}
        return node.id if not meanings else meanings.pop() if len(meanings) == 1 else ""


def bound_in(node: ast.AST) -> Any:
    return parent(parent(node)) if isinstance(node, ast.arg) else scope_of(node)


def imported(node: ast.AST) -> str:
    if not isinstance(node, ast.alias):
        return ""
    statement = parent(node)
    if isinstance(statement, ast.ImportFrom):
        return f"{'.' * statement.level}{statement.module or ''}.{node.name}"
    return node.name if node.asname else node.name.partition(".")[0]


def place(node: Any, beside: Source) -> str:
    source = source_of(node)
    return f"line {node.lineno}" if source is beside else f"{source.shown}:{node.lineno}"
