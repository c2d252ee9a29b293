"""hotpickle record, on scripts: true shares, named C calls, waits, labels and payloads."""

import json
import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from command import BINARY, ROOT, named, run, run_json, warning_ids
from recordings import every_python, in_scratch, line_of, record, sample, shares, site, trace, write

__all__ = ["in_scratch"]

PACKAGE = {**os.environ, "PYTHONPATH": str(ROOT / "src")}
SPIN = """
    import time
    def spin(seconds):
        end = time.thread_time() + seconds
        while time.thread_time() < end: sum(range(2000))
"""


def functions(result):
    return {row["name"]: row for row in result["profiles"][0]["functions"]}


@every_python
def test_shares_agree_with_the_programs_own_clock(python):
    """Within the benchmark's 3 points, and the chance that a busy machine's few samples add."""
    done = record(ROOT / "tests/data/phases.py", "2", python=python)
    (profile,) = run_json("out", "--focus", "main")["profiles"]
    assert profile["evidence"] == "stacks"
    samples = run_json("out")["profiles"][0]["samples"]
    for name, truth in json.loads(done.stdout.splitlines()[0])["shares"].items():
        chance = 4 * (truth * (1 - truth) / samples) ** 0.5
        assert shares(profile)[name] == pytest.approx(truth, abs=0.03 + chance), name
    assert "gc" in shares(profile)


@every_python
def test_a_c_call_is_named_however_it_is_reached_and_has_its_line(python):
    write("""
        import csv, functools, io, pickle, re, time, zlib
        data, table = [[n] for n in range(20000)], {"load": pickle.loads}
        blob, text = pickle.dumps(data), "1,2,3,4,5,6,7,8,9," * 20000
        def by_table(): return [len(table["load"](blob))]
        def by_method(): pickle.Pickler(io.BytesIO()).dump(data)
        def by_partial(squeeze=functools.partial(zlib.compress, level=9)): squeeze(blob)
        def by_loop():
            for row in csv.reader([text]): pass
        def in_handler():
            try: raise KeyError
            except KeyError:
                return re.compile("9,x").search(*[text])  # here
        for work in (by_table, by_method, by_partial, by_loop, in_handler):
            end = time.thread_time() + 0.15
            while time.thread_time() < end: work()
    """)
    sample("job.py", python=python)
    stacks = run("export", "--to", "folded", "out").stdout
    for caller, callee in {
        "by_table": "<built-in method _pickle.loads>",
        "by_method": "<method 'dump' of '_pickle.Pickler' objects>",
        "by_partial": "<built-in method zlib.compress>",
        "by_loop": "<method '__next__' of '_csv.reader' objects>",
    }.items():
        assert any(caller in line and callee in line for line in stacks.splitlines()), callee
    assert f"job.py:{line_of('# here')});<method 'search' of 're.Pattern' objects>" in stacks


def test_threads_and_children_count_but_their_waiting_for_work_does_not():
    write(
        SPIN
        + """
    import multiprocessing, queue, threading
    def in_thread(): spin(0.3)
    def in_child(): spin(0.3)
    def heartbeat(): time.sleep(60)
    def own_wait(): time.sleep(0.3)
    for target in (queue.Queue().get, threading.Event().wait, heartbeat):
        threading.Thread(target=target, daemon=True).start()
    worker = threading.Thread(target=in_thread)
    worker.start(), worker.join()
    with multiprocessing.get_context("fork").Pool(3) as pool:
        pool.apply(in_child)
    own_wait()
    """
    )
    result = sample("job.py")
    seen = functions(result)
    assert min(seen[name]["total"] for name in ("in_thread", "in_child", "own_wait")) > 0.2
    assert seen.get("heartbeat", {"total": 0})["total"] < 0.1
    wait = named(result["profiles"][0]["categories"], "wait")
    assert wait["origins"][0]["name"] == "own_wait"
    assert wait["value"] < 2 * seen["own_wait"]["total"]


def test_waiting_for_another_program_counts_unless_that_is_recorded_too():
    write("import subprocess, sys; subprocess.run(sys.argv[1:])")
    assert shares(sample("job.py", "sleep", "1")["profiles"][0])["wait"] > 0.5
    result = sample("job.py", sys.executable, "-c", "import time; time.sleep(1)")
    assert named(result["profiles"][0]["categories"], "wait")["value"] < 1.5


@every_python
def test_awaits_go_to_their_line_and_a_blocking_call_is_a_finding(python):
    write("""
        import asyncio, time
        async def fetch():
            await asyncio.sleep(0.3)  # awaits
        async def stall():
            time.sleep(0.3)  # blocks
        async def main():
            await fetch()
            await stall()
        asyncio.run(main())
    """)
    (profile,) = sample("job.py", python=python)["profiles"]
    origin = named(named(profile["categories"], "wait")["origins"], "fetch")
    assert origin["site"]["line"] == line_of("# awaits")
    (finding,) = (row for row in profile["findings"] if row["kind"] == "blocking")
    assert (finding["name"], finding["site"]["line"]) == ("stall", line_of("# blocks"))


