"""Small stores of each kind, from which the fuzzers start. Each function serves one target."""

from __future__ import annotations

import base64
import bz2
import gzip
import io
import json
import lzma
import pickle
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path

PICKLES = [pickle.dumps({"a": [1, "b", Fraction(1, 3)]}, protocol) for protocol in (0, 2, 4)]
ROWS = dict(zip(["user:1:cart", "f(a=2)", "5f0c1e2d-0000-4000-8000-0123456789ab"], PICKLES))
DATA = PICKLES[-1]
EXPIRY = pickle.dumps(1.5e9, 4)


def wrappings() -> Iterator[bytes]:
    texts = [base64.b64encode, base64.encodebytes, lambda data: b"\\x" + data.hex().encode()]
    texts += [lambda data: repr(data).encode(), lambda data: b"v1:" + base64.b64encode(data)]
    packers = [bytes, zlib.compress, gzip.compress, bz2.compress, lzma.compress]
    packers += [lambda data: b"!" + data, lambda data: EXPIRY + zlib.compress(data)]
    for data in PICKLES:
        yield from (text(pack(data)) for text in [bytes, *texts] for pack in packers)
    yield b"".join(data.ljust(512, b"\0") for data in reversed(PICKLES))


def messages() -> Iterator[bytes]:
    for body in DATA, zlib.compress(DATA), b"[[], {}]":
        message = {
            "body": base64.b64encode(body).decode(),
            "content-type": "application/x-python-serialize",
            "headers": {"task": 'shop."index"', "id": "7", "eta": [None, {"a": 1}]},
        }
        yield json.dumps(message).encode()
        yield json.dumps([message, "", "celery"]).encode()
        yield f"1) {json.dumps(message)}\n2) {json.dumps(message)}\n".encode()


def rows() -> Iterator[bytes]:
    forms = [" {} | \\x{}\n", "{0}|\\x{1}|\\x{1}\n", "{}\t\\\\x{}\n", '"{}",\\x{}\n']
    forms += ["-[ RECORD 1 ]\nk | {}\nv | \\x{}\n", "k|{}\nv|\\x{}\n\n", " {} \u2502 \\x{}\n"]
    for form in forms:
        yield "".join(form.format(key, data.hex()) for key, data in ROWS.items()).encode()
    yield "".join(f"{i}) {data!r}\n" for i, data in enumerate(PICKLES)).encode()
    yield "".join(f"{word}:{word * 3}.png,gARLAS4=\n" for word in "abcdefghijk1").encode()


def npy(kind: str, data: bytes) -> bytes:
    header = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': (2, 1), }}\n".encode()
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + data


def archives() -> Iterator[bytes]:
    arrays = {"a.npy": npy("|O", DATA), "b.npy": npy("<f8", bytes(16))}
    for members in arrays, {**ROWS, "notes/": b""}, {"m/data.pkl": DATA, "m/data/0": bytes(8)}:
        for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
                for name, data in members.items():
                    archive.writestr(name, data)
            yield file.getvalue()


def database(schema: str, insert: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        with closing(sqlite3.connect(path := Path(folder, "db"))) as connection, connection:
            connection.executescript(f"PRAGMA page_size = 512; CREATE TABLE {schema}")
            connection.executemany(f"INSERT INTO {schema.split()[0]} {insert}", ROWS.items())
        return path.read_bytes()


def diskcache() -> bytes:
    schema = "Cache (key BLOB, raw INTEGER, store_time REAL, filename TEXT, value BLOB)"
    return database(schema, "VALUES (?2, length(?1) % 2, 0, iif(?1 GLOB 'f*', 'a.val', NULL), ?2)")


def databases() -> Iterator[bytes]:
    yield diskcache()
    yield database("pages (cache_key TEXT PRIMARY KEY, value, expires)", "VALUES (?, ?, 0)")
    yield database("Dict (key BLOB UNIQUE, value BLOB)", "VALUES (?, ?)")
    yield database("jobs (a, b TEXT, c, PRIMARY KEY (a, b)) WITHOUT ROWID", "VALUES (1, ?, ?)")
    yield database("jobs (id INTEGER PRIMARY KEY, a TEXT UNIQUE, b)", "VALUES (NULL, ?, ?)")


def shelf_indexes() -> Iterator[bytes]:
    yield b"'a', (0, %d)\n\"it's\", (512L, 9L)\n'\\xe9\\\\', (3, 4)\n" % len(DATA)


def folders() -> Iterator[bytes]:
    metadata = json.dumps({"duration": 1, "input_args": {"day": "3", "name": "'x'"}}).encode()
    call = {"m/f/0a/output.pkl": DATA, "m/f/0a/metadata.json": metadata, "m/f/func_code.py": b""}
    for files in (
        {f"{i}.djcache": EXPIRY + zlib.compress(data) for i, data in enumerate(PICKLES)},
        {"a" * 32: bytes(4) + DATA, "b" * 32: EXPIRY + DATA, "c.__wz_cache": b""},
        {f"{i}.msg": message for i, message in enumerate(messages()) if i < 2},
        {f"joblib/{name}": data for name, data in call.items()},
        {"shelf.dat": DATA, "shelf.dir": next(shelf_indexes())},
        {"000/cache.db": diskcache(), "000/a.val": DATA},
    ):
        yield b"".join(b"\n--%s\n%s" % (name.encode(), data) for name, data in files.items())


def replies() -> Iterator[bytes]:
    """As redis-cli prints them, to the commands of a scan of one key."""
    node = f'"127.0.0.1",7000,"{"a" * 40}"'
    plain = '1\n"server","redis","mode","standalone"\n1'
    starts = [plain, f'1\n"mode","cluster"\n0,16383,{node},,{node}\n1\n1']
    other = 'ERROR,"WRONGTYPE"\n'
    keys = [
        '5\n"\\x80\\x04K\\x01."',
        '5\nERROR,"CROSSSLOT"\nNULL',
        other + '"hash"\n"4","description","shop.index(1)","data","x\\x9c"\n"0","a","b"',
        other + '"list"\n"a"\n"b","c"\n',
        other + '"zset"\n"0","a","1.5"',
        other + '"stream"\n"1-0","value","a"\n',
    ]
    for start in starts:
        yield from (f'{start}\n"OK"\n"0","key"\n{key}\n'.encode() for key in keys)


def passwords() -> Iterator[bytes]:
    yield from (b"plain", b"a/b@c#d?e:f", b"%40&password=x", b"[::1]")
