"""Recording never changes the program: in both modes, it prints and ends as it does alone."""

import os
import subprocess
import sys

import pytest
from command import run_json
from recordings import PYTHONS, in_scratch, record, trace, write

__all__ = ["in_scratch"]

both_modes = pytest.mark.parametrize("flags", [["--trace"], []], ids=["trace", "sample"])

PROGRAMS = {
    "chained handler": """
        import os, signal
        def stop(number, frame):
            if callable(earlier): earlier(number, frame)
            print("cleaned up")
            raise SystemExit(4)
        print(signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGURG))
        earlier = signal.signal(signal.SIGTERM, stop)
        os.kill(os.getpid(), signal.SIGTERM)
    """,
    "handler put back": """
        import os, signal
        print(signal.signal(signal.SIGTERM, signal.signal(signal.SIGTERM, print)), flush=True)
        os.kill(os.getpid(), signal.SIGTERM)
        print("still here", flush=True)
    """,
    "own timers": """
        import signal
        timers = signal.ITIMER_REAL, signal.ITIMER_PROF, signal.ITIMER_VIRTUAL
        print([signal.getitimer(timer) for timer in timers], signal.pthread_sigmask(0, []))
        seen = []
        signal.signal(signal.SIGPROF, lambda *_: seen.append("prof"))
        signal.signal(signal.SIGALRM, lambda *_: seen.append("alarm"))
        signal.setitimer(signal.ITIMER_PROF, 0.02)
        while not seen: pass
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        print(signal.sigwait([signal.SIGALRM]), seen)
    """,
    "stuck worker": """
        import multiprocessing
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try: pool.apply_async(sum, [range(10**13)]).get(0.3)
            except multiprocessing.TimeoutError: print("timed out")
    """,
    "mocks left on": """
        from unittest import mock
        for name in ("os.path.exists", "os.getpid", "os.rename", "builtins.open", "marshal.dumps"):
            mock.patch(name).start()
    """,
    "racing exits": """
        import os, threading, decimal, argparse
        done = threading.Event()
        for _ in range(3):
            threading.Thread(target=lambda: (done.wait(), os._exit(0)), daemon=True).start()
        done.set()
    """,
    "sub-interpreter": """
        try: import _xxsubinterpreters as interpreters
        except ImportError: import _interpreters as interpreters
        other = interpreters.create()
        import pickle
        interpreters.run_string(other, "import pickle; print(pickle.dumps(1, 2), flush=True)")
        interpreters.destroy(other)
    """,
    "own cProfile": """
        import cProfile, pstats
        def inside(): pass
        with cProfile.Profile() as profiler: inside()
        print([row[0] for key, row in pstats.Stats(profiler).stats.items() if key[2] == "inside"])
    """,
    "introspection": """
        import copy, inspect, json, os, pickle, sys, threading, weakref
        for function in (os.kill, os._exit, os.fork, pickle.loads, json.dumps, copy.deepcopy):
            print(inspect.signature(function), function.__doc__, function.__qualname__)
            print(inspect.isfunction(function), inspect.isbuiltin(function))
            assert pickle.loads(pickle.dumps(function)) is copy.deepcopy(function) is function
            assert weakref.ref(function)() is function
        print(threading.enumerate()[0].name, len(sys._current_frames()), sys.meta_path[-1])
        print(os.open(".", os.O_RDONLY), sys.path)
    """,
    "reduce and tracebacks": """
        import json, pickle
        class Counted:
            def __reduce__(self):
                print("reduced")
                return int, ()
        pickle.dumps(Counted())
        json.dumps(Counted())
    """,
    "fork without a warning": """
        import os
        for _ in range(20):
            if not os.fork(): os._exit(0)
            os.wait()
    """,
    "daemon": """
        import os, time
        os.closerange(3, 4096)
        mine = os.open("mine", os.O_RDWR | os.O_CREAT | os.O_TRUNC)
        os.dup2(mine, 768)
        if not os.fork(): time.sleep(0.05), os._exit(0)
        os.wait()
        print(os.fstat(mine).st_size)
    """,
}
NEWEST = [*PYTHONS.values()][-1]


def assert_unchanged(source, python, flags):
    alone = subprocess.run([python, write(source)], capture_output=True, text=True, timeout=60)
    done = record("job.py", python=python, flags=[*flags, "--json"], status=alone.returncode)
    printed, _, said = done.stderr.partition("hotpickle: ")
    assert said.startswith("recorded in")
    assert sorted(printed.splitlines()) == sorted((alone.stdout + alone.stderr).splitlines())
    assert run_json("out")["profiles"]


@both_modes
@pytest.mark.parametrize("python", sorted({sys.executable, NEWEST}), ids=lambda path: path[-17:])
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_prints_and_ends_as_it_does_alone(name, python, flags):
    assert_unchanged(PROGRAMS[name], python, flags)


@both_modes
def test_gevent(flags):
    source = """
        from gevent import monkey; monkey.patch_all()
        import os, threading, time
        thread = threading.Thread(target=print, args=["in a greenlet"], kwargs={"flush": True})
        thread.start(), thread.join()
        if not (child := os.fork()): time.sleep(30), os._exit(0)
        time.sleep(0.2), os.kill(child, 15), print(os.waitpid(child, 0)[1])
    """
    assert_unchanged(source, sys.executable, flags)


def test_functions_whose_calls_are_counted_can_still_be_pickled():
    source = """
        import cloudpickle, copy, json, msgpack, pickle
        functions = [copy.deepcopy, json.loads, msgpack.packb, msgpack.unpackb]
        print(pickle.loads(cloudpickle.dumps(functions)) == functions, msgpack.unpackb(b"\\1"))
    """
    assert_unchanged(source, sys.executable, [])
    assert ("deserialize", 1) in {
        (row["operation"], row["bytes"]) for row in run_json("out")["sites"]
    }


@both_modes
def test_a_worker_that_may_no_longer_make_files_is_recorded(flags):
    """Without root to give up, the directory is closed instead."""
    write("""
        import os, time
        def unprivileged():
            end = time.thread_time() + 0.2
            while time.thread_time() < end: pass
        if not os.fork():
            os.chmod("out", 0o555)
            os.setuid(os.getuid() or 65534)
            if not os.fork(): unprivileged(), os._exit(0)
            os.wait(), os._exit(0)
        os.wait()
        os.chmod("out", 0o755)
    """)
    assert "cannot" not in record("job.py", flags=flags).stderr
    assert "unprivileged" in {row["name"] for row in run_json("out")["profiles"][0]["functions"]}


def test_cprofile_goes_on_after_the_programs_own():
    trace(write(PROGRAMS["own cProfile"] + "    def after(): pass\n        after()"), python=NEWEST)
    assert "after" in {row["name"] for row in run_json("out")["profiles"][0]["functions"]}


@both_modes
def test_a_python_or_a_shell_script_is_run_by_its_path(flags):
    write("import sys, time; time.sleep(0.1); print(sys.argv[1:]); sys.exit(5)")
    os.chmod(write(f'#!/bin/sh\n"{sys.executable}" job.py "$@"', "run.sh"), 0o755)
    for program in ([sys.executable, "job.py"], ["./run.sh"]):
        done = record(*program, "a b", python="absent", flags=flags, status=5)
        assert done.stdout.startswith("['a b']\n") and "time.sleep" in done.stdout
    assert "./run.sh" in record("run.sh", flags=flags, status=3).stderr