def test_a_coroutine_that_awaits_work_is_idle_and_one_that_awaits_a_library_is_not():
    os.mkdir("site-packages")
    write("async def receive(event): await event.wait()", "site-packages/client.py")
    write("""
        import asyncio, client
        async def main():
            loop, work, reply = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()
            loop.call_later(1.5, work.set)
            await work.wait()
            loop.call_later(0.5, reply.set)
            await client.receive(reply)
        asyncio.run(main())
    """)
    (profile,) = sample("job.py", env={"PYTHONPATH": "site-packages"})["profiles"]
    assert 0.3 < named(profile["categories"], "wait")["value"] < 1.5


def test_waiting_for_the_gil_is_not_blocking_the_loop():
    write(
        SPIN
        + """
    import asyncio
    async def main():
        busy = asyncio.gather(*(asyncio.to_thread(spin, 0.3) for _ in range(2)))
        for _ in range(30):
            spin(0.01)
            await asyncio.sleep(0)
        await busy
    asyncio.run(main())
    """
    )
    assert "blocking" not in {row["kind"] for row in sample("job.py")["profiles"][0]["findings"]}


TASKS = """
    import asyncio
    async def stalls():
        for _ in range(3):
            spin(0.15)  # stalls
            await asyncio.sleep(0)
    async def bursts():
        for _ in range(60):
            spin(0.005)
            await asyncio.sleep(0)
    async def pooled():
        for _ in range(2):
            await asyncio.to_thread(spin, 0.15)
    async def sets_up():
        spin(0.2)
    async def imports():
        for name in ("slow1", "slow2"):
            __import__(name)
            await asyncio.sleep(0)
    async def main(*parts):
        ticking = asyncio.create_task(asyncio.sleep(60))
        for part in parts: await part()
"""


def blocking(result):
    return [row for row in result["profiles"][0]["findings"] if row["kind"] == "blocking"]


@every_python
def test_computing_for_long_in_a_coroutine_blocks_the_loop(python):
    write(SPIN + TASKS + "    asyncio.run(main(stalls))")
    (finding,) = blocking(sample("job.py", python=python))
    assert (finding["name"], finding["site"]["line"]) == ("stalls", line_of("# stalls"))
    assert "`spin`" in finding["why"] and "at a stretch, 3 times" in finding["why"]


@pytest.mark.parametrize("main", ["main(bursts, pooled, sets_up, imports)", "stalls()"])
def test_short_turns_threads_set_up_and_a_lone_task_block_nothing(main):
    for name in ("slow1.py", "slow2.py"):
        write(SPIN + "    spin(0.1)", name)
    assert not blocking(sample(write(SPIN + TASKS + f"    asyncio.run({main})")))


def test_cprofile_alone_warns_about_coroutines():
    trace("-c", "import asyncio; asyncio.run(asyncio.sleep(1))")
    assert "coroutines" in warning_ids(run_json("out"))
    trace("-c", "import asyncio, time; time.sleep(2)")
    assert "coroutines" not in warning_ids(run_json("out"))


def test_own_labels_nest_and_follow_tasks_and_do_nothing_unrecorded():
    write("""
        import asyncio, copy, hotpickle
        @hotpickle.request("message")
        async def handle():
            await asyncio.sleep(0.1)
        async def main():
            await asyncio.gather(*(handle() for _ in range(8)))
        asyncio.run(main())
        for _ in range(3):
            with hotpickle.request("batch"):
                copy.deepcopy([[n] for n in range(30000)])
                with hotpickle.request("größe\\t1"):
                    copy.deepcopy([])
    """)
    subprocess.run([sys.executable, "job.py"], env=PACKAGE, check=True)
    requests = sample("job.py", env=PACKAGE)["profiles"][0]["requests"]
    counts = {row["name"]: (row["kind"], row["count"], row["copies"]) for row in requests}
    assert counts == {
        "message": ("label", 8, 0),
        "batch": ("label", 3, 6),
        "größe?1": ("label", 3, 3),
    }
    message = named(requests, "message")
    assert message["value"] >= 0.8 and shares(message)["wait"] > 0.8
    assert shares(named(requests, "batch"))["deepcopy"] > 0.5


