"""Pickles as people paste and pipe them."""

import base64
import bz2
import gzip
import json
import pickle
import pprint
import textwrap
import zlib

import pytest
from command import profile, run, run_json
from pickles import PICKLES, counts
from stores import CATALOG, read, sizes

VALUE = [*CATALOG[:40], bytes(range(256)), "'\""]
WRAPPINGS = {
    "base64": (base64.b64encode, ["base64"]),
    "lines": (lambda data: b"\n " + base64.encodebytes(data).replace(b"\n", b"\r\n"), ["base64"]),
    "url": (lambda data: base64.urlsafe_b64encode(data).rstrip(b"="), ["base64"]),
    "psql": (lambda data: b"\\x" + data.hex().encode() + b"\n", ["hex"]),
    "copy": (lambda data: b"\\\\x" + data.hex().encode(), ["hex"]),
    "sqlite": (lambda data: b"X'%s'" % data.hex().upper().encode(), ["hex"]),
    "spaced": (lambda data: textwrap.fill(data.hex(" ")).encode(), ["hex"]),
    "repr": (lambda data: repr(data).encode(), ["quoted"]),
    "bytearray": (lambda data: repr(bytearray(data)).encode(), ["quoted"]),
    "pprint": (lambda data: pprint.pformat(data).encode(), ["quoted"]),
    "json": (
        lambda data: json.dumps(base64.b64encode(data).decode()).encode(),
        ["quoted", "base64"],
    ),
    "zlib": (lambda data: base64.b64encode(zlib.compress(data)), ["base64", "zlib"]),
    "deep": (
        lambda data: repr(base64.b64encode(bz2.compress(gzip.compress(data)))).encode(),
        ["quoted", "base64", "bzip2", "gzip"],
    ),
}
PREFIXES = [b"!", b"\0\0\0\0", b"\x01\x02v3|", b"pickle:", bytes(range(1, 61))]


def piped(data):
    (anatomy,) = run_json("pickle", "-", input=data)["pickles"]
    return anatomy


@pytest.mark.parametrize("protocol", [0, 2, 5])
@pytest.mark.parametrize("name", WRAPPINGS)
def test_a_wrapped_pickle_is_the_same_pickle(name, protocol):
    wrap, names = WRAPPINGS[name]
    data = pickle.dumps(VALUE, protocol)
    wrapped, plain = piped(wrap(data)), piped(data)
    assert wrapped["wrappings"] == names
    assert (wrapped["types"], wrapped["paths"]) == (plain["types"], plain["paths"])
    assert profile("-", input=wrap(data))["total"] == len(data)


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("pack", [bytes, zlib.compress])
def test_a_short_prefix_is_passed_over(prefix, pack):
    data = pickle.dumps(VALUE)
    assert piped(prefix + pack(data))["bytes"] == len(data)


def test_text_can_follow_a_prefix():
    data = pickle.dumps(VALUE)
    assert piped(b"pickle:" + base64.b64encode(data))["wrappings"] == ["prefix", "base64"]


@pytest.mark.parametrize("name", ["base64", "psql", "repr"])
def test_wrapped_text_of_any_length_streams(name):
    data = pickle.dumps([bytes(range(256)) * 4000, "end"])
    assert piped(WRAPPINGS[name][0](data))["bytes"] == len(data)


def test_a_wrapped_profile_is_still_a_profile():
    data = (PICKLES / "stats.pkl").read_bytes()
    assert profile("-", input=base64.b64encode(data)) == profile("-", input=data)


def psql_table(rows):
    width = max(2 * len(value) + 2 for value in rows.values())
    lines = [f" {'key':^9} | {'value':^{width}} ", f"{'-' * 11}+{'-' * (width + 2)}"]
    lines += [f" {key:9} | \\x{value.hex()}" for key, value in rows.items()]
    return "\n".join([*lines, f"({len(rows)} rows)", "", ""])


