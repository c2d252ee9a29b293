"""Writes seeds/, a small input for each wrapping and store, from which the fuzzer starts."""

import base64
import io
import json
import pickle
import sqlite3
import zlib
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

SEEDS = Path(__file__).parent / "seeds"
VALUE = pickle.dumps([{"sku": "a"}, (1, 2.5)], 4)
TEXT = base64.b64encode(VALUE).decode()


def written(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.executescript("PRAGMA page_size = 512; CREATE TABLE t (k TEXT UNIQUE, v BLOB)")
    connection.executemany("INSERT INTO t VALUES (?, ?)", [("a:1", VALUE), ("a:2", TEXT)])
    connection.commit()
    return connection.serialize()


def main():
    frame = pd.DataFrame({"a": [1], "b": [{}], "c": [2], "d": [[]], "e": [1.5], "f": [3]}).copy()
    message = {"body": TEXT, "content-type": "x", "headers": {"task": "a.b", "id": "1"}}
    keys = [f"user:{name}:cart(1)" for name in "abcdefghijkl"] + ["x-0123abcd4567", "k9.png"]
    seeds = {
        "base64.txt": base64.b64encode(zlib.compress(VALUE)),
        "hex.txt": b"\\x" + VALUE.hex().encode(),
        "quoted.txt": repr(VALUE).encode(),
        "message.json": json.dumps(message).encode(),
        "rows.txt": "".join(f"{key}|{TEXT}\n" for key in keys).encode(),
        "expiring.bin": pickle.dumps(1.5) + zlib.compress(VALUE),
        "prefixed.bin": b"\0\0\0\0" + VALUE,
        "blocks.dat": VALUE.ljust(512, b"\0") + VALUE,
        "table.sqlite3": database(),
        "arrays.npz": written(lambda file: np.savez_compressed(file, a=[1], b=[{}])),
        "frames.pkl": pickle.dumps([frame, frame.iloc[:1], frame["b"]], 5),
        "frame.joblib": written(lambda file: joblib.dump(frame, file)),
        "model.pkl": b"\x80\x02cdjango.db.models.base\nmodel_unpickle\nU\x01aU\x01B\x86\x85R}b.",
    }
    SEEDS.mkdir(exist_ok=True)
    for name, data in seeds.items():
        (SEEDS / name).write_bytes(data)


if __name__ == "__main__":
    main()
