"""How advice is chosen and worded. test_rule_files.py runs the examples of each piece."""

import functools
import io
import pstats
import re

import pytest
from command import RECORDINGS, ROOT, run_json
from rule_files import advice_in, ids_in, sections


@functools.cache
def report(*globs):
    paths = [path for glob in globs for path in RECORDINGS.glob(glob)]
    assert len(paths) == len(globs)
    return run_json("--no-source", *paths)


def test_advice_is_ordered_by_what_it_can_save_and_omits_what_cannot_matter():
    expected = ["kubernetes-raw", "kubernetes-configuration", "iso-dateutil"]
    assert ids_in(report("podwatch.prof")) == expected
    assert ids_in(report("podwatch_fixed.prof")) == ["orjson-loads"]
    assert ids_in(report("numeric.prof")) == []


def test_a_copy_inside_a_library_is_not_to_be_rewritten():
    assert ids_in(report("dispatcher.prof")) == ["copy-once", "compile-once"]
    assert "copy-by-shape" in ids_in(report("blame.prof"))


def test_advice_names_the_users_function():
    copying, compiling = advice_in(report("dispatcher.prof"))
    assert "600 times" in copying["text"]
    assert "endpoint" in copying["text"]
    assert "metric_match" in compiling["text"]


def test_only_heavy_unused_imports_are_to_be_deferred():
    assert "imports of pandas and boto3 into" in advice_in(report("cli.prof"))[0]["text"]
    assert "yaml" not in advice_in(report("cli_lazy.prof"))[0]["text"]


def test_import_times_name_the_outermost_packages():
    rows = ["100 | 100 |   numpy", "50 | 150 | pandas", "1 | 1 | tiny", "90 | 90 | boto3"]
    text = "".join(f"import time: {row}\n" for row in rows)
    assert "of pandas and boto3 into" in advice_in(run_json("-", input=text.encode()))[0]["text"]


def test_a_native_profile_turns_a_guess_about_the_collector_into_a_finding():
    guess = advice_in(report("cachejob.prof"))[0]
    both = report("cachejob.prof", "cachejob.perf.txt.gz")
    finding = advice_in(both)[0]
    assert guess["id"] == finding["id"] == "pause-collector"
    assert "Try" in guess["text"]
    assert "Pause it in load_orders" in finding["text"]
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


def test_every_quoted_speed_up_is_documented_and_has_a_benchmark():
    page = (ROOT / "docs" / "advice.md").read_text()
    documented = dict(re.findall(r"^\| `([a-z0-9-]+)` \|.*\| (\S*) \|[^|]*\|$", page, re.M))
    cases = "".join(path.read_text() for path in (ROOT / "pyfixtures/programs/fixes").glob("*.py"))
    quoted = {}
    for name, table in sections("advice").items():
        known_as = table.get("id", name)
        quoted[known_as] = table.get("measured") or quoted.get(known_as, "")
    assert documented == quoted
    for name, measured in quoted.items():
        assert not measured or f"@case\ndef {name.replace('-', '_')}(" in cases