@every_python
def test_sites_count_calls_and_bytes_exactly(python):
    write("""
        import copy, io, json, pickle, sqlite3
        from pickle import loads
        data = [[n] for n in range(1000)]
        for _ in range(3): blob = pickle.dumps(data, 4)  # dumps
        [loads(blob) for _ in range(4)]  # loads
        with open("data.pkl", "wb") as file: pickle.dump(data, file, 4)  # dump to a file
        pickle.Unpickler(io.BytesIO(blob + b"more")).load()  # an unpickler
        class Deep:
            def __deepcopy__(self, memo): return copy.deepcopy(data, memo)
        copy.deepcopy([Deep(), Deep()])  # one copy
        json.loads(json.dumps(data))  # json
        database = sqlite3.connect(":memory:")
        for _ in range(5): database.execute("select 1"), database.cursor().execute("select 2")
    """)
    result = sample("job.py", python=python)
    data = [[n] for n in range(1000)]
    size, text = len(pickle.dumps(data, 4)), len(json.dumps(data))
    expected = {
        ("pickle", "# dumps"): (3, 3 * size),
        ("unpickle", "# loads"): (4, 4 * size),
        ("pickle", "# dump to"): (1, size),
        ("unpickle", "# an unpickler"): (1, size),
        ("deepcopy", "# one copy"): (1, None),
        ("serialize", "# json"): (1, text),
        ("deserialize", "# json"): (1, text),
        ("query", "select 1"): (10, None),
    }
    rows = {key: site(result, *key) for key in expected}
    assert {key: (row["calls"], row["bytes"]) for key, row in rows.items()} == expected
    assert {row["name"] for row in result["sites"]} == {"<module>"}
    assert not any(row["payload"] for row in result["sites"])
    assert not list(Path("out").rglob("*.pkl"))


