"""The garbage collector is paused while a load makes its objects, none of which are garbage."""

from __future__ import annotations

import ast

from hotpickle_patch import Patch, Rejected, Site
from hotpickle_syntax import last_name

ID = "pause-collector"
LOADS = {f"{module}.load{s}" for module in ("json", "pickle", "marshal") for s in ("", "s")}
LEAST_COLLECTING = 0.15
EXAMPLE = """
import gc, pickle
data = pickle.dumps([[n] for n in range(20_000)])
gc.set_threshold(10, 400, 10**6)
gc.callbacks.append(lambda *_: sum(range(2500)))  # makes a small example take long
rows = pickle.loads(data)
result = len(rows), rows[-1], gc.isenabled()
"""


def fits(site: Site) -> bool:
    if site.callee not in LOADS or site.collecting < LEAST_COLLECTING:
        return False
    return site.has_plain_arguments() and site.argument_count() == (1, 0)


def propose(site: Site) -> Patch:
    if site.facts.count("threads"):
        raise Rejected("other threads run meanwhile, and the collector is theirs too")
    patch = Patch(
        site,
        f"The garbage collector takes about {site.collecting:.0%} of the load's time.",
        "No other thread turns the collector on or off.",
        leaves=1 - site.collecting / 2,
        compared=True,
    )
    function: ast.expr = site.node.func
    name, collector = patch.new_name(f"_{last_name(function)}_without_gc"), patch.name("gc")
    parameter = "data" if site.callee.endswith("s") else "file"
    patch.define(
        f"def {name}({parameter}):\n{patch.local_imports()}"
        f"\twas_enabled = {collector}.isenabled()\n\t{collector}.disable()\n"
        f"\ttry:\n\t\treturn {site.source.code(function)}({parameter})\n"
        f"\tfinally:\n\t\tif was_enabled:\n\t\t\t{collector}.enable()"
    )
    patch.replace(function, name)
    return patch
