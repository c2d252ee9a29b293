"""Finds the route of a request that middleware answered before it was routed.

Each function reads a framework's own table of routes, and runs none of its converters or views. It
gives the route and whether that is a regular expression, or None.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Optional

    Route = Optional[tuple[str, bool]]

MAX_REMEMBERED = 1000
FRAMEWORKS = ("django", "starlette", "fastapi", "re")


def remembering(
    table_and_path: Callable[[Any, str], tuple[Any, str]], search: Callable[[Any, str, str], Route]
) -> Callable[[Any, str, str], Route]:
    known: dict[tuple[int, str, str], Route] = {}

    def look_up(given: Any, method: str, whole_path: str) -> Route:
        table, path = table_and_path(given, whole_path)
        key = id(table), method, path
        if table is not None and key not in known:
            if len(known) >= MAX_REMEMBERED:
                known.clear()
            known[key] = search(table, method, path)
        return known.get(key)

    def route_of(*request: Any) -> Route:
        """An error with another's frame would be taken for the program's; see hooks/hook.c."""
        try:
            return look_up(*request)
        except Exception as error:
            last: Any = error.__traceback__
            while last.tb_next:
                last = last.tb_next
            if last.tb_frame.f_globals.get("__name__", "").partition(".")[0] not in FRAMEWORKS:
                raise
        raise LookupError

    return route_of


def django_table(request: Any, _path: str) -> tuple[Any, str]:
    """Asking for one that is not loaded yet would import the program's views."""
    name = vars(request).get("urlconf") or sys.modules["django.conf"].settings.ROOT_URLCONF
    module = sys.modules.get(name) if isinstance(name, str) else name
    return getattr(module, "__dict__", {}).get("urlpatterns"), request.path_info[1:]


def search_django(patterns: Any, method: str, path: str) -> Route:
    for entry in patterns:
        if found := entry.pattern.regex.search(path):
            inner = getattr(entry, "url_patterns", None)
            rest = (
                ("", True) if inner is None else search_django(inner, method, path[found.end() :])
            )
            if rest:
                return f"{entry.pattern}{rest[0]}", True
    return None


def search_flask(url_map: Any, _method: str, path: str) -> Route:
    """Werkzeug prefers fixed text to a variable."""
    re = sys.modules["re"]

    def fits(rule: Any) -> bool:
        parts = (
            f"(?:{rule._converters[text].regex})" if is_variable else re.escape(text)
            for is_variable, text in rule._trace[rule._trace.index((False, "|")) + 1 :]
        )
        return bool(re.fullmatch("".join(parts), path))

    rules = [rule for rules in url_map._rules_by_endpoint.values() for rule in rules if fits(rule)]
    return (min(rules, key=lambda rule: len(rule.arguments)).rule, False) if rules else None


def starlette_table(scope: Any, path: str) -> tuple[Any, str]:
    return scope["app"].router.routes, path.removeprefix(scope.get("root_path", ""))


def search_starlette(routes: Any, method: str, path: str) -> Route:
    flattened = getattr(sys.modules.get("fastapi.routing"), "iter_route_contexts", iter)
    other_method = None
    for route in flattened(routes):
        pattern = getattr(route, "path_regex", None)
        if not (found := pattern and pattern.match(path)):
            continue
        if hasattr(route, "routes"):  # a mount
            inner = search_starlette(route.routes, method, f"/{found['path']}")
            return route.path + (inner[0] if inner else "/{path}"), False
        if method in (getattr(route, "methods", None) or [method]):
            return route.path, False
        other_method = other_method or (route.path, False)
    return other_method


django = remembering(django_table, search_django)
flask = remembering(lambda app, path: (app.url_map, path), search_flask)
starlette = remembering(starlette_table, search_starlette)
