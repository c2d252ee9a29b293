"""json.dump(x, file), which encodes in Python, becomes file.write(json.dumps(x)), which uses C."""

from __future__ import annotations

import ast
import io
import json
import tempfile

from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Site
from hotpickle_syntax import parent
from hotpickle_values import fingerprint, name_of

ID = "dumps"
EXAMPLE = """
import io, json
rows = [{"id": n, "tags": ["a", "b"]} for n in range(1000)]
file = io.StringIO()
for _ in range(40):
    json.dump(rows, file, sort_keys=True)
result = file.getvalue()
"""


class Tee:
    def __init__(self, file: io.TextIOBase) -> None:
        self.file = file
        self.written: list[str] = []

    def write(self, text: str) -> None:
        self.written.append(text)
        self.file.write(text)


def fits(site: Site) -> bool:
    return (
        site.callee == "json.dump"
        and site.has_plain_arguments()
        and len(site.node.args) == 2
        and isinstance(site.node.args[1], (ast.Name, ast.Attribute))
        and isinstance(parent(site.node), ast.Expr)
    )


def before(call: Call, facts: Facts) -> None:
    value, file = call.args
    if type(file) in (io.TextIOWrapper, io.StringIO, tempfile._TemporaryFileWrapper):
        call.args = (value, Tee(file))
    else:
        facts.note(ID, f"it writes to a {name_of(type(file))}, which may treat each piece apart")


def after(call: Call, facts: Facts) -> None:
    text = "".join(call.args[1].written)
    call.kept["value"] = fingerprint(text)
    if call.error:
        facts.note(ID, "a dump fails half way, and what it has written by then would be missing")
    elif call.kwargs.get("default") or call.kwargs.get("cls"):
        facts.add("not compared")  # that would run the program's own code twice
    elif json.dumps(call.first, **call.kwargs) != text:
        facts.note(ID, "dumps gives another text")


def propose(site: Site) -> Patch:
    patch = Patch(
        site,
        "json.dump encodes in Python, and json.dumps gives the same text in C.",
        "The whole text fits in memory.",
        leaves=0.25,
        compared=not site.facts.count("not compared"),
        value_at="argument",
    )
    value, file = site.node.args
    given = ", ".join(map(site.source.code, (value, *site.node.keywords)))
    patch.rewrite_call(f"{site.source.code(file)}.write({patch.name('json', 'dumps')}({given}))")
    return patch
