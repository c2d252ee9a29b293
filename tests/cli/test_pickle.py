"""`hotpickle pickle`: paths, findings, and what is refused."""

import copyreg
import csv
import datetime
import io
import json
import os
import pickle
import pstats
import sys

import cloudpickle
import numpy as np
import pytest
from command import named, profile, run, run_json, warning_ids
from pickles import PICKLES, Call, counts, findings, inspect, inspect_value, paths, write

ORDERS = PICKLES / "orders.pkl"


class Record:
    def __init__(self, **fields):
        vars(self).update(fields)


def fresh(text):
    return json.loads(json.dumps(text))


@pytest.mark.parametrize("protocol", range(6))
def test_paths_follow_attributes_keys_and_positions(tmp_path, protocol):
    value = {"items": [(Record(labels={"a b": "x" * 500 + str(i)}), i) for i in range(10)]}
    found = paths(inspect_value(tmp_path, value, protocol))
    labels = found["$.items[*][0].labels['a b']"]
    assert labels["count"] == 10 and 5010 < labels["bytes"] < 5100
    assert found["$.items[*][1]"]["type"] == "int"


@pytest.mark.parametrize("size", [50, 5000])
def test_a_dict_keyed_by_data_folds(tmp_path, size):
    found = paths(inspect_value(tmp_path, {f"user{i}": {"age": i} for i in range(size)}))
    assert set(found) == {"$", "$.<keys>", "$[*]", "$[*].<keys>", "$[*].age"}
    assert found["$[*].age"]["count"] == size


def test_records_with_many_fields_and_outstanding_entries_keep_their_keys(tmp_path):
    records = [{f"field{i}": n for i in range(60)} for n in range(20)]
    assert paths(inspect_value(tmp_path, records))["$[*].field59"]["count"] == 20
    settings = {**records[0], "weights": bytes(10000)}
    assert set(paths(inspect_value(tmp_path, settings))) == {"$", "$.<keys>", "$[*]", "$.weights"}


@pytest.mark.parametrize("protocol", range(6))
def test_shared_objects_count_once_and_cycles_end(tmp_path, protocol):
    shared = Record(text="x" * 1000)
    shared.me = shared
    loop = ([],)
    loop[0].append(loop)
    anatomy = inspect_value(tmp_path, {"all": [shared] * 100, "loop": loop}, protocol)
    assert counts(anatomy)["test_pickle.Record"] == counts(anatomy)["tuple"] == 1
    assert paths(anatomy)["$.all[*]"]["count"] == 100
    assert paths(anatomy)["$.loop"]["type"] == "tuple"


@pytest.mark.parametrize(
    "data",
    [b"]" * 100_000 + b"a" * 99_999, b")" + b"\x85" * 99_999, b"(" * 100_000 + b"l" * 100_000],
    ids=["appended", "tuples", "marked"],
)
def test_nesting_100000_deep_gives_a_small_tree(tmp_path, data):
    path = write(tmp_path, b"\x80\x02" + data + b".")
    anatomy = inspect(path)
    assert sum(counts(anatomy).values()) == 100_000
    assert len(anatomy["paths"]) < 100
    assert profile(path)["total"] == anatomy["bytes"]


def test_a_tree_of_objects_does_not_get_a_path_for_each(tmp_path):
    def tree(depth):
        return Record(left=tree(depth - 1), right=tree(depth - 1)) if depth else None

    anatomy = inspect_value(tmp_path, tree(15))
    assert counts(anatomy)["test_pickle.Record"] == 2**15 - 1
    assert len(anatomy["paths"]) < 2000


@pytest.mark.parametrize("protocol", range(4))
def test_an_old_protocol_predicts_what_the_newest_saves(tmp_path, protocol):
    value = [Record(id=i, name=f"n{i}", tags=[i, 0.5 * i], raw=os.urandom(20)) for i in range(900)]
    old, new = inspect_value(tmp_path, value, protocol), inspect_value(tmp_path, value, 5)
    saved = old["bytes"] - new["bytes"]
    assert findings(old)["old-protocol"]["saves_bytes"] == pytest.approx(saved, rel=0.25)
    assert "old-protocol" not in findings(new)


