"""PyYAML's loaders in Python give way to those in C."""

from __future__ import annotations

import ast
import sys
from typing import Any

from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Rejected, Site
from hotpickle_syntax import scope_of
from hotpickle_values import fingerprint

ID = "c-loader"
READS_FILES = True
LOADERS = {"safe_load": "SafeLoader", "full_load": "FullLoader"}
TABLES = ("constructors", "multi_constructors", "implicit_resolvers", "path_resolvers")
EXAMPLE = """
import yaml

def read(number):
    return yaml.safe_load(f"host: h{number}\\nports: [80, 443]\\nowner: {{name: n, id: 7}}\\n" )

result = [read(n) for n in range(500)]
"""


def loader_of(site: Site) -> str:
    module, _, function = site.callee.partition(".")
    if module != "yaml" or not site.has_plain_arguments():
        return ""
    given = [*site.node.args[1:], *(keyword.value for keyword in site.node.keywords)]
    if function == "load" and len(given) == 1:
        name = site.source.dotted(given[0]).removeprefix("yaml.")
        return name if name in LOADERS.values() else ""
    return "" if given else LOADERS.get(function, "")


def fits(site: Site) -> bool:
    return bool(loader_of(site))


def after(call: Call, facts: Facts) -> None:
    yaml: Any = sys.modules["yaml"]
    given = (*call.args[1:], *call.kwargs.values())
    slow = given[0] if given else getattr(yaml, LOADERS[call.function.__name__])
    fast = getattr(yaml, "C" + slow.__name__, None)
    if not fast:
        facts.note(ID, "this PyYAML was built without libyaml")
    elif any(getattr(slow, "yaml_" + name) != getattr(fast, "yaml_" + name) for name in TABLES):
        facts.note(ID, f"{slow.__name__} has been given tags that {fast.__name__} lacks")
    elif call.error:
        facts.note(ID, "a load fails, and the C loader words its errors differently")
    elif not isinstance(call.first, (str, bytes)):
        facts.note(ID, "its stream cannot be read twice, to compare the loaders")
    else:
        try:
            if fingerprint(yaml.load(call.first, fast)) != call.fingerprint:
                facts.note(ID, "the C loader reads a document differently")
        except yaml.YAMLError:
            facts.note(ID, "the C loader refuses a document that the Python one reads")


def propose(site: Site) -> Patch:
    patch = Patch(
        site,
        "PyYAML's loader in C reads every document the same.",
        "Other documents load the same too: libyaml differs on rare syntax, and in its messages.",
        leaves=0.15,
        compared=True,
    )
    function, slow = site.node.func, loader_of(site)
    is_attribute = isinstance(function, ast.Attribute)
    yaml = site.source.code(function.value) if is_attribute else patch.name("yaml")
    loader = f'getattr({yaml}, "C{slow}", {yaml}.{slow})'
    if patch.imports and not patch.is_global(function.id, site.source.tree):
        raise Rejected("PyYAML is imported only when needed, and the edit would import it always")
    if patch.imports or patch.is_global(yaml, scope_of(function)):
        name = patch.new_name("_" + slow)
        patch.define(f"{name} = {loader}")
        loader = name
    patch.rewrite_call(f"{yaml}.load({site.source.code(site.node.args[0])}, Loader={loader})")
    return patch
