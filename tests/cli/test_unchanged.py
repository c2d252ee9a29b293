"""A watched function stays what it was, and so does the process around it."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from command import ROOT, SANITIZED, run_json, warning_ids
from interpreters import NEWEST, OLDEST, environment, from_pyenv, python_of
from recordings import in_scratch, record, write

__all__ = ["in_scratch"]

# Code is exchanged up to 3.11, and sys.monitoring is used from 3.12.
each_way = pytest.mark.parametrize("version", [OLDEST, "3.11", "3.12", NEWEST])
both_ends = pytest.mark.parametrize("version", [OLDEST, NEWEST])
no_preload = pytest.mark.skipif(SANITIZED, reason="a Python here starts without the sanitizer")
both_modes = pytest.mark.parametrize("flags", [["--trace"], []], ids=["trace", "sample"])
WITHOUT_PATH = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def unchanged(source, python, flags=(), env=WITHOUT_PATH):
    """What the program prints, which is the same when it is recorded."""
    command = [python, "-u", write(source)]
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    alone = subprocess.run(command, **merged, text=True, timeout=60, env=env)
    assert alone.returncode == 0, alone.stdout
    done = record(*command, flags=[*flags, "--json"], env=env, status=None)
    assert done.stderr.partition("hotpickle: recorded in")[0] == alone.stdout
    assert done.returncode == 0
    return alone.stdout


def calls(operation):
    return sum(row["calls"] for row in run_json("out")["sites"] if row["operation"] == operation)


SHAPES = """
    import contextlib
    def plain(a, /, b=2, *rest, c, d=4, **more) -> int:
        "Its words."
        return a + b
    def loops(n):
        while True:
            n -= 1
            if n < 0: break
        for i in range(3):
            for j in range(3):
                if i + j == 3: return i, j
    def cleans_up(n):
        try:
            with contextlib.suppress(KeyError):
                return {1: 1 / n}[n]
        except ZeroDivisionError as error:
            raise ValueError(n) from error
        finally:
            print("finally")
    def generates(n):
        try:
            got = yield n
            yield from range(got or 1)
        finally:
            print("closed")
        return "done"
    async def awaits(pause):
        async for each in streams(pause):
            return each
    async def streams(pause):
        yield await pause
    def encloses(n):
        def inner(m):
            nonlocal n
            n += m
            return [n for _ in range(2)]
        return inner
    def recurses(n):
        try: return recurses(n + 1)
        except RecursionError: return n
    def long(n):
        for _ in range(2):
""" + "".join(f"            if n == {n}: return {n}.5\n" for n in range(300))
SHAPED = "plain loops cleans_up generates awaits streams encloses encloses.inner recurses long"
USES_SHAPES = """
    import copy, json, os, pickle, queue, shapes, signal, sqlite3, subprocess, sys, traceback, types
    @types.coroutine
    def pause(): return (yield "paused")
    def drive(runner, *values):
        for value in values: print(runner.send(value))
    def use():
        for call in (
            lambda: shapes.plain(1, c=3), lambda: shapes.plain(), lambda: shapes.plain("", c=3),
            lambda: shapes.loops(2), lambda: shapes.long(299), lambda: shapes.long(-1),
            lambda: [shapes.cleans_up(n) for n in (1, 2, 0)], lambda: shapes.encloses(1)(2),
            lambda: drive(shapes.generates(1), None, 2, None, None),
            lambda: drive(shapes.generates(1), None), lambda: shapes.generates(1).throw(KeyError),
            lambda: drive(shapes.awaits(pause()), None, 7),
            lambda: copy.deepcopy([{1: (2, [])}]), lambda: copy.deepcopy([sys]),
            lambda: json.dumps({1: {2}}), lambda: json.loads("[1,"), lambda: pickle.loads(b"?"),
            lambda: pickle.dumps(), lambda: queue.Queue().get(0), lambda: __import__("colorsys"),
            lambda: sqlite3.connect(":memory:").execute("wrong"), lambda: signal.signal(15, 0.5),
            lambda: os.putenv("PYTHONPATH", 5), lambda: os.putenv("PYTHONPATH", "\\0"),
            lambda: os.putenv("PYTHONPATH", "\\ud800"), lambda: os.unsetenv(),
            lambda: os.execve("absent", ["a"], {"A": "\\ud800"}), lambda: os.execve("absent"),
            lambda: os.execve("absent", ["a"], os.environ), lambda: os._exit("now"),
        ):
            try: print(call())
            except Exception: traceback.print_exc()
