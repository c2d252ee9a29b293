"""What the tests of `hotpickle record` share."""

import sys
import textwrap
from pathlib import Path

import pytest
from command import SANITIZED, run, run_json
from interpreters import NEWEST, RUNNING, VERSIONS, all_pythons

PYTHONS, MISSING = all_pythons()
every_python = pytest.mark.parametrize(
    "python",
    [
        pytest.param(
            PYTHONS.get(v), id=v, marks=pytest.mark.skip(MISSING[v]) if v in MISSING else ()
        )
        for v in (dict.fromkeys([RUNNING, NEWEST]) if SANITIZED else VERSIONS)
    ],
)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(source, name="job.py"):
    Path(name).write_text(textwrap.dedent(source))
    return name


def record(*program, python=sys.executable, flags=(), **options):
    return run("record", "-o", "out", "--python", python, *flags, "--", *program, **options)


def trace(*program, flags=(), **options):
    return record(*program, flags=["--trace", *flags], **options)


def sample(*program, flags=(), **options):
    """The report's JSON."""
    done = record(*program, flags=flags, **options)
    assert "recorded with cProfile" not in done.stderr
    return run_json("out")


def shares(profile_or_request):
    return {row["name"]: row["share"] for row in profile_or_request["categories"]}


def line_of(text, path="job.py"):
    (number,) = (n for n, line in enumerate(Path(path).read_text().splitlines(), 1) if text in line)
    return number


def site(result, operation, text, path="job.py"):
    """The only site of that operation on the line with that text."""
    wanted = operation, Path(path).name, line_of(text, path)
    rows = result["sites"]
    (row,) = (r for r in rows if (r["operation"], Path(r["file"]).name, r["line"]) == wanted)
    return row
