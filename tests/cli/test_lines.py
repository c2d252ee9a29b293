"""Profiles that time lines: line_profiler's file and text, and Scalene's JSON."""

import gzip
import json
import re

import pytest
from command import named, profile, run, run_json, warning_ids
from producers import FILES, read
from stacks import refusal

TEXT = (FILES / "line_profiler.txt").read_text()
ONE_TABLE = TEXT[: TEXT.index("Total time", 30)]
SCALENE = json.loads(gzip.decompress((FILES / "scalene.json.gz").read_bytes()))


def by_line(result):
    return {row["line"]: row["value"] for row in result["lines"]}


@pytest.mark.parametrize(
    "arguments",
    [
        ["line_profiler.lprof.gz", "--source-root", FILES],
        ["line_profiler.txt", "--no-source"],
        ["scalene.json.gz", "--no-source"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_lines_are_shown_and_classified_by_their_source(arguments):
    path, *flags = arguments
    result = profile(FILES / path, *flags)
    for category, line in ("deepcopy", 15), ("deserialize", 19), ("wait", 26):
        assert named(result["categories"], category)["value"] == by_line(result)[line]
    assert "shop.py:15" in run("top", FILES / path, *flags).stdout


def test_the_text_and_the_file_agree():
    text, file = read(TEXT), profile(FILES / "line_profiler.lprof.gz", "--no-source")
    assert by_line(text) == pytest.approx(by_line(file), abs=1e-7)
    assert not file["categories"]
    assert "total-inferred" in warning_ids(run_json("-", input=TEXT.encode()))


def test_the_first_finding_is_the_costliest_line():
    for call, kind in ("copy.deepcopy(", "deepcopy"), ("clone(", "hot"):
        first = read(ONE_TABLE.replace("copy.deepcopy(", call), "--no-source")["findings"][0]
        assert (first["kind"], first["name"], first["line"]) == (kind, "Cart.refresh", 15)


def test_a_look_alike_line_has_no_category():
    assert not read(ONE_TABLE.replace("copy.deepcopy(", "copy.copy("))["categories"]


def test_a_paste_without_its_headings():
    whole = read(ONE_TABLE)
    without_unit = read(re.sub(" +", " ", ONE_TABLE[ONE_TABLE.index("Total time") :]))
    assert by_line(without_unit) == pytest.approx(by_line(whole), rel=1e-4)
    rows_only = read(ONE_TABLE[ONE_TABLE.index("Line #") :])
    assert rows_only["unit"] == "count"
    assert rows_only["categories"][0]["share"] == pytest.approx(whole["categories"][0]["share"])


def test_rich_can_wrap_the_percentages_away_from_their_source():
    result = read(
        "Timer unit: 1e-06 s\nTotal time: 0.5 s\nFile: a.py\nFunction: f at line 8\n"
        "Line #      Hits         Time  Per Hit   % Time  Line Contents\n"
        "     8                                   def f(n):\n"
        "     9        20     400000.0  20000.0       work(n)\n"
        "80.0                                         n = copy.deepcopy(n)\n"
        "    10        20     100000.0   5000.0\n"
        "20.0\n"
    )
    assert by_line(result) == {9: 0.4, 10: 0.1}
    assert named(result["categories"], "deepcopy")["value"] == 0.1


def test_the_percentages_are_read_where_the_unit_is_too_coarse():
    result = read(
        "Timer unit: 1 s\nTotal time: 0.08 s\nFile: a.py\nFunction: f at line 1\n"
        "Line #  Hits  Time  Per Hit  % Time  Line Contents\n"
        "2  20  0.1  0.0  75.0  a()\n3  20  0.0  0.0  25.0  b()\n"
    )
    assert by_line(result) == {2: 0.06, 3: 0.02}


def test_a_cut_table_keeps_its_percentages_and_numbers_in_source_are_no_row():
    result = read(
        "Timer unit: 0.001 s\nFile: a.py\nFunction: f at line 1\n"
        "Line #  Hits  Time  Per Hit  % Time  Line Contents\n"
        "  2  10  2e+03  200.0  25.0  b = copy.deepcopy(a)\n"
        "  3                          1 20 3 4\n"
    )
    assert (result["total"], by_line(result)) == (8, {2: 2})


def test_scalenes_percentages_are_of_the_elapsed_time():
    (file,) = SCALENE["files"].values()
    row = file["lines"][14]
    percent = row["n_cpu_percent_python"] + row["n_cpu_percent_c"] + row["n_sys_percent"]
    result = read(json.dumps(SCALENE))
    assert by_line(result)[15] == pytest.approx(percent / 100 * SCALENE["elapsed_time_sec"])
    assert {row["name"] for row in result["lines"] if row["line"] == 15} == {"Cart.refresh"}


def test_scalenes_allocations_stand_beside_its_times():
    line = {"lineno": 3, "line": "a = b \\u003c c", "n_cpu_percent_c": 50, "n_malloc_mb": 2}
    document = {"elapsed_time_sec": 4, "files": {"a.py": {"lines": [line]}}}
    seconds, allocated = run_json("-", input=json.dumps(document).encode())["profiles"]
    assert (seconds["total"], by_line(seconds), seconds["lines"][0]["code"]) == (
        4,
        {3: 2},
        "a = b < c",
    )
    assert (allocated["unit"], allocated["total"]) == ("bytes", 2 << 20)
    assert "lacks its number" in refusal(json.dumps(document).replace("lineno", "other"))
