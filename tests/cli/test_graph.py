"""A graph file stands in for the inputs that it was made from."""

import pytest
from command import RECORDINGS, ROOT, named, run, run_json, warning_ids
from subjects import EDGES, write_pickle, write_prof


def graph_of(path, *inputs):
    run("export", "--to", "graph", "-o", path, *inputs)
    return path


def results(*inputs):
    report = run_json(*inputs)
    del report["inputs"]
    return report


def test_graphs_of_parts_report_as_all_the_inputs_do(tmp_path):
    inputs = [*sorted(RECORDINGS.glob("*.*")), write_pickle(tmp_path / "orders.pkl")]
    parts = [graph_of(tmp_path / f"part{i}", *inputs[i : i + 7]) for i in range(0, len(inputs), 7)]
    assert results(*parts) == results(*inputs)
    whole = graph_of(tmp_path / "whole", *inputs)
    assert graph_of(tmp_path / "merged", *parts).read_bytes() == whole.read_bytes()


def test_namesakes_stay_apart_and_moved_functions_still_merge(tmp_path):
    first = write_prof(tmp_path / "first.prof", ["__init__", "__init__", "work"])
    second = write_prof(tmp_path / "second.prof", ["work", "__init__"])
    report = results(graph_of(tmp_path / "a", first), graph_of(tmp_path / "b", second))
    names = [row["name"] for row in report["profiles"][0]["functions"]]
    assert sorted(names) == ["__init__", "__init__", "main", "work"]
    assert report == results(first, second)


def test_concatenated_graphs_are_one_input(tmp_path):
    part = graph_of(tmp_path / "part", *EDGES)
    assert run_json("-", input=part.read_bytes() * 2)["profiles"] == results(part, part)["profiles"]


def test_filters_apply_when_a_graph_is_read_not_when_it_is_written(tmp_path):
    assert (
        "when you read" in run("export", "--to", "graph", "--focus", "x", *EDGES, status=2).stderr
    )
    focus = ["--focus", "endpoint"]
    assert results(*focus, graph_of(tmp_path / "graph", *EDGES)) == results(*focus, *EDGES)


def test_a_file_of_format_version_1_still_opens():
    """The fixture was written by release 1.0.0 and must never be made anew."""
    report = run_json(ROOT / "tests/data/graph/version1.graph")
    by_kind = {(p["unit"], p["evidence"]): p for p in report["profiles"]}
    assert named(by_kind["seconds", "edges"]["functions"], "work")["calls"] == 1
    assert by_kind["seconds", "edges"]["total"] == 4
    assert by_kind["samples", "stacks"]["total"] == 10.5
    assert named(by_kind["samples", "stacks"]["functions"], "deepcopy")["line"] == 136
    assert named(by_kind["seconds", "flat"]["functions"], "work")["total"] == 2.5
    assert by_kind["bytes", "stacks"]["total"] == 156
    assert "skipped-lines" in warning_ids(report)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-1], "truncated copy"),
        (lambda data: data[:12], "truncated copy"),
        (lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:], "checksum"),
        (lambda data: data[:8] + b"\77" + data[9:], "upgrade hotpickle"),
        (lambda data: data + b"more", "not the start"),
    ],
)
def test_a_damaged_graph_is_refused_and_adds_nothing(tmp_path, damage, cause):
    path = graph_of(tmp_path / "graph", *EDGES)
    path.write_bytes(damage(path.read_bytes()))
    message = run(path, status=3).stderr
    assert f"{path}: byte " in message
    assert cause in message
    assert results("--skip-bad", path, *EDGES)["profiles"] == results(*EDGES)["profiles"]
