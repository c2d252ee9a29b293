"""Each finding's advice is followed, and must save what it claimed without changing the data."""

import argparse
import array
import dataclasses
import datetime
import decimal
import json
import pickle

import cloudpickle
import numpy as np
import pytest
from pickles import findings, inspect, inspect_value, write

COUNT = 900


@dataclasses.dataclass
class Settings:
    host: str
    retries: list


@dataclasses.dataclass(frozen=True)
class Limits:
    low: float
    high: float


def fresh(text):
    return json.loads(json.dumps(text))


def shared(make):
    one = make()
    return lambda: one


def rows(make):
    return [{"id": i, "value": make()} for i in range(COUNT)]


def settings():
    return Settings("localhost", [1.5, 2.5])


def namespace():
    return argparse.Namespace(low=1.5, high=2.5)


SAFE, OWN = "so it is safe", "Don't do this if your code changes"
FREEZE, LIBRARY = "make them immutable", "A library may change"
REPEATS = {
    "string": (lambda: fresh("awaiting payment"), None, "sys.intern"),
    "bytes": (lambda: bytes(30), None, "a dict of those seen"),
    "tuple": (lambda: tuple([1.5, 2.5]), None, SAFE),
    "date": (lambda: datetime.date(2020, 1, 2), None, SAFE),
    "decimal": (lambda: decimal.Decimal("19.99"), None, SAFE),
    "own class": (settings, None, OWN),
    "list": (lambda: [1.5, 2.5], lambda: (1.5, 2.5), FREEZE),
    "dict": (lambda: {"low": 1.5, "high": 2.5}, lambda: Limits(1.5, 2.5), FREEZE),
    "tuple of a list": (lambda: ([1.5, 2.5], 1), lambda: ((1.5, 2.5), 1), FREEZE),
}


@pytest.mark.parametrize("name", REPEATS)
def test_sharing_saves_what_it_claims(tmp_path, name):
    make, frozen, advice = REPEATS[name]
    before = inspect_value(tmp_path, rows(make))
    after = inspect_value(tmp_path, rows(shared(frozen or make)))
    finding = before["findings"][0]
    assert advice in finding["message"] and not after["findings"]
    assert finding["saves_bytes"] == pytest.approx(before["bytes"] - after["bytes"], rel=0.05)


@pytest.mark.parametrize(
    "make",
    [namespace, lambda: Settings("localhost", namespace()), lambda: np.zeros(9)],
    ids=["library", "own class around a library's", "array"],
)
def test_a_library_s_objects_are_to_be_left_out_and_not_shared(tmp_path, make):
    before = inspect_value(tmp_path, rows(make))
    after = inspect_value(tmp_path, [{"id": i} for i in range(COUNT)])
    (finding,) = before["findings"]
    assert LIBRARY in finding["message"] and "one for all" not in finding["message"]
    assert 0.8 < finding["saves_bytes"] / (before["bytes"] - after["bytes"]) <= 1


def test_a_library_s_private_state_is_left_alone(tmp_path):
    def value(name):
        return [argparse.Namespace(id=i, **{name: [fresh("same text")]}) for i in range(COUNT)]

    assert not inspect_value(tmp_path, value("_cache"))["findings"]
    assert inspect_value(tmp_path, value("tags"))["findings"]


def test_a_public_object_beneath_a_private_field_is_still_found(tmp_path):
    items = [argparse.Namespace(id=i, configuration=namespace()) for i in range(COUNT)]
    (finding,) = inspect_value(tmp_path, argparse.Namespace(_items=items))["findings"]
    assert finding["path"] == "$._items[*].configuration" and LIBRARY in finding["message"]


@pytest.mark.parametrize(
    "numbers",
    [[i % 200 for i in range(9000)], range(300, 9000), range(-9000, 0), range(2**40, 2**40 + 900)],
    ids=["bytes", "short", "negative", "long"],
)
def test_the_array_that_is_named_takes_the_numbers(tmp_path, numbers):
    before = inspect_value(tmp_path, list(numbers))
    finding = findings(before)["numbers-in-list"]
    packed = array.array(finding["message"].split("array('")[1][0], numbers)
    saved = before["bytes"] - inspect_value(tmp_path, packed)["bytes"]
    assert finding["saves_bytes"] == pytest.approx(saved, rel=0.05, abs=80)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (list(np.arange(900.0)), np.arange(900.0)),
        ([{"x": x} for x in np.arange(900.0)], [{"x": x.item()} for x in np.arange(900.0)]),
    ],
    ids=["array", "item"],
)
def test_numpy_scalars_save_what_they_claim(tmp_path, before, after):
    before, after = inspect_value(tmp_path, before), inspect_value(tmp_path, after)
    saved = before["bytes"] - after["bytes"]
    assert findings(before)["numpy-scalars"]["saves_bytes"] == pytest.approx(saved, rel=0.05)


def score(order, weights):
    return sum(weights[item] * count for item, count in order.items() if count > 0)


def test_code_saves_no_more_than_storing_it_by_name(tmp_path):
    by_value = type(score)(score.__code__, {"__name__": "__main__"})
    by_value.__module__ = "__main__"
    before = inspect(write(tmp_path, cloudpickle.dumps(by_value)))
    saved = before["bytes"] - len(pickle.dumps(score))
    assert 0.6 < findings(before)["code-object"]["saves_bytes"] / saved <= 1
