"""An import that the run never uses moves into the functions that need it."""

from __future__ import annotations

import ast
import os
import signal
import sys
import threading
from typing import Any

from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Rejected, Site
from hotpickle_source import place
from hotpickle_syntax import FUNCTIONS, ancestors, imported, parent, scope_of

ID = "defer-import"
EXAMPLE = """
import asyncio

def serve():
    \"""Only another command needs it.\"""
    return asyncio.new_event_loop()

result = sum(range(1000))
"""


def names(site: Site) -> list[str]:
    return [alias.asname or alias.name.partition(".")[0] for alias in site.node.names]


def marks(site: Site) -> list[Any]:
    return [use for name in names(site) for use in site.source.uses(name, site.source.tree)]


def fits(site: Site) -> bool:
    is_import = isinstance(site.node, (ast.Import, ast.ImportFrom))
    if not is_import or parent(site.node) is not site.source.tree or "*" in names(site):
        return False
    return bool(marks(site)) and all(map(function_around, marks(site)))


def function_around(use: ast.AST) -> Any:
    while use is not (scope := scope_of(use)) and not isinstance(scope, FUNCTIONS):
        use = scope
    return scope if isinstance(scope, FUNCTIONS) else None


def state() -> dict[str, Any]:
    root = getattr(sys.modules.get("logging"), "root", None)
    return {
        "the environment": dict(os.environ),
        "sys.path": (list(sys.path), os.getcwd()),
        "the signal handlers": list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM))),
        "the running threads": threading.active_count(),
        "logging": (list(root.handlers), root.level) if root else ([], 30),
    }


def before(call: Call, facts: Facts) -> None:
    modules = {name: getattr(module, "__dict__", {}) for name, module in sys.modules.items()}
    call.kept.update(state=state(), modules={name: (d, dict(d)) for name, d in modules.items()})


def after(call: Call, facts: Facts) -> None:
    for what, now in state().items():
        if now != call.kept["state"][what]:
            facts.note(ID, f"importing it changes {what}")
    known = call.kept.pop("modules")
    for name, (now, then) in known.items():
        for key, value in then.items() if name != "__main__" else ():
            if callable(value) and now.get(key) is not value and not key.startswith("_"):
                facts.note(ID, f"importing it replaces {name}.{key}")
    for name in sys.modules.keys() - known.keys():
        facts.collect("files", getattr(sys.modules[name], "__dict__", {}).get("__file__") or "")


def require_inert(site: Site) -> None:
    """A module of the user's that reaches another one, loaded before it, may register with it."""
    loaded = {os.path.realpath(path) for path in site.facts.all("files") if path}
    own = site.project.texts.keys()
    earlier = {part for path in own - loaded for part in module_names(path)}
    for source in filter(None, map(site.project.source, sorted(loaded & own))):
        for node in source.nodes:
            runs_now = isinstance(node, ast.Name) and scope_of(node) is not node
            if runs_now and not function_around(node) and acts(node):
                bound = source.bound_by(node.id, scope_of(node))
                origins = {part for alias in bound for part in imported(alias).split(".")}
                if origins & earlier or (any(origins) and is_statement(node)):
                    raise Rejected(
                        f"importing it may have an effect, at {place(node, site.source)}"
                    )


def module_names(path: str) -> list[str]:
    folder, file = os.path.split(path)
    return [os.path.basename(folder) if file == "__init__.py" else file.removesuffix(".py")]


def acts(node: ast.AST) -> bool:
    """Whether it is called, changed, inherited from or used as a decorator."""
    while isinstance(parent(node), (ast.Attribute, ast.Subscript)):
        node = parent(node)
    stored = not isinstance(getattr(node, "ctx", None), ast.Load)
    return stored or isinstance(parent(node), (ast.Call, ast.ClassDef, *FUNCTIONS))


def is_statement(node: ast.AST) -> bool:
    """Whether it is there for its effect alone."""
    statement = next(above for above in ancestors(node) if isinstance(above, ast.stmt))
    targets = getattr(statement, "targets", ())
    return isinstance(statement, ast.Expr) or any(node in ast.walk(target) for target in targets)


def propose(site: Site) -> Patch:
    source, uses = site.source, marks(site)
    if any(map(site.ran, uses)):
        raise Rejected
    texts = [node.value for node in source.nodes if isinstance(node, ast.Constant)]
    for name in names(site):
        if len(source.bindings[name]) > 1 or name in texts:
            raise Rejected(f"the name {name} is also bound or listed elsewhere in the file")
        if elsewhere := site.project.uses_elsewhere(name, source):
            raise Rejected(f"{place(elsewhere[0], source)} may take {name} from this module")
    require_inert(site)
    patch = Patch(
        site,
        "This run never uses what it imports.",
        "Nothing needs a side effect of the import, or takes the name from this module.",
        leaves=0,
        compared=True,
        value_at="",
    )
    patch.remove(site.node)
    for function in dict.fromkeys(map(function_around, uses)):
        first = function.body[ast.get_docstring(function) is not None]
        if not source.stands_alone(first):
            raise Rejected(f"{function.name} is written on one line")
        used = {use.id for use in uses if function_around(use) is function}
        patch.insert(
            source.first_line(first), f"{source.indent(first)}{statement_for(site, used)}\n\n"
        )
    return patch


def statement_for(site: Site, used: set[str]) -> str:
    aliases = [alias for alias, name in zip(site.node.names, names(site)) if name in used]
    if isinstance(site.node, ast.Import):
        return ast.unparse(ast.Import(aliases))
    return ast.unparse(ast.ImportFrom(site.node.module, aliases, site.node.level))
