"""Tells the sampler where requests begin and end, and what they are called.

A server begins an HTTP request, so that any WSGI or ASGI application has them. A framework begins
one only if no server has, and gives it the template of its route.
"""

from __future__ import annotations

import sys
from _contextvars import ContextVar

import hotpickle_native as native  # type: ignore[import-not-found]
from hotpickle_watch import MISMATCHES, around, change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

MAX_PATHS = 200
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
DIGITS = frozenset("0123456789")

CURRENT: ContextVar[int] = ContextVar("hotpickle_request")


class Request:
    """`method` is None unless it is an HTTP request. `function` is what a task runs."""

    __slots__ = ("function", "method", "named", "outer", "token")

    def __init__(self, kind: str, name: str, named: bool = True, nested: bool = True) -> None:
        self.outer = CURRENT.get(0)
        self.token = native.begin_request(kind, name, named, self.outer if nested else 0)
        self.named = named
        self.method: str | None = None
        self.function: Any = None
        if self.token:
            live[self.token] = self
            CURRENT.set(self.token)

    def end(self, _result: object = None) -> None:
        native.end_request(self.token)
        live.pop(self.token, None)
        if CURRENT.get(0) == self.token:  # an abandoned coroutine ends in some other context
            CURRENT.set(self.outer)


live: dict[int, Request] = {}
paths: set[str] = set()
templates: dict[str, str] = {}


def current() -> Request | None:
    return live.get(CURRENT.get(0))


def begin_label(name: str) -> Request:
    """For hotpickle.request."""
    request = Request("label", name.encode(errors="replace").decode().replace("\0", "?"))
    tasks = sys.modules.get("asyncio")
    loop = tasks and tasks._get_running_loop()
    if tasks and loop and (task := tasks.current_task(loop)) and request.token:
        native.await_in(request.token, id(task.get_coro()))
    return request


def guess_template(path: str) -> str:
    """For an application with no known router. Few names are kept, and none with an id in it."""
    if path in paths:
        return path
    parts = path.partition("?")[0].split("/")
    path = "/".join(
        [part if DIGITS.isdisjoint(part) or is_version(part) else "<id>" for part in parts]
    )
    if len(paths) < MAX_PATHS and path.isprintable():
        paths.add(path)
    return path if path in paths else "(other paths)"


def is_version(part: str) -> bool:
    return len(part) == 2 and part[0] == "v"


def begin_http(method: str, name: str, nested: bool) -> Request:
    method = method if method in METHODS else "OTHER"
    request = Request("route", f"{method} {name}", False, nested)
    request.method = method
    return request


def begin_in_server(method: str, path: str) -> Request:
    """The server's context may be a copy of that of an earlier request, or of a test."""
    return begin_http(method, guess_template(path), nested=False)


def begin_in_framework(method: str) -> Request | None:
    request = current()
    if not request or not request.method or request.named:
        return begin_http(method, "(no route)", nested=True)
    native.name_request(request.token, f"{request.method} (no route)", False)
    return None


def name_route(template: str) -> None:
    request = current()
    if request and request.method and not request.named:
        request.named = True
        native.name_request(request.token, f"{request.method} {template}", True)


def around_coroutine(target: str, before: Callable[..., Request | None]) -> None:
    """While it runs, this coroutine is where its request awaits. Middleware often puts it in a
    task of its own, which cannot be reached from the coroutine that the server called."""

    def wrap(function: Any) -> Any:
        async def watched(*arguments: Any, **keywords: Any) -> Any:
            try:
                begun = before(*arguments, *keywords.values())
            except MISMATCHES:
                begun = None
            token, outer = CURRENT.get(0), 0
            try:
                coroutine = function(*arguments, **keywords)
                outer = token and native.await_in(token, id(coroutine))
                return await coroutine
            except BaseException as error:
                error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
                raise
            finally:
                if begun:
                    begun.end()
                elif token:
                    native.await_in(token, outer)

        for name in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(watched, name, getattr(function, name))
        vars(watched).update(vars(function), __wrapped__=function)
        return watched

    change(target, wrap)


def watch_servers() -> None:
    def gunicorn(position: int) -> Callable[..., Request]:
        return lambda *given: begin_in_server(given[position].method, given[position].path)

    def wsgiref(handler: Any, _application: object) -> Request:
        return begin_in_server(handler.base_env["REQUEST_METHOD"], handler.base_env["PATH_INFO"])

    def werkzeug(handler: Any) -> Request:
        return begin_in_server(handler.command, handler.path)

    def uvicorn(cycle: Any, _application: object) -> Request:
        return begin_in_server(cycle.scope["method"], cycle.scope["path"])

    around("gunicorn.workers.sync:SyncWorker.handle_request", gunicorn(2), Request.end)
    around("gunicorn.workers.gthread:ThreadWorker.handle_request", gunicorn(1), Request.end)
    around("gunicorn.workers.base_async:AsyncWorker.handle_request", gunicorn(2), Request.end)
    around("wsgiref.handlers:BaseHandler.run", wsgiref, Request.end)
    around("werkzeug.serving:WSGIRequestHandler.run_wsgi", werkzeug, Request.end)
    for parser in ("h11", "httptools"):
        module = f"uvicorn.protocols.http.{parser}_impl"
        around_coroutine(f"{module}:RequestResponseCycle.run_asgi", uvicorn)


