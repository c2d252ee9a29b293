"""Shapes that profiles take in bug reports, blogs and repositories."""

import json

import pytest
from command import named, profile, run_json, warning_ids
from stacks import refusal

SUMMARY = "90 function calls in 4.000 seconds\n"
HEADING = "ncalls tottime percall cumtime percall filename:lineno(function)\n"
DUMP = "<method 'dump' of '_pickle.Pickler' objects>"


def read(text):
    return profile("-", input=text.encode())


def shares(result):
    return {row["name"]: row["share"] for row in result["categories"]}


@pytest.mark.parametrize("separator", ["\t", ",", "  "])
def test_rows_from_snakeviz_or_a_spreadsheet_keep_their_columns(separator):
    rows = [
        ("1", "0", "0", "4", "4", "job.py:1(<module>)"),
        ("500/1", "1.25", "2.5e-03", "2", "2", "copy.py:128(deepcopy)"),
        ("7", "1", "0.1429", "1", "0.1429", "~:0(<built-in method _pickle.dumps>)"),
    ]
    result = read("".join(separator.join(row) + "\n" for row in rows))
    assert shares(result) == {"deepcopy": 0.5, "pickle": 0.25}
    row = named(result["functions"], "deepcopy")
    assert (row["self"], row["calls"], row["primitive_calls"]) == (1.25, 500, 1)


@pytest.mark.parametrize(
    "label",
    [
        "{method 'dump' of '_pickle.Pickler' obje\ncts}",
        "{method 'dump' of\n'_pickle.Pickler' objects}",
        "{method &#39;dump&#39; of &#x27;_pickle.Pickler&#x27; objects}",
        "{method 'dump' of '\\_pickle.Pickler' objects}",
        "**{method 'dump' of '_pickle.Pickler' objects}**",
    ],
)
def test_a_label_survives_wrapping_and_markup(label):
    result = read(f"{SUMMARY}{HEADING}3 1.000 0.333 1.000 0.333 {label}\n")
    assert [row["name"] for row in result["functions"]] == [DUMP]


def test_a_label_that_was_cut_off_does_not_take_the_next_row():
    rows = "3 1.000 0.333 1.000 0.333 /srv/app/jo\n5 2.000 0.400 2.000 0.400 job.py:1(run)\n"
    result = run_json("-", input=(SUMMARY + HEADING + rows).encode())
    assert [(f["file"], f["self"]) for f in result["profiles"][0]["functions"]] == [("job.py", 2)]
    assert "skipped-lines" in warning_ids(result)


def test_a_backslash_before_an_underscore_stays_in_a_windows_path():
    path = "C:\\envs\\job\\lib\\_strptime.py"
    result = read(f"{SUMMARY}3 1.000 0.333 1.000 0.333 {path}:318(_strptime)\n")
    assert result["functions"][0]["file"] == path
    assert shares(result) == {"deserialize": 0.25}


def test_imports_are_found_when_a_web_page_has_hidden_their_file():
    rows = "9/1 0.000 0.000 3.000 3.000 :978(_find_and_load)\n1 0.000 0.000 4.000 4.000 a.py:1()\n"
    result = read(SUMMARY + rows)
    assert shares(result) == {"import": 0.75}
    assert all(row["name"] for row in result["functions"])


def test_a_before_and_an_after_are_not_added_up_silently():
    before = f"{SUMMARY}1 4.000 4.000 4.000 4.000 job.py:1(run)\n"
    after = before.replace("4.000", "1.000")
    assert "several-runs" not in warning_ids(run_json("-", input=before.encode()))
    assert "several-runs" in warning_ids(run_json("-", input=(before + after).encode()))