def test_children_of_different_parents_are_not_repeats(tmp_path):
    parents = [Record(id=i) for i in range(500)]
    for parent in parents:
        parent.child = Record(parent=parent, a=1.5, b=2.5, c=3.5)
    assert not inspect_value(tmp_path, parents)["findings"]


def test_short_and_mixed_lists_of_numbers_are_left_alone(tmp_path):
    for value in [[i, i + 1, i + 2] for i in range(2000)], [*range(2000), *map(str, range(2000))]:
        assert "numbers-in-list" not in findings(inspect_value(tmp_path, value))


def test_code_stored_by_value_is_found_with_what_it_captures(tmp_path):
    table = bytes(5000)

    class Local:
        def get(self):
            return table

    anatomy = inspect(write(tmp_path, cloudpickle.dumps([Local(), Local()])))
    assert counts(anatomy)["Local"] == 2
    assert counts(anatomy)["code"] == counts(anatomy)["function"] == 1
    assert named(anatomy["types"], "function")["total_bytes"] > 5000
    assert "code-object" in findings(anatomy)


@pytest.mark.parametrize("protocol", [0, 2, 4])
@pytest.mark.parametrize("function", [os.system, eval, open, pickle.loads])
def test_risky_globals_are_flagged_whatever_the_limit(tmp_path, function, protocol):
    value = [datetime.date(2020, 1, day) for day in (1, 2)] + [Call(function, "x")]
    path = write(tmp_path, pickle.dumps(value, protocol))
    (anatomy,) = json.loads(run("pickle", "--json", "--limit", "1", path).stdout)["pickles"]
    (risky,) = (row for row in anatomy["globals"] if row["risk"])
    assert risky["name"].endswith(function.__name__) and risky["calls"] == 1
    assert risky["name"] in findings(anatomy)["risky-global"]["message"]


def test_a_global_reached_through_another_module_is_flagged(tmp_path):
    path = write(tmp_path, b"\x80\x04\x8c\x04glob\x8c\x09os.system\x93.")
    assert "risky-global" in findings(inspect(path))


def test_no_command_runs_a_pickle_but_measure_with_trust(tmp_path):
    mark = tmp_path / "created"
    trap = Call(open, str(mark), "w")
    stats = {("a.py", 1, "f"): (1, 1, 0.5, 0.5, {})}
    hidden = pstats.Stats.__new__(pstats.Stats)
    vars(hidden).update(stats=stats, extra=trap)
    for value in trap, hidden:
        path = write(tmp_path, pickle.dumps(value))
        for command in [
            ["report"],
            ["report", "--loader", "python"],
            ["report", "--format", "html"],
            ["top"],
            ["explain", "*"],
            ["diff", path],
            ["check", "--max", "deepcopy=50%"],
            ["export", "--to", "folded"],
            ["pickle"],
            ["pickle", ORDERS],
            ["pickle", "--format", "html"],
        ]:
            assert run(*command, path, status=None).returncode in (0, 2), command
        assert "runs whatever code" in run("measure", path, status=2).stderr
        assert not mark.exists()
    run("measure", "--trust", "--python", sys.executable, path)
    assert mark.exists()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\x80\x04]\x8c\x09abc", "byte 3: opcode SHORT_BINUNICODE needs 9 bytes, 3 remain"),
        (b"\x80\x04]\xff.", "byte 3: unknown opcode 0xff"),
        (b"\x80\x04]h\x07.", "byte 3: opcode BINGET refers to object 7"),
        (b"\x80\x04]e.", "byte 3: opcode APPENDS has no MARK"),
        (b"\x80\x04K\x01K\x02a.", "byte 6: opcode APPEND cannot apply to a value of type int"),
        (b"\x80\x04}(Nu.", "byte 5: opcode SETITEMS has a key without a value"),
        (b"\x80\x04\x8c\x01\xff.", "byte 2: opcode SHORT_BINUNICODE holds text that is not UTF-8"),
        (b"\x80\x04\x8e" + b"\xff" * 8, "byte 2: opcode BINBYTES8 needs 18446744073709551615"),
        (b"\x80\x06N.", "byte 0: opcode PROTO asks for protocol 6"),
        (b"\x80\x04N.\x80\x04]", "byte 7: the pickle ends before its STOP"),
    ],
)
@pytest.mark.parametrize("command", ["pickle", "report"])
def test_damage_is_placed_by_offset_and_opcode(tmp_path, command, data, message):
    path = write(tmp_path, data)
    assert f"{path}: {message}" in run(command, path, status=3).stderr