@pytest.mark.parametrize("length", [3, 70000, 200000])
@pytest.mark.parametrize(
    "show",
    [
        psql_table,
        lambda rows: "".join(f"{key}|\\x{value.hex()}\n" for key, value in rows.items()),
        lambda rows: "".join(f"{key}\t\\\\x{value.hex()}\t7\n" for key, value in rows.items()),
        lambda rows: "".join(f"{k},{base64.b64encode(v).decode()},7\n" for k, v in rows.items()),
    ],
    ids=["aligned", "unaligned", "copy", "csv"],
)
def test_rows_of_a_query_are_a_store(show, length):
    rows = {"cart:1": pickle.dumps(bytes(length)), "cart:2": pickle.dumps([])}
    store = read("-", input=show(rows).encode())
    assert sizes(store) == {key: len(value) for key, value in rows.items()}


def psql_records(rows):
    return "".join(
        f"-[ RECORD {i} ]{'-' * 2 * len(value)}\nkey   | {key}\nvalue | \\x{value.hex()}\n"
        for i, (key, value) in enumerate(rows.items(), 1)
    )


def lines_like(template, start=""):
    return lambda rows: start + "".join(template.format(k, v.hex()) for k, v in rows.items())


PSQL_FORMS = {
    "aligned": psql_table,
    "-x": psql_records,
    "-At": lines_like("{}|\\x{}|2026-01-01\n"),
    "-Atx": lines_like("key|{}\nvalue|\\x{}\n\n"),
    "unicode": lines_like(" {} \u2502 \\x{}\n"),
    "border": lines_like("| {} | \\x{} |\n", "+-----+-------+\n"),
    "csv": lines_like('"{}",\\x{}\n', "key,value\n"),
    "pg_dump": lines_like(
        "{}\t\\\\x{}\n", "--\n-- PostgreSQL database dump\n" + "SET a = 0;\n" * 30
    ),
}


@pytest.mark.parametrize("form", PSQL_FORMS)
def test_each_form_of_psql_keeps_whole_keys_and_counts_other_bytes(form):
    rows = {"big": pickle.dumps(bytes(200000)), "f(a,b)": pickle.dumps([1]), "logo": b"\x89PNG"}
    store = read("-", input=PSQL_FORMS[form](rows).encode())
    assert [(row["key"], row["type"]) for row in store["keys"]] == [
        ("big", "bytes"),
        ("f(a,b)", "list"),
        ("logo", "binary data"),
    ]


def test_every_pickle_of_a_row_counts():
    line = f"7|\\x{pickle.dumps([1]).hex()}|\\x{pickle.dumps([1] * 9).hex()}\n"
    assert [row["key"] for row in read("-", input=line.encode())["keys"]] == ["7[column 3]", "7"]


@pytest.mark.parametrize("show", [base64.b64encode, lambda data: b"\\x" + data.hex().encode()])
def test_a_long_first_line_hides_no_others(show):
    lines = b"".join(show(pickle.dumps(bytes(size))) + b"\n" for size in (900000, 1, 2))
    assert read("-", input=lines)["pickles"] == 3


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (b"PGCOPY\n\xff\r\n\0" + bytes(14) + pickle.dumps([1]), "as text or CSV"),
        (rb"cart|\200\004K\001." + b"\n", "bytea_output"),
        (b"cart|" + base64.encodebytes(pickle.dumps([1] * 99)), "without encode()"),
    ],
)
def test_other_forms_of_psql_say_what_to_ask_for(text, remedy):
    assert remedy in run("pickle", "-", input=text, status=3).stderr


def test_a_column_alone_has_no_keys():
    lines = "".join(f"\\x{pickle.dumps([0] * count).hex()}\n" for count in (1, 50))
    store = read("-", input=lines.encode())
    assert [(row["key"], counts(row)["int"]) for row in store["anatomies"]] == [
        (None, 50),
        (None, 1),
    ]


def test_damage_is_placed_inside_the_wrapping():
    text = base64.b64encode(pickle.dumps(VALUE, 2)[:99])
    assert "inside base64: byte " in run("pickle", "-", input=text, status=3).stderr


@pytest.mark.parametrize("text", [b"gardening notes", b"deadbeef", b"'quoted'", b'{"body": "hi"}'])
def test_look_alikes_are_not_pickles(text):
    assert "pickle" in run("pickle", "-", input=text, status=3).stderr
    assert "known format" in run("report", "-", input=text, status=3).stderr
