"""Caches, shelves and queues on disk, each made by its real producer."""

import csv
import dbm.dumb
import gzip
import io
import json
import pickle
import shelve
import sqlite3
import sys
import uuid
import zipfile
from contextlib import closing

import cachelib
import diskcache
import flask
import flask_session
import joblib
import numpy as np
import pytest
from command import named, profile, run, run_json, warning_ids
from needs import SYSTEM_DBM
from pickles import PICKLES, Call, counts, findings, paths, write
from stores import (
    CATALOG,
    DJANGO_CACHE,
    VALUES,
    assert_catalog_leads,
    others,
    patterns,
    pickled_sizes,
    produce,
    read,
    sizes,
    snapshot,
)

SYSTEM_PYTHON = "/usr/bin/python3"


def read_untouched(folder, *arguments):
    before = snapshot(folder)
    store = read(*arguments)
    assert snapshot(folder) == before
    return store


def shelf(folder, values, name="shelf"):
    with shelve.Shelf(dbm.dumb.open(str(folder / name), "n"), protocol=4) as opened:
        opened.update(values)
    return folder / name


def test_django_database_cache(tmp_path):
    produce(tmp_path, DJANGO_CACHE, "db.DatabaseCache", "page_cache")
    store = read_untouched(tmp_path, tmp_path / "db.sqlite3")
    assert store["kind"] == "Django database cache"
    assert sizes(store) == {**pickled_sizes(5, ":1:"), ":1:visits": 5}
    assert store["anatomies"][0]["wrappings"] == ["base64"]
    assert store["stored_bytes"] == pytest.approx(store["bytes"] * 4 / 3, abs=12)
    piped = read("-", input=gzip.compress((tmp_path / "db.sqlite3").read_bytes()))
    assert sizes(piped) == sizes(store)


def test_django_file_cache(tmp_path):
    produce(tmp_path, DJANGO_CACHE, "filebased.FileBasedCache", "cache")
    store = read_untouched(tmp_path, tmp_path / "cache")
    assert store["kind"] == "Django file cache"
    assert sorted(sizes(store).values()) == sorted([*pickled_sizes(5).values(), 5])
    assert patterns(store) == {"*.djcache": 4}
    (alone,) = run_json("pickle", tmp_path / "cache" / store["keys"][0]["key"])["pickles"]
    assert (alone["bytes"], alone["wrappings"]) == (store["keys"][0]["bytes"], ["prefix", "zlib"])


@pytest.mark.parametrize("kind", [diskcache.Cache, diskcache.FanoutCache])
@pytest.mark.parametrize("in_use", [False, True])
def test_diskcache(tmp_path, kind, in_use):
    cache = kind(str(tmp_path), disk_min_file_size=1000)
    for key, value in {**VALUES, ("page", 7): [1], "n": 3, "html": "<p>" * 900}.items():
        cache[key] = value
    if not in_use:
        cache.close()
    before = snapshot(tmp_path) if not in_use else set(tmp_path.rglob("*"))
    store = read(tmp_path)
    # Closing a file drops its process's locks, so a cache in use is only listed.
    assert before == (snapshot(tmp_path) if not in_use else set(tmp_path.rglob("*")))
    assert store["kind"] == "diskcache"
    assert sizes(store) == {**pickled_sizes(5), "page:7": len(pickle.dumps([1], 5))}
    assert others(store) == {"n": "number", "html": "text"}
    cache.close()


def test_diskcache_reads_no_file_outside_its_folder(tmp_path):
    with diskcache.Cache(str(tmp_path / "cache"), disk_min_file_size=1000) as cache:
        cache["catalog"], cache["small"] = CATALOG, [1]
    write(tmp_path, pickle.dumps(CATALOG), "outside.val")
    with closing(sqlite3.connect(tmp_path / "cache" / "cache.db")) as database, database:
        database.execute("UPDATE Cache SET filename = '../outside.val' WHERE key = 'catalog'")
    store = read(tmp_path / "cache")
    assert set(sizes(store)) == {"small"} and warning_ids(store) == {"partial"}


@pytest.mark.parametrize("given", ["shelf", "shelf.dat", "shelf.dir", "."])
def test_a_dumb_shelf_by_any_of_its_names(tmp_path, given):
    shelf(tmp_path, {**VALUES, "it's \\ é": 1})
    store = read_untouched(tmp_path, tmp_path / given)
    assert store["kind"] == "shelf (dbm.dumb)"
    assert sizes(store) == {**pickled_sizes(4), "it's \\ é": 5}


def test_a_shelf_s_files_together_are_one_store(tmp_path):
    shelf(tmp_path, VALUES)
    assert sizes(read(*tmp_path.iterdir())) == pickled_sizes(4)


