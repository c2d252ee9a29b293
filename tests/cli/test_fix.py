"""`hotpickle fix` from end to end. Each gain is so large in CPU time that noise cannot hide it."""

import ast
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from command import BINARY, ROOT, run, run_json, warning_ids
from interpreters import python_of
from recordings import PYTHONS, in_scratch, line_of, write  # noqa: F401


def constants(path):
    body = ast.parse(path.read_text()).body
    assigned = (node for node in body if isinstance(node, ast.Assign))
    return {n.targets[0].id: n.value.value for n in assigned if isinstance(n.value, ast.Constant)}


EXAMPLES = {
    found["ID"]: found["EXAMPLE"]
    for found in map(constants, sorted(ROOT.glob("src/fix/scripts/edit_*.py")))
}
WASTE = """
def divisors(number):
    return sum(number % n == 0 for n in range(1, number))
def main():
    return [divisors(30_000) for _ in range(100)]
"""
JOB = WASTE + "result = main()\n"


def fix(*flags, program=("job.py",), python=sys.executable, **options):
    return run_json("fix", "--python", python, *flags, "--", *program, **options)


def result_of(script="job.py"):
    code = f"import runpy; print(runpy.run_path({script!r})['result'])"
    return subprocess.check_output([sys.executable, "-c", code])


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("edit", EXAMPLES)
def test_example_gets_its_edit_and_keeps_its_result(edit):
    write(EXAMPLES[edit])
    before, result = files(), result_of()
    found = fix()
    assert files() == before
    assert [patch["id"] for patch in found["patches"]] == [edit], found
    assert found["low"] <= found["speedup"] <= found["high"]
    subprocess.run(["patch", "-p1"], input=found["diff"].encode(), check=True)
    assert files() != before
    assert result_of() == result


def test_two_patches_are_applied_together_on_the_oldest_python():
    took = "print('took 0.10s' if hasattr(divisors, 'cache_info') else 'took 0.25s')\n"
    write(WASTE + took, "numbers_.py")
    write(EXAMPLES["drop-copy"] + "import numbers_\nprint(result, numbers_.main())\n")
    os.chmod("job.py", 0o751)
    found = fix("--apply", python=PYTHONS.get("3.9", sys.executable))
    assert {patch["file"] for patch in found["patches"]} == {"job.py", "numbers_.py"}
    assert found["applied"] and "deepcopy" not in Path("job.py").read_text()
    assert "@lru_cache" in Path("numbers_.py").read_text()
    assert os.stat("job.py").st_mode & 0o777 == 0o751


@pytest.mark.parametrize("folder", ["a;b", "copy (2)", "x (y.py:3);z 4"])
def test_any_path_will_do(folder):
    os.mkdir(folder)
    write(EXAMPLES["drop-copy"], f"{folder}/job.py")
    (patch,) = fix(program=[f"{folder}/job.py"])["patches"]
    assert (patch["id"], patch["file"]) == ("drop-copy", f"{folder}/job.py")


def test_fix_edits_only_what_a_report_calls_yours():
    os.makedirs("vendor.egg/shop")
    write("", "vendor.egg/shop/__init__.py")
    write(EXAMPLES["drop-copy"], "vendor.egg/shop/rates.py")
    write("import sys\nsys.path.append('vendor.egg')\nimport shop.rates\n")
    assert not fix()["patches"]
    (patch,) = fix("--app", "shop")["patches"]
    assert patch["file"] == "vendor.egg/shop/rates.py"


def test_re_match_is_found_where_its_function_is_named_prefixmatch():
    write(EXAMPLES["compile-once"])
    assert [patch["id"] for patch in fix(python=python_of("3.15"))["patches"]] == ["compile-once"]


def test_a_healthy_program_runs_twice_and_gets_no_patch():
    write("def main():\n    return sum(n * n for n in range(1_000_000))\nmain()\n")
    found = fix()
    assert (found["diff"], found["patches"], found["rejected"]) == ("", [], [])
    assert found["speedup"] == 1 and found["runs"] <= 2