def test_rare_opcodes_are_understood(tmp_path):
    data = (
        b"((S'it\\'s'\np7\nU\x01aT\x01\x00\x00\x00big\nOld\n(cm\nOlder\nK\x01oPkey\nK\x05Q2"
        b"\x82\x07)R\x8b\x01\x00\x00\x00\x01\x8d\x01" + bytes(7) + b"uN0(N1g7\nl."
    )
    anatomy = inspect(write(tmp_path, b"\x80\x02" + data))
    assert {"g.Old": 1, "m.Older": 1, "(persistent id)": 2}.items() <= counts(anatomy).items()
    assert named(anatomy["globals"], "(extension 7)")["calls"] == 1


def test_keyword_arguments_of_new_are_attributes(tmp_path):
    class Maker:
        def __reduce_ex__(self, protocol):
            return copyreg.__newobj_ex__, (Record, (1,), {"size": "large"})

        __class__ = Record

    assert {"$.<arg0>", "$.size"} <= set(paths(inspect_value(tmp_path, Maker())))


def test_data_outside_the_file_and_after_the_pickle_is_mentioned(tmp_path):
    data = pickle.dumps(np.arange(1000), 5, buffer_callback=[].append)
    result = run_json("pickle", write(tmp_path, data + bytes(7)))
    assert warning_ids(result) == {"external-data", "trailing-data"}
    assert named(result["pickles"][0]["types"], "(other data)")["self_bytes"] == 7


def test_classes_are_linked_to_their_methods_in_a_profile():
    for other in "orders.prof", "stats.pkl":
        links = inspect(ORDERS, PICKLES / other)["links"]
        (reduce,) = (link for link in links if link["name"] == "__reduce__")
        assert (reduce["type"], reduce["calls"]) == ("shop.Money", 40000)
        assert (reduce["matched_by"], reduce["ambiguous"]) == ("module", False)
        assert all(link["ambiguous"] for link in links if link["name"] == "__setstate__")


def test_a_profile_that_names_classes_links_exactly(tmp_path):
    stacks = b"main (app.py:1);Order.__setstate__ (/srv/shop.py:31) 5\n"
    (link,) = inspect(ORDERS, write(tmp_path, stacks, "stacks"))["links"]
    assert (link["type"], link["matched_by"]) == ("shop.Order", "class")


def test_a_profile_alone_is_sent_to_report():
    assert "hotpickle report" in run("pickle", PICKLES / "orders.prof", status=3).stderr


def test_every_format_shows_the_classes():
    for name in "text", "markdown", "html":
        assert "shop.Settings" in run("pickle", "--format", name, ORDERS).stdout
    table = run("pickle", "--format", "csv", "-", input=ORDERS.read_bytes()).stdout
    types = [row for row in csv.DictReader(io.StringIO(table)) if row["by"] == "type"]
    assert sum(int(row["self_bytes"]) for row in types) == ORDERS.stat().st_size


def test_a_second_thread_changes_nothing(tmp_path):
    rows = [Record(id=i, state=fresh(f"state {i % 700}"), tags=[i % 9]) for i in range(20000)]
    rows[7500].tags = list(range(3000))
    data = pickle.dumps({"rows": rows, "by_id": {f"k{i}": (i, [i], "x") for i in range(9000)}})
    alone, helped = (inspect("--jobs", jobs, write(tmp_path, data)) for jobs in (1, 2))
    assert alone == helped and counts(alone)["test_pickle.Record"] == len(rows)
    run("pickle", "--jobs", 2, write(tmp_path, data[:-1] + b"\xff"), status=3)
