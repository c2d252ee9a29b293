"""How advice is chosen and worded. test_rule_files.py runs the examples of each piece."""

import cProfile
import functools
import io
import pstats
import re

import pytest
from command import RECORDINGS, ROOT, named, profile, run_json
from rule_files import advice_in, ids_in, sections


@functools.cache
def report(*globs):
    paths = [path for glob in globs for path in RECORDINGS.glob(glob)]
    assert len(paths) == len(globs)
    return run_json("--no-source", *paths)


def test_advice_is_ordered_by_what_it_can_save_and_omits_what_cannot_matter():
    assert ids_in(report("podwatch.prof")) == ["kubernetes-raw", "kubernetes-configuration"]
    assert ids_in(report("podwatch_fixed.prof")) == ["orjson-loads"]
    assert ids_in(report("numeric.prof")) == []


def test_a_call_inside_a_library_is_to_be_edited_only_by_its_authors():
    stack = "main (app.py);load (/v/site-packages/shop/io.py);deepcopy (copy.py);"
    folded = f"{stack}_deepcopy_dict (copy.py) 9\n".encode()
    assert ids_in(run_json("-", input=folded)) == []
    assert "copy-by-shape" in ids_in(run_json("-", "--app", "shop", input=folded))


def test_what_is_known_of_a_library_is_not_for_its_authors():
    recording = RECORDINGS / "fixes" / "keep-adapter.slow.prof.gz"
    assert "keep-adapter" in ids_in(run_json(recording))
    assert "keep-adapter" not in ids_in(run_json(recording, "--app", "pydantic"))


def test_set_up_that_ran_once_is_not_to_be_kept():
    for name in ("keep-boto-client", "keep-http-client", "keep-entry-points"):
        findings = report(f"fixes/{name}.fixed.*")["profiles"][0]["findings"]
        assert "repeated" not in [finding["kind"] for finding in findings]


def test_queries_are_counted_once_though_the_orm_and_the_driver_both_see_them():
    for name in ("django-related", "sqlalchemy-eager"):
        categories = report(f"fixes/{name}.slow.*")["profiles"][0]["categories"]
        assert named(categories, "database")["outer_calls"] == 301


PROGRAM = """\
import copy, json, random
TABLE = {"rows": [[number] for number in range(200)], "count": 0}
def spoil(table):
    table["rows"].append(0)
def work(given):
    %s
for _ in range(40):
    work(TABLE)
"""
GENERAL = "copy-by-shape"
COPIES = [
    ("mine = copy.deepcopy(TABLE); return len(mine['rows'])", "share-global"),
    ("return sum(row[0] for row in copy.deepcopy(TABLE['rows']))", "share-global"),
    ("mine = copy.deepcopy(TABLE); mine['count'] = 1; return mine", "copy-top"),
    ("mine = copy.deepcopy(given); mine.update(count=1); return mine", "copy-top"),
    ("made = json.loads('[' + '[1],' * 300 + '1]'); return copy.deepcopy(made)", "copy-nothing"),
    # In each of these, sharing or a shallow copy would change the result.
    ("mine = copy.deepcopy(TABLE); mine['rows'][0][0] = 1", GENERAL),
    ("mine = copy.deepcopy(TABLE); mine['rows'] += [1]", GENERAL),
    ("mine = copy.deepcopy(TABLE); mine.setdefault('rows', []).append(1)", GENERAL),
    ("mine = copy.deepcopy(TABLE); rows = mine['rows']; rows.clear()", GENERAL),
    ("mine = copy.deepcopy(TABLE); [row.pop() for row in mine['rows']]", GENERAL),
    ("mine = copy.deepcopy(TABLE); spoil(mine)", GENERAL),
    ("mine = copy.deepcopy(TABLE); random.shuffle(mine['rows'])", GENERAL),
    ("TABLE['count'] += 1; return copy.deepcopy(TABLE)", GENERAL),
    ("return copy.deepcopy(TABLE)\ndef other():\n    work(0)['rows'].pop()", GENERAL),
    ("return copy.deepcopy(given)", GENERAL),
    ("made = {'all': TABLE}; return copy.deepcopy(made)", GENERAL),
    ("made = json.loads('[[1]]'); return [copy.deepcopy(made) for _ in range(99)]", GENERAL),
]


def profile_of(tmp_path, program):
    (tmp_path / "job.py").write_text(program)
    profiler = cProfile.Profile()
    profiler.runcall(exec, compile(program, str(tmp_path / "job.py"), "exec"), {})
    profiler.dump_stats(tmp_path / "job.prof")
    return tmp_path / "job.prof"


@pytest.mark.parametrize(("body", "expected"), COPIES)
def test_advice_on_a_copy_follows_the_source(tmp_path, body, expected):
    categories = profile(profile_of(tmp_path, PROGRAM % body))["categories"]
    assert named(categories, "deepcopy")["advice"][0]["id"] == expected


@pytest.mark.parametrize(
    ("text", "layout", "advised"),
    [
        ("2024-03-01T10:00", "%Y-%m-%dT%H:%M", True),
        ("2024-03-01T10:00Z", "%Y-%m-%dT%H:%MZ", False),
        ("01/03/2024", "%d/%m/%Y", False),
    ],
)
def test_fromisoformat_is_advised_only_for_its_format(tmp_path, text, layout, advised):
    program = (
        f"import datetime\nLAYOUT = {layout!r}\nfor _ in range(5000):\n"
        f"    datetime.datetime.strptime({text!r}, LAYOUT)\n"
    )
    assert ("iso-strptime" in ids_in(run_json(profile_of(tmp_path, program)))) == advised


