"""`hotpickle.profile()` names the user's line on each Python. The programs are in live_cases.py."""

import json
import subprocess
from pathlib import Path

import pytest
from command import named, warning_ids


@pytest.fixture(scope="module")
def reports(python):
    done = subprocess.run([python, Path(__file__).with_name("live_cases.py")], capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return json.loads(done.stdout)


def cause(report, category):
    row = named(report["profiles"][0]["categories"], category)["origins"][0]
    return row["name"], row["site"]["code"], row["site"]["others"]


def calls(report):
    return {row["name"]: row["calls"] for row in report["profiles"][0]["functions"]}


@pytest.mark.parametrize(
    ("case", "category", "function", "code"),
    [
        ("python_callee", "deserialize", "parse", "return json.loads(BLOB)"),
        ("forking", "deserialize", "parse", "return json.loads(BLOB)"),
        ("builtin_callee", "unpickle", "restore", "return pickle.loads(PICKLED)"),
        ("in_the_block", "deserialize", "in_the_block", "json.loads(BLOB)"),
    ],
)
def test_of_two_like_calls_the_slow_one_is_blamed(reports, case, category, function, code):
    assert cause(reports[case], category)[:2] == (function, code)


def test_two_slow_lines_are_still_said_to_be_two(reports):
    assert cause(reports["two_heavy_lines"], "serialize")[2] == 1


@pytest.mark.parametrize(
    "case", ["thread", "older_pool", "outliving_thread", "inner", "awaiting", "under_cprofile"]
)
def test_a_run_has_its_own_work_and_no_other(reports, case):
    assert cause(reports[case], "serialize") == ("encode", "return json.dumps(ROWS)", 0)
    assert calls(reports[case])["encode"] == 1 and "restore" not in calls(reports[case])


def test_no_run_has_a_foreign_thread_the_recorder_or_times_that_disagree(reports):
    for case, report in reports.items():
        assert "deepcopy" not in calls(report), case
        assert not {"threads-mixed", "inconsistent-times"} & warning_ids(report), case
        assert "hotpickle/_live" not in json.dumps(report["profiles"][0]["functions"]), case


def test_a_nested_run_takes_nothing_from_the_outer_one(reports):
    outer = calls(reports["outer"])
    assert (outer["nested"], outer["restore"], outer["encode"]) == (1, 2, 1)


def test_a_block_without_calls_has_its_time_and_a_second_block_adds_to_the_first(reports):
    assert calls(reports["no_calls"]) == {"no_calls": 1}
    assert reports["no_calls"]["profiles"][0]["total"] > 0.004
    assert calls(reports["twice"])["encode"] == 2
