"""`report`, `top` and `explain` on real recordings."""

import csv
import io
import os
import pstats
import pty
import re
import subprocess

import pytest
from command import BINARY, PROGRAMS, RECORDINGS, named, profile, run, run_json, warning_ids

DISPATCHER = RECORDINGS / "dispatcher.prof"
STACKS = RECORDINGS / "dispatcher.folded.gz"
PAIR = [RECORDINGS / "cachejob.prof", RECORDINGS / "cachejob.perf.txt.gz"]


def flowing(text):
    return " ".join(text.split())


def test_the_report_opens_with_the_verdict_and_fits_a_screen():
    text = run(DISPATCHER, "--source-root", PROGRAMS, env={**os.environ, "COLUMNS": "100"}).stdout
    assert re.match(r"normalize_catalog \(.*\) spends \d+\.\d% of the time deep-copying", text)
    assert len(text.splitlines()) <= 35
    assert max(map(len, text.splitlines())) <= 100
    assert "\033" not in text


@pytest.mark.parametrize("name", ["dispatcher", "podwatch", "stdmix_py39", "stdmix_py313"])
def test_rows_agree_with_pstats(name):
    stats = pstats.Stats(str(RECORDINGS / f"{name}.prof"))
    ours = profile(RECORDINGS / f"{name}.prof")
    assert ours["total"] == pytest.approx(stats.total_tt, rel=1e-5)
    assert sum(row["calls"] for row in ours["functions"]) == stats.total_calls
    assert sum(row["primitive_calls"] for row in ours["functions"]) == stats.prim_calls


@pytest.mark.parametrize("path", sorted(RECORDINGS.glob("stdmix_*.prof")), ids=lambda p: p.stem)
def test_every_producer_shows_the_copying(path):
    assert named(profile(path)["categories"], "deepcopy")["share"] > 0.02


def test_look_alikes_give_no_category_but_still_findings():
    report = profile(RECORDINGS / "numeric.prof")
    assert report["categories"] == []
    assert {row["kind"] for row in report["findings"]} <= {"hot", "repeated"}
    assert report["verdict"].startswith(report["findings"][0]["name"])


def test_a_caller_that_only_shares_a_wrapper_is_never_named_as_guilty():
    text = run(RECORDINGS / "blame.prof").stdout
    assert "heavy_caller" in text
    assert "innocent_caller" not in text
    paths = run_json("explain", "deepcopy", RECORDINGS / "blame.prof")["paths"]
    assert {"innocent_caller" in path["frames"] for path in paths if path["low"] > 0} == {False}


def test_what_dominates_inside_is_on_the_first_lines():
    assert "configuration.py" in "".join(run(RECORDINGS / "podwatch.prof").stdout.splitlines()[:4])


def test_app_moves_the_origin():
    def origin(*flags):
        return named(profile(DISPATCHER, *flags)["categories"], "deepcopy")["origins"][0]["name"]

    assert origin() == "endpoint"
    assert origin("--app", "keystoneauth1") == "normalize_catalog"


@pytest.mark.parametrize(
    ("name", "expected"),
    [("threads_py312", "threads-mixed"), ("pool", "mostly-waiting"), ("blame", "call-overhead")],
)
def test_a_misleading_recording_says_so(name, expected):
    assert expected in warning_ids(run_json(RECORDINGS / f"{name}.prof"))
    assert expected not in warning_ids(run_json(STACKS))


def test_focus_and_ignore_divide_stacks_exactly():
    whole = profile(STACKS)
    copying = named(whole["categories"], "deepcopy")["value"]
    assert profile(STACKS, "--focus", "deepcopy")["total"] == copying
    assert profile(STACKS, "--ignore", "copy.py")["total"] == whole["total"] - copying


def test_focus_on_edges_is_an_estimate_that_keeps_the_callers():
    focused = profile(DISPATCHER, "--focus", "endpoint")
    row = named(profile(DISPATCHER)["functions"], "endpoint")
    assert focused["total"] == pytest.approx(row["total"], rel=0.02)
    (copying,) = focused["categories"]
    assert (copying["certainty"], copying["origins"][0]["name"]) == ("estimate", "endpoint")


