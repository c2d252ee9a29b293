"""Puts the hooks of the rule files on a library once the program has imported it. It imports none.

python/scripts/hook_syntax.py has parsed them, and rules/data/HOOKS.md says what the keys mean.
"""

from __future__ import annotations

import sys
from marshal import loads
from posix import listdir

import hotpickle_layout as layout
import hotpickle_native as native  # type: ignore[import-not-found]
import hotpickle_routers as routers
import hotpickle_twins as twins
from hotpickle_watch import (
    ALWAYS,
    KEYWORD,
    LITERAL,
    LOCAL,
    POSITION,
    RESULT,
    SELF,
    Functions,
    given,
    own_hook,
    pass_on_if_foreign,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hotpickle_watch import Hook, Value

COROUTINE = 0x80
FUNCTION: Any = type(given)
CODE = type(given.__code__)
STANDARD_LIBRARY = vars(sys.modules["os"])["__file__"].rpartition("/")[0]
PLAIN_ACTIONS = {
    "route": "route",
    "prefix": "prefix",
    "resumes": "resume",
    "closes": "close",
    "awaits": "await",
    "runs-loop": "loop",
    "starts-task": "task",
}


class Missing(Exception):
    """Says what a hook does not find."""


def stored(owner: Any, name: str) -> Any:
    """Asking a module or a class itself could run the program's code."""
    if type(owner) is property:
        return getattr(owner, name, None)
    holders = type.mro(owner) if isinstance(owner, type) else [owner]
    for holder in holders:
        try:
            return object.__getattribute__(holder, "__dict__")[name]
        except (AttributeError, KeyError):
            continue
    return None


def unwrapped(thing: Any) -> Any:
    """Only the function beneath its decorators has its arguments by name."""
    for _ in range(20):
        if type(thing).__name__ in ("staticmethod", "classmethod", "instancemethod", "method"):
            thing = thing.__func__
        elif (inner := stored(thing, "__wrapped__")) is not None:
            thing = inner
        elif type(thing).__name__.endswith("FunctionWrapper"):  # of wrapt
            thing = thing.__wrapped__
        else:
            break
    return thing


def located(module: Any, path: str) -> tuple[Any, Any]:
    """The function and its code, if it has any; or the one around it, and the inner one's code."""
    function, code = module, None
    for name in path.split("."):
        if code:
            code = next((c for c in code.co_consts if type(c) is CODE and c.co_name == name), None)
            function = code and function
        elif function is not None:
            function = unwrapped(stored(function, name))
            code = function.__code__ if type(function) is FUNCTION else None
    return function, code


def variables_of(code: Any) -> list[str]:
    """In the order of a frame's slots. Up to 3.10, an argument that is a cell moves to another."""
    names, cells = list(code.co_varnames), code.co_cellvars
    if sys.version_info >= (3, 11):
        return names + [name for name in cells if name not in names] + list(code.co_freevars)
    return ["" if name in cells else name for name in names] + [*cells, *code.co_freevars]


class Section:
    """A section of a rule file, as it applies to one function."""

    def __init__(self, name: str, fields: dict[str, Any], code: Any) -> None:
        self.name, self.fields, self.code = name, fields, code
        left, right, negated = fields.get("if", ALWAYS)
        self.condition = self.value(left), self.value(right), negated

    def root(self, root: str | int) -> tuple[int, object] | None:
        if root == "result" or str(root).startswith("'"):
            return (RESULT, 0) if root == "result" else (LITERAL, str(root)[1:])
        if not self.code:
            return SELF if root == "self" else POSITION if type(root) is int else KEYWORD, root
        if isinstance(root, int):
            root = "".join(self.code.co_varnames[: self.code.co_argcount][root : root + 1]) or "?"
        variables = variables_of(self.code)
        return (LOCAL, variables.index(root)) if root in variables else None

    def value(self, paths: Any) -> Value:
        found = tuple((*root, *path[1:]) for path in paths if (root := self.root(path[0])))
        if paths and not found:
            raise Missing(f"`{paths[0][0]}` in")
        return found

    def hook(self, action: str, *keys: Any, word: str = "", flag: bool = False) -> Hook:
        values = tuple(self.value(self.fields.get(k, ())) if type(k) is str else k for k in keys)
        at_end = self.fields.get("at") == "end" or is_of_result(*values[:1])
        return action, self.name, word, flag, at_end, values, self.condition

    def of_counts(self) -> Iterator[Hook]:
        fields, operation = self.fields, self.fields.get("counts", "")
        if operation and fields.get("file") and not self.code:
            yield self.hook("count-file", word=operation)
        elif operation and (self.code or "payload" in fields):
            yield self.hook("count", "payload", "passes-on", word=operation)
        elif operation:
            yield self.hook("count-outermost", word=operation)
        if "hides" in fields:  # nothing counts beneath a counting function, whatever its condition
            yield *self.hook("count", word=fields["hides"])[:-1], (given(True), (), True)
        if "moves" in fields:
            yield self.hook("moves", "moves")

    def of_requests(self) -> Iterator[Hook]:
        """Hooks end in the opposite order, and each of these needs those before it."""
        fields = self.fields
        if kind := fields.get("request"):
            name = "path" if kind == "route" else "name"
            yield self.hook("request", name, "method", word=kind, flag="server" in fields)
        if "body" in fields:
            yield self.hook("body", "body")
        if "router" in fields:
            yield self.hook("router", given(getattr(routers, fields["router"])), "routes")
        flags = {"route": "pattern" in fields, "resumes": "until-closed" in fields}
        for key, action in PLAIN_ACTIONS.items():
            yield from [self.hook(action, key, flag=flags.get(key, False))] if key in fields else ()
        if fields.keys() & {"request", "route", "prefix", "resumes"} and self.code:
            yield from [self.hook("rest")] if self.code.co_flags & COROUTINE else ()

    def of_threads(self) -> Iterator[Hook]:
        fields = self.fields
        if "decodes" in fields:
            yield self.hook("decode")
        if "hands-over" in fields:
            yield self.hook("hand-over", "hands-over", "queue")
        if "receives" in fields:
            yield self.hook("receive", "receives", "queue")
        for key in ("takes-over", "runs"):
            if key in fields:
                action = "fetch" if is_of_result(self.value(fields[key])) else "take"
                yield self.hook(action, key, "queue", flag=key == "runs")
        if "greenlets" in fields:
            yield self.hook("tell", given(layout.follow_greenlets), given(True))

    def hooks(self) -> list[Hook]:
        return [*self.of_requests(), *self.of_threads(), *self.of_counts()]


def is_of_result(value: Value = ()) -> bool:
    return any(path[0] == RESULT for path in value)


def version_of(name: str) -> tuple[int, ...] | None:
    """That of its package, or of the second part of a name such as mysql.connector."""
    module, inner = (sys.modules.get(".".join(name.split(".")[:parts])) for parts in (1, 2))
    where = stored(module, "__file__") or STANDARD_LIBRARY
    if where.startswith(STANDARD_LIBRARY) and "-packages/" not in where:
        return sys.version_info[:3]
    words = str(stored(module, "__version__") or stored(inner, "__version__")).split(".")
    return tuple(int(word) for word in words if word.isdigit()) or None


def is_gone(package: Any, name: str) -> bool:
    """Whether a package lacks the file of a module. One that is no folder is given the doubt."""
    folders = stored(package, "__path__")
    *parents, last = name.split(".")[1:]
    for folder in folders if type(folders) is list else ():
        try:
            listdir(folder)
            files = listdir("/".join((folder, *parents)))
        except OSError as error:
            pass_on_if_foreign(error)
            return bool(error.filename != folder)
        return not any(file.partition(".")[0] == last for file in files)
    return False


class Libraries:
    def __init__(self, settings: list[str]) -> None:
        """A setting is a hook's modules, and then the rest in hexadecimal."""
        self.functions = Functions()
        self.waiting: dict[str, list[str]] = {}
        self.hooked: dict[tuple[str, int], object] = {}
        for *modules, encoded in map(str.split, settings):
            for module in modules:
                self.waiting.setdefault(module, []).append(encoded)
                self.waiting.setdefault(module.partition(".")[0], [])

    def start(self) -> None:
        """A finder on sys.meta_path would be seen by the program, and could be pushed aside."""
        importer = sys.modules["_frozen_importlib"]
        name = ((LOCAL, 0, True, "name"),)
        for load in (importer._load_unlocked, importer._exec):  # the second reloads
            hook = own_hook("tell", given(self.imported), name, at_end=True)
            self.functions.watch(load, load.__code__, hook)
        for module in [*sys.modules]:
            self.imported(module)

    def imported(self, name: str) -> None:
        if name not in self.waiting or not (module := sys.modules.get(name)):
            return
        self.apply(name, module)
        for other in self.waiting if "." not in name else ():
            if other.startswith(f"{name}.") and other not in sys.modules and is_gone(module, other):
                self.apply(other, None)

    def apply(self, module_name: str, module: Any) -> None:
        version = version_of(module_name)
        for name, targets, fields in (loads(bytes.fromhex(e)) for e in self.waiting[module_name]):
            for path, since, before in (row[1:] for row in targets if row[0] == module_name):
                try:
                    self.attach(name, fields, module, path)
                except (Missing, LookupError) as problem:
                    if since <= (version or ()) and not (before and before <= (version or before)):
                        said = "finds no" if type(problem) is Missing else "cannot watch"
                        what = f"{problem if type(problem) is Missing else ''} {module_name}:{path}"
                        operation = fields.get("counts") or fields.get("hides", "*")
                        native.miss(operation, f"the hook {name} {said} {what.strip()}")

    def attach(self, name: str, fields: dict[str, Any], module: Any, path: str) -> None:
        function, code = located(module, path)
        if function is None:
            raise Missing
        if (name, id(code or function)) in self.hooked:  # under another name
            return
        if "passes-on" in fields and code:
            twins.add(function)
        for hook in Section(name, fields, code).hooks():
            if code:
                self.functions.watch(function, located(module, path)[1], hook)
            else:
                native.watch(function, hook)
        target = located(module, path)[1] or function
        self.hooked[name, id(target)] = target
