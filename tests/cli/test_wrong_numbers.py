"""Profiles that contradict themselves, or invite a wrong sum."""

import itertools
import json
import marshal
import subprocess
import sys

import pytest
from command import RECORDINGS, named, profile, run, run_json
from graphs import STDLIB, call, deepcopy, key_of, program


def test_a_call_that_outlasts_its_caller_is_not_believed():
    stats = marshal.loads(program(call("clone", 0, deepcopy(1)), call("serve", 9)))
    stats[key_of("serve")][4].clear()
    stats[key_of("serve")][4][key_of(STDLIB + "copy.py:deepcopy")] = (1, 1, 9.0, 9.0)
    copying = named(profile("-", input=marshal.dumps(stats))["categories"], "deepcopy")
    assert copying["share"] == pytest.approx(0.1)
    assert [row["name"] for row in copying["inside"] if row["low"] > 0] == []


def test_copies_are_counted_at_the_entry():
    table = (
        b"9 function calls in 20.000 seconds\n"
        b"ncalls tottime percall cumtime percall filename:lineno(function)\n"
        b"90000/700 4.0 0.0 9.0 0.0 copy.py:128(deepcopy)\n"
        b"20000/30 1.5 0.0 8.9 0.0 copy.py:226(_deepcopy_dict)\n"
    )
    assert profile("-", input=table)["categories"][0]["outer_calls"] == 700


def test_no_total_exceeds_the_whole():
    report = profile(RECORDINGS / "threads_py312.prof")
    recorded = marshal.loads((RECORDINGS / "threads_py312.prof").read_bytes())
    assert max(row[3] for row in recorded.values()) > report["total"] * 1.05
    assert max(row["total"] for row in report["functions"]) == report["total"]


def test_the_order_of_files_does_not_change_the_report():
    files = [
        RECORDINGS / name for name in ("dispatcher.prof", "dispatcher.folded.gz", "blame.prof")
    ]
    assert len({run(*order).stdout for order in itertools.permutations(files)}) == 1


def test_cpu_time_is_not_compared_with_wall_time(tmp_path):
    for clock in ("CPU", "Wall"):
        sampled = {"type": "sampled", "name": f"{clock} time profile for 1:1", "unit": "seconds"}
        sampled |= {"startValue": 0, "endValue": 1, "samples": [[0]], "weights": [1]}
        document = {"$schema": "https://www.speedscope.app/file-format-schema.json"}
        document |= {"shared": {"frames": [{"name": "main"}]}, "profiles": [sampled]}
        (tmp_path / clock).write_text(json.dumps(document))
    assert (
        "CPU time with wall time"
        in run("diff", tmp_path / "CPU", tmp_path / "Wall", status=2).stderr
    )
    assert run_json("diff", tmp_path / "CPU", tmp_path / "CPU")["after"] == 1


def test_imports_under_python_dash_m_are_not_counted_twice(tmp_path):
    for name, following in (("job", "first"), ("first", "second"), ("second", "sys")):
        (tmp_path / f"{name}.py").write_text(
            f"import {following}\n[abs(n) for n in range(20_000)]\n"
        )
    # The clock counts calls, so that a busy machine changes nothing.
    script = (
        "import cProfile, itertools, runpy;"
        "profiler = cProfile.Profile(itertools.count().__next__, 1e-6);"
        "profiler.runcall(runpy._run_module_as_main, 'job'); profiler.dump_stats('run.prof')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    report = profile(tmp_path / "run.prof")
    truth = named(report["functions"], "_find_and_load")["total"] / report["total"]
    assert named(report["categories"], "import")["high"] == pytest.approx(truth, abs=0.02)
