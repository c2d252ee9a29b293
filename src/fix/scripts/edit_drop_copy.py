"""deepcopy(x) becomes x."""

from __future__ import annotations

from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Site, operand
from hotpickle_sharing import is_deep_copy, require_steady_original, require_unchanged
from hotpickle_values import fingerprint

ID = "drop-copy"
SHARES = "original"
EXAMPLE = """
import copy
RATES = {f"zone{n}": {"steps": [n, n + 1]} for n in range(150)}

def first_step(zone):
    rates = copy.deepcopy(RATES)
    return rates[zone]["steps"][0]

result = [first_step(f"zone{n % 150}") for n in range(200)]
"""
fits = is_deep_copy


def after(call: Call, facts: Facts) -> None:
    if call.error or fingerprint(call.first) != call.fingerprint:
        facts.note("differs", "the copy differs from its original")


def propose(site: Site) -> Patch:
    passed = require_unchanged(site, "the copy")
    require_steady_original(site, 0)
    site.require_no("differs")
    patch = Patch(
        site,
        "Neither the copy nor its original changes while the copy is in use.",
        f"No other run changes the copy, or the original while the copy is in use.{passed}",
        leaves=0,
        compared=True,
        follows_original=True,
    )
    patch.rewrite_call(operand(site.only_argument()))
    return patch
