"""Changes functions of a library once the program has imported it, and never imports one."""

from __future__ import annotations

import sys

import hotpickle_native as native  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Change = Callable[[Any], Any]

# What goes wrong when a library is not as these scripts expect; as in sampler/sites.c.
MISMATCHES = (AttributeError, TypeError, LookupError, ValueError, RecursionError, NameError)

changes: dict[str, list[tuple[str, Change]]] = {}


def change(target: str, make: Change) -> None:
    """Puts make(function) in the place of "module:function" or "module:Class.method"."""
    module, path = target.split(":")
    changes.setdefault(module, []).append((path, make))


def around(
    target: str, before: Callable[..., Any] | None, after: Callable[..., Any] | None = None
) -> None:
    """See hp_watch in sampler/hooks.h."""
    change(target, lambda function: native.watch(function, before, after))


def apply_changes(name: str, module: Any) -> None:
    for path, make in changes[name]:
        holder, _, attribute = path.rpartition(".")
        owner = vars(module).get(holder) if holder else module
        function = getattr(owner, "__dict__", {}).get(attribute)
        if not callable(function):
            continue
        # pickle finds a function in the module that defines it, so only there can it be replaced.
        replaceable = holder or type(function) is type(len) or function.__module__ == name
        if replaceable and (changed := make(function)) is not function:
            setattr(owner, attribute, changed)


def start() -> None:
    """A finder on sys.meta_path would be seen by the program, and could be pushed aside."""

    def name_if_wanted(spec: Any) -> str | None:
        return spec.name if spec.name in changes else None

    for name in changes.keys() & sys.modules.keys():
        apply_changes(name, sys.modules[name])
    importer = vars(sys.modules["_frozen_importlib"])
    load = importer["_load_unlocked"]
    importer["_load_unlocked"] = native.watch(load, name_if_wanted, apply_changes)
