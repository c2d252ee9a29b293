"""A gc.collect() that runs again and again is removed."""

from __future__ import annotations

import ast
import gc
import weakref
from typing import Any

from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Rejected, Site
from hotpickle_source import place, source_of
from hotpickle_syntax import last_name, parent
from hotpickle_values import name_of

ID = "drop-collect"
LOOKS = ("get_objects", "get_referrers", "get_stats", "garbage", "callbacks", "get_traced_memory")
EXAMPLE = """
import gc
table, result = [[n] for n in range(20_000)], []
for batch in range(80):
    result.append(len(table[batch]) + batch)
    gc.collect()
"""


def fits(site: Site) -> bool:
    return site.callee == "gc.collect" and isinstance(parent(site.node), ast.Expr)


def live_references() -> int:
    found = (ref for ref in gc.get_objects() if issubclass(type(ref), weakref.ref))
    targets = (weakref.ref.__call__(ref) for ref in found)
    return sum(target is not None and not issubclass(type(target), type) for target in targets)


def before(call: Call, facts: Facts) -> None:
    if not gc.isenabled() or not gc.get_threshold()[0]:
        facts.note(ID, "the collector is off, so nothing else would free cycles")
        return
    call.kept.update(debug=gc.get_debug(), known=len(gc.garbage), references=live_references())
    gc.set_debug(gc.DEBUG_SAVEALL)


def after(call: Call, facts: Facts) -> None:
    gc.set_debug(call.kept["debug"])
    kinds = set(map(type, gc.garbage[call.kept["known"] :]))
    del gc.garbage[call.kept["known"] :]
    if kinds:
        gc.collect()
    for kind in kinds:
        if hasattr(kind, "__del__"):
            facts.note(ID, f"it frees a {name_of(kind)}, whose clean-up would come later")
    if kinds and live_references() < call.kept["references"]:
        facts.note(ID, "it frees objects that weak references point to, which would live longer")


def propose(site: Site) -> Patch:
    if site.facts.count("calls") < 3:
        raise Rejected
    for node in (node for name in LOOKS for node in site.project.attributes(name)):
        if source_of(node).dotted(node).startswith(("gc.", "tracemalloc.")):
            raise Rejected(f"{place(node, site.source)} looks at what has been collected")
    patch = Patch(
        site,
        "What it frees has no clean-up to run, and the collector gets to it by itself.",
        "Memory stays within bounds on larger input, and no other run needs its clean-up.",
        leaves=0,
        compared=True,
        value_at="",
    )
    statement = parent(site.node)
    while is_only_for(block := parent(statement), statement) and isinstance(block, ast.If):
        statement = block
    if isinstance(block, ast.For) and is_only_for(block, parent(site.node)):
        patch.replace(block, site.source.code(statement))  # it is meant to collect, so once stays
        patch.leaves = 0.3
    else:
        patch.remove(statement)
    return patch


def is_only_for(block: Any, statement: ast.stmt) -> bool:
    """Whether an `if` or a `for _ in range(...)` does nothing but run the statement."""
    if not isinstance(block, (ast.If, ast.For)) or block.body != [statement] or block.orelse:
        return False
    if isinstance(block, ast.For):
        counts = source_of(block).dotted(getattr(block.iter, "func", block)) == "range"
        return counts and last_name(block.target) == "_"
    acts = any(isinstance(n, (ast.Call, ast.NamedExpr, ast.Await)) for n in ast.walk(block.test))
    return not acts and source_of(block).code(block).startswith("if")
