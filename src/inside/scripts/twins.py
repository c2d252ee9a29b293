"""deepcopy calls itself for each object, through its helpers' default arguments. They get a twin
that has no hook, since hearing all those calls would make a copy a fifth slower.

pstats keeps only one of two functions with the same name and line, so twins go between blocks.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

pairs: list[tuple[Any, Any]] = []
in_use = True


def exchange(old: Any, new: Any) -> None:
    for helper in [each for each in old.__globals__.values() if type(each) is type(old)]:
        if any(default is old for default in helper.__defaults__ or ()):
            helper.__defaults__ = tuple(new if d is old else d for d in helper.__defaults__)
        for name, default in (helper.__kwdefaults__ or {}).items():
            helper.__kwdefaults__[name] = new if default is old else default


def use(on: bool) -> None:
    global in_use
    in_use = on
    for function, twin in pairs:
        exchange(function, twin) if on else exchange(twin, function)


def add(function: Any) -> None:
    code = function.__code__.replace()
    twin = type(function)(
        code, function.__globals__, None, function.__defaults__, function.__closure__
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    pairs.append((function, twin))
    use(in_use)
