"""Pickles inside other layouts, and those that other libraries write."""

import io
import pickle
import struct
import sys
import types
import zipfile

import dill
import joblib
import numpy as np
import pandas as pd
import pytest
from command import profile, run
from pickles import Call, counts, findings, inspect, paths, write


@pytest.mark.parametrize("protocol", range(6))
@pytest.mark.parametrize("one_pickler", [False, True])
def test_appended_pickles_are_all_read(tmp_path, protocol, one_pickler):
    file, shared = io.BytesIO(), {"name": "shared"}
    pickler = pickle.Pickler(file, protocol)
    for i in range(3):
        (pickler if one_pickler else pickle.Pickler(file, protocol)).dump([i, shared, shared])
    anatomy = inspect(write(tmp_path, file.getvalue()))
    assert anatomy["streams"] == counts(anatomy)["list"] == 3
    assert counts(anatomy)["dict"] == (1 if one_pickler else 3)


@pytest.mark.parametrize("protocol", [1, 2, 4])
@pytest.mark.parametrize("compress", [0, "zlib", "gzip", "bz2", "xz", "lzma"])
def test_joblib_arrays_get_their_inline_data(tmp_path, compress, protocol):
    model = {
        "weights": np.arange(6000.0).reshape(20, 300),
        "again": np.ones(500),
        "names": np.array(["abc"] * 100),
        "records": np.zeros(100, "i4,f8"),
        "times": np.zeros(100, "M8[s]"),
        "objects": np.array([{"a": 1}, None, "x" * 900], object),
        "mixed": np.zeros(2, "i4,O"),
        "one": np.array(1.0),
        "two": np.array(2.0),
        "last": "end",
    }
    path = tmp_path / "model"
    joblib.dump(model, path, compress=compress, protocol=protocol)
    anatomy = inspect(path)
    assert (anatomy["container"], anatomy["streams"]) == ("joblib", 1)
    assert counts(anatomy)["numpy.ndarray"] == 9
    for name in "weights", "again", "names", "records", "times":
        assert 0 < paths(anatomy)[f"$.{name}"]["bytes"] - model[name].nbytes < 400
    assert paths(anatomy)["$.objects[*]"]["count"] == 3


def test_a_joblib_array_cut_short_is_refused(tmp_path):
    joblib.dump(np.arange(1000), tmp_path / "model")
    path = write(tmp_path, (tmp_path / "model").read_bytes()[:4000])
    assert "needs 8000 bytes" in run("pickle", path, status=3).stderr


def test_npy_holds_a_pickle_only_for_objects(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{"a": 1}, {"b": 2}], object))
    anatomy = inspect(tmp_path / "objects.npy")
    assert (anatomy["container"], counts(anatomy)["dict"]) == ("npy", 2)
    assert anatomy["bytes"] == (tmp_path / "objects.npy").stat().st_size
    np.save(tmp_path / "numbers.npy", np.arange(5))
    run("pickle", tmp_path / "numbers.npy", status=3)


@pytest.mark.parametrize("name", ["frame.pkl", "frame.pkl.gz", "frame.pkl.zip"])
def test_a_data_frame_is_its_arrays(tmp_path, name):
    pd.DataFrame({"a": np.arange(5000.0)}).to_pickle(tmp_path / name)
    largest = inspect(tmp_path / name)["types"][0]
    assert largest["name"] == "numpy.ndarray" and largest["self_bytes"] > 40000
    assert profile(tmp_path / name)["total"] > 40000


def test_dill_functions_are_code(tmp_path):
    anatomy = inspect(write(tmp_path, dill.dumps(lambda x: x + 1, recurse=True)))
    assert counts(anatomy)["code"] == counts(anatomy)["function"] == 1
    assert "code-object" in findings(anatomy)


def test_python_2_strings_are_keys_like_any_other(tmp_path):
    data = b"(dp1\nS'caf\\xc3\\xa9'\np2\nI1\nsS'big'\np3\nL99999999999999999999L\ns."
    assert {"$['café']", "$.big"} <= set(paths(inspect(write(tmp_path, data))))


@pytest.fixture
def torch_pickle(monkeypatch):
    """Pickles a state dict as torch.save does, without needing torch."""
    storage_class = type("FloatStorage", (), {"__module__": "torch"})
    rebuild = type("_rebuild_tensor_v2", (), {"__module__": "torch._utils"})
    for named in storage_class, rebuild:
        module = types.ModuleType(named.__module__)
        setattr(module, named.__name__, named)
        monkeypatch.setitem(sys.modules, named.__module__, module)

    def dumps(*tail):
        class Saver(pickle.Pickler):
            def persistent_id(self, item):
                if isinstance(item, range):
                    return ("storage", storage_class, str(item.start), "cpu", len(item), *tail)
                return None

        storages = {"weight": range(1000), "tied": range(1000), "bias": range(1, 11)}
        file = io.BytesIO()
        Saver(file, 2).dump(
            {name: Call(rebuild, data, 0, (len(data),)) for name, data in storages.items()}
        )
        return file.getvalue()

    return dumps


def assert_storages_are_attributed(anatomy):
    assert counts(anatomy)["torch.Tensor"] == 3
    assert counts(anatomy)["torch.FloatStorage"] == 2
    assert 4000 < paths(anatomy)["$.weight"]["bytes"] < 4200
    assert paths(anatomy)["$.tied"]["bytes"] < 100
    assert paths(anatomy)["$.weight"]["dtype"] == "float32"
    assert paths(anatomy)["$.bias"]["shape"] == "10"
    assert not anatomy["findings"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("zip64", [False, True])
def test_torch_zip_storages_go_to_their_tensors(tmp_path, torch_pickle, monkeypatch, method, zip64):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    path = tmp_path / "model.pt"
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("model/data.pkl", torch_pickle())
        archive.writestr("model/data/0", bytes(4000))
        archive.writestr("model/data/1", bytes(40))
        archive.writestr("model/version", "3\n")
    anatomy = inspect(path)
    assert anatomy["container"] == "torch-zip"
    assert_storages_are_attributed(anatomy)
    assert (anatomy["bytes"] == path.stat().st_size) == (method == zipfile.ZIP_STORED)
    assert "truncated" in run("pickle", write(tmp_path, path.read_bytes()[:-30]), status=3).stderr


def test_legacy_torch_storages_go_to_their_tensors(tmp_path, torch_pickle):
    header = [0x1950A86A20F9469CFC6C, 1001, {"little_endian": True}]
    data = b"".join(pickle.dumps(part, 2) for part in header) + torch_pickle(None)
    data += pickle.dumps(["0", "1"], 2)
    data += b"".join(struct.pack("<q", count) + bytes(4 * count) for count in (1000, 10))
    anatomy = inspect(write(tmp_path, data))
    assert (anatomy["container"], anatomy["bytes"]) == ("torch-legacy", len(data))
    assert_storages_are_attributed(anatomy)
    assert "truncated" in run("pickle", write(tmp_path, data[:-1]), status=3).stderr
