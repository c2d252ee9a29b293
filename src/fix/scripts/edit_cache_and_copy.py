"""A repeated load whose result is changed gets a cache, and each caller gets a copy."""

from __future__ import annotations

from hotpickle_caching import SLOW_LOADS, cached_call, is_cacheable, require_cacheable
from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Rejected, Site
from hotpickle_sharing import require_unchanged
from hotpickle_values import name_of

ID = "cache-and-copy"
SHARES = "result"
EXAMPLE = """
import ast
BLANK = repr({"lines": [{"sku": n, "notes": []} for n in range(40)]})

result = []
for n in range(300):
    order = ast.literal_eval(BLANK)
    order["lines"][n % 40]["notes"].append(n)
    result.append(order["lines"][0])
"""
fits = is_cacheable  # and so cache-call watches the site too


def after(call: Call, facts: Facts) -> None:
    if not call.error:
        facts.collect("loaded", name_of(type(call.result)))


def propose(site: Site) -> Patch:
    try:
        leaves = require_cacheable(site)
    except Rejected:
        raise Rejected from None  # cache-call gives these reasons
    why = "The same argument always gives the same result, and a copy takes less than a load."
    try:
        passed = require_unchanged(site, "the result", depth=1)
        shallow = (
            site.facts.all("loaded") <= {"dict", "list"} and "circular" not in site.facts.notes
        )
    except Rejected:
        shallow = False
    if shallow:
        confirm = f"No other run changes the result below its first level.{passed}"
        patch = Patch(site, why, confirm, leaves + 0.02, compared=True)
        patch.rewrite_call(f"{cached_call(patch)}.copy()")
    elif site.callee in SLOW_LOADS:
        patch = Patch(site, why, "", leaves + 0.1, compared=True)
        patch.rewrite_call(f"{patch.name('copy', 'deepcopy')}({cached_call(patch)})")
    else:
        raise Rejected
    return patch
