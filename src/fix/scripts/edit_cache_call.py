"""A load of the same text or bytes, or a look at the same class or function, gets a cache."""

from __future__ import annotations

from hotpickle_caching import cached_call, check_key, is_cacheable, require_cacheable, trace
from hotpickle_patch import Patch, Site
from hotpickle_sharing import require_unchanged

ID = "cache-call"
SHARES = "result"
READS_FILES = True
EXAMPLE = """
import json
PRICES = json.dumps({f"item{n}": {"cents": n} for n in range(600)})
asked = []

def price(item):
    asked.append(item)
    return json.loads(PRICES)[item]["cents"]

result = [price(f"item{n}") for n in range(500)], asked
"""
fits, before, after = is_cacheable, trace, check_key


def propose(site: Site) -> Patch:
    leaves = require_cacheable(site)
    passed = require_unchanged(site, "the result")
    patch = Patch(
        site,
        "The same argument always gives the same result, which nothing changes.",
        f"No other run changes the result, which its callers now share.{passed}",
        leaves,
        compared=True,
    )
    patch.rewrite_call(cached_call(patch))
    return patch