def test_comm_keeps_one_command():
    text = b"web 1 1.0: 3 cycles: 1 malloc (libc.so)\ndb 2 2.0: 5 cycles: 1 sort (db)\n"
    assert profile("-", "--comm", "web", input=text)["total"] == 3
    assert "matches no command" in run("-", "--comm", "x", input=text, status=2).stderr


def test_top_sorts_and_its_rest_row_completes_the_total():
    lines = run("top", DISPATCHER, "--limit", 3).stdout.splitlines()[3:]
    assert sum(float(line.split("%")[0]) for line in lines) == pytest.approx(100, abs=0.2)
    table = run("top", DISPATCHER, "--sort", "calls", "--format", "csv").stdout
    calls = [int(row["calls"]) for row in csv.DictReader(io.StringIO(table))]
    assert calls == sorted(calls, reverse=True)


def test_explain_a_function_gives_callers_callees_and_source():
    result = run_json("explain", "endpoint", DISPATCHER, "--source-root", PROGRAMS)
    assert result["blame"][0]["name"] == "main"
    assert result["callees"][0]["name"] == "url_for"
    assert result["functions"][0]["site"]["code"].startswith("def endpoint")
    assert "no function matches" in run("explain", "nothing", DISPATCHER, status=2).stderr


def test_a_pair_shows_that_collection_dominates_unpickling():
    opening = flowing("\n".join(run(*PAIR).stdout.splitlines()[:4]))
    assert "load_orders" in opening
    assert re.search(r"\d+% of the unpickling goes to collecting garbage", opening)
    report = run_json(*PAIR)
    (row,) = (row for row in report["combined"] if row["category"] == "unpickle")
    assert len(row["shares"]) == len(report["profiles"]) == 2
    assert "gc_collect_main" in [native["name"] for native in row["native"][:3]]
    assert "different-programs" not in warning_ids(report)


def test_the_graft_is_marked_and_keeps_the_python_total():
    result = run_json("explain", "gc", *PAIR)
    assert result["total"] == profile(PAIR[0])["total"]
    assert result["certainty"] == "estimate"
    assert all(row["scaled"] for row in result["functions"])
    assert "load_orders" in result["paths"][0]["frames"]


def test_recordings_of_different_programs_are_not_combined():
    report = run_json(RECORDINGS / "cli.prof", PAIR[1])
    assert "different-programs" in warning_ids(report)
    assert all(
        "import" in [row["name"] for row in side["categories"]] for side in report["profiles"]
    )
    assert report["combined"] == []


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_respects_no_color(no_color, coloured):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([BINARY, "top", "--limit=1", STACKS], stdout=theirs, env=environment, check=True)
    assert (b"\033[" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("columns", [60, 80])
def test_tables_fit_a_narrow_terminal(columns):
    text = run(RECORDINGS / "podwatch.prof", env={**os.environ, "COLUMNS": str(columns)}).stdout
    assert max(map(len, text.splitlines())) <= columns


def test_profiles_side_by_side_name_their_own_inputs():
    text = run("top", DISPATCHER, STACKS).stdout
    assert re.findall(r"^(\S+): ", text, re.MULTILINE) == [DISPATCHER.name, STACKS.name]


def test_asdict_does_not_take_the_advice_of_an_unrelated_copy():
    stacks = (
        b"settings (app.py:1);deepcopy (copy.py:1) 40\n"
        b"view (app.py:5);asdict (dataclasses.py:1) 22\n"
        b"view (app.py:5);asdict (dataclasses.py:1);deepcopy (copy.py:1) 3\n"
    )
    advice = {row["name"]: row["advice"] for row in profile("-", input=stacks)["categories"]}
    assert "asdict" in advice["serialize"][0]["text"]
    assert advice["deepcopy"][0]["id"] == "copy-by-pickle"


def test_a_script_that_imports_nothing_is_not_blamed_for_start_up(tmp_path):
    (tmp_path / "tiny.py").write_text("sum(range(1000))\n")
    assert (
        "execusercustomize"
        not in run("record", "--trace", "-o", "run", "tiny.py", cwd=tmp_path).stdout
    )