def test_a_shelf_without_its_index_gives_its_values_without_keys(tmp_path):
    shelf(tmp_path, VALUES)
    index = (tmp_path / "shelf.dir").rename(tmp_path / "index")
    store = read(tmp_path / "shelf.dat")
    assert [row["bytes"] for row in store["keys"]] == list(pickled_sizes(4).values())
    assert store["anatomies"][0]["key"] is None and warning_ids(store) == {"no-index"}
    assert "index of a shelf" in run("pickle", "-", input=index.read_bytes(), status=3).stderr


@pytest.mark.parametrize("module", ["gnu", "ndbm"])
def test_shelves_of_the_dbm_libraries(tmp_path, module):
    if not SYSTEM_DBM.is_met():
        pytest.skip(f"needs {SYSTEM_DBM.what}")
    program = f"""
        import dbm.{module}, shelve
        with shelve.Shelf(dbm.{module}.open("shelf", "n"), protocol=4) as shelf:
            shelf.update(VALUES)
    """
    produce(tmp_path, program, python=SYSTEM_PYTHON)
    store = read_untouched(tmp_path, tmp_path / "shelf")
    assert store["kind"].startswith("shelf (dbm.") and sizes(store) == pickled_sizes(4)
    largest = max(tmp_path.iterdir(), key=lambda path: path.stat().st_size)
    cut = write(tmp_path, largest.read_bytes()[:100], "cut")
    assert "file cannot be read" in run("pickle", cut, status=3).stderr


def test_a_shelf_of_python_3_13():
    store = read_untouched(PICKLES / "stores", PICKLES / "stores" / "shelf.sqlite3")
    assert (store["kind"], list(sizes(store))) == ("shelf (dbm.sqlite3)", ["orders", "greeting"])


def test_cachelib_whatever_its_expiry_looks_like(tmp_path):
    cache = cachelib.FileSystemCache(str(tmp_path))
    for key, value in VALUES.items():
        cache.set(key, value)
    for path, magic in zip(
        sorted(tmp_path.iterdir()), [b"\x1f\x8b", b"x\x9c", b"\xff\xfe", b"\x80\4"]
    ):
        path.write_bytes(magic + path.read_bytes()[2:])
    store = read_untouched(tmp_path, tmp_path)
    assert store["kind"] == "cachelib folder"
    assert list(sizes(store).values()) == list(pickled_sizes(5).values())


def test_flask_sessions(tmp_path):
    app = flask.Flask(__name__)
    app.config.update(
        SESSION_TYPE="cachelib", SESSION_CACHELIB=cachelib.FileSystemCache(str(tmp_path))
    )
    flask_session.Session(app)

    @app.route("/<int:items>")
    def fill(items):
        flask.session["basket"] = CATALOG[:items]
        return ""

    for items in 1, 400, 5:
        app.test_client().get(f"/{items}")
    store = read(tmp_path)
    assert store["pickles"] == 3
    assert paths(store["anatomies"][0])["$.basket[*]"]["count"] == 400
    assert paths(store["whole"])["$.basket[*]"]["count"] == 406


def weights(rows, name):
    return {"name": name, "weights": np.ones((rows, 10))}


@pytest.mark.parametrize("compress", [False, True])
def test_joblib_memory_has_calls_for_keys(tmp_path, compress):
    cached = joblib.Memory(str(tmp_path), verbose=0, compress=compress).cache(weights)
    cached(10, "small")
    cached(900, name='"large"')
    store = read_untouched(tmp_path, tmp_path)
    assert store["kind"] == "joblib Memory folder"
    assert store["keys"][0]["key"] == "test_stores.weights(rows=900, name='\"large\"')"
    assert patterns(store) == {"test_stores.weights(*)": 2}
    array = paths(store["whole"])["$.weights"]
    assert (array["count"], array["dtype"], array["shape"]) == (2, "float64", None)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_arrays_are_ranked_whether_pickled_or_not(tmp_path, save):
    save(tmp_path / "data.npz", image=np.zeros((300, 400), "f4"), rows=np.array(CATALOG, object))
    store = read(tmp_path / "data.npz")
    assert others(store) == {"image": "ndarray float32[300, 400]"}
    assert list(sizes(store)) == ["rows"]
    assert_catalog_leads(store)
    with zipfile.ZipFile(tmp_path / "data.npz") as archive:
        assert store["bytes"] == sum(member.file_size for member in archive.infolist())
        assert store["stored_bytes"] == sum(member.compress_size for member in archive.infolist())
    assert profile(tmp_path / "data.npz")["total"] == store["bytes"]


def test_a_zip_of_several_pickles_is_a_store_and_measure_takes_its_first(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "both.zip", "w") as archive:
        for key in "greeting", "catalog":
            archive.writestr(key, pickle.dumps(VALUES[key], 4))
    store = read(path)
    assert list(sizes(store)) == ["catalog", "greeting"]
    assert [anatomy["container"] for anatomy in store["anatomies"]] == ["zip", "zip"]
    assert run_json("measure", "--trust", "--python", sys.executable, path)["timings"]


