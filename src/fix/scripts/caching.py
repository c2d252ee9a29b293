"""What the edits that cache a library call have in common. The key is the argument's content, so a
file or a variable that changes is loaded again."""

from __future__ import annotations

import ast
import sys
import types

from hotpickle_facts import Call, Facts
from hotpickle_patch import STANDARD, Patch, Rejected, Site, is_fixed, operand
from hotpickle_sharing import require_plain
from hotpickle_values import name_of

LOOKS = {"typing.get_type_hints", "typing_extensions.get_type_hints", "inspect.signature"}
SLOW_LOADS = {
    *("ast.literal_eval", "tomllib.loads", "tomli.loads", "plistlib.loads"),
    *("yaml.safe_load", "yaml.full_load", "yaml.load"),
}
LOADS = SLOW_LOADS | {
    *("json.loads", "pickle.loads", "marshal.loads", "orjson.loads", "ujson.loads"),
    *("msgpack.unpackb", "dateutil.parser.isoparse", "datetime.datetime.strptime"),
}
FROM_FILES = {"json.load", "pickle.load"}
TRACED = 20  # distinct arguments, for which it is checked whose code runs


def options(site: Site) -> list[str]:
    return [site.source.code(given) for given in (*site.node.args[1:], *site.node.keywords)]


def is_cacheable(site: Site) -> bool:
    return site.callee in LOOKS | LOADS | FROM_FILES and site.has_plain_arguments()


def is_set_up(frame: types.FrameType | None) -> bool:
    """Imports and deferred annotations run once, with or without a cache."""
    while frame and frame.f_code.co_name != "traced_call":
        if frame.f_code.co_name in ("_find_and_load", "__annotate__"):
            return True
        frame = frame.f_back
    return False


def trace(call: Call, facts: Facts) -> None:
    """A pickle, a YAML tag or a hint can run any code, and a cache would skip its effects."""
    traced = facts.all("traced")
    if len(traced) >= TRACED or call.kept["input"] in traced or sys.getprofile():
        return
    facts.collect("traced", call.kept["input"])
    function, library = call.function, str(call.function.__module__).partition(".")[0]

    def see(frame: types.FrameType, event: str, _: object) -> None:
        file, module = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
        standard = file.startswith(("<", STANDARD)) and "-packages/" not in file
        known = standard or module.partition(".")[0] in (library, "typing_extensions", "six")
        if event == "call" and not known and not is_set_up(frame):
            facts.note(
                "no cache", f"it runs {module}.{frame.f_code.co_name}, which may have effects"
            )

    def traced_call(*args: object, **kwargs: object) -> object:
        sys.setprofile(see)
        try:
            return function(*args, **kwargs)
        finally:
            sys.setprofile(None)

    call.stand_in = traced_call


def check_key(call: Call, facts: Facts) -> None:
    given = call.first
    facts.collect("from", "file" if call.from_file else "value")
    if isinstance(given, (type, types.FunctionType)):
        facts.collect("objects", id(given))
    elif type(given) is types.MethodType and not hasattr(type(given.__self__), "__del__"):
        facts.collect("objects", (id(given.__self__), id(given.__func__)))
    elif type(given) not in (str, bytes):
        facts.note(
            "no cache", f"its argument, a {name_of(type(given))}, is no safe key for a cache"
        )
    if call.from_file and (call.error or call.args[0].tell() != call.kept["end"]):
        facts.note("no cache", "it does not always read its file to the end")


def require_cacheable(site: Site) -> float:
    """Returns the part of the calls that a cache would leave."""
    leaves = site.repeated()
    for given in (*site.node.args[1:], *(keyword.value for keyword in site.node.keywords)):
        if not is_fixed(given):
            raise Rejected(f"its argument {ast.unparse(given)} may be no safe key in other runs")
    require_plain(site)
    site.require_no("no cache", "unsteady")
    if len(site.facts.all("from")) > 1:
        raise Rejected("it gets both files and text")
    return leaves


def cached_call(patch: Patch) -> str:
    """Defines the cached function, and returns the code that calls it."""
    site, facts, call = patch.site, patch.site.facts, patch.site.node
    size = site.cache_size(max(len(facts.all("inputs")), len(facts.all("objects"))))
    function = site.source.code(call.func)
    if site.callee in FROM_FILES:
        function = patch.name(site.callee.partition(".")[0], "loads")
    parameter = "obj" if site.callee in LOOKS else "data"
    name = patch.new_name("_cached_" + function.rpartition(".")[2])
    patch.define(
        f"@{patch.name('functools', 'lru_cache')}(maxsize={size})\n"
        f"def {name}({parameter}):\n{patch.local_imports()}"
        f"\treturn {function}({', '.join([parameter, *options(site)])})"
    )
    if "file" in facts.all("from"):
        return f"{name}({operand(call.args[0])}.read())"
    return f"{name}({site.source.code(call.args[0])})"
