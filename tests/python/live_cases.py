"""Programs for `hotpickle.profile()`. test_live.py runs this file on each Python and reads the
JSON that it prints, while a thread that none of them started keeps copying."""

import asyncio
import contextlib
import copy
import cProfile
import functools
import json
import os
import pickle
import queue
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import hotpickle

profile = functools.partial(hotpickle.profile, trace="trace" in sys.argv)

ROWS = [{"id": number, "tags": ["a", "b"]} for number in range(60_000)]
BLOB, PICKLED, SMALL = json.dumps(ROWS), pickle.dumps(ROWS), pickle.dumps(1)


def parse():
    json.loads("{}")
    return json.loads(BLOB)


def restore():
    pickle.loads(SMALL)
    return pickle.loads(PICKLED)


def encode():
    return json.dumps(ROWS)


def python_callee():
    with profile() as run:
        parse()
    return run


def builtin_callee():
    with profile() as run:
        restore()
    return run


def in_the_block():
    with profile() as run:
        json.loads("{}")
        json.loads(BLOB)
    return run


def two_heavy_lines():
    with profile() as run:
        end = time.thread_time() + 0.1
        while time.thread_time() < end:
            json.dumps(ROWS[:500])
            json.dumps(ROWS[500:1000])
    return run


def no_calls():
    with profile() as run:
        total = 0
        for number in range(500_000):
            total += number
    return run


def thread():
    with profile() as run:
        worker = threading.Thread(target=encode)
        worker.start()
        worker.join()
    return run


def older_pool():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(restore).result()
        with profile() as run:
            pool.submit(encode).result()
    return run


def outliving_thread():
    ready, ended, profilers = threading.Event(), threading.Event(), []

    def work():
        encode()
        ready.set()
        ended.wait()
        restore()
        profilers.append(sys.getprofile())

    with profile() as run:
        worker = threading.Thread(target=work)
        worker.start()
        ready.wait()
    ended.set()
    worker.join()
    assert profilers == [None]
    return run


def nested(wanted):
    with profile() as outer:
        restore()
        with profile() as inner:
            encode()
        restore()
    return {"outer": outer, "inner": inner}[wanted]


def twice():
    run = profile()
    for _ in range(2):
        with run:
            encode()
        run.top()
    return run


def awaiting():
    async def main():
        with profile() as run:
            await asyncio.sleep(0)
            encode()
        return run

    return asyncio.run(main())


def waiting_for_a_queue():
    with profile() as run, contextlib.suppress(queue.Empty):
        queue.Queue().get(timeout=0.2)
    return run


def in_a_loop():
    with profile() as run:
        asyncio.run(asyncio.sleep(0.2))
    return run


def labelled():
    with profile() as run:
        for _ in range(3):
            with hotpickle.request("batch"):
                encode()
    return run


def empty():
    with profile() as run:
        pass
    return run


def under_cprofile():
    with cProfile.Profile() as profiler:
        with profile() as run:
            encode()
        restore()
    assert "restore" in {row.name for row in hotpickle.top(profiler).functions}
    return run


def forking():
    with warnings.catch_warnings(record=True) as said, profile() as run:
        warnings.simplefilter("always")
        if not (child := os.fork()):
            os._exit(0)
        os.waitpid(child, 0)
        parse()
    assert not said, said[0]
    return run


def copy_forever():
    while True:
        copy.deepcopy([1])
        time.sleep(0.002)


def main():
    warnings.simplefilter("ignore", hotpickle.HotpickleWarning)
    runs = {"forking": forking()}
    threading.Thread(target=copy_forever, daemon=True).start()
    runs |= {wanted: nested(wanted) for wanted in ("outer", "inner")}
    cases = [python_callee, builtin_callee, in_the_block, two_heavy_lines, no_calls, thread]
    cases += [older_pool, outliving_thread, twice, awaiting, under_cprofile]
    cases += [waiting_for_a_queue, in_a_loop, labelled, empty]
    runs |= {case.__name__: case() for case in cases}
    json.dump({name: run.report(limit=0).data for name, run in runs.items()}, sys.stdout)


main()