def test_where_no_edit_applies_the_calls_are_counted():
    write("import difflib\nfor _ in range(200):\n    difflib.get_close_matches('ab', ['ac'] * 150)")
    done = run("fix", "--python", sys.executable, "--", "job.py")
    assert "called 200 times with one distinct argument" in " ".join(done.stdout.split())
    assert "several times, with all its side effects" in done.stderr.splitlines()[0]
    assert "several times" in run("fix", "--help").stdout


def test_pytest_is_the_workload_and_markdown_the_result():
    write(WASTE.replace("100", "300") + "def test_main():\n    assert main()\n", "test_job.py")
    pytest_alone = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    flags = ["--python", sys.executable, "--format", "markdown"]
    text = run("fix", *flags, "--", "-m", "pytest", "-q", env=pytest_alone).stdout
    assert "all 300 results equal" in text and "cover this run only" in text
    assert "```diff\n--- a/test_job.py\n" in text


def test_the_test_command_sees_the_patch_and_can_refuse_it():
    write(JOB + "import sys\nassert len(sys.argv) == 1 or not hasattr(divisors, 'cache_info')\n")
    found = fix("--test", f"{sys.executable} job.py strict")
    (rejected,) = found["rejected"]
    assert rejected["why"].startswith("the tests ended with status 1 (AssertionError)")
    assert not found["diff"] and "tests-fail" not in warning_ids(found)


def test_a_file_that_the_program_writes_must_stay_the_same():
    write(JOB + "open('out.txt', 'w').write(input() + type(divisors).__name__)\n")
    newest = [*PYTHONS.values()][-1]
    (rejected,) = fix(input=b"the same in each run\n", python=newest)["rejected"]
    assert rejected["why"].startswith("the file out.txt differs with the patch")
    assert rejected["line"] == line_of("def divisors")


def test_a_file_that_changed_meanwhile_is_left_alone():
    write(JOB + "import os\nif os.environ.get('EDIT'):\n    open(__file__, 'a').write('# new')\n")
    flags = ["--python", sys.executable, "--apply", "--test", f"EDIT=1 {sys.executable} job.py"]
    done = run("fix", *flags, "--", "job.py", status=3)
    assert "job.py: it has changed meanwhile" in done.stderr
    assert "lru_cache" in done.stdout and "lru_cache" not in Path("job.py").read_text()


@pytest.mark.parametrize(
    ("program", "flags", "message"),
    [
        ("1 / 0", [], "ZeroDivisionError"),
        ("import os; os.kill(os.getpid(), 9)", [], "ended by a signal"),
        ("import time; time.sleep(99)", ["--timeout", "1"], "did not end within"),
    ],
)
def test_a_crash_or_a_time_out_leaves_nothing_behind(program, flags, message):
    write(program)
    before, here = files(), {**os.environ, "TMPDIR": os.getcwd()}
    done = run("fix", "--apply", *flags, "--", "job.py", status=3, env=here)
    assert message in done.stderr and files() == before


def test_ctrl_c_ends_the_program_and_leaves_nothing_behind():
    write("import os, time\nos.symlink(str(os.getpid()), 'pid')\ntime.sleep(99)\n")
    here = {**os.environ, "TMPDIR": os.getcwd()}
    command = [BINARY, "fix", "--apply", "--", "job.py"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, env=here) as fixing:
        while not os.path.islink("pid"):
            assert fixing.poll() is None
            time.sleep(0.02)
        fixing.send_signal(signal.SIGINT)
    assert fixing.returncode == -signal.SIGINT
    assert sorted(os.listdir()) == ["job.py", "pid"]
    state = Path("/proc", os.readlink("pid"), "stat")
    deadline = time.monotonic() + 30
    while subprocess.run(["grep", "-qsv", ") Z", state]).returncode == 0:
        assert time.monotonic() < deadline


@pytest.mark.parametrize("setting", ["apply = true", "test = touch made"])
def test_a_configuration_file_can_neither_apply_nor_run_a_command(setting):
    write(f"[hotpickle]\n{setting}\n", "setup.cfg")
    assert "only on the command line" in run("fix", "--", write(""), status=2).stderr