@pytest.mark.parametrize(
    ("body", "advised"),
    [
        ("return json.loads(TEXT)['rows'][0]", True),
        ("json.loads(TEXT)['rows'][0].append(1)", False),
        ("return json.loads(given)", False),
        ("global TEXT; TEXT += ' '; return json.loads(TEXT)", False),
    ],
)
def test_loading_once_is_advised_only_for_a_constant_that_is_only_read(tmp_path, body, advised):
    program = PROGRAM.replace("def spoil", "TEXT = json.dumps(TABLE)\ndef spoil") % body
    program = program.replace("range(40)", "range(400)").replace("work(TABLE)", "work(TEXT)")
    assert ("load-once" in ids_in(run_json(profile_of(tmp_path, program)))) == advised


def test_the_source_says_which_packages_a_module_imports(tmp_path):
    (tmp_path / "cli.py").write_text("import os, boto3.session\ndef later():\n    import pandas\n")
    result = run_json(RECORDINGS / "cli.prof", "--source-root", tmp_path)
    assert "imports of boto3 into" in advice_in(result)[0]["text"]


def test_only_heavy_unused_imports_are_to_be_deferred():
    assert "imports of pandas and boto3 into" in advice_in(report("cli.prof"))[0]["text"]
    assert "lazy-imports" not in ids_in(report("cli_lazy.prof"))


@pytest.mark.parametrize(
    ("log", "names"),
    [
        ("100 100   numpy / 50 150 pandas / 1 1 tiny / 90 90 boto3", "pandas and boto3"),
        ("100 100   numpy / 50 150 pandas", "pandas"),
        ("90 90     scipy / 5 95   shop.models / 40 40   yaml / 5 140 shop", "scipy and yaml"),
        ("40 40     numpy / 9 49   pandas / 90 90     scipy.special", "scipy and pandas"),
        ("20 20   abc / 30 50 io / 40 40 encodings", None),
    ],
)
def test_import_times_name_the_packages_beneath_the_entry_module(log, names):
    rows = [row.split(" ", 2) for row in log.split(" / ")]
    text = "".join(f"import time: {' | '.join(row)}\n" for row in rows)
    advice = [row["text"] for row in advice_in(run_json("-", input=text.encode()))]
    assert [re.search("imports of (.*) into", text)[1] for text in advice] == [names] * bool(names)


START = "_run_code (<frozen runpy>);<module> (/srv/app/cli.py)"
LOAD = "_find_and_load (<frozen importlib._bootstrap>)"
PANDAS = f"{LOAD};<module> (/v/site-packages/pandas/__init__.py)"


@pytest.mark.parametrize(
    ("stacks", "expected"),
    [
        ([f"{START};{PANDAS}"], ["lazy-imports"]),
        ([f"main (uvicorn/main.py);{LOAD};<module> (/srv/app/api.py);{PANDAS}"], ["lazy-imports"]),
        ([f"{START};export (/srv/app/cli.py);{PANDAS}"], ["import-ahead"]),
        ([f"{START};{PANDAS}", f"{START};concat (pandas/core/reshape/concat.py)"], []),
        ([f"main (pytest/main.py);{PANDAS}"], []),
    ],
)
def test_start_up_is_told_from_a_deferred_import(stacks, expected):
    folded = "".join(f"{stack} 50\n" for stack in stacks)
    assert ids_in(run_json("-", input=folded.encode())) == expected


def test_a_native_profile_turns_a_guess_about_the_collector_into_a_finding():
    guess = advice_in(report("cachejob.prof"))[0]
    both = report("cachejob.prof", "cachejob.perf.txt.gz")
    finding = advice_in(both)[0]
    assert guess["id"] == finding["id"] == "pause-collector"
    assert "Try" in guess["text"]
    assert "Pause it" in finding["text"]
    assert finding["acts_on"]["value"] < guess["acts_on"]["value"]
    assert "number-array" in ids_in(both)


def test_rows_of_a_perf_report_are_evidence_enough():
    assert "number-array" in ids_in(report("cachejob.perf-report.txt"))


@pytest.mark.parametrize("name", ["podwatch.prof", "dispatcher.prof"])
def test_a_pasted_table_without_directories_gets_the_same_advice(name):
    table = io.StringIO()
    stats = pstats.Stats(str(RECORDINGS / name), stream=table)
    stats.strip_dirs().sort_stats("cumulative").print_stats(40)
    assert set(ids_in(report(name))) <= set(ids_in(run_json("-", input=table.getvalue().encode())))


def test_every_quoted_speed_up_has_a_benchmark():
    cases = "".join(path.read_text() for path in (ROOT / "pyfixtures/programs/fixes").glob("*.py"))
    quoted = {}
    for name, table in sections("advice").items():
        known_as = table.get("id", name)
        quoted[known_as] = table.get("measured") or quoted.get(known_as, "")
    assert any(quoted.values())
    for name, measured in quoted.items():
        assert not measured or f"@case\ndef {name.replace('-', '_')}(" in cases