def test_files_that_start_with_a_pickled_number_are_no_cache(tmp_path):
    data = pickle.dumps(1.5) + pickle.dumps(CATALOG)
    for name in "a.pkl", "b.pkl":
        write(tmp_path, data, name)
    result = run_json("pickle", tmp_path)
    assert [row["bytes"] for row in result["pickles"]] == [len(data)] * 2
    for name in "a", "b":
        (tmp_path / f"{name}.pkl").rename(tmp_path / (name * 32))
    assert read(tmp_path)["kind"] == "cachelib folder"


CELERY_FILES = """
    import celery
    folders = dict.fromkeys(["data_folder_in", "data_folder_out"], "queue")
    app = celery.Celery(broker="filesystem://", broker_transport_options=folders)
    app.send_task("shop.reindex", [VALUES["catalog"]], serializer="pickle", task_id="7")
    app.send_task("shop.reindex", [VALUES["recent"]], serializer="pickle", compression="zlib")
    app.send_task("shop.ping", task_id="9")
"""


def test_celery_messages_in_a_folder(tmp_path):
    (tmp_path / "queue").mkdir()
    produce(tmp_path, CELERY_FILES)
    store = read(tmp_path / "queue")
    assert store["keys"][0]["key"] == "shop.reindex:7"
    assert_catalog_leads(store)
    assert store["anatomies"][1]["wrappings"] == ["celery", "base64", "zlib"]
    assert others(store) == {"shop.ping:9": "message, not pickled"}
    assert patterns(store)["shop.reindex:*"] == 2
    (ping,) = (path for path in (tmp_path / "queue").iterdir() if b"ping" in path.read_bytes())
    assert "Celery message whose body is not a pickle" in run("pickle", ping, status=3).stderr


def test_keys_are_grouped_by_what_varies(tmp_path):
    names = [f"{a}{b}" for a in ("an", "bo", "cy", "di", "ed") for b in ("na", "ra", "la", "mi")]
    keys = [f":1:user:{name}:{part}" for name in names for part in ("cart", "profile")]
    keys += [f"order:{i}:items" for i in range(30)] + [f"thumb_{i}x{i}.png" for i in range(5)]
    keys += [f"celery-task-meta-{uuid.UUID(int=7**40 + i * 3**70)}" for i in range(4)]
    keys += ["session:" + "k3x9"[i:] + "abcdefghij0klmnopq1rstuvwxyz" for i in range(3)]
    keys += ["session:" + "qwertyuiopasdfghjklzxcvbnmqwerty"]
    store = read(shelf(tmp_path, dict.fromkeys([*keys, "catalog", "order:latest"], 1)))
    assert patterns(store) == {
        ":1:user:*:cart": 20,
        ":1:user:*:profile": 20,
        "order:*:items": 30,
        "thumb_*x*.png": 5,
        "celery-task-meta-*": 4,
        "session:*": 4,
        "catalog": 1,
        "order:latest": 1,
    }


@pytest.fixture
def carts(tmp_path):
    values = {f"user:{i}:cart": CATALOG[: i % 7] for i in range(300)}
    return shelf(tmp_path, {**values, "catalog": CATALOG[:100], "a*[b]": 1})


def test_the_text_opens_with_keys_and_goes_on_to_what_fills_them(carts):
    text = " ".join(run("pickle", carts).stdout.split())
    parts = ["302 values", "is 300 keys like user:*:cart", "Keys by pattern", "Largest keys"]
    parts += ["What fills the largest pickle, catalog", "What fills all 302 pickles", "$[*].note"]
    places = [text.rindex(part) for part in parts]
    assert places == sorted(places)


def test_every_format_shows_the_patterns(carts):
    assert "user:*:cart" in run("pickle", "--format", "html", carts).stdout
    assert "user:\\*:cart" in run("pickle", "--format", "markdown", carts).stdout
    rows = list(csv.DictReader(io.StringIO(run("pickle", "--format", "csv", carts).stdout)))
    totals = [
        sum(int(r["total_bytes"]) for r in rows if r["by"] == by) for by in ("key", "pattern")
    ]
    assert totals == [read(carts)["bytes"]] * 2


def test_a_limit_keeps_the_largest_and_the_whole(carts):
    everything = read(carts)
    few = json.loads(run("pickle", "--json", "--limit", 3, carts).stdout)
    assert [row["key"] for row in few["pickles"]] == [row["key"] for row in everything["keys"][:3]]
    assert few["stores"][0]["whole"]["bytes"] == everything["whole"]["bytes"]


