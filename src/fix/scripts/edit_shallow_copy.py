"""deepcopy(x) becomes x.copy()."""

from __future__ import annotations

from copy import copy

from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Site, operand
from hotpickle_sharing import is_deep_copy, require_steady_original, require_unchanged
from hotpickle_values import fingerprint, name_of

ID = "shallow-copy"
SHARES = "original"
HAVE_COPY = {"dict", "list", "set", "collections.OrderedDict", "collections.deque"}
EXAMPLE = """
from copy import deepcopy
BLANK = {"number": 0, "rows": [{"cells": [n]} for n in range(150)]}

def sheet(number):
    new = deepcopy(BLANK)
    new["number"] = number
    return new

result = [sheet(n) for n in range(200)], BLANK
"""
fits = is_deep_copy


def after(call: Call, facts: Facts) -> None:
    facts.collect("copied", name_of(type(call.first)))
    if call.error or "odd" in facts.notes or fingerprint(copy(call.first)) != call.fingerprint:
        facts.note("shallow differs", "a shallow copy differs from the deep one")


def propose(site: Site) -> Patch:
    passed = require_unchanged(site, "the copy", depth=1)
    site.require_no("circular")
    require_steady_original(site, 1)
    site.require_no("shallow differs")
    patch = Patch(
        site,
        "Nothing below the first level of the copy or its original changes.",
        f"No other run changes the copy, or the original, below the first level.{passed}",
        leaves=0.02,
        compared=True,
        follows_original=True,
    )
    if site.facts.all("copied") <= HAVE_COPY:
        patch.rewrite_call(f"{operand(site.only_argument())}.copy()")
    else:
        patch.replace(site.node.func, patch.name("copy", "copy"))
    return patch
