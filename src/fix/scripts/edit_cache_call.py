"""A load of the same text or bytes, or a look at the same class or function, gets a cache.
The key is the content, so a file or a variable that changes is loaded again."""

from __future__ import annotations

import types

from hotpickle_facts import Call, Facts
from hotpickle_patch import Patch, Rejected, Site, is_fixed, operand
from hotpickle_sharing import require_unchanged
from hotpickle_values import name_of

ID = "cache-call"
SHARES = "result"
READS_FILES = True
LOOKS = {"typing.get_type_hints", "typing_extensions.get_type_hints", "inspect.signature"}
LOADS = {
    *("json.loads", "pickle.loads", "marshal.loads", "ast.literal_eval", "tomllib.loads"),
    *("tomli.loads", "yaml.safe_load", "yaml.full_load", "yaml.load", "orjson.loads"),
    *("ujson.loads", "msgpack.unpackb", "plistlib.loads", "dateutil.parser.isoparse"),
    "datetime.datetime.strptime",
}
FROM_FILES = {"json.load", "pickle.load"}
EXAMPLE = """
import json
PRICES = json.dumps({f"item{n}": {"cents": n} for n in range(600)})
asked = []

def price(item):
    asked.append(item)
    return json.loads(PRICES)[item]["cents"]

result = [price(f"item{n}") for n in range(600)], asked
"""


def options(site: Site) -> list[str]:
    return [site.source.code(given) for given in (*site.node.args[1:], *site.node.keywords)]


def fits(site: Site) -> bool:
    if site.callee not in LOOKS | LOADS | FROM_FILES or not site.has_plain_arguments():
        return False
    rest = (*site.node.args[1:], *(keyword.value for keyword in site.node.keywords))
    return all(map(is_fixed, rest))


def after(call: Call, facts: Facts) -> None:
    given = call.first
    facts.collect("from", "file" if call.from_file else "value")
    if isinstance(given, (type, types.FunctionType)):
        facts.collect("objects", id(given))
    elif type(given) not in (str, bytes):
        facts.note(ID, f"its argument, a {name_of(type(given))}, cannot be the key of a cache")
    if call.from_file and (call.error or call.args[0].tell() != call.kept["end"]):
        facts.note(ID, "it does not always read its file to the end")


def propose(site: Site) -> Patch:
    leaves, facts, call = site.repeated(), site.facts, site.node
    site.require_no("unsteady")
    if len(facts.all("from")) > 1:
        raise Rejected("it gets both files and text")
    passed = require_unchanged(site, "the result")
    patch = Patch(
        site,
        "The same argument always gives the same result, which nothing changes.",
        f"No other run changes the result, which its callers now share.{passed}",
        leaves,
        compared=True,
    )
    size = site.cache_size(max(len(facts.all("inputs")), len(facts.all("objects"))))
    function = site.source.code(call.func)
    if site.callee in FROM_FILES:
        function = patch.name(site.callee.partition(".")[0], "loads")
    parameter = "obj" if site.callee in LOOKS else "data"
    name = site.source.new_name("_cached_" + function.rpartition(".")[2])
    patch.define(
        f"@{patch.name('functools', 'lru_cache')}(maxsize={size})\n"
        f"def {name}({parameter}):\n{patch.local_imports()}"
        f"\treturn {function}({', '.join([parameter, *options(site)])})"
    )
    if "file" in facts.all("from"):
        patch.rewrite_call(f"{name}({operand(call.args[0])}.read())")
    elif options(site):
        patch.rewrite_call(f"{name}({site.source.code(call.args[0])})")
    else:
        patch.replace(call.func, name)
    return patch
