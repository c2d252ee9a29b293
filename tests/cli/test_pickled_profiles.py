"""Profiles stored as pickles load through inert classes, once the walker has vetted them."""

import copy
import pickle
import pstats
import tracemalloc

import line_profiler
import pytest
import yappi
from command import named, profile, run, run_json
from pickles import PICKLES, Call, write

RECORDING = PICKLES / "orders.prof"
ROW = b"(X\x04\x00\x00\x00a.pyK\x01X\x01\x00\x00\x00ft(K\x01K\x01K\x01K\x01}t"


def stats_object():
    stats = pstats.Stats(str(RECORDING))
    stats.stream = None
    return stats


def work():
    for _ in range(3):
        copy.deepcopy([[1], [2]])


@pytest.mark.parametrize("protocol", range(6))
@pytest.mark.parametrize("whole_object", [False, True])
def test_pickled_stats_equal_the_prof_file(tmp_path, protocol, whole_object):
    value = stats_object() if whole_object else stats_object().stats
    result = run_json(write(tmp_path, pickle.dumps(value, protocol)))
    assert result["inputs"][0]["loader"] == "python"
    assert result["profiles"] == run_json(RECORDING)["profiles"]


def test_appended_stats_add_up(tmp_path):
    twice = write(tmp_path, (PICKLES / "stats.pkl").read_bytes() * 2)
    assert profile(twice)["total"] == pytest.approx(2 * profile(RECORDING)["total"])


def test_python_2_stats_keep_their_utf8_names(tmp_path):
    data = b"(dp1\n(S'caf\\xc3\\xa9.py'\nI3\nS'f'\ntp2\n(I1\nI1\nF0.5\nF0.5\n(dp3\ntp4\ns."
    assert named(profile(write(tmp_path, data))["functions"], "f")["file"] == "café.py"


def test_a_stats_profile_is_a_table(tmp_path):
    summary = stats_object().get_stats_profile()
    found = profile(write(tmp_path, pickle.dumps(summary)))
    assert (found["evidence"], found["total"]) == ("flat", pytest.approx(summary.total_tt))
    assert named(found["functions"], "__reduce__")["calls"] == 40000


def test_ystat_has_yappis_calls_and_callers(tmp_path):
    yappi.clear_stats()
    with yappi.run():
        work()
    stats = yappi.get_func_stats()
    stats.save(str(tmp_path / "run.ystat"))
    found = profile(tmp_path / "run.ystat")
    assert found["total"] == pytest.approx(sum(entry.tsub for entry in stats), rel=1e-3)
    deepcopy = named(found["functions"], "deepcopy")
    (entry,) = (entry for entry in stats if entry.name == "deepcopy")
    assert (deepcopy["calls"], deepcopy["primitive_calls"]) == (entry.ncall, 3)
    assert named(found["categories"], "deepcopy")["blame"][0]["name"] == "work"


def test_lprof_has_the_time_of_its_lines(tmp_path):
    profiler = line_profiler.LineProfiler(work)
    profiler.runcall(work)
    profiler.dump_stats(str(tmp_path / "run.lprof"))
    stats = profiler.get_stats()
    ticks = sum(ticks for lines in stats.timings.values() for _, _, ticks in lines)
    function = named(profile(tmp_path / "run.lprof")["functions"], "work")
    assert function["self"] == pytest.approx(ticks * stats.unit)


def test_a_tracemalloc_snapshot_is_stacks_in_bytes(tmp_path):
    tracemalloc.start(5)
    kept = bytes(1_000_000)
    snapshot = tracemalloc.take_snapshot()
    tracemalloc.stop()
    snapshot.dump(str(tmp_path / "snapshot"))
    found = profile(tmp_path / "snapshot")
    assert (found["unit"], found["total"]) == ("bytes", sum(t.size for t in snapshot.traces))
    largest = found["functions"][0]
    assert largest["self"] >= len(kept) and largest["file"] == __file__


DOUBLING = b")" + b"".join(b"q" + bytes([i]) + b"h" + bytes([i]) + b"\x86" for i in range(60))


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (b"Nr\x00\x00\x00\x020", "memo index"),
        (b")" + b"\x85" * 500_000 + b"Ns", "deeply nested"),
        (DOUBLING + b"Ns", "deeply nested"),
        (b"N" + b"]" * 5000 + b"a" * 4999 + b"s", "too deep"),
        (b"N\x82\x01s", "extension code"),
        (b"N](" + b"\x8f" * 20000 + b"es", "sets"),
        (b"NPid\ns", "damaged"),
        (b"NNs", "damaged"),
        (b"\x95" + (1 << 47).to_bytes(8, "little"), "truncated"),
    ],
    ids=["memo", "deep key", "doubling key", "depth", "extension", "sets", "id", "row", "frame"],
)
def test_a_profile_that_would_hurt_the_unpickler_is_refused(tmp_path, extra, message):
    assert profile(write(tmp_path, b"\x80\x04}" + ROW + b"s."))["total"] == 1
    error = run(write(tmp_path, b"\x80\x04}" + ROW + b"s" + extra + b"."), status=3).stderr
    assert "byte " in error and message in error


@pytest.mark.parametrize("seconds", [float("nan"), 1e300, "text", Call(float, 1)])
def test_a_row_without_a_usable_time_is_refused(tmp_path, seconds):
    stats = {("a.py", 1, "f"): (1, 1, seconds, 0.5, {})}
    run(write(tmp_path, pickle.dumps(stats)), status=3)
