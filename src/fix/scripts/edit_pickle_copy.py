"""deepcopy(x) becomes pickle.loads(pickle.dumps(x))."""

from __future__ import annotations

from pickle import dumps, loads

from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Site
from hotpickle_sharing import is_deep_copy, require_plain
from hotpickle_values import fingerprint

ID = "pickle-copy"
EXAMPLE = """
import copy
board, result = {"rows": [{"marks": [n]} for n in range(150)]}, []
for turn in range(200):
    board["rows"][turn % 150]["marks"].append(turn)
    result.append(copy.deepcopy(board))
"""
fits = is_deep_copy


def after(call: Call, facts: Facts) -> None:
    if "odd" in facts.notes:
        return
    try:
        if call.error or fingerprint(loads(dumps(call.first))) != call.fingerprint:
            facts.note(ID, "a copy through pickle differs from the deep one")
    except Exception as error:
        facts.note(ID, f"it cannot be pickled: {error}")


def propose(site: Site) -> Patch:
    require_plain(site)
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
