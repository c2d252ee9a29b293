"""Pickles in the columns of any SQLite file, which is read without being changed."""

import base64
import pickle
import re
import shutil
import sqlite3
import subprocess
import zlib
from contextlib import closing, suppress

import pytest
from command import BINARY, run
from stores import CATALOG, others, patterns, read, sizes, snapshot

SMALL, LARGE = pickle.dumps([1], 4), pickle.dumps(CATALOG, 4)


def database(path, schema, rows, mode="delete"):
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(f"PRAGMA journal_mode = {mode}; PRAGMA synchronous = OFF; {schema}")
    connection.execute("BEGIN")
    for table, values in rows.items():
        marks = ", ".join("?" * len(values[0]))
        connection.executemany(f"INSERT INTO {table} VALUES ({marks})", values)
    connection.execute("COMMIT")
    return connection


def test_columns_with_pickles_are_found_in_any_wrapping(tmp_path):
    schema = """
        CREATE TABLE jobs (id INTEGER PRIMARY KEY, title TEXT, state BLOB, photo BLOB);
        CREATE TABLE "odd ""name" (id INTEGER PRIMARY KEY, uid VARCHAR(9) UNIQUE, result TEXT);
        CREATE TABLE late (anything);
        CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n)
            SELECT i FROM n;
    """
    rows = {
        "jobs": [(1, "gArdening", zlib.compress(LARGE), b"\x89PNG"), (2, "", b'{"a": 1}', None)],
        '"odd ""name"': [(1, "u1", base64.b64encode(SMALL).decode()), (2, "u2", None)],
        "late": [(None,)] * 25000 + [(pickle.dumps([1], 0),)],
    }
    database(tmp_path / "app #1?.db", schema, rows).close()
    store = read(tmp_path / "app #1?.db")
    assert sizes(store) == {
        "jobs.state:1": len(LARGE),
        'odd "name.result:u1': len(SMALL),
        "late.anything:25001": len(pickle.dumps([1], 0)),
    }
    assert others(store) == {"jobs.state:2": "JSON"}


def test_a_table_without_rowids_is_read_across_batches(tmp_path):
    schema = "CREATE TABLE t (a TEXT, b INT, v BLOB, PRIMARY KEY (a, b)) WITHOUT ROWID"
    rows = {"t": [(f"é{i % 3}", i, SMALL) for i in range(4500)]}
    database(tmp_path / "db", schema, rows).close()
    store = read(tmp_path / "db")
    assert len(sizes(store)) == 4500 and patterns(store) == {"t.v:é*:*": 4500}


def test_a_database_without_pickles_says_so(tmp_path):
    database(tmp_path / "db", "CREATE TABLE t (a TEXT)", {"t": [("text",)]}).close()
    assert "none of its columns has a pickle" in run("pickle", tmp_path / "db", status=3).stderr
    schema, rows = "CREATE TABLE s (id TEXT UNIQUE, v BLOB)", {"s": [("a", b"\x81\xa1a\x01")]}
    database(tmp_path / "db", schema, rows).close()
    assert others(read(tmp_path / "db")) == {"a": "binary data"}


SCHEMA, ROWS = "CREATE TABLE t (k TEXT PRIMARY KEY, v BLOB)", {"t": [("a", LARGE), ("b", SMALL)]}
SIZES = {"a": len(LARGE), "b": len(SMALL)}


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_a_closed_database_gets_no_journal(tmp_path, mode):
    database(tmp_path / "db", SCHEMA, ROWS, mode).close()
    before = snapshot(tmp_path)
    assert sizes(read(tmp_path / "db")) == SIZES
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("suffixes", [["", "-wal"], ["", "-wal", "-shm"]])
def test_a_copy_is_read_with_its_log(tmp_path, suffixes):
    copy = tmp_path / "copy"
    copy.mkdir()
    with closing(database(tmp_path / "db", SCHEMA, ROWS, "wal")):
        for suffix in suffixes:
            shutil.copy(tmp_path / f"db{suffix}", copy)
    before = snapshot(copy)
    assert sizes(read(copy)) == SIZES
    assert snapshot(copy) == before


def test_a_write_in_progress_is_neither_seen_nor_disturbed(tmp_path):
    with closing(database(tmp_path / "db", SCHEMA, ROWS, "wal")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        writer.execute("DELETE FROM t")
        assert sizes(read(tmp_path / "db")) == SIZES
        writer.execute("COMMIT")
    assert [path.name for path in tmp_path.iterdir()] == ["db"]


def test_a_writer_gets_in_between_batches(tmp_path):
    """Two rows always change together, so they can only differ if the reader let go of its lock."""
    rows = {"t": [(f"k{i}", SMALL) for i in range(30000)]}
    with closing(database(tmp_path / "db", SCHEMA, rows)) as writer:
        writer.execute("PRAGMA busy_timeout = 60000")
        command = [BINARY, "pickle", "--format", "csv", tmp_path / "db"]
        with (tmp_path / "out").open("w") as out:
            reader, added = subprocess.Popen(command, stdout=out), 0
            while reader.poll() is None:
                writer.execute(
                    "UPDATE t SET v = ? WHERE k IN ('k1', 'k29999')", [pickle.dumps("x" * added)]
                )
                added += 1
                with suppress(subprocess.TimeoutExpired):
                    reader.wait(0.005)
    found = dict(re.findall(r",key,(k\d+),1,,(\d+)", (tmp_path / "out").read_text()))
    assert len(found) == 30000 and int(found["k29999"]) > int(found["k1"])
