"""hotpickle record --trace: the program runs as it would alone, and all of it is recorded."""

import gzip
import json
import os
import pstats
import pty
import shutil
import signal
import subprocess
import sys

import pytest
from command import BINARY, named, run_json, warning_ids
from recordings import every_python, in_scratch, record, trace, write

__all__ = ["in_scratch"]

PICKLING = """
    import pickle, sys, time
    class Order:
        def __init__(self, number):
            self.number, self.tags = number, [str(number)]
    def round_trip(orders):
        return pickle.loads(pickle.dumps(orders))
    orders = [Order(number) for number in range(20000)]
    end = time.process_time() + float(sys.argv[1])
    while round_trip(orders) and time.process_time() < end:
        pass
"""
WAITING = """
    import time
    def prepare(): pass
    prepare()
    print("ready", flush=True)
    for _ in range(600): time.sleep(0.1)
"""


def calls(name, directory="out"):
    return named(run_json(directory)["profiles"][0]["functions"], name)["calls"]


def start(*program, **options):
    command = [BINARY, "record", "--trace", "-o", "out", "--python", sys.executable, "--", *program]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
    assert process.stdout.readline() == "ready\n"
    return process


@every_python
def test_classes_of_main_can_be_pickled_and_the_report_is_printed(python):
    done = trace(write(PICKLING), "0", python=python)
    assert "round_trip" in done.stdout
    assert calls("round_trip") == 1


@every_python
def test_the_program_sees_what_it_would_see_alone(python):
    write("import sys; print(__name__, __file__, sys.argv, sys.path, sys.flags, input())")
    for program in (["job.py", "--json", "-o", "a b"], ["-m", "job", "-h"], ["-O", "job.py"]):
        alone = subprocess.run([python, *program], input=b"typed", capture_output=True).stdout
        assert trace(*program, python=python, input=b"typed").stdout.startswith(alone.decode())


@every_python
def test_each_thread_has_its_own_stack(python):
    write("""
        import copy, sys, threading, time
        sys.setswitchinterval(1e-5)
        def copier():
            for _ in range(300): copy.deepcopy([[1], {2: [3]}])
        def leaf(): pass
        def counter():
            for _ in range(20000): leaf()
        def forever():
            started.set()
            time.sleep(60)
        started = threading.Event()
        threading.Thread(target=forever, daemon=True).start()
        started.wait()
        for work in (copier, counter, copier, counter):
            threading.Thread(target=work).start()
    """)
    trace("job.py", python=python)
    (path,) = (name for name in os.listdir("out") if name.endswith(".prof"))
    rows = {key[2]: row for key, row in pstats.Stats(f"out/{path}").stats.items()}
    assert {key[2]: edge[0] for key, edge in rows["leaf"][4].items()} == {"counter": 40000}
    assert rows["deepcopy"][0] == 600
    assert rows["forever"][1] == 1
    assert not warning_ids(run_json("out")) & {"threads-mixed", "inconsistent-times"}


@every_python
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_pool_workers_are_recorded_and_the_parent_is_counted_once(python, method):
    write("""
        import multiprocessing, sys
        def before_fork(): pass
        def square(number): return number * number
        if __name__ == "__main__":
            before_fork()
            with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
                pool.map(square, range(50))
    """)
    trace("job.py", method, python=python)
    assert (calls("square"), calls("before_fork")) == (50, 1)


def test_a_child_that_is_terminated_at_once_still_ends():
    write("""
        import os, signal, time
        for _ in range(30):
            if not (child := os.fork()):
                time.sleep(2)
                os._exit(0)
            os.kill(child, signal.SIGTERM)
            assert os.waitpid(child, 0)[1] == signal.SIGTERM
    """)
    trace("job.py")
    assert len(run_json("out")["inputs"]) == 31


def test_terminating_pools_never_hangs():
    write("""
        import multiprocessing, os, pickle
        assert pickle.loads(pickle.dumps(os._exit)) is os._exit
        for _ in range(25):
            with multiprocessing.get_context("fork").Pool(3) as pool:
                pool.map(abs, range(10))
    """)
    trace("job.py")
    assert len(run_json("out")["inputs"]) == 76


def test_functions_that_share_a_key_are_added():
    write("""
        first, second = (lambda: 1), (lambda: 2)
        for _ in range(100): first()
        for _ in range(7): second()
    """)
    trace("job.py")
    assert calls("<lambda>") == 107


