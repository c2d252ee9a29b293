"""deepcopy(x) becomes pickle.loads(pickle.dumps(x))."""

from __future__ import annotations

import ast
from pickle import dumps, loads

from hotpickle_facts import Call, Facts
from hotpickle_flow import Flow, Part
from hotpickle_patch import Patch, Rejected, Site
from hotpickle_sharing import is_deep_copy
from hotpickle_source import place
from hotpickle_values import fingerprint

ID = "pickle-copy"
EXAMPLE = """
import copy
board, result = {"rows": [{"marks": list(range(40))} for n in range(50)]}, []
for turn in range(200):
    board["rows"][turn % 50]["marks"].append(turn)
    result.append(copy.deepcopy(board))
"""
fits = is_deep_copy


def after(call: Call, facts: Facts) -> None:
    if "odd" in facts.notes:
        facts.note(ID, f"it has an object of {facts.notes['odd']}")
        return
    try:
        data = dumps(call.first)
        if b"G\x7f\xf8" in data or b"G\xff\xf8" in data:
            facts.note(ID, "it has a NaN, so a copy through pickle would not equal its original")
        elif call.error or fingerprint(loads(data)) != call.fingerprint:
            facts.note(ID, "a copy through pickle differs from the deep one")
    except Exception as error:
        facts.note(ID, f"it cannot be pickled: {error}")


def propose(site: Site) -> Patch:
    flow = Flow(site.project)
    flow.add(site.node, Part())
    for node, depth in flow.run().identities.items():
        if depth and isinstance(node, ast.Compare):
            where = place(node, site.source)
            raise Rejected(f"{where} uses `is`, and pickle makes even strings and tuples anew")
    patch = Patch(
        site,
        "A copy through pickle is as deep, and is made in C.",
        "What is copied here can always be pickled: no lambda, lock, open file or local class.",
        leaves=0.25,
        compared=True,
    )
    patch.replace(
        site.node.func, f"{patch.name('pickle', 'loads')}({patch.name('pickle', 'dumps')}"
    )
    patch.close_call("))")
    return patch