def template_of_pattern(route: str) -> str:
    """re_path and REST framework's routers give "^orders/(?P<pk>[^/.]+)/$"."""
    if route not in templates:
        groups = r"\(\?P(<\w+>)(?:[^()]|\([^()]*\))*\)"
        plain = sys.modules["re"].sub(groups, r"\1", route).replace("\\Z", "").replace("/?", "/")
        templates[route] = "/" + plain.translate(dict.fromkeys(b"^$\\"))
    return templates[route]


def watch_django() -> None:
    def begin(_handler: object, request: Any) -> Request | None:
        return begin_in_framework(request.method)

    def resolved(_state: object, match: Any) -> None:
        name_route(template_of_pattern(match.route))

    handler = "django.core.handlers.base:BaseHandler"
    around(f"{handler}.get_response", begin, Request.end)
    around_coroutine(f"{handler}.get_response_async", begin)
    around(f"{handler}.resolve_request", None, resolved)


def watch_flask() -> None:
    def begin(_application: object, environ: Any, _respond: object) -> Request | None:
        return begin_in_framework(environ["REQUEST_METHOD"])

    around("flask.app:Flask.wsgi_app", begin, Request.end)
    around("werkzeug.routing.map:MapAdapter.match", None, lambda _, got: name_route(got[0].rule))


def watch_starlette() -> None:
    def begin(_application: object, scope: Any, *_channels: object) -> Request | None:
        """An application that is mounted in another finds the outer one in the scope."""
        wanted = scope["type"] == "http" and "app" not in scope
        return begin_in_framework(scope["method"]) if wanted else None

    def routed(route: Any, scope: Any, *_channels: object) -> None:
        name_route(template_in_scope(route.path, scope))

    around_coroutine("starlette.applications:Starlette.__call__", begin)
    around_coroutine("starlette.routing:Route.handle", routed)
    around_coroutine("fastapi.routing:APIRoute.handle", routed)


def template_in_scope(template: str, scope: Any) -> str:
    """A route knows only its own end of the path. What mounts and routers put before that comes
    from the path itself, with the values of their parameters taken out again."""
    values, last = scope.get("path_params", {}), template.rpartition("/")[2]
    own = template.count("/")
    if last.endswith(":path}"):
        own += str(values[last[1:-6]]).count("/")
    parts = scope["path"].split("/")
    names = {
        str(value): f"{{{name}}}" for name, value in values.items() if f"{{{name}" not in template
    }
    return "/".join([names.get(part, part) for part in parts[: len(parts) - own]]) + template


def watch_celery() -> None:
    """The outer functions also decode the message, but an eager task has only its tracer."""

    def receive(name: str, *_rest: object) -> Request:
        request = Request("task", name, named=False, nested=False)
        request.function = functions.get(name)
        return request

    def watch_tracer(name: str, tracer: Any) -> Any:
        def run(*_arguments: object) -> Request | None:
            request = current()
            if request and not request.method and not request.named:
                request.named = True
                return None
            request = Request("task", name)
            request.function = functions.get(name)
            return request

        return native.watch(tracer, run, Request.end)

    def note_task(name: str, task: Any, *_rest: object) -> str:
        functions[name] = task.run
        return name

    functions: dict[str, object] = {}
    around("celery.app.trace:build_tracer", note_task, watch_tracer)
    around("celery.app.trace:fast_trace_task", receive, Request.end)
    around("celery.app.trace:trace_task_ret", receive, Request.end)


def watch_main_coroutine() -> None:
    """Outside requests, awaits are those of the coroutine given to asyncio.run."""

    def enter(_runner: object, awaitable: Any, *_rest: object) -> tuple[int, int] | None:
        if type(awaitable).__name__ != "coroutine":
            return None
        native.forget_tasks()
        token = CURRENT.get(0) if current() else 0
        return token, native.await_in(token, id(awaitable))

    def leave(before: tuple[int, int], _result: object) -> None:
        native.await_in(*before)

    around("asyncio.base_events:BaseEventLoop.create_task", None, native.note_task)
    around("asyncio.runners:Runner.run", enter, leave)
    around("asyncio.base_events:BaseEventLoop.run_until_complete", enter, leave)


def start() -> None:
    watch_servers()
    watch_django()
    watch_flask()
    watch_starlette()
    watch_celery()
    watch_main_coroutine()
    around(
        "_pytest.runner:runtestprotocol", lambda test, *_: Request("test", test.nodeid), Request.end
    )