def test_one_flag_picks_a_key_or_a_pattern(carts):
    assert list(sizes(read(carts, "--key", "a*[b]"))) == ["a*[b]"]
    assert read(carts, "--key", "user:1*")["values"] == 111
    text = run("pickle", carts, "--key", "catalog").stdout
    assert "key catalog" in " ".join(text.split()) and "Largest keys" not in text
    assert "one is 'catalog'" in run("pickle", carts, "--key", "cata", status=3).stderr


def test_a_cap_says_when_it_cut_something(carts):
    cut, whole = (read(carts, "--max-keys", count) for count in (301, 302))
    assert (cut["values"], cut["complete"], warning_ids(cut)) == (301, False, {"partial"})
    assert (whole["complete"], whole["warnings"]) == (True, [])


def test_diff_and_check_take_stores(tmp_path, carts):
    grown = {f"user:{i}:cart": CATALOG[:9] for i in range(300)}
    later = shelf(tmp_path, {**grown, "catalog": CATALOG[:100]}, "later")
    before, after = read(carts), read(later)
    diff = run_json("diff", carts, later)
    assert (diff["before"], diff["after"]) == (before["bytes"], after["bytes"])
    assert "user:*:cart" in run("diff", carts, later).stdout
    row = named(profile(later)["functions"], "user:*:cart")
    assert row["total"] == after["patterns"][0]["bytes"]
    run("check", "--max", f"size={after['bytes']}B", later)
    run("check", "--max", f"size={after['bytes'] - 1}B", later, status=1)
    run("check", "--baseline", carts, "--max", "size=+5%", later, status=1)
    run("check", "--baseline", carts, "--max", "size=+5%", "--key", "catalog", later)


def test_what_repeats_only_between_values_is_no_finding(tmp_path):
    def states():
        return [json.loads('"awaiting payment"') for _ in range(40)]

    apart = shelf(tmp_path, {f"k{i}": states()[:1] for i in range(50)}, "apart")
    assert read(apart)["whole"]["findings"] == []
    within = read(shelf(tmp_path, {f"k{i}": states() for i in range(50)}, "within"))
    shared = read(shelf(tmp_path, {f"k{i}": states()[:1] * 40 for i in range(50)}, "shared"))
    claimed = findings(within["whole"])["repeated-strings"]["saves_bytes"]
    assert claimed == within["bytes"] - shared["bytes"]


def test_a_damaged_value_is_counted_and_named(tmp_path):
    path = shelf(tmp_path, VALUES)
    data = bytearray((tmp_path / "shelf.dat").read_bytes())
    data[11] = 0xFF
    write(tmp_path, data, "shelf.dat")
    store = read(path)
    assert others(store) == {"catalog": "unreadable"} and store["pickles"] == 2
    assert "catalog: byte 11: unknown opcode 0xff" in store["warnings"][0]["message"]


def test_no_value_runs_but_the_one_that_measure_is_trusted_with(tmp_path):
    mark = tmp_path / "created"
    path = shelf(tmp_path, {**VALUES, "trap": Call(open, str(mark), "w")})
    assert "risky-global" in findings(read(path)["whole"])
    assert counts(read(path, "--key", "trap")["anatomies"][0])["str"] == 2
    run("report", path)
    measure = ["measure", "--trust", "--python", sys.executable, path]
    assert "--key picks one" in run(*measure, status=3).stderr
    assert run_json(*measure, "--key", "greeting")["bytes"] == pickled_sizes(4)["greeting"]
    assert not mark.exists()


def test_a_folder_can_have_stores_beside_pickles(tmp_path):
    shelf(tmp_path, VALUES)
    write(tmp_path, pickle.dumps(CATALOG))
    cachelib.FileSystemCache(str(tmp_path / "sessions")).set("a", [1])
    with diskcache.Cache(str(tmp_path / "pages")) as cache:
        cache["a"] = [1]
    result = run_json("pickle", tmp_path)
    kinds = [store["kind"] for store in result["stores"]]
    assert kinds == ["diskcache", "cachelib folder", "shelf (dbm.dumb)"]
    assert len(result["pickles"]) == 6 and not result["warnings"]


@pytest.mark.parametrize("command", ["pickle", "report"])
@pytest.mark.parametrize(
    ("head", "name"),
    [
        (b"SQLite format 3\0" + bytes(range(200)), "this SQLite database cannot be read"),
        (b"\x37\x7f\x06\x82" + bytes(40), "write-ahead log"),
        (bytes(16) + b"\xde\xc0\xef\xbe" + bytes(40), "LMDB"),
        (b"PGDMP\1\x0e\0\4\x08", "PostgreSQL dump"),
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
    ],
)
def test_a_store_that_cannot_be_read_is_named(tmp_path, command, head, name):
    path = write(tmp_path, head)
    message = run(command, path, status=3).stderr
    assert name in message and str(path) in message
