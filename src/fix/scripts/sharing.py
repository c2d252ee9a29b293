"""Decides whether a value may be shared, by what the run showed and what the source allows."""

from __future__ import annotations

import ast
from contextlib import suppress
from typing import Any

from hotpickle_flow import DEEPEST, Flow, Part
from hotpickle_patch import Rejected, Site
from hotpickle_project import TooCommon
from hotpickle_source import place, source_of
from hotpickle_syntax import parent, scope_of


def new_flow(site: Site) -> Flow:
    facts = site.facts
    levels = max(facts.all("levels"), default=DEEPEST + 1)
    return Flow(site.project, levels, frozenset(facts.all("ends") - facts.all("ways")))


def flow_of_result(site: Site) -> Flow:
    flow = new_flow(site)
    if isinstance(site.node, ast.Call):
        flow.add(site.node, Part())
    else:
        flow.returned(site.node, Part())
    return flow.run()


def flow_of_original(site: Site) -> Flow:
    flow = new_flow(site)
    flow.assign(site.only_argument(), Part())
    return flow.run()


def plan_marks(site: Site, copies: bool) -> None:
    """Before the run: the places of which it will matter whether they ran."""
    with suppress(TooCommon):  # the edit meets it again, and is rejected
        site.touches = list(flow_of_original(site).changes) if copies else []
        flow = flow_of_result(site)
        site.marks += dict.fromkeys([*site.touches, *flow.escapes, *flow.changes])


def first(site: Site, depths: dict[Any, int], depth: int) -> Any:
    found = [node for node in depths if depths[node] >= depth]
    found.sort(key=lambda n: (source_of(n) is not site.source, source_of(n).path, n.lineno))
    return found[0] if found else None


def was(site: Site, what: str, depth: int) -> bool:
    return bool(site.facts.count(f"{what} deep") or (site.facts.count(f"{what} top") and not depth))


def require_plain(site: Site) -> None:
    if "odd" in site.facts.notes:
        raise Rejected(f"it has an object of {site.facts.notes['odd']}")


def change_of(site: Site, flow: Flow, depth: int) -> str:
    happened = was(site, "changed", depth)
    changes = {node: at for node, at in flow.changes.items() if not happened or site.ran(node)}
    node = first(site, changes, depth)
    if not node:
        deep = ", below its first level" if site.facts.count("changed deep") else ""
        return f"is changed afterwards{deep}" if happened else ""
    below = f", {changes[node]} level{'s' * (changes[node] > 1)} down" if changes[node] else ""
    return f"{'is' if happened else 'can be'} changed at {place(node, site.source)}{below}"


def require_unchanged(site: Site, noun: str, depth: int = 0) -> str:
    """Parts from `depth` down will be shared. Returns what remains to be confirmed."""
    flow, source = flow_of_result(site), site.source
    require_plain(site)
    if change := change_of(site, flow, depth):
        raise Rejected(f"{noun} {change}")
    if "collections.defaultdict" in site.facts.all("types"):
        raise Rejected(f"{noun} has a defaultdict, which a lookup can change")
    by_identity = flow.comparisons if "identity" in site.facts.notes else []
    if node := first(site, flow.identities, depth) or next(iter(by_identity), None):
        raise Rejected(f"{place(node, source)} can tell a shared object from an equal one")
    if flow.lost:
        raise Rejected(f"{noun} cannot be followed beyond {place(flow.lost[0], source)}")
    passed = {call: f"{ast.unparse(call.func)} at {place(call, source)}" for call in flow.escapes}
    for call, name in passed.items():
        if not site.ran(call):
            raise Rejected(f"{noun} goes to {name}, which this run never reached")
    return f" It goes to {', '.join(sorted(passed.values())[:3])}." if passed else ""


def require_steady_original(site: Site, depth: int) -> None:
    flow = flow_of_original(site)
    changes = {node: at for node, at in flow.changes.items() if at >= depth}
    touched = {site.marks[mark] for mark in site.facts.all("touched")}
    if node := first(site, {node: depth for node in changes if node in touched}, depth):
        where = place(node, site.source)
        raise Rejected(f"the original is changed at {where} while the copy is in use")
    shared = [node for node in changes if scope_of(node) is not source_of(node).tree]
    if shared and site.facts.count("threads"):
        where = place(shared[0], site.source)
        raise Rejected(f"another thread can change the original, at {where}")
    if was(site, "original", depth):
        raise Rejected("the original is changed while the copy may still be in use")
    if node := first(site, {node: depth for node in changes if not site.ran(node)}, depth):
        where = place(node, site.source)
        raise Rejected(f"the original can be changed at {where}, which this run never reached")
    if flow.lost:
        raise Rejected(f"the original cannot be followed beyond {place(flow.lost[0], site.source)}")


def is_deep_copy(site: Site) -> bool:
    plain = site.callee == "copy.deepcopy" and not site.node.keywords and site.only_argument()
    return bool(plain) and not isinstance(parent(site.node), ast.Expr)
