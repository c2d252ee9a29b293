"""DataFrames, models and arrays go by the names that their users know."""

import json
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from command import run
from pickles import PICKLES, counts, inspect, inspect_value, paths, write
from stores import produce

ROWS = 1500


def frame():
    return pd.DataFrame(
        {
            "id": np.arange(ROWS),
            "blurb": pd.Series([f"{i} words" * 9 for i in range(ROWS)], dtype=object),
            "price": np.arange(ROWS) / 3,
            "stock": np.arange(ROWS),
            "tags": pd.Series([[i] for i in range(ROWS)], dtype=object),
            "it's": [f"n{i}" for i in range(ROWS)],
            "sold": np.arange(ROWS),
            "when": pd.date_range("2020", periods=ROWS),
            "city": pd.Categorical(["a", "b", "c"] * (ROWS // 3)),
        }
    ).copy()  # puts the columns of each dtype in one block


@pytest.mark.parametrize("how", [3, 4, 5, "joblib"])
def test_each_column_has_the_bytes_that_dropping_it_saves(tmp_path, how):
    def anatomy_of(value):
        if how != "joblib":
            return inspect_value(tmp_path, value, how)
        joblib.dump(value, tmp_path / "frame")
        return inspect(tmp_path / "frame")

    whole = anatomy_of(frame())
    for column in frame():
        saved = whole["bytes"] - anatomy_of(frame().drop(columns=column))["bytes"]
        assert paths(whole)[f"$['{column}']"]["bytes"] == pytest.approx(saved, rel=0.03, abs=500)
    assert paths(whole)["$['blurb'][*]"]["count"] == paths(whole)["$['tags'][*]"]["count"] == ROWS
    assert (paths(whole)["$['sold']"]["dtype"], paths(whole)["$['sold']"]["shape"]) == (
        "int64",
        "1500",
    )
    assert not any("_mgr" in path for path in paths(whole))
    assert "$['blurb']" in whole["headline"]


def test_objects_go_to_their_columns_in_either_order_of_memory(tmp_path):
    cells = np.array([[f"{i}" * 50, i] for i in range(700)], object)
    for data in cells, np.asfortranarray(cells):
        value = pd.DataFrame(data, columns=["long", "short"], dtype=object, copy=False)
        found = paths(inspect_value(tmp_path, value))
        assert (found["$['long'][*]"]["type"], found["$['short'][*]"]["type"]) == ("str", "int")


def test_frames_that_share_labels_add_up_by_column(tmp_path):
    whole = frame()
    parts = [whole.iloc[i : i + 100] for i in range(0, ROWS, 100)]
    found = paths(inspect_value(tmp_path, [*parts, pd.DataFrame({"other": [1]})]))
    assert found["$[*]['blurb'][*]"]["count"] == ROWS
    assert (found["$[*]['stock']"]["count"], found["$[*]['other']"]["count"]) == (15, 1)


@pytest.mark.parametrize(
    ("columns", "path"),
    [
        (None, "$[1]"),
        ([10, -20, 35], "$[-20]"),
        (pd.Index(["a", 7, None], dtype=object), "$[7]"),
        (pd.MultiIndex.from_product([["a"], [1, 2, 3]]), "$.iloc[:, 1]"),
    ],
)
def test_labels_that_are_not_strings(tmp_path, columns, path):
    found = paths(inspect_value(tmp_path, pd.DataFrame(np.ones((ROWS, 3)), columns=columns)))
    assert 0 < found[path]["bytes"] - 8 * ROWS < 100


def test_wide_frames_and_long_indexes(tmp_path):
    index = pd.Index([f"row {i}" for i in range(20000)], dtype=object)
    found = paths(inspect_value(tmp_path, pd.DataFrame({"a": 1}, index=index)))
    assert found["$.index[*]"]["count"] == 20000 and "$['a']" in found
    texts = pd.DataFrame({f"c{i}": pd.array(["x"], "string") for i in range(700)})
    assert "$['c699']" in paths(inspect_value(tmp_path, texts))
    numbers = paths(inspect_value(tmp_path, pd.DataFrame(np.ones((10, 900)))))
    assert numbers["$[*]"]["bytes"] > 72000


def test_a_series_is_its_values_and_index(tmp_path):
    series = pd.Series([f"v{i}" for i in range(20000)], index=np.arange(20000) ** 2, dtype=object)
    found = paths(inspect_value(tmp_path, series))
    assert found["$.values[*]"]["count"] == 20000 and found["$.index"]["bytes"] > 160000


@pytest.mark.parametrize("name", ["arrow-frame.pkl", "pandas-1.2-frame.pkl"])
def test_frames_of_other_versions(name):
    found = paths(inspect(PICKLES / "frames" / name))
    assert found["$['blurb']"]["bytes"] > 1000 > found["$['sold']"]["bytes"] > 160


@pytest.mark.parametrize("protocol", range(6))
def test_arrays_have_a_dtype_and_a_shape_where_they_agree(tmp_path, protocol):
    value = {
        "weights": np.ones((20, 300), "f4"),
        "ragged": [np.ones(n, "u1") for n in (2, 3)],
        "mixed": [np.ones(2, kind) for kind in "if"],
    }
    found = paths(inspect_value(tmp_path, value, protocol))
    described = [
        (found[p]["dtype"], found[p]["shape"]) for p in ("$.weights", "$.ragged[*]", "$.mixed[*]")
    ]
    assert described == [("float32", "20, 300"), ("uint8", None), (None, "2")]
    assert "float32[20, 300]" in run("pickle", write(tmp_path, pickle.dumps(value))).stdout


def test_joblib_arrays_of_variable_strings(tmp_path):
    joblib.dump({"a": np.array(["ab"] * 9, np.dtypes.StringDType()), "z": 1}, tmp_path / "model")
    found = paths(inspect(tmp_path / "model"))
    assert found["$.a[*]"]["count"] == 9 and "$.z" in found


def test_django_models_have_their_names_and_are_never_to_be_shared(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "__init__.py").touch()
    program = """
        import django, pickle
        from django.conf import settings
        database = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
        settings.configure(DATABASES={"default": database}, INSTALLED_APPS=["shop"])
        django.setup()
        from django.db import connection
        from shop.models import Customer, Order
        with connection.schema_editor() as editor:
            editor.create_model(Customer)
            editor.create_model(Order)
        ann = Customer.objects.create(name="Ann")
        Order.objects.bulk_create(Order(customer=ann) for _ in range(200))
        pickle.dump(Order.objects.all(), open("plain.pkl", "wb"))
        pickle.dump(list(Order.objects.select_related()), open("joined.pkl", "wb"))
    """
    (tmp_path / "shop" / "models.py").write_text(
        "from django.db import models\n"
        "class Customer(models.Model):\n    name = models.TextField()\n"
        "class Order(models.Model):\n    customer = models.ForeignKey(Customer, models.CASCADE)\n"
    )
    produce(tmp_path, program)
    plain, joined = inspect(tmp_path / "plain.pkl"), inspect(tmp_path / "joined.pkl")
    assert counts(plain)["shop.Order"] == counts(joined)["shop.Customer"] == 200
    assert plain["findings"] == []
    (repeated,) = (row for row in joined["findings"] if row["id"] == "repeated-objects")
    assert repeated["type"] == "shop.Customer" and "keep them separate" in repeated["message"]
    assert "ModelState" not in json.dumps(joined["findings"])
