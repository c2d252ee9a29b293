"""`diff` and `check`."""

import marshal
import pickle

import pytest
from command import RECORDINGS, named, profile, run, run_json, warning_ids

BEFORE, AFTER = RECORDINGS / "dispatcher.prof", RECORDINGS / "dispatcher_fixed.prof"
TABLE = (
    b"9 function calls in 10.000 seconds\n"
    b"ncalls tottime percall cumtime percall filename:lineno(function)\n"
    b"5 1.000 0.200 2.000 0.400 copy.py:1(deepcopy)\n"
)


def test_diff_tells_what_fell_and_through_whom():
    diff = run_json("diff", BEFORE, AFTER)
    row = named(diff["categories"], "deepcopy")
    assert row["before"] == named(profile(BEFORE)["categories"], "deepcopy")["value"]
    assert row["delta"] == pytest.approx(row["after"] - row["before"])
    assert named(diff["callers"], "normalize_catalog")["delta"] == pytest.approx(row["delta"])
    assert "deepcopy fell by" in diff["verdict"]
    assert "new" in {row["status"] for row in diff["functions"]}


def test_functions_are_matched_across_moved_lines_and_installs(tmp_path):
    def move(key):
        file, line, name = key
        file = file.replace("/srv/app", "/var/www/shop").replace("python3.12", "python3.13")
        return file, line and line + 7, name

    moved = {
        move(key): (*row[:4], {move(caller): edge for caller, edge in row[4].items()})
        for key, row in marshal.loads(BEFORE.read_bytes()).items()
    }
    (tmp_path / "moved.prof").write_bytes(marshal.dumps(moved))
    functions = run_json("diff", BEFORE, tmp_path / "moved.prof")["functions"]
    assert {(row["status"], row["delta"]) for row in functions} == {(None, 0)}


def test_normalize_cancels_the_length_of_the_run(tmp_path):
    for name in "abc":
        (tmp_path / name).write_bytes(BEFORE.read_bytes())
    plain = named(run_json("diff", BEFORE, tmp_path)["categories"], "deepcopy")
    assert plain["after"] == pytest.approx(3 * plain["before"])
    scaled = named(run_json("diff", "--normalize", BEFORE, tmp_path)["categories"], "deepcopy")
    assert scaled["delta"] == pytest.approx(0, abs=1e-9)


def test_different_units_are_refused_with_the_reason():
    message = run("diff", BEFORE, RECORDINGS / "dispatcher.folded.gz", status=2).stderr
    assert "traced seconds with sampled samples" in message


def test_pickles_are_compared_by_type_and_path(tmp_path):
    for name, count in (("before", 10), ("after", 1000)):
        (tmp_path / name).write_bytes(pickle.dumps({"id": 1, "points": [0.5] * count}))
    diff = run_json("diff", tmp_path / "before", tmp_path / "after")
    assert named(diff["functions"], "float")["delta"] == 990 * 9
    assert named(diff["paths"], "$.points[*]")["delta"] == 990 * 9
    run("check", "--max", "size=1kB", tmp_path / "before")
    run("check", "--max", "size=1kB", tmp_path / "after", status=1)


def test_combined_graphs_are_compared_with_their_native_functions(tmp_path):
    for name in ("cachejob.prof", "cachejob.perf.txt.gz"):
        (tmp_path / name).symlink_to(RECORDINGS / name)
    collector = named(run_json("diff", tmp_path, tmp_path)["functions"], "gc_collect_main")
    assert (collector["scaled"], collector["delta"]) == (True, 0)
    run("check", "--max", "gc=5%", tmp_path, status=1)


@pytest.mark.parametrize("budget", ["deepcopy=10%", "deepcopy=50ms", "deepcopy=5calls"])
def test_an_exceeded_budget_names_itself_and_the_caller(budget):
    text = run("check", "--max", budget, BEFORE, status=1).stdout
    assert budget in text
    assert "normalize_catalog" in text
    assert run("check", "--max", budget, AFTER).stdout.startswith("Within budget")


@pytest.mark.parametrize("budget", ["total=+5%", "deepcopy=+10ms", "deepcopy=+2points"])
def test_growth_is_measured_against_the_baseline(budget):
    run("check", "--max", budget, "--baseline", AFTER, BEFORE, status=1)
    run("check", "--max", budget, "--baseline", BEFORE, AFTER)


def test_bounds_that_cannot_decide_warn_and_pass():
    run("check", "--max", "deepcopy=19%", "-", input=TABLE, status=1)
    result = run_json("check", "--max", "deepcopy=21%", "-", input=TABLE)
    assert "undecided" in warning_ids(result)
    assert result["budgets"][0]["result"] == "undecided"


@pytest.mark.parametrize(
    ("budget", "cause"),
    [
        ("deepcopy=0.1", "with a unit"),
        ("depcopy=10%", "no category"),
        ("deepcopy=2MB", "no input measures"),
        ("deepcopy=+5%", "--baseline"),
    ],
)
def test_a_budget_that_could_never_fail_is_wrong_usage(budget, cause):
    assert cause in run("check", "--max", budget, BEFORE, status=2).stderr


def test_every_typed_budget_counts_and_replaces_the_configured_one(tmp_path):
    run("check", "--max", "deepcopy=90%", "--max", "deepcopy=10%", BEFORE, status=1)
    (tmp_path / "setup.cfg").write_text("[hotpickle]\nmax = deepcopy=10%\n")
    run("check", BEFORE, cwd=tmp_path, status=1)
    run("check", "--max", "deepcopy=90%", BEFORE, cwd=tmp_path)


def test_what_cprofile_cannot_see_is_undecided_until_perf_sees_it():
    pair = [RECORDINGS / "cachejob.prof", RECORDINGS / "cachejob.perf.txt.gz"]
    assert "undecided" in warning_ids(run_json("check", "--max", "gc=90%", pair[0]))
    assert "not-visible" in warning_ids(run_json("explain", "gc", pair[0]))
    (budget,) = run_json("check", "--max", "gc=90%", *pair)["budgets"]
    assert budget["result"] == "holds"


def test_a_focus_that_the_fix_removed_counts_as_nothing():
    diff = run_json("diff", BEFORE, AFTER, "--focus", "metric_match")
    assert (diff["before"] > 0, diff["after"]) == (True, 0)
    assert "no-match" in warning_ids(diff)


def test_sides_of_one_name_are_told_apart(tmp_path):
    for side in "ab":
        (tmp_path / side).mkdir()
        (tmp_path / side / "api.prof").symlink_to(BEFORE)
    text = run("diff", "a/api.prof", "b/api.prof", cwd=tmp_path).stdout
    assert "a/api.prof against b/api.prof" in text
