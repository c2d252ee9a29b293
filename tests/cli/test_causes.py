"""Which function `diff` says has changed."""

import pytest
from command import run_json
from graphs import PACKAGES, call, deepcopy, program


@pytest.fixture
def diff(tmp_path):
    def compare(before, after):
        (tmp_path / "before").write_bytes(before)
        (tmp_path / "after").write_bytes(after)
        return run_json("diff", tmp_path / "before", tmp_path / "after")

    return compare


def causes(result):
    return [(row["name"], row["why"]) for row in result["causes"]]


def test_the_function_that_changed_is_named_and_not_its_caller(diff):
    def version(*callees):
        return program(call("view", 0, call("lookup", 0.5, *callees, calls=50), calls=50))

    result = diff(version(deepcopy(4, calls=50)), version())
    assert causes(result) == [("lookup", "it no longer calls `deepcopy` (copy.py:1)")]
    assert result["causes"][0]["delta"] == pytest.approx(-4)
    assert "view" not in result["verdict"]


def test_a_function_that_merely_runs_more_often_has_not_changed(diff):
    def version(calls):
        return program(call("view", 0, call("query", calls / 100, calls=calls), calls=10))

    assert causes(diff(version(10), version(500))) == [
        ("view", "it calls `query` (app.py:1) 500 times, not 10")
    ]


def test_a_short_wait_is_not_the_headline(diff):
    def version(work, *waits):
        return program(call("work", work), call("poll", 0, *waits))

    result = diff(version(3, call("<built-in method time.sleep>", 0.015)), version(1))
    assert causes(result) == [("work", "its own code takes less")]
    assert "wait" not in result["verdict"]


def test_a_change_inside_a_library_is_followed_there(diff):
    def version(cost):
        inner = call(PACKAGES + "markup/parser.py:scan", cost, calls=9)
        return program(call("page", 0, call(PACKAGES + "markup/core.py:convert", 1, inner)))

    assert [name for name, _ in causes(diff(version(1), version(6)))] == ["page", "scan"]


def test_noise_has_no_cause(diff):
    assert causes(diff(program(call("work", 3)), program(call("work", 3.02)))) == []
