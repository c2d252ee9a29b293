"""Each command's CSV is one table that a spreadsheet can read, with the figures of its JSON."""

import csv
import io
import json
import pickle

import pytest
from command import RECORDINGS, ROOT, named, run

BEFORE, AFTER = RECORDINGS / "dispatcher.prof", RECORDINGS / "dispatcher_fixed.prof"
ORDERS = ROOT / "tests" / "data" / "pickles" / "orders.pkl"


def table(command, *arguments, status=0):
    text = run(command, "--format=csv", *arguments, status=status).stdout
    heading, *rows = csv.reader(io.StringIO(text), strict=True)
    assert rows and len(set(heading)) == len(heading)
    assert {len(row) for row in rows} == {len(heading)}
    return [dict(zip(heading, map(typed, row))) for row in rows]


def typed(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


def both(command, *arguments, status=0):
    text = run(command, "--json", "--limit=0", *arguments, status=status).stdout
    return table(command, *arguments, status=status), json.loads(text)


def columns(rows, names, **wanted):
    chosen = [row for row in rows if wanted.items() <= row.items()]
    assert chosen
    return [[row[name] for name in names.split()] for row in chosen]


def test_report_has_the_categories_of_every_profile():
    rows, data = both("report", RECORDINGS / "cachejob.prof", RECORDINGS / "cachejob.perf.txt.gz")
    assert len(data["profiles"]) == 2
    for number, profile in enumerate(data["profiles"], 1):
        assert columns(rows, "category value share low high", profile=number) == columns(
            profile["categories"], "name value share low high"
        )


def test_top_has_every_function():
    rows, data = both("top", BEFORE)
    names = "name file line module kind self total calls primitive_calls"
    assert columns(rows, names) == columns(data["profiles"][0]["functions"], names)
    assert len(table("top", "--limit=3", BEFORE)) == 3


def test_explain_has_each_list():
    rows, data = both("explain", "deepcopy", BEFORE)
    names = "name file line share low high"
    for kind in ("functions", "blame", "origins", "callees"):
        assert columns(rows, names, list=kind) == columns(data[kind], names)


def test_diff_has_each_list():
    rows, data = both("diff", BEFORE, AFTER)
    names = "name before after delta"
    for kind, field in ("category", "categories"), ("caller", "callers"), ("function", "functions"):
        assert columns(rows, names, list=kind) == columns(data[field], names)


def test_check_has_each_budget_and_keeps_its_status():
    rows, data = both("check", "--max=deepcopy=10%", "--max=regex=1s", BEFORE, status=1)
    names = "budget result limit value low high"
    assert columns(rows, names) == columns(data["budgets"], names)


def test_pickle_accounts_for_every_byte():
    rows, data = both("pickle", ORDERS)
    names = "name count self_bytes total_bytes"
    assert columns(rows, names, by="type") == columns(data["pickles"][0]["types"], names)
    assert sum(size for (size,) in columns(rows, "self_bytes", by="type")) == ORDERS.stat().st_size


def test_measure_has_the_timings_and_the_alternatives(tmp_path):
    (tmp_path / "a.pkl").write_bytes(pickle.dumps([{"id": n} for n in range(50)], 4))
    rows = table("measure", "--trust", tmp_path / "a.pkl")
    size = (tmp_path / "a.pkl").stat().st_size
    assert columns(rows, "operation bytes", alternative=None) == [
        [operation, size] for operation in ("loads", "dumps", "deepcopy")
    ]
    for ratio, low, high in columns(rows, "ratio low high", alternative="protocol-2"):
        assert 0 < low <= ratio <= high


def test_record_prints_the_table_of_what_it_saved(tmp_path):
    program = "import copy; copy.deepcopy([[n] for n in range(20000)])"
    rows = table("record", "-o", tmp_path / "run", "--", "-c", program)
    assert rows == table("report", tmp_path / "run")
    assert columns(rows, "unit", category="deepcopy") == [["seconds"]]


@pytest.mark.parametrize("name", ['say "a, b"', "ünï"])
def test_a_name_stays_in_its_cell(name, tmp_path):
    (tmp_path / "stacks").write_text(f"main (a.py:1);{name} (a.py:2) 3\n", encoding="utf-8")
    assert named(table("top", tmp_path / "stacks"), name)["self"] == 3
