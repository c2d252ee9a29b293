"""Other projects' own tests end the same way when they are recorded."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from command import profile
from interpreters import NEWEST, RUNNING, call, environment, made_once
from recordings import PYTHONS, in_scratch, record

__all__ = ["in_scratch"]

RUNNER = Path(__file__).with_name("unittest_outcomes.py")
# The first of a suite's names that the Python has.
CPYTHON_SUITES = {
    "pickle": ["test_pickle"],
    "copy": ["test_copy"],
    "json": ["test_json"],
    "sqlite3": ["test_sqlite3", "test_sqlite"],
    "queue": ["test_queue"],
    "thread pool": ["test_concurrent_futures.test_thread_pool"],
}
CPYTHON_CASES = [(suite, which) for suite in CPYTHON_SUITES for which in ("running", "newest")]
CPYTHON_CASES.remove(("thread pool", "running"))  # some releases of 3.11 do not install it
FOR_STARLETTE = [
    "starlette[full]",
    "blockbuster",
    "httpx2[zstd]",
    "opentelemetry-sdk",
    "pytest",
    "trio",
]


def assert_same_outcomes(python, arguments, read):
    """The program writes the file `outcomes`; `read` gives its tests, outcomes and reasons."""
    plain = subprocess.run(
        [python, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600
    )
    assert Path("outcomes").exists(), plain.stdout + plain.stderr
    expected = Counter((test, outcome) for test, outcome, _ in read(Path("outcomes")))
    passed = sum(outcome == "passed" for _, outcome in expected)
    assert passed > max(10, len(expected) / 2), "the suite does not work here, even alone"
    Path("outcomes").unlink()

    done = record(*arguments, python=python, status=None, timeout=600)
    assert Path("outcomes").exists(), done.stderr
    rows = read(Path("outcomes"))
    changed = [": ".join(row) for row in rows if tuple(row[:2]) not in expected]
    assert not changed, f"{len(changed)} changed:\n" + "\n".join(changed[:20])
    assert Counter((test, outcome) for test, outcome, _ in rows) == expected
    assert done.returncode == plain.returncode, done.stderr
    assert profile("out")["evidence"] == "stacks"


def has_suite(python, name):
    probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec('test.{name}'))"
    return not subprocess.run([python, "-c", probe], capture_output=True).returncode


@pytest.mark.parametrize("suite, which", CPYTHON_CASES)
def test_cpython(suite, which):
    """conda-forge's Pythons come without these suites, so the newest may be an older version."""
    pythons = [sys.executable] if which == "running" else reversed(PYTHONS.values())
    found = ((p, name) for p in pythons for name in CPYTHON_SUITES[suite] if has_suite(p, name))
    python, name = next(found, None) or pytest.skip(f"Python lacks its own tests of {suite}")
    assert_same_outcomes(python, [RUNNER, name, "outcomes"], lambda f: json.loads(f.read_text()))


def starlette_source(python):
    """Of the release that is installed there."""
    ask = [python, "-c", "import starlette; print(starlette.__version__, end='')"]
    version = subprocess.check_output(ask, text=True)

    def fetch(folder):
        only_source = ["--no-deps", "--no-binary", "starlette", f"starlette=={version}"]
        call(python, "-m", "pip", "download", "--dest", folder, *only_source)
        shutil.unpack_archive(folder / f"starlette-{version}.tar.gz", folder)

    return made_once(f"starlette-{version}", fetch) / f"starlette-{version}"


def junit_rows(file):
    for case in ElementTree.parse(file).iter("testcase"):
        outcome = " ".join(child.tag for child in case) or "passed"
        why = " ".join(child.get("message", "") for child in case)
        yield f"{case.get('classname')}::{case.get('name')}", outcome, why


@pytest.mark.parametrize("version", dict.fromkeys([RUNNING, NEWEST]))
def test_starlette(version):
    """Its tests call applications in the same process, and reach no network."""
    python = environment(version, *FOR_STARLETTE)
    shutil.copytree(starlette_source(python), ".", dirs_exist_ok=True)
    shutil.rmtree("starlette")  # so that the installed one is tested, as a user has it
    arguments = ["-m", "pytest", "-q", "--junitxml=outcomes", "tests"]
    assert_same_outcomes(python, arguments, lambda file: list(junit_rows(file)))
