"""WSGI middleware that profiles a share of requests: application = profiled(application, "/tmp/p")

It profiles one request at a time, since from Python 3.12 a process can have only one profiler. That
profiler also hears other threads, and the report then warns `threads-mixed`, so use single-threaded
workers there.
"""

from __future__ import annotations

import cProfile
import random
import threading
import uuid
from collections.abc import Callable, Iterable

Application = Callable[[dict[str, object], object], Iterable[bytes]]


def profiled(app: Application, directory: str, share: float = 0.01) -> Application:
    busy = threading.Lock()

    def middleware(environ: dict[str, object], start_response: object) -> Iterable[bytes]:
        if random.random() >= share or not busy.acquire(blocking=False):
            return app(environ, start_response)
        profiler = cProfile.Profile()
        try:
            return profiler.runcall(app, environ, start_response)
        finally:
            profiler.dump_stats(f"{directory}/{uuid.uuid4()}.prof")
            busy.release()

    return middleware