POOLS = """
    import multiprocessing, sys
    from concurrent.futures import ProcessPoolExecutor
    def echo(payload): return payload[:1000]
    if __name__ == "__main__":
        context = multiprocessing.get_context(sys.argv[1])
        with ProcessPoolExecutor(1, context) as executor:
            small = [executor.submit(echo, b"s") for _ in range(5)]
            large = [executor.submit(echo, b"x" * 300000) for _ in range(3)]
        with context.Pool(1) as pool:
            pool.map(echo, [b"y" * 200000] * 2, 1)
        queue = context.Queue()
        queue.put(b"z" * 100000)
        queue.get()
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_feeder_threads_pickles_go_to_the_line_that_sent_them(method):
    result = sample(write(POOLS), method)
    for operation, text, calls, each in [
        ("pickle", "large =", 3, 300000),
        ("unpickle", "large =", 3, 1000),
        ("pickle", "pool.map", 2, 200000),
        ("pickle", "queue.put", 1, 100000),
        ("unpickle", "queue.get", 1, 100000),
    ]:
        row = site(result, operation, text)
        assert row["calls"] == calls and each < row["bytes"] / calls < each + 500, text
    assert site(result, "unpickle", "def echo")["calls"] == 10


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_request_may_lack_the_calls_of_a_process_that_has_none(method):
    source = f"""
        import copy, multiprocessing, sys, hotpickle
        def work(labelled):
            for _ in range(42): copy.deepcopy(1)
            if labelled:
                with hotpickle.request("own"): pass
        def child():
            process = multiprocessing.get_context({method!r}).Process(target=work, args=[labelled])
            process.start(), process.join()
        if __name__ == "__main__":
            labelled = "labelled" in sys.argv
            if "early" in sys.argv: child()
            with hotpickle.request("export"):
                if "during" in sys.argv: child()
            if labelled: child()
    """
    for word, result in ("during", "undecided"), ("early", "holds"), ("labelled", "holds"):
        sample(write(source), word, env=PACKAGE)
        (budget,) = run_json("check", "--max", "copies:export=5", "out")["budgets"]
        assert (budget["result"], budget["high"]) == (result, 42 * (word == "during"))
        said = run("check", "--max", "copies=5", "out").stdout
        assert ("does not limit the 42 copies outside requests" in said) == (result == "holds")


def test_work_that_two_requests_have_queued_is_counted_for_neither_and_no_budget_holds():
    write("""
        import copy, queue, threading, hotpickle
        jobs, queued = queue.Queue(), threading.Semaphore(0)
        def refresh(): copy.deepcopy(1)
        def ask(name, times):
            with hotpickle.request(name):
                for _ in range(times): jobs.put(refresh)
                queued.release(), jobs.join()
        def serve():
            for _ in range(11): jobs.get()(), jobs.task_done()
        for arguments in ("many", 10), ("one", 1):
            threading.Thread(target=ask, args=arguments).start(), queued.acquire()
        serve()
    """)
    sample("job.py", env=PACKAGE)
    for name in "many", "one":
        (budget,) = run_json("check", "--max", f"copies:{name}=5", "out")["budgets"]
        assert (budget["result"], budget["low"], budget["high"]) == ("undecided", 0, 11)


@pytest.mark.parametrize(("word", "result"), [("early", "undecided"), ("late", "exceeded")])
def test_a_route_does_not_hold_without_a_request_that_began_before_its_routing(word, result):
    write("def serve(path, steps): [step() for step in steps]\ndef route(rule): pass", "web.py")
    hooks = """
        [hotpickle.hook.serve]
        target = web:serve
        request = route
        method = 'GET'
        path = path
        [hotpickle.hook.route]
        target = web:route
        route = rule
    """
    write(hooks, "setup.cfg")
    write("""
        import copy, sys, hotpickle, web
        @hotpickle.request("log in")
        def log_in(): [copy.deepcopy(1) for _ in range(10)]
        steps = [log_in, lambda: web.route("/items/{name}")]
        web.serve("/items/pen", steps if "early" in sys.argv else steps[::-1])
    """)
    sample("job.py", word, env=PACKAGE)
    limit = "--request", "GET /items/{name}", "--max", "copies=5"
    budgets = run_json("check", *limit, "out", status=int(result == "exceeded"))["budgets"]
    assert budgets[0]["result"] == result


def test_the_largest_payload_is_kept_when_asked_for_and_dissected():
    write("""
        import pickle
        for count in (10, 5000, 20): pickle.dumps({"notes": [str(n) for n in range(count)]})
    """)
    done = record("job.py", flags=["--keep-payloads"])
    assert "$.notes[*]" in done.stdout
    record("-c", "pass")
    saved = Path(site(run_json("out/.hotpickle/earlier-1"), "pickle", "dumps")["payload"])
    assert len(pickle.loads(saved.read_bytes())["notes"]) == 5000
    assert saved.stat().st_mode & 0o077 == 0
    assert "--trace" in trace("job.py", flags=["--keep-payloads"], status=2).stderr


def test_sigkill_loses_only_the_last_moments_even_of_one_long_c_call():
    write("import os\ndef stuck(): sum(range(10**13))\nprint(os.getpid(), flush=True)\nstuck()")
    command = [BINARY, "record", "-o", "out", "--", sys.executable, "job.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        pid = int(process.stdout.readline())
        deadline = time.monotonic() + 60
        while "builtins.sum" not in Path(f"out/python-{pid}.samples").read_text():
            assert time.monotonic() < deadline
            time.sleep(0.1)
        os.kill(pid, signal.SIGKILL)
        assert "stuck" in process.stdout.read()
    assert process.returncode == -signal.SIGKILL


def test_the_sampler_forgets_stacks_to_bound_its_memory_and_goes_on():
    write(
        SPIN
        + """
    import glob
    def forgot(): return "\\nX\\n" in open(glob.glob("out/*.samples")[0]).read()
    def descend(depth, rounds):
        if not depth: return spin(0.002)
        if rounds >> depth % 20 & 1: return descend(depth - 1, rounds)
        return descend(depth - 1, rounds)
    rounds = 0
    while rounds % 200 or not forgot():
        descend(900, rounds := rounds + 1)
    def afterwards(): spin(0.5)
    afterwards()
    """
    )
    seen = functions(sample("job.py"))
    assert seen["afterwards"]["total"] > 0.2 and seen["descend"]["total"] > 0.2


@every_python
def test_the_helpers_of_multiprocessing_are_not_recorded(python):
    source = """
        from multiprocessing import resource_tracker
        resource_tracker.ensure_running()
        resource_tracker._resource_tracker._stop()
    """
    record(write(source), python=python)
    assert len(list(Path("out").glob("python-*"))) == 1


def test_a_program_too_short_to_sample_still_has_a_report():
    assert "recorded in" in record("-c", "import os; os._exit(0)").stderr


def test_a_python_that_cannot_be_sampled_is_traced_and_that_is_said():
    write("import sys; sys.abiflags = 't'", "sitecustomize.py")
    done = record(write("def work(): pass\nwork()"), env={"PYTHONPATH": "."})
    assert "recorded with cProfile, because" in done.stderr
    assert functions(run_json("out"))["work"]["calls"] == 1


def test_a_running_process_is_recorded_through_py_spy():
    write(SPIN + "    print(flush=True)\n    spin(60)")
    with subprocess.Popen([sys.executable, "job.py"], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            flags = ["record", "-o", "out", "--pid", process.pid, "--duration", 1]
            missing = run(*flags, status=3, env={"PATH": "/nonexistent"})
            assert "hotpickle[attach]" in missing.stderr and not os.path.exists("out")
            assert "spin" in run(*flags).stdout
            assert process.poll() is None
        finally:
            process.kill()
    assert "no such process" in run(*flags, status=3).stderr
    assert "--pid" in run("record", status=2).stderr
    assert "--pid" in run("record", "--duration", 1, "--", "job.py", status=2).stderr