"""


def watch_shapes():
    """Each has a hook on its start and on its end."""
    write(SHAPES, "shapes.py")
    targets = "".join(f"\n  shapes:{name}" for name in SHAPED.split())
    hook = "[hotpickle.hook.{0}]\ntarget = " + targets + "\ncounts = {0}\nat = {0}\n"
    write(hook.format("end") + hook.format("start").replace("at = start\n", ""), "setup.cfg")


@pytest.mark.parametrize("version", [OLDEST, "3.10", "3.11", "3.12", NEWEST])
def test_results_errors_tracebacks_and_traced_lines_are_the_same(version):
    watch_shapes()
    source = """
    def hear(frame, event, _):
        file = os.path.basename(frame.f_code.co_filename)
        if file in ("shapes.py", "copy.py", "encoder.py", "queue.py", "<hotpickle>"):
            print(file, frame.f_code.co_name, frame.f_lineno, event)
        return hear
    for listen in (bool, sys.settrace, sys.setprofile):
        listen(hear), use(), listen(None)
        del sys.modules["colorsys"]
    """
    printed = unchanged(USES_SHAPES + source, python_of(version))
    assert "shapes.py generates 24 line" in printed and "ValueError: 0" in printed
    never_started = version in ("3.12", NEWEST)  # sys.monitoring tells of that generator's end too
    assert (calls("start"), calls("end")) == (3 * 14, 3 * (14 + never_started))


@pytest.mark.parametrize("version", [OLDEST, "3.10", "3.11"])
def test_a_debugger_may_jump_but_not_past_the_start_of_exchanged_code(version):
    watch_shapes()
    write("""
        import shapes, sys
        def jump(start, end):
            turns = [start]
            def hear(frame, event, _):
                if event == "line" and frame.f_lineno in turns:
                    turns.clear()
                    try: frame.f_lineno = end
                    except ValueError: print("refused", end=" ")
                return hear
            sys.settrace(hear), print(shapes.encloses(1)(2)), sys.settrace(None)
        first = shapes.encloses.__code__.co_firstlineno + 1
        jump(first + 4, first), jump(first, first + 4)
    """)
    assert record("job.py", python=python_of(version)).stdout.startswith("[3, 3]\nrefused [3, 3]\n")


@each_way
def test_functions_look_the_same(version):
    watch_shapes()
    source = """
        import copy, inspect, json, os, pickle, queue, shapes, signal, sqlite3, threading, warnings
        for f in (
            shapes.plain, shapes.generates, shapes.awaits, shapes.streams, shapes.encloses,
            copy.deepcopy, json.JSONEncoder.encode, queue.Queue.put, threading.Thread.start,
        ):
            code = f.__code__
            print(type(f), inspect.signature(f).parameters.keys(), f.__doc__, vars(f))
            print(code.co_name, code.co_filename, code.co_firstlineno, code.co_flags, code.co_names)
            print(code.co_varnames, code.co_cellvars, code.co_argcount, inspect.getsource(f))
            assert pickle.loads(pickle.dumps(f)) is f
        for f in (pickle.dumps, os.execve, os.putenv, sqlite3.Cursor.execute, pickle.Pickler.dump):
            print(type(f), f, f.__text_signature__, pickle.loads(pickle.dumps(f)) is f)
        print(os.execve in os.supports_fd)
        class Warns:
            def __deepcopy__(self, memo): warnings.warn("copied", stacklevel=3)
            def __reduce__(self): return warnings.warn("pickled", stacklevel=2) or (int, ())
        copy.deepcopy(Warns())
        pickle.dumps(Warns())
    """
    assert re.search(r"job.py:\d+: UserWarning: copied", unchanged(source, python_of(version)))


@both_ends
@no_preload
def test_a_built_in_function_keeps_its_hash_when_a_block_begins_to_watch_it(version):
    write("""
        import hotpickle, os, pickle, queue
        put, get = (waiting := queue.SimpleQueue()).put, waiting.get
        known = {pickle.dumps, os.fork, put, get, len}
        with hotpickle.profile(): pickle.dumps(1)
        assert all(f in known for f in (pickle.dumps, os.fork, waiting.put, waiting.get, len))
    """)
    env = {**os.environ, "PYTHONPATH": str(ROOT / "src")}
    subprocess.run([python_of(version), "job.py"], env=env, check=True, timeout=60)


@each_way
def test_recursion_goes_as_deep(version):
    watch_shapes()
    source = """
        import copy, json, os, pickle, shapes, signal, sys
        class Link:
            def __init__(self, rest): self.rest = rest
            def __deepcopy__(self, memo): return Link(copy.deepcopy(self.rest, memo))
        def nested(wrap, depth):
            value = None
            for _ in range(depth): value = wrap(value)
            return value
        def fits(work, wrap, depth):
            try: return work(nested(wrap, depth)) is not ...
            except RecursionError: return False
        def deepest(work, wrap, depth=0):
            for bit in range(10, -1, -1): depth += fits(work, wrap, depth + 2**bit) * 2**bit
            return depth
        def endless(work, depth=0):
            try: work()
            except RecursionError: return depth
            return endless(work, depth + 1)
        print(shapes.recurses(0), deepest(copy.deepcopy, Link))
        for work in (copy.deepcopy, json.dumps, pickle.dumps):
            print(deepest(work, lambda value: [value]))
        print(endless(lambda: os.putenv("PYTHONPATH", "a")))
        print(endless(lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL)))
        sys.setrecursionlimit(10**6 if sys.version_info >= (3, 11) else 10**4)
        print(fits(copy.deepcopy, Link, sys.getrecursionlimit() // 10))
    """
    assert unchanged(source, python_of(version)).endswith("True\n")


@both_ends
def test_coverage_finds_the_same_lines_and_branches(version):
    watch_shapes()
    source = """
    import coverage
    measuring = coverage.Coverage(data_file=None, branch=True, include=["*/shapes.py", "*/copy.py"])
    measuring.start(), use(), measuring.stop()
    for module in (shapes, copy): print(measuring.analysis2(module), measuring.branch_stats(module))
    """
    program = USES_SHAPES + source
    assert "9: (2, 2)" in unchanged(program, environment(version, "coverage"))
    assert calls("start") == 14


@both_modes
@pytest.mark.parametrize("version", ["3.12", NEWEST])
def test_the_program_may_have_any_id_of_sys_monitoring(version, flags):
    source = """
        import cProfile, json, sys
        tools, code = sys.monitoring, json.JSONEncoder.encode.__code__
        for tool in (*range(6), *range(6)):
            tools.use_tool_id(tool, "mine")
            tools.register_callback(tool, tools.events.PY_RETURN, lambda *given: print(given[2]))
            tools.set_local_events(tool, code, tools.events.PY_RETURN)
            json.dumps([tool])
            tools.set_local_events(tool, code, 0), tools.free_tool_id(tool)
        with cProfile.Profile() as profiler: json.dumps([])
        print([entry.callcount for entry in profiler.getstats() if entry.code is code])
    """
    assert unchanged(source, python_of(version), flags).endswith("[5]\n[1]\n")
    if flags:
        rows = run_json("out")["profiles"][0]["functions"]
        assert {row["calls"] for row in rows if row["name"] == "iterencode"} == {13}
    else:
        assert calls("serialize") == 13


def test_a_program_that_takes_every_id_keeps_them_and_the_loss_is_reported():
    source = """
        import sys
        for tool in range(6): sys.monitoring.use_tool_id(tool, "mine")
        import json
        code = json.JSONEncoder.encode.__code__
        print([sys.monitoring.get_local_events(tool, code) for tool in range(6)])
    """
    unchanged(source, python_of(NEWEST))
    assert "missed-calls" in warning_ids(run_json("out"))


@each_way
@pytest.mark.parametrize("error", ["KeyboardInterrupt", "TimeoutError"])
def test_an_error_from_a_signal_handler_is_never_lost(version, error):
    """The alarms come at every point of the hooks, some of which run Python code."""
    source = f"""
        import copy, json, os, pickle, signal, sys
        def ring(*_):
            global rang
            rang = True
            raise {error}
        def work():
            try: os.posix_spawn("job.py/python", ["python"], {{}})
            except NotADirectoryError: pass
            os.putenv("PYTHONPATH", "a"), json.dumps(copy.deepcopy([1])), pickle.dumps(1)
        signal.signal(signal.SIGALRM, ring)
        lost = ours = 0
        for turn in range(600):
            rang = False
            try:
                signal.setitimer(signal.ITIMER_REAL, (turn % 100 + 1) / 1e6)
                while not rang: work()
                lost += 1
            except {error} as error:
                entry = error.__traceback__
                while entry:
                    ours += entry.tb_frame.f_code.co_filename == "<hotpickle>"
                    entry = entry.tb_next
        print(lost, ours)
    """
    assert unchanged(source, python_of(version)) == "0 0\n"


CHILD = """
    import os, pickle, sys
    def work(): pickle.dumps(1), print(repr(os.environ.get("PYTHONPATH")), sys.path, flush=True)
    if __name__ == "__main__": work()
"""


@pytest.mark.parametrize(
    ("version", "path"), [(OLDEST, None), ("3.11", ""), ("3.12", "lib::/absent"), (NEWEST, None)]
)
@no_preload
def test_every_child_sees_the_given_path_and_is_recorded(version, path):
    write(CHILD, "child.py")
    source = """
        import child, multiprocessing, os, subprocess, sys
        command = [sys.executable, "child.py"]
        def shell(): os.system(" ".join(command))
        if __name__ == "__main__":
            child.work(), shell(), subprocess.run(command)
            for env in ({}, os.environ, {**os.environ, "PYTHONPATH": "other"}, {"PYTHONPATH": ""}):
                subprocess.run(command, env=env)
            subprocess.run(" ".join(command), shell=True, env=dict(os.environ))
            os.waitpid(os.posix_spawn(sys.executable, command, os.environ), 0)
            for method in ("fork", "spawn", "forkserver"):
                process = multiprocessing.get_context(method).Process(target=child.work)
                process.start(), process.join()
            os.putenv("PYTHONPATH", "put"), shell()
            os.unsetenv("PYTHONPATH"), shell()
            os.environ.clear(), shell()
            os.execve(sys.executable, command, {"PYTHONPATH": "last"})
    """
    env = WITHOUT_PATH if path is None else {**WITHOUT_PATH, "PYTHONPATH": path}
    lines = unchanged(source, python_of(version), env=env).splitlines()
    assert lines[0].startswith(repr(path))
    assert (
        len(lines)
        == 16
        == sum(row["calls"] for row in run_json("out")["sites"] if row["file"].endswith("child.py"))
    )


def test_threads_that_start_programs_at_once_leave_no_unfinished_recording():
    source = """
        import os, subprocess, threading
        os.register_at_fork(before=threading.Barrier(2).wait)
        def start(): subprocess.run(["true"], preexec_fn=int)
        (other := threading.Thread(target=start)).start(), start(), other.join()
    """
    unchanged(source, python_of(OLDEST))
    assert len([*Path("out").glob("*.samples")]) == 1


def test_a_sitecustomize_may_set_the_path_for_children():
    write(CHILD, "child.py")
    write(
        "import os; os.environ['PYTHONPATH'] = 'changed'; print('customised')", "sitecustomize.py"
    )
    source = "import subprocess, sys; subprocess.run([sys.executable, 'child.py'])"
    printed = unchanged(source, python_of(NEWEST), env={**WITHOUT_PATH, "PYTHONPATH": "."})
    assert printed.startswith("customised\n'changed'") and calls("pickle") == 1


@pytest.mark.parametrize("old", ["2.7", "3.8"])
@pytest.mark.parametrize("given", [{}, {"PYTHONPATH": "."}], ids=["unset", "set"])
def test_a_child_that_is_too_old_to_record_runs_unharmed(old, given):
    prefix = from_pyenv(old) or pytest.skip(f"pyenv has no Python {old}")
    write("print('customised')", "sitecustomize.py")
    child = [f"{prefix}/bin/python", "-c", "import sys; print(sys.path)"]
    source = f"import subprocess; subprocess.check_call({child})"
    printed = unchanged(source, python_of(NEWEST), env={**WITHOUT_PATH, **given})
    assert printed.count("customised") == 2 * len(given)


needs_linux = pytest.mark.skipif(
    SANITIZED or not Path("/proc/self/statm").exists(), reason="it needs Linux, and no sanitizer"
)
SIZE = """
        import resource, time
        def size(): return int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
"""


@needs_linux
@both_ends
def test_a_recorder_without_memory_stops_and_says_so(version):
    """The program's own memory is set aside first, and each new function costs the recorder."""
    source = """
        import pickle
        def work(): pickle.dumps(1)
        codes = [work.__code__.replace(co_name=f"{n}" * 50) for n in range(9000)]
        spare = [bytes(n) for n in (*range(16, 512, 16), 9000, 9000, 9000) * 1000]
        del spare[::5], spare[::2]
        resource.setrlimit(resource.RLIMIT_AS, (size(), resource.RLIM_INFINITY))
        for work.__code__ in codes: work()
        time.sleep(0.05)
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
        import json, os
        if not os.fork(): os._exit(0)
        print(os.wait()[1], json.dumps([1]))
    """
    assert unchanged(SIZE + source, python_of(version)) == "0 [1]\n"
    (said,) = (row["message"] for row in run_json("out")["warnings"] if row["id"] == "missed-calls")
    assert "ran out of memory" in said


@needs_linux
@both_modes
@both_ends
def test_the_recorder_reserves_little_address_space(version, flags):
    command = [python_of(version), write(SIZE + "        time.sleep(0.1), print(size())")]
    alone = int(subprocess.check_output(command))
    assert int(record(*command, flags=flags).stdout.split()[0]) - alone < 8 * 2**20


@both_modes
@both_ends
def test_a_program_that_has_used_up_its_descriptors_is_saved(version, flags):
    source = """
        import os, resource, time
        def spin():
            end = time.thread_time() + 0.1
            while time.thread_time() < end: pass
        def in_child(): spin()
        def in_parent(): spin()
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        try:
            while True: last = os.open(".", os.O_RDONLY)
        except OSError: print(last)
        if not os.fork(): in_child(), os._exit(0)
        os.wait(), in_parent()
    """
    assert unchanged(source, python_of(version), flags) == "63\n"
    names = {row["name"] for row in run_json("out")["profiles"][0]["functions"]}
    assert {"in_child", "in_parent"} <= names
