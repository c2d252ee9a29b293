"""Turns patches into the new text of a file, and texts into a diff."""

from __future__ import annotations

import ast
import difflib
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hotpickle_patch import STANDARD, Patch, Site, Splice
from hotpickle_source import Source
from hotpickle_syntax import parent

IMPORTS = (ast.Import, ast.ImportFrom)


def spliced(source: Source, splices: Iterable[Splice]) -> Source:
    pieces, at = [], 0
    for splice in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [source.text[at : splice.start], splice.text]
        at = max(at, splice.end)
    return Source(source.path, "".join([*pieces, source.text[at:]]).encode(source.encoding))


def probed_nodes(source: Source) -> list[Any]:
    """Adding and removing imports leaves this list as it is."""
    return [node for node in source.nodes if isinstance(node, (ast.expr, ast.FunctionDef))]


def new_place(patch: Patch, splices: list[Splice], after: Source) -> int:
    """Where among the probed nodes the patch's new code is."""
    source, node, nodes = patch.site.source, patch.site.node, probed_nodes(after)
    start, end = source.start(node), source.end(node)
    start += sum(len(s.text) - (s.end - s.start) for s in splices if s.end <= start)
    end += sum(len(s.text) - (s.end - s.start) for s in splices if s.start < end)
    found = next(n for n in nodes if start <= after.start(n) and after.end(n) <= end)
    return nodes.index(found.args[0] if patch.value_at == "argument" else found)


def import_order(node: Any) -> tuple[bool, bool, str]:
    is_from = isinstance(node, ast.ImportFrom)
    module = ("" if node.level else node.module) if is_from else node.names[0].name
    top = module.partition(".")[0]
    standard = top in sys.builtin_module_names or any(
        os.path.exists(STANDARD + top + suffix) for suffix in ("", ".py")
    )
    return not (top and standard), is_from, module


def with_import(source: Source, statement: str) -> Source:
    """In order among the first imports, as far as they are in order."""
    body = source.tree.body[ast.get_docstring(source.tree) is not None :]
    order = import_order(ast.parse(statement).body[0])
    line, gap = source.first_line(body[0]), 1 if isinstance(body[0], IMPORTS) else 2
    for node in body:
        if not isinstance(node, IMPORTS) or not source.stands_alone(node):
            break
        if getattr(node, "module", "") != "__future__" and import_order(node) > order:
            if not import_order(node)[0]:
                line, gap = source.first_line(node), 0
            break
        line, gap = (node.end_lineno or 0) + 1, 0
    at = source.starts[line - 1]
    return spliced(source, [Splice(at, at, statement + source.newline * (1 + gap))])


def without_import(source: Source, name: str) -> Source:
    """Removes an import that a patch has left unused."""
    bound = source.bindings.get(name, [])
    quoted = re.search(rf"""["']{name}\b""", source.text)
    if len(bound) != 1 or quoted or any(type(n) is ast.Name for n in source.named.get(name, ())):
        return source
    statement = parent(bound[0])
    if parent(statement) is not source.tree or not source.stands_alone(statement):
        return source
    start, end = source.starts[statement.lineno - 1], source.starts[statement.end_lineno]
    line = source.text[start:end]
    if "#" in line or statement.lineno != statement.end_lineno:
        return source
    rest = [alias for alias in statement.names if alias is not bound[0]]
    head = line[: line.index("import ") + len("import ")]
    if not rest:
        return spliced(source, [Splice(*source.whole_lines(statement), "")])
    text = head + ", ".join(map(ast.unparse, rest)) + source.newline
    return spliced(source, [Splice(start, end, text)])


def is_private(name: str, site: Site) -> bool:
    """Whether no other file takes the name from the site's module."""
    path = Path(site.source.path)
    module = re.escape(path.stem)
    taking = re.compile(rf"\b{module}(\.|\s+import\s+(\([^)]*|.*)\b){name}\b".encode())
    return path.stem != "__init__" and not any(map(taking.search, site.project.texts.values()))


def patched(source: Source, patches: list[Patch]) -> tuple[Source, dict[Patch, Any]]:
    """The new file, and the node in it that gives each patch's value."""
    splices = [splice for patch in patches for splice in patch.splices]
    after = spliced(source, splices)
    places = {patch: new_place(patch, splices, after) for patch in patches if patch.value_at}
    for statement in sorted({statement for patch in patches for statement in patch.imports}):
        after = with_import(after, statement)
    for patch in patches:
        for node in ast.walk(getattr(patch.site.node, "func", ast.Pass())):
            if isinstance(node, ast.Name) and is_private(node.id, patch.site):
                after = without_import(after, node.id)
    nodes = probed_nodes(after)
    return after, {patch: nodes[place] for patch, place in places.items()}


def by_file(patches: Iterable[Patch]) -> dict[Source, list[Patch]]:
    files: dict[Source, list[Patch]] = {}
    for patch in sorted(
        patches, key=lambda patch: (patch.site.source.path, patch.site.node.lineno)
    ):
        files.setdefault(patch.site.source, []).append(patch)
    return files


def unified(before: Source, after: Source) -> bytes:
    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", source.data) for source in (before, after))
    name = before.shown.encode(errors="surrogateescape") + b"\t" * (" " in before.shown)
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )
