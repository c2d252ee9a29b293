"""Memory follows the number of objects, and a result does not depend on how the bytes arrive."""

import gzip
import io
import os
import pickle
import random
import resource
import subprocess
import sys
import zipfile

import joblib
import numpy as np
import pytest
from command import BINARY, run, run_json
from pickles import counts, findings, inspect, inspect_value, paths, write

MB = 1 << 20
# A child's peak starts at its parent's size, so a small process must stand between.
PEAK = """
import os, sys
child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
_, status, usage = os.wait4(child, 0)
sys.exit(status or print(usage.ru_maxrss >> 10, file=sys.stderr))
"""


def peak_mb(*arguments, **options):
    command = [sys.executable, "-Sc", PEAK, BINARY, *map(str, arguments)]
    quick = {
        **os.environ,
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1",
    }
    done = subprocess.run(command, capture_output=True, check=True, env=quick, **options)
    return int(done.stderr), done.stdout.decode()


def block(size):
    """Compresses by tens, as a bomb does not."""
    return np.frombuffer((random.Random(1).randbytes(512) + bytes(15872)) * (size // 16384), "u1")


def save_gzip(value, path):
    with gzip.open(path, "wb", 1) as file:
        pickle.dump(value, file, 5)


def save_zip(value, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.pkl", pickle.dumps(value))


SAVERS = {
    "plain": lambda value, path: path.write_bytes(pickle.dumps(value, 5)),
    "gzip": save_gzip,
    "zip": save_zip,
    "joblib": joblib.dump,
    "npz": lambda value, path: np.savez(path.open("wb"), a=np.array([value, None], object)),
}


@pytest.mark.parametrize("name", SAVERS)
def test_arrays_pass_through_in_little_memory(tmp_path, name):
    """The limit is below the data's size, so only the ratio can let it through."""
    path, limit = tmp_path / "model", ("--raise-limit", "decompressed=16M")
    SAVERS[name]({"one": block(MB)}, path)
    idle, _ = peak_mb("pickle", path)
    SAVERS[name]({"one": block(64 * MB), "many": [block(32768) for _ in range(1024)]}, path)
    for command in "pickle", "report":
        peak, text = peak_mb(command, *limit, path)
        assert "101 MB" in text and peak < idle + 24
    path.unlink()


def test_a_long_pipe_is_not_kept():
    program = (
        "import pickle, sys; pickle.dump([bytes(1 << 20) for _ in range(400)], sys.stdout.buffer)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as writer:
        peak, text = peak_mb("pickle", "-", stdin=writer.stdout)
    assert "419 MB" in text and peak < 250


def long_profile():
    row = {("shop.py", 1, "render"): (1, 1, 0.5, 0.5, {})}
    return pickle.dumps({**row, ("shop.py", 2, "x" * MB): (1, 1, 0.0, 0.0, {})}, 4) * 70


@pytest.mark.parametrize("folder", ["", "missing"])
def test_a_long_pipe_can_be_read_twice(tmp_path, folder):
    environment = {**os.environ, "TMPDIR": str(tmp_path / folder)}
    report = run_json("report", "-", input=long_profile(), env=environment)
    assert report["inputs"][0]["format"] == "pstats-pickle"
    assert report["profiles"][0]["total"] == 35

    pickler, shared = pickle.Pickler(log := io.BytesIO(), 4), ["shared"]
    pickler.dump([bytes(block(70 * MB)), "a", "b", "c", shared])
    pickler.dump(shared)
    pickler.dump(bytes(3 * MB))
    (anatomy,) = run_json("pickle", "-", input=log.getvalue(), env=environment)["pickles"]
    assert (anatomy["streams"], anatomy["bytes"]) == (3, log.tell())
    assert not list(tmp_path.iterdir())


def test_a_pipe_s_copy_is_missed_only_if_it_is_needed():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (66 * MB, 66 * MB))

    data = long_profile()
    assert run_json("pickle", "-", input=data, preexec_fn=limit)["pickles"][0]["streams"] == 70
    assert "set TMPDIR" in run("report", "-", input=data, preexec_fn=limit, status=3).stderr


def test_a_bomb_is_refused_by_its_ratio(tmp_path):
    data = pickle.dumps(bytes(30 * MB))
    with zipfile.ZipFile(tmp_path / "zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.pkl", data)
    for path in write(tmp_path, gzip.compress(data)), tmp_path / "zip":
        done = run("pickle", "--raise-limit", "decompressed=16M", path, status=3)
        assert "--raise-limit decompressed" in done.stderr
        assert inspect(path)["bytes"] >= len(data)


def test_a_large_archive_can_be_piped(tmp_path):
    np.savez(tmp_path / "data.npz", a=block(20 * MB), b=np.array([{}], object))
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    data, environment = (tmp_path / "data.npz").read_bytes(), {**os.environ, "TMPDIR": str(scratch)}
    (piped,) = run_json("pickle", "-", input=data, env=environment)["stores"]
    assert piped["keys"] == run_json("pickle", tmp_path / "data.npz")["stores"][0]["keys"]
    scratch.rmdir()
    assert run_json("pickle", "-", input=data, env=environment)["stores"] == [piped]


@pytest.mark.parametrize("protocol", range(6))
def test_long_strings_count_and_repeat_wherever_they_start(tmp_path, protocol):
    lengths = [61, 62, 63, 255, 256, 65535, 65536, 65537, 200001]
    texts = [("k" + "é☃\\" * n)[:n] for n in lengths] + ["x" * n for n in lengths]
    value = [
        [text, pickle.loads(pickle.dumps(text)), text.encode(), [i] * 999]
        for i, text in enumerate(texts)
    ]
    data = pickle.dumps(value, protocol)
    anatomy = inspect(write(tmp_path, data))
    assert anatomy["bytes"] == len(data) and counts(anatomy)["str"] == 2 * len(texts)
    assert findings(anatomy)["repeated-strings"]["count"] == len(texts)
    for arrives in data, gzip.compress(data, 1):
        (piped,) = run_json("pickle", "-", input=arrives)["pickles"]
        assert [piped[part] for part in ("types", "paths", "findings", "opcodes")] == [
            anatomy[part] for part in ("types", "paths", "findings", "opcodes")
        ]


@pytest.mark.parametrize("protocol", [0, 2, 4])
@pytest.mark.parametrize("value", ["é" * 300000, bytes(600000)], ids=["text", "bytes"])
def test_a_long_string_cut_short_is_refused(tmp_path, protocol, value):
    path = write(tmp_path, pickle.dumps([[], value], protocol)[:250000])
    assert "truncated" in run("pickle", path, status=3).stderr


def test_long_keys_are_cut_and_long_names_are_not(tmp_path):
    assert f"$['{'k ' * 30}...']" in paths(inspect_value(tmp_path, {"k " * 40000: 1}))
    module = b".".join([b"package"] * 25)
    data = b"\x80\x04\x8c%c%s\x8c\x01C\x93)R." % (len(module), module)
    assert counts(inspect(write(tmp_path, data))) == {f"{module.decode()}.C": 1}


@pytest.mark.parametrize(
    "pack", [bytes, lambda data: gzip.compress(data, 1)], ids=["plain", "gzip"]
)
def test_one_pickler_s_long_stream_is_read_again(tmp_path, pack):
    with (tmp_path / "log").open("wb") as file:
        pickler, first = pickle.Pickler(file, 4), ["shared"]
        pickler.dump([bytes(block(5 * MB)), "a", "b", "c", first])
        pickler.dump(first)
    data = pack((tmp_path / "log").read_bytes())
    assert inspect(write(tmp_path, data))["streams"] == 2
    assert run_json("pickle", "-", input=data)["pickles"][0]["streams"] == 2
