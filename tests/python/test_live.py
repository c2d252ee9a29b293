"""`hotpickle.profile()` names the user's line on each Python. The programs are in live_cases.py."""

import json
import pstats
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from command import BINARY, ROOT, named, run_json, warning_ids

import hotpickle

CASES = Path(__file__).with_name("live_cases.py")


def reports_of(*command):
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def sampled(python):
    return reports_of(python, CASES)


@pytest.fixture(scope="module")
def traced(python):
    return reports_of(python, CASES, "trace")


@pytest.fixture(params=["sampled", "traced"])
def reports(request, sampled, traced):
    return sampled if request.param == "sampled" else traced


def cause(report, category):
    row = named(report["profiles"][0]["categories"], category)["origins"][0]
    return row["name"], row["site"]["code"], row["site"]["others"]


def calls(report):
    return {row["name"]: row["calls"] for row in report["profiles"][0]["functions"]}


def counted(report):
    rows = report["sites"]
    return Counter((row["operation"], row["name"]) for row in rows for _ in range(row["calls"]))


@pytest.mark.parametrize(
    ("case", "category", "function", "code"),
    [
        ("python_callee", "deserialize", "parse", "return json.loads(BLOB)"),
        ("forking", "deserialize", "parse", "return json.loads(BLOB)"),
        ("builtin_callee", "unpickle", "restore", "return pickle.loads(PICKLED)"),
        ("in_the_block", "deserialize", "in_the_block", "json.loads(BLOB)"),
    ],
)
def test_of_two_like_calls_the_slow_one_is_blamed(sampled, case, category, function, code):
    assert cause(sampled[case], category)[:2] == (function, code)


def test_two_slow_lines_of_a_short_block_are_both_seen(sampled, traced):
    assert cause(traced["two_heavy_lines"], "serialize")[2] == 1
    assert cause(sampled["two_heavy_lines"], "serialize")[2] == 1


@pytest.mark.parametrize(
    "case", ["thread", "older_pool", "outliving_thread", "inner", "awaiting", "under_cprofile"]
)
def test_a_run_has_its_own_work_and_no_other(sampled, traced, case):
    for report in (sampled[case], traced[case]):
        assert cause(report, "serialize") == ("encode", "return json.dumps(ROWS)", 0)
        assert "restore" not in calls(report)
    assert calls(traced[case])["encode"] == 1
    assert counted(sampled[case]) == {("serialize", "encode"): 1}


def test_no_run_has_a_foreign_thread_the_recorder_or_times_that_disagree(reports):
    for case, report in reports.items():
        assert not {"deepcopy", "main"} & set(calls(report)) or case == "awaiting", case
        assert not {"threads-mixed", "inconsistent-times"} & warning_ids(report), case
        functions = json.dumps(report["profiles"][0]["functions"])
        assert "hotpickle/_run" not in functions and "<hotpickle>" not in functions, case


def test_a_nested_run_takes_nothing_from_the_outer_one(sampled, traced):
    outer = calls(traced["outer"])
    assert (outer["nested"], outer["restore"], outer["encode"]) == (1, 2, 1)
    assert counted(sampled["outer"]) == {("unpickle", "restore"): 4, ("serialize", "encode"): 1}


def test_a_block_without_calls_has_its_time_and_a_second_block_adds_to_the_first(sampled, traced):
    assert calls(traced["no_calls"]) == {"no_calls": 1}
    assert {name for name in calls(sampled["no_calls"]) if name[0] != "<"} == {"no_calls"}
    assert min(each["no_calls"]["profiles"][0]["total"] for each in (sampled, traced)) > 0.004
    assert calls(traced["twice"])["encode"] == 2
    assert counted(sampled["twice"]) == {("serialize", "encode"): 2}


@pytest.mark.parametrize("case", ["waiting_for_a_queue", "in_a_loop"])
def test_every_wait_holds_up_a_block_and_counts_once(sampled, case):
    (profile,) = sampled[case]["profiles"]
    assert named(profile["categories"], "wait")["share"] > 0.8 and profile["total"] > 0.15


def test_a_block_has_the_requests_inside_it(sampled):
    (request,) = sampled["labelled"]["profiles"][0]["requests"]
    assert (request["name"], request["count"], request["sites"][0]["calls"]) == ("batch", 3, 3)


def test_the_shares_of_a_block_agree_with_its_own_clock(python):
    program = """if True:
        import hotpickle, json, phases, sys
        sys.argv[1:] = ["2"]
        with hotpickle.profile() as run: phases.main()
        print(json.dumps(run.report().data))
    """
    done = subprocess.run(
        [python, "-B", "-c", program], capture_output=True, cwd=ROOT / "tests/data"
    )
    clock, report = map(json.loads, done.stdout.splitlines())
    (profile,) = report["profiles"]
    assert profile["total"] == pytest.approx(clock["seconds"], rel=0.05)
    for name, truth in clock["shares"].items():
        chance = 4 * (truth * (1 - truth) / profile["samples"]) ** 0.5
        assert named(profile["categories"], name)["share"] == pytest.approx(
            truth, abs=0.03 + chance
        )


@pytest.mark.parametrize("outer", ["--sample", "--trace"])
@pytest.mark.parametrize("inner", ["sample", "trace"])
def test_a_block_in_a_recorded_program_is_in_both(outer, inner, tmp_path, python):
    program = f"""if True:
        import copy, hotpickle
        def work(): copy.deepcopy([[n] for n in range(50000)])
        with hotpickle.profile(trace={inner == "trace"}) as run: work()
        print(run.report().categories[0].name)
    """
    (tmp_path / "job.py").write_text(program)
    command = [BINARY, "record", outer, "-o", "out", "--", python, "job.py"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout.startswith("deepcopy\n"), done.stderr
    (whole,) = run_json(tmp_path / "out")["profiles"]
    assert named(whole["functions"], "work") and "requests" not in whole


@pytest.mark.parametrize("trace", [False, True])
def test_a_saved_run_is_a_prof_file(trace, tmp_path):
    def work():
        return sum(range(5_000_000))

    with hotpickle.profile(trace=trace) as run:
        work()
    run.save(tmp_path / "run.prof")
    stats = pstats.Stats(str(tmp_path / "run.prof"))
    (row,) = (row for key, row in stats.stats.items() if key[2] == "work")
    assert row[3] > 0.9 * stats.total_tt and stats.sort_stats("cumulative").print_stats()


def test_a_child_can_sample_a_block_although_a_thread_was_ending_one_at_the_fork():
    program = """if True:
        import os, signal, sys, threading, hotpickle
        reading, forked = threading.Event(), threading.Event()
        def hold(event, arguments):
            if event == "open" and str(arguments[0]).endswith(".samples'") and not reading.is_set():
                reading.set(), forked.wait()
        def block():
            with hotpickle.profile(): pass
        sys.addaudithook(hold)
        threading.Thread(target=block).start()
        assert reading.wait(20)
        if not (child := os.fork()):
            signal.alarm(20), block(), os._exit(0)
        forked.set()
        sys.exit(os.waitpid(child, 0)[1])
    """
    subprocess.run([sys.executable, "-B", "-c", program], check=True)
