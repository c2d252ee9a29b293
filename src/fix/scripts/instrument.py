"""Compiles the code that an overlay puts in place of a file, with or without probes."""

from __future__ import annotations

import ast
import difflib
import marshal
import warnings
from collections import defaultdict
from typing import Any, Callable

from hotpickle_patch import Patch, Site
from hotpickle_rewrite import by_file, patched
from hotpickle_source import Source, source_of
from hotpickle_syntax import is_generator, parent, scope_of

Change = Callable[[Any], Any]
Codes = dict[str, list[bytes]]  # by path, for each level of -O


def probe(method: str, *arguments: Any, keywords: Any = ()) -> ast.Call:
    function = ast.Attribute(ast.Name("__hotpickle__", ast.Load()), method, ast.Load())
    given = [a if isinstance(a, ast.expr) else ast.Constant(a) for a in arguments]
    return ast.Call(function, given, list(keywords))


def around(method: str, *numbers: int) -> Change:
    return lambda node: ast.copy_location(probe(method, *numbers, node), node)


def decorated(method: str, number: int, outermost: bool = False) -> Change:
    def change(node: Any) -> Any:
        decorator = ast.copy_location(probe(method, number), node)
        node.decorator_list.insert(0 if outermost else len(node.decorator_list), decorator)
        return node

    return change


def watching(site: Site) -> Change:
    if isinstance(site.node, ast.Call):
        return lambda call: ast.copy_location(
            probe("watch", site.number, call.func, *call.args, keywords=call.keywords), call
        )
    if isinstance(site.node, ast.FunctionDef):
        return decorated("watched", site.number)
    before, after = (ast.Expr(probe("step", site.number, name)) for name in ("before", "after"))
    return lambda node: [ast.copy_location(before, node), node, ast.copy_location(after, node)]


class Changer(ast.NodeTransformer):
    def __init__(self, changes: dict[Any, list[Change]]) -> None:
        self.changes = changes

    def visit(self, node: Any) -> Any:
        changes = self.changes.get(node, ())
        node = self.generic_visit(node)
        for change in changes:
            node = change(node)
        return node


def keep_line_numbers(tree: ast.AST, after: Source, before: Source) -> None:
    """Warnings, logs and inspect go by the file on disk, so patched code keeps its line numbers."""
    old = [1] * (len(after.lines) + 2)
    matcher = difflib.SequenceMatcher(None, before.lines, after.lines, autojunk=False)
    for _, first, last, start, end in matcher.get_opcodes():
        for step in range(end - start):
            old[start + step + 1] = min(first + step + 1, max(last, first + 1))
    for node in map(vars, ast.walk(tree)):
        if node.get("end_lineno"):
            node["lineno"], node["end_lineno"] = old[node["lineno"]], old[node["end_lineno"]]
            if node["lineno"] == node["end_lineno"]:
                node["end_col_offset"] = max(node["col_offset"], node["end_col_offset"])


def compiled(source: Source, changes: dict[Any, list[Change]], before: Source) -> list[bytes]:
    anew = Source(source.path, source.data)
    twins = {twin: changes[node] for node, twin in zip(source.nodes, anew.nodes) if node in changes}
    tree = Changer(twins).visit(anew.tree)
    ast.fix_missing_locations(tree)
    if before is not source:
        keep_line_numbers(tree, source, before)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        codes = [compile(tree, source.path, "exec", 0, True, level) for level in range(3)]
    return list(map(marshal.dumps, codes))


def for_watching(sites: list[Site]) -> Codes:
    changes: dict[Any, list[Change]] = defaultdict(list)
    for site in sites:
        changes[site.node].append(watching(site))
    for site in sites:
        for mark, node in enumerate(site.marks):
            runs = node if isinstance(getattr(node, "ctx", ast.Load()), ast.Load) else None
            method = "touch" if node in site.touches else "reach"
            changes[runs or parent(node).value].append(around(method, site.number, mark))
        scope = scope_of(site.node)
        copies = any(getattr(edit, "SHARES", "") == "original" for edit in site.edits)
        if copies and isinstance(scope, ast.FunctionDef) and not is_generator(scope):
            changes[scope].append(decorated("scope", site.number))
    return {
        source.path: compiled(source, changes, source) for source in set(map(source_of, changes))
    }


def for_patches(patches: list[Patch], probed: bool, files: set[Source]) -> Codes:
    """`files` are overlaid even if unchanged, so that runs that are compared load the same way."""
    codes = {}
    own = by_file(patches)
    for source in files | set(own):
        after, places = patched(source, own[source]) if source in own else (source, {})
        changes: dict[Any, list[Change]] = defaultdict(list)
        for patch, node in places.items() if probed else ():
            if isinstance(node, ast.FunctionDef):
                changes[node].append(decorated("checked", patch.site.number, outermost=True))
            else:
                changes[node].append(around("value", patch.site.number))
        codes[source.path] = compiled(after, changes, source)
    return codes
