"""re.match(pattern, text) and its like keep their compiled patterns."""

from __future__ import annotations

import ast

from hotpickle_facts import Call, Facts, counted
from hotpickle_patch import Patch, Rejected, Site, is_fixed

ID = "compile-once"
# How many arguments come before the flags.
BEFORE_FLAGS = {"compile": 1, "split": 3, "sub": 4, "subn": 4} | dict.fromkeys(
    ("match", "prefixmatch", "fullmatch", "search", "findall", "finditer"), 2
)
EXAMPLE = """
import re
RULES = [rf"room{n}/(lamp|fan)" for n in range(520)]

result = []
for n in range(8):
    result.append([rule for rule in RULES if re.match(rule, f"ROOM{n}/fan", re.I)])
"""


def arguments(site: Site) -> tuple[list[ast.AST], list[ast.expr]]:
    """Those for the compiled pattern's method, and the flags."""
    call, count = site.node, BEFORE_FLAGS[site.callee[3:]]
    flags = call.args[count:] + [word.value for word in call.keywords if word.arg == "flags"]
    return call.args[1:count] + [word for word in call.keywords if word.arg != "flags"], flags


def fits(site: Site) -> bool:
    module, _, function = site.callee.partition(".")
    if module != "re" or function not in BEFORE_FLAGS or not site.has_plain_arguments():
        return False
    return all(is_fixed(flag) or isinstance(flag, ast.Name) for flag in arguments(site)[1])


def before(call: Call, facts: Facts) -> None:
    flags = call.kwargs.get("flags", call.args[BEFORE_FLAGS[call.function.__name__] :])
    facts.collect("patterns", hash((call.first, flags)))


def propose(site: Site) -> Patch:
    source, pattern = site.source, site.node.args[0]
    calls, distinct = site.facts.count("calls"), len(site.facts.all("patterns"))
    if distinct > calls * 0.8:
        raise Rejected("too few calls repeat a pattern" if calls > 1 else "")
    rest, flags = arguments(site)
    why = f"{counted(distinct, 'pattern')} can be compiled once and kept."
    patch = Patch(site, why.capitalize(), "", distinct / calls, compared=True)
    compiling = ", ".join(map(source.code, (pattern, *flags)))
    is_literal = isinstance(pattern, ast.Constant) and all(map(is_fixed, flags))
    if is_literal and not patch.local_imports() and "raised" not in site.facts.notes:
        compiled = patch.new_name("_PATTERN")
        patch.define(f"{compiled} = {patch.name('re', 'compile')}({compiling})")
    else:
        name, size = patch.new_name("_compiled"), site.cache_size(distinct)
        patch.define(
            f"@{patch.name('functools', 'lru_cache')}(maxsize={size})\n"
            f"def {name}(pattern, flags=0):\n\treturn {patch.name('re', 'compile')}(pattern, flags)"
        )
        patch.confirm = f"Other runs use no more than {size:,} patterns, or they gain less."
        compiled = f"{name}({compiling})"
    method = f".{site.callee[3:]}({', '.join(map(source.code, rest))})"
    patch.rewrite_call(compiled + ("" if site.callee == "re.compile" else method))
    return patch
