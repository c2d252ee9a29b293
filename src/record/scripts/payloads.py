"""Chooses the calls that are counted for the user's line that starts them; see sampler/sites.h."""

from __future__ import annotations

import os
import sys
from _io import BufferedRandom, BufferedReader, BufferedWriter, BytesIO, FileIO, open
from _thread import get_ident
from posix import getpid

import hotpickle_native as native  # type: ignore[import-not-found]
from hotpickle_layout import find
from hotpickle_requests import CURRENT, current
from hotpickle_watch import around, change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Origin = tuple[int, int]  # a place and a request's token

LIBRARY, USER, WORKER_START = range(3)
NO_PAYLOAD, IN_RESULT, IN_ARGUMENT, OUTERMOST_ONLY = range(4)

# Only drivers are listed for queries: an ORM ends up in one, and would be counted twice.
COUNTED = {
    ("pickle", IN_RESULT): "_pickle:dumps",
    ("unpickle", IN_ARGUMENT): "_pickle:loads",
    ("deepcopy", OUTERMOST_ONLY): "copy:deepcopy",
    ("serialize", IN_RESULT): "json:dumps orjson:dumps ujson:dumps msgpack:packb",
    ("serialize", NO_PAYLOAD): "json:dump",
    ("deserialize", IN_ARGUMENT): "json:loads orjson:loads ujson:loads "
    "msgpack._cmsgpack:unpackb msgpack.fallback:unpackb",
    ("query", NO_PAYLOAD): """
        _sqlite3:Cursor.execute _sqlite3:Cursor.executemany
        _sqlite3:Connection.execute _sqlite3:Connection.executemany
        psycopg2._psycopg:cursor.execute psycopg2._psycopg:cursor.executemany
        psycopg.cursor:Cursor.execute psycopg.cursor:Cursor.executemany
        psycopg.cursor_async:AsyncCursor.execute psycopg.cursor_async:AsyncCursor.executemany
        asyncpg.connection:Connection.execute asyncpg.connection:Connection.executemany
        asyncpg.connection:Connection.fetch asyncpg.connection:Connection.fetchrow
        asyncpg.connection:Connection.fetchval asyncpg.prepared_stmt:PreparedStatement.fetch
        pymysql.connections:Connection.query MySQLdb.connections:Connection.query
    """,
}
# Above these, a forked worker's stack is still that of the parent that made it.
WORKER_FILES = ("/multiprocessing/process.py", "/billiard/process.py")
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
MAX_ORIGINS, MAX_PLACES = 100_000, 10_000

app: list[str] = []
submitted: dict[object, Origin] = {}
last_called: dict[int, int] = {}  # in a pool's worker, by thread
places: dict[Any, int] = {}  # by code object


def owner_of(file: str) -> int:
    """The report decides the same way, in analyze/callers/ownership.c."""
    if file.endswith(WORKER_FILES):
        return WORKER_START
    _, installed, inside = file.rpartition("-packages/")
    if app:
        path = "/" + (inside if installed else file).removesuffix(".py").strip("/") + "/"
        return int(any(prefix in (file if "-packages" in prefix else path) for prefix in app))
    launcher = file.rpartition("/")[0].endswith("/bin") and not file.endswith(".py")
    generated = file.startswith("<") and not file.startswith(("<stdin", "<ipython"))
    return int(not (installed or launcher or generated or file.startswith(STANDARD_LIBRARY)))


def place_of_function(function: Any) -> int:
    """Where the user's function is defined, looking through what a pool wraps it in."""
    while type(function).__name__ == "partial":
        chunked = getattr(function.func, "__name__", "") == "_process_chunk"
        function = function.args[0] if chunked else function.func
    if type(function).__name__ not in ("function", "method"):
        return 0
    code = function.__code__
    place = places.get(code)
    if place is None:
        if len(places) >= MAX_PLACES:
            places.clear()
        mine = owner_of(code.co_filename) == USER
        place = native.place(code.co_name, code.co_filename, code.co_firstlineno) if mine else 0
        places[code] = place
    return place


def note_origin(key: object) -> None:
    if place := native.current_place():
        if len(submitted) >= MAX_ORIGINS:
            submitted.clear()
        submitted[key] = place, CURRENT.get(0)


def origin_in_worker(function: object) -> Origin:
    last_called[get_ident()] = place_of_function(function)
    return last_called[get_ident()], 0


def origin_of_result() -> Origin:
    return last_called.get(get_ident(), 0), 0