def test_import_times_that_powershell_wrapped_are_all_read():
    log = (
        "python : import time: self [us] | cumulative | imported package\n"
        "  + CategoryInfo : NotSpecified: (import time: se...mported package:String) []\n"
        "import time:       100 |        100 |     \n"
        "shop.models.orders\n"
        "import time:       200 |        300 |   shop.models\n"
        "import time:       700 |       1000 | shop\n"
    )
    result = run_json("-", input=log.encode("utf-16"))
    functions = result["profiles"][0]["functions"]
    assert named(functions, "shop.models.orders")["self"] == pytest.approx(100e-6)
    assert named(functions, "shop.models")["total"] == pytest.approx(300e-6)
    assert not result["warnings"]


def test_perf_rows_without_a_heading_have_objects_if_any_row_shows_one():
    result = read(
        "20.00%  python3.11  [.] save\n 5.00%  libc.so.6  [.] free\n"
        " 2.00%  [kernel]  [k] btrfs_iget\t[btrfs]\n"
    )
    assert {row["name"]: row["module"] for row in result["functions"]} == {
        "save": "python3.11",
        "free": "libc.so.6",
        "btrfs_iget": "[kernel]",
    }
    assert shares(result)["pickle"] == pytest.approx(0.2)


def test_a_small_box_whose_parent_is_missing_is_kept():
    boxes = [("all", 100, 40), ("main", 100, 20), ("work", 90, 0), ("malloc", 2, -20)]
    svg = "".join(
        f'<g><title>{name} ({n} samples, {n}%)</title><rect x="{1000 - 10 * n if n < 9 else 0}" '
        f'y="{y + 20}" width="{10 * n}"/></g>'
        for name, n, y in boxes
    )
    result = read(f"<svg>{svg}</svg>")
    assert (result["total"], shares(result)) == (100, {"alloc": 0.02})
    assert named(result["functions"], "main")["self"] == 8


def test_a_command_line_that_a_graph_cut_at_a_semicolon_is_not_a_function():
    names = ['process 7:"python -c import job', ' job.run() --fork"', "run (job.py:3)"]
    svg = "".join(
        f'<g><title>{name} (5 samples, 100%)</title><rect x="0" y="{90 - 20 * i}" width="900"/></g>'
        for i, name in enumerate(["all", *names])
    )
    assert [row["name"] for row in read(f"<svg>{svg}</svg>")["functions"]] == ["run"]


def test_an_empty_speedscope_profile_beside_another_is_left_out():
    empty = {"type": "sampled", "name": "a", "unit": "seconds", "samples": [], "weights": []}
    heap = {**empty, "unit": "bytes", "samples": [[0]], "weights": [64]}
    document = {"shared": {"frames": [{"name": "main"}]}, "profiles": [empty, heap]}
    result = run_json("-", input=json.dumps(document).encode())
    assert [(p["unit"], p["total"]) for p in result["profiles"]] == [("bytes", 64)]


@pytest.mark.parametrize("text", ["main 5\n", "idle 2\nrun_job 3\n"])
def test_a_few_bare_frames_are_folded_stacks(text):
    assert read(text)["total"] == 5


@pytest.mark.parametrize(
    "text",
    [
        "Version 2.1\n\nChanges:\n\tadd a flag\n\tbe quiet\n",
        "Fixes:\n\n  build: 2019 (again)\n\tface the problem (see notes)\n",
        "main 5\nand then it stopped\n",
        "".join(f"nr_pages_{n} {n}\n" for n in range(30)),
    ],
)
def test_a_changelog_or_a_list_of_counters_is_not_a_profile(text):
    assert "any known format" in refusal(text)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('Python v3.12.1 (/bin/python)\n\nThread 7 (active): "MainThread"\n', "py-spy dump"),
        (" Performance counter stats for 'python job.py':\n\n  1,202  cycles\n", "perf stat"),
        ("# To display the perf.data header info, please use --header\n#\n", "without rows"),
        ("Analysis of sampling Python (pid 7) every 1 millisecond\n", "macOS"),
        ("Flat profile:\n\nEach sample counts as 0.01 seconds.\n", "gprof"),
        ("CPU     ID          FUNCTION:NAME\n  0  64091   :tick-60s\n", "DTrace"),
    ],
)
def test_what_other_tools_print_is_refused_by_name(text, name):
    assert name in refusal(text)
