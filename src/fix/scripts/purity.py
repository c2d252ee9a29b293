"""Whether a function's result depends on its arguments alone, and it does nothing else.
Only what is known to be harmless passes."""

from __future__ import annotations

import ast
from typing import Any

from hotpickle_flow import Flow, Part
from hotpickle_known import CHANGING_METHODS, PURE_METHODS, REPEATABLE_CALLS, REPEATABLE_MODULES
from hotpickle_project import Project, TooCommon
from hotpickle_source import place, source_of
from hotpickle_syntax import FUNCTIONS, ancestors, parent, scope_of

NEVER = (ast.Global, ast.Nonlocal, ast.With, ast.Import, ast.ImportFrom, ast.ClassDef, *FUNCTIONS)
METHODS = PURE_METHODS | CHANGING_METHODS


class Purity:
    def __init__(self, project: Project, function: Any) -> None:
        self.project, self.home = project, source_of(function)
        self.seen: set[Any] = set()
        try:
            self.objection = self.of_function(function)
        except TooCommon as reason:
            self.objection = str(reason)

    def of_function(self, function: Any) -> str:
        if function in self.seen:
            return ""
        self.seen.add(function)
        source = source_of(function)
        if parent(function) is not source.tree or type(function) is not ast.FunctionDef:
            return f"{function.name} is a method, a coroutine or an inner function"
        if function.decorator_list:
            return f"{function.name} has a decorator"
        defaults = filter(None, function.args.defaults + function.args.kw_defaults)
        if not all(isinstance(default, ast.Constant) for default in defaults):
            return f"{function.name} has a default that is no literal"
        nodes = (node for statement in function.body for node in ast.walk(statement))
        return next(filter(None, map(self.of_node, nodes)), "")

    def of_node(self, node: Any) -> str:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            return self.of_name(node)
        if isinstance(node, ast.Attribute) and not source_of(node).dotted(node):
            harmless = node.attr in METHODS and isinstance(node.ctx, ast.Load)
            return "" if harmless else f"it uses .{node.attr} at {place(node, self.home)}"
        kept = isinstance(node, ast.Lambda) and type(parent(node)) is not ast.keyword
        if kept or isinstance(node, (*NEVER, ast.Yield, ast.YieldFrom)):
            return f"what it does at {place(node, self.home)} may have an effect"
        return ""

    def of_name(self, node: ast.Name) -> str:
        source, where = source_of(node), place(node, self.home)
        if source.owner(node.id, scope_of(node)) is not source.tree:
            return ""
        whole: Any = node
        while isinstance(parent(whole), ast.Attribute):
            whole = parent(whole)
        if dotted := source.dotted(whole):
            known = dotted in REPEATABLE_CALLS or dotted.partition(".")[0] in REPEATABLE_MODULES
            known = known and isinstance(whole.ctx, ast.Load)
            return "" if known else f"it uses {dotted} at {where}"
        bound = source.bound_by(node.id, source.tree)
        if len(bound) != 1 or scope_of(bound[0]) is not source.tree or self.is_set_outside(node.id):
            return f"it reads {node.id} at {where}, which is set more than once"
        if isinstance(bound[0], FUNCTIONS):
            return self.of_function(bound[0])
        statement = parent(bound[0])
        if type(statement) not in (ast.Assign, ast.AnnAssign) or parent(statement) != source.tree:
            return f"it uses {node.id} at {where}"
        return self.of_variable(bound[0])

    def is_set_outside(self, name: str) -> bool:
        nodes = (node for file in self.project.mentioning(name) for node in file.nodes)
        return any(
            (isinstance(node, ast.Attribute) and node.attr == name and type(node.ctx) is ast.Store)
            or (isinstance(node, ast.Constant) and node.value == name)
            for node in nodes
        )

    def of_variable(self, variable: ast.Name) -> str:
        """The module may fill it in as it starts. The run shows whether that came too late."""
        flow = Flow(self.project)
        flow.assign(variable, Part())
        for node in flow.run().changes:
            conditional = any(isinstance(above, (ast.If, ast.Try)) for above in ancestors(node))
            if conditional or scope_of(node) is not source_of(variable).tree:
                return f"{variable.id} is changed at {place(node, self.home)}"
        return f"{variable.id} cannot be followed everywhere" if flow.lost else ""