@pytest.mark.parametrize(
    ("ending", "status"),
    [("sys.exit(7)", 7), ("sys.exit(3)", 3), ("os._exit(9)", 9), ("raise KeyError('sku')", 1)],
)
def test_the_exit_status_is_passed_on_and_the_recording_saved(ending, status):
    write(f"import os, sys\ndef work(): pass\nwork()\n{ending}")
    alone = subprocess.run([sys.executable, "job.py"], capture_output=True, text=True)
    assert trace("job.py", status=status).stderr.startswith(alone.stderr)
    assert calls("work") == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_program_and_ends_the_command_after_the_report(number):
    with start(write(WAITING), preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        process.send_signal(number)
        assert process.stdout.read()
    assert process.returncode == -number
    assert calls("prepare") == 1


def test_ctrl_c_on_a_terminal_arrives_once():
    write("""
        import signal, time
        def interrupted(*_): seen.append(1)
        seen = []
        signal.signal(signal.SIGINT, interrupted)
        print("ready", flush=True)
        for _ in range(600):
            if not seen: time.sleep(0.1)
        time.sleep(0.3)
    """)
    keyboard, terminal = pty.openpty()

    def take_terminal():
        os.close(os.open(os.ttyname(terminal), os.O_RDWR))

    with start("job.py", start_new_session=True, preexec_fn=take_terminal) as process:
        os.write(keyboard, b"\x03")
        process.stdout.read()
    os.close(keyboard), os.close(terminal)
    assert (process.returncode, calls("interrupted")) == (0, 1)


def test_a_killed_program_is_explained():
    done = trace("-c", "import os; os.kill(os.getpid(), 9)", status=-signal.SIGKILL)
    assert "no Python profile was saved: Killed" in done.stderr


def test_isolated_mode_is_explained_and_the_status_is_still_the_programs():
    assert "no Python profile was saved" in trace("-I", "-c", "pass").stderr


def test_json_is_alone_on_standard_output():
    done = trace("-c", "print('hello')", flags=["--json"])
    assert json.loads(done.stdout)["schema"] == 1
    assert "hello" in done.stderr


def test_a_command_on_path_runs_with_its_own_python(tmp_path):
    os.mkdir("bin")
    os.chmod(write(f"#!{sys.executable}\ndef serve(): pass\nserve()", "bin/server"), 0o755)
    trace("server", env={**os.environ, "PATH": str(tmp_path / "bin")})
    assert calls("serve") == 1


def test_the_environments_own_sitecustomize_still_runs(tmp_path):
    write("print('customised')", "sitecustomize.py")
    done = trace("-c", "pass", env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert done.stdout.startswith("customised\n")


def test_an_earlier_recording_is_kept_but_not_mixed_in():
    write("def work(): pass\nwork()")
    trace("job.py")
    assert "earlier-1" in trace("job.py").stderr
    assert (calls("work"), calls("work", "out/.hotpickle/earlier-1")) == (1, 1)


@pytest.mark.parametrize("name", ["notes.txt", "python-1.prof"])
def test_a_directory_with_other_files_is_refused_before_the_program_runs(name, tmp_path):
    os.mkdir("out")
    write("mine", f"out/{name}")
    done = trace("-c", "print('ran')", status=3)
    assert name in done.stderr and not done.stdout
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["mine"]


def test_two_recordings_cannot_share_a_directory():
    with start(write(WAITING)) as process:
        refused = trace("job.py", status=None)
        process.terminate()
        process.stdout.read()
    assert refused.returncode == 3 and "another recording" in refused.stderr


def test_a_missing_script_or_python_is_named():
    assert "absent.py: No such file" in trace("absent.py", status=3).stderr
    assert not os.path.exists("out")
    assert "python0: cannot run" in trace("-c", "pass", python="python0", status=3).stderr


def test_without_perf_the_python_half_is_still_given(tmp_path):
    done = trace(write(PICKLING), "0", flags=["--native"], env={"PATH": str(tmp_path)})
    assert "apt-get install linux-perf" in done.stderr
    assert calls("round_trip") == 1


def test_when_perf_is_refused_the_python_half_is_still_given(tmp_path):
    os.chmod(write("#!/bin/sh\necho 'No permission' >&2; exit 255", "perf"), 0o755)
    done = trace(write(PICKLING), "0", flags=["--native"], env={"PATH": str(tmp_path)})
    assert "perf could not start" in done.stderr and "llow it with" in done.stderr
    assert "No permission" in (tmp_path / "out/.hotpickle/perf.log").read_text()
    assert calls("round_trip") == 1


def perf_can_run():
    trial = ["perf", "record", "-e", "cpu-clock", "-N", "-o", "trial.data", "true"]
    return shutil.which("perf") and not subprocess.run(trial, capture_output=True).returncode


def test_real_perf_and_cprofile_both_see_the_pickling():
    if not perf_can_run():
        pytest.skip("perf cannot run here")
    trace(write(PICKLING), "1", flags=["--native"])
    with gzip.open("out/perf.txt.gz", "rt") as text:
        samples = sum("cpu-clock" in line for line in text)
    result = run_json("out")
    native = next(profile for profile in result["profiles"] if profile["evidence"] == "stacks")
    assert native["samples"] == samples > 100
    assert len(result["profiles"]) == len(result["inputs"]) == 2
    if "unresolved-symbols" not in warning_ids(result):  # a stripped Python has no name for pickle
        assert "broken-stacks" not in warning_ids(result)
        combined = {row["category"]: row["shares"] for row in result["combined"]}
        assert min(combined["pickle"] + combined["unpickle"]) > 0.1


def test_real_perf_beside_the_sampler_leaves_its_thread_out():
    if not perf_can_run():
        pytest.skip("perf cannot run here")
    record(write(PICKLING), "1", flags=["--native"])
    result = run_json("out")
    assert {row["format"] for row in result["inputs"]} == {"samples", "perf-script"}
    assert "hotpickle" not in {row["name"] for p in result["profiles"] for row in p["commands"]}
    if "unresolved-symbols" not in warning_ids(result):
        combined = {row["category"]: row["shares"] for row in result["combined"]}
        assert min(combined["pickle"] + combined["unpickle"]) > 0.1