def origin_in_pool(subject: Any) -> Origin | None:
    """A call on its way to a worker, or its result on the way back."""
    kind = type(subject).__name__
    if kind == "_CallItem":
        return submitted.get(id(subject.kwargs)) or origin_in_worker(subject.fn)
    if kind == "_ResultItem":
        work = getattr(sys.modules["threading"].current_thread(), "pending_work_items", None)
        return submitted.pop(id(work[subject.work_id].kwargs), None) if work else origin_of_result()
    if kind != "tuple" or len(subject) not in (3, 5) or type(subject[0]) is not int:
        return None
    origin = submitted.get(("job", subject[0]))
    if origin or len(subject) == 3:
        return origin or origin_of_result()
    mapped = getattr(subject[2], "__name__", "") in ("mapstar", "starmapstar")
    return origin_in_worker(subject[3][0][0] if mapped else subject[2])


def origin_of(subject: object) -> Origin | None:
    """Whose a payload is when none of the user's code is on this thread's stack."""
    if request := current():
        return place_of_function(request.function), request.token
    return submitted.pop(("queued", id(subject)), None) or origin_in_pool(subject)


def watch_pools() -> None:
    def note_job(result: Any, _none: None) -> None:
        note_origin(("job", result._job))

    around("concurrent.futures.process:_WorkItem.__init__", lambda *a: note_origin(id(a[4])))
    around("multiprocessing.queues:Queue.put", lambda *a: note_origin(("queued", id(a[1]))))
    for result in ("ApplyResult", "IMapIterator"):
        around(f"multiprocessing.pool:{result}.__init__", lambda self, *_: self, note_job)


def position_in(file: Any) -> int | None:
    """Only where asking runs none of the program's code."""
    buffered = type(file) in (BufferedReader, BufferedWriter, BufferedRandom)
    if type(file.raw if buffered else file) not in (BytesIO, FileIO):
        return None
    try:
        return int(file.tell())
    except OSError:
        return None


def count_on_file(
    function: Any, operation: str, file_of: Callable[..., Any], subject_at: int | None, keep: bool
) -> Any:
    """`subject_at` is the argument that is written. A reader's subject is its result."""

    def before(*arguments: Any) -> tuple[Any, int | None, object]:
        file = file_of(*arguments)
        return file, position_in(file), None if subject_at is None else arguments[subject_at]

    def after(state: tuple[Any, int | None, object], result: object) -> None:
        file, start, subject = state
        end = position_in(file)
        size = 0 if start is None or end is None else max(end - start, 0)
        if subject_at is None and result is None and not size:
            return  # the end of the file
        payload = file.getvalue()[start:end] if keep and type(file) is BytesIO else None
        native.count(operation, size, payload, result if subject_at is None else subject)

    return native.watch(function, before, after)


def file_finder(kind: Any, method: str) -> Callable[..., Any]:
    """A pickler or unpickler keeps a method of its file, in a field that has no name."""
    marker = type("File", (), dict.fromkeys(("write", "read", "readline"), int))
    setattr(marker, method, float)
    probe = kind(marker)
    offset = find(id(probe), float)
    return lambda owner, *_: getattr(native.field(owner, offset), "__self__", None)


def watch_pickle_files(keep: bool) -> None:
    def watch(target: str, operation: str, finder: Callable[[Any], Any], at: int | None) -> None:
        change(target, lambda f: count_on_file(f, operation, finder(f), at, keep))

    watch("_pickle:dump", "pickle", lambda _: lambda *given: given[1], 0)
    watch("_pickle:load", "unpickle", lambda _: lambda *given: given[0], None)
    watch("_pickle:Pickler.dump", "pickle", lambda f: file_finder(f.__objclass__, "write"), 1)
    watch("_pickle:Unpickler.load", "unpickle", lambda f: file_finder(f.__objclass__, "read"), None)


def keeper(hidden: str) -> Callable[[str, int, Any], bytes | None]:
    def keep(operation: str, place: int, payload: Any) -> bytes | None:
        """Each replaces a smaller one. Only its owner may read it, as it may hold private data."""
        name = f"payloads/{operation}-{getpid()}-{place}.pkl"
        try:
            with open(f"{hidden}/{name}", "wb", opener=private) as file:
                file.write(payload)
        except OSError:
            return None
        return name.encode()

    def private(path: str, flags: int, create: Callable[..., int] = os.open) -> int:
        return create(path, flags, 0o600)

    return keep


def count_calls(target: str, operation: str, payload: int) -> None:
    change(target, lambda function: native.watch_and_count(function, operation, payload))


def start(hidden: str, settings: list[str]) -> None:
    for prefix in (setting[4:] for setting in settings if setting.startswith("app=")):
        path = os.path.realpath(prefix) if prefix.startswith(".") else prefix
        app.append("/" + path.removesuffix(".py").strip("/") + "/")
    keep = "keep-payloads" in settings
    native.begin_counting(owner_of, origin_of, keeper(hidden) if keep else None)
    for (operation, payload), targets in COUNTED.items():
        for target in targets.split():
            count_calls(target, operation, payload)
    watch_pickle_files(keep)
    watch_pools()
