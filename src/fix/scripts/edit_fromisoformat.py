"""strptime and dateutil's parser give way to datetime.fromisoformat, for times in ISO 8601."""

from __future__ import annotations

import ast
import re
from datetime import datetime

from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Rejected, Site, operand
from hotpickle_rewrite import is_private
from hotpickle_syntax import ancestors, parent
from hotpickle_values import fingerprint, shown

ID = "fromisoformat"
STRPTIME = "datetime.datetime.strptime"
PARSERS = ("dateutil.parser.parse", "dateutil.parser.isoparse")
ISO = re.compile(r"%Y-%m-%d([T ]%H:%M(:%S(\.%f)?)?(Z|%z)?)?")
EXAMPLE = """
from datetime import datetime

def when(stamp):
    return datetime.strptime(stamp, "%Y-%m-%d %H:%M:%S")

result = [when(f"{1000 + n // 3}-05-17 08:{n % 60:02}:00") for n in range(20_000)]
"""


def fits(site: Site) -> bool:
    count = 2 if site.callee == STRPTIME else 1 if site.callee in PARSERS else 0
    return bool(count) and site.has_plain_arguments() and site.argument_count() == (count, 0)


def after(call: Call, facts: Facts) -> None:
    text, layout = call.first, call.args[-1] if len(call.args) > 1 else ""
    if type(text) is not str or (layout and not ISO.fullmatch(layout)):
        facts.note(ID, f"the format {layout!r} is not ISO 8601" if layout else "it gets no str")
        return
    facts.collect("layouts", layout)
    try:
        fast = datetime.fromisoformat(text.removesuffix("Z") if layout.endswith("Z") else text)
    except ValueError:
        facts.add("not iso")
        return
    if call.error:
        facts.note(ID, f"fromisoformat accepts {text!r}, which is refused now")
    elif fingerprint(fast) != call.fingerprint or (fast.tzinfo and not layout):
        zoned = bool(fast.tzinfo and not layout)  # dateutil keeps those, for its own tzinfo classes
        facts.add("not iso", zoned)
        differs = f"{text!r} would give {shown(fast)}, not {shown(call.result)}"
        facts.note("zoned" if zoned else ID, differs)


def propose(site: Site) -> Patch:
    call, facts = site.node, site.facts
    others = facts.count("not iso") / facts.count("calls")
    if others > 0.8:
        site.require_no("zoned")
    if others > 0.8 or len(facts.all("layouts")) > 1:
        raise Rejected("few of its times are in ISO 8601" if others > 0.8 else "its format varies")
    if site.callee == STRPTIME and any(isinstance(above, ast.Try) for above in ancestors(call)):
        raise Rejected("it is inside a try, and fromisoformat would let other formats through")
    patch = Patch(
        site,
        "The times are in ISO 8601, and fromisoformat reads them the same.",
        "Other input has its leading zeros too, and nothing relies on other formats being refused."
        if site.callee == STRPTIME
        else "",
        leaves=0.05 + others,
        compared=True,
    )
    fast = patch.name("datetime", "datetime") + ".fromisoformat"
    # strptime reads that Z as a mere letter, and gives a time without a zone.
    trim = '.removesuffix("Z")' if next(iter(facts.all("layouts"))).endswith("Z") else ""
    if site.callee == STRPTIME and not others:
        text = operand(call.args[0]) if trim else site.source.code(call.args[0])
        patch.rewrite_call(f"{fast}({text}{trim})")
        return patch
    name = patch.new_name("_parse_time")
    parameters = "text, layout" if site.callee == STRPTIME else "text"
    attempt = f"return {fast}(text{trim})"
    if site.callee != STRPTIME:
        attempt = f"parsed = {fast}(text)\n\t\tif parsed.tzinfo is None:\n\t\t\treturn parsed"
    patch.define(
        f"def {name}({parameters}):\n\ttry:\n\t\t{attempt}\n"
        "\texcept (TypeError, ValueError):\n\t\tpass\n"
        f"{patch.local_imports() or moved_import(patch)}"
        f"\treturn {site.source.code(call.func)}({parameters})"
    )
    patch.replace(call.func, name)
    return patch


def moved_import(patch: Patch) -> str:
    """Importing dateutil can take longer than all the parsing that is left."""
    site, source = patch.site, patch.site.source
    name = next(node.id for node in ast.walk(site.node.func) if isinstance(node, ast.Name))
    if site.callee == STRPTIME or not patch.is_global(name, source.tree):
        return ""
    statement = parent(source.bindings[name][0])
    alone = len(statement.names) == len(source.bindings[name]) == len(source.named[name]) == 1
    if not (alone and source.stands_alone(statement) and is_private(name, site)):
        return ""
    patch.remove(statement)
    return f"\t{ast.unparse(statement)}\n\n"
