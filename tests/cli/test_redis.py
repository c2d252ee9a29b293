"""A live Redis, filled by real producers, and read through redis-py and through redis-cli."""

import contextlib
import os
import pickle
import pty
import shutil
import subprocess
import sys
import time

import cachelib
import pytest
import redis
import rq
from command import BINARY, run, run_json, warning_ids
from redis_server import free_port, redis_server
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
)

SMALL = pickle.dumps([1], 4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("redis")


@pytest.fixture(scope="module")
def port(folder):
    with redis_server(folder) as port:
        yield port


@pytest.fixture
def server(port):
    with redis.Redis("127.0.0.1", port) as client:
        client.flushall()
        yield client


@pytest.fixture
def url(port, server):
    return f"redis://127.0.0.1:{port}/0"


@pytest.fixture(scope="module")
def bare_python(folder):
    """A Python without site-packages, and so without redis-py."""
    path = folder / "python"
    path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    path.chmod(0o755)
    return path


@pytest.fixture(params=["redis-py", "redis-cli"])
def client(request, bare_python):
    return "--python", sys.executable if request.param == "redis-py" else bare_python


def test_django_and_cachelib(tmp_path, url, server, client):
    produce(tmp_path, DJANGO_CACHE, "redis.RedisCache", url)
    cachelib.RedisCache(server, key_prefix="flask:").set_many(VALUES)
    store = read(url, *client)
    assert sizes(store) == {**pickled_sizes(5, ":1:"), **pickled_sizes(5, "flask:")}
    assert others(store) == {":1:visits": "number"}


def test_celery_messages_are_named_by_task(tmp_path, url):
    program = """
        import celery
        app = celery.Celery(broker=sys.argv[1], backend=sys.argv[1])
        app.conf.update(task_serializer="pickle", result_serializer="pickle")
        for size in 400, 1, 2:
            app.send_task("shop.reindex", [VALUES["catalog"][:size]], ignore_result=True)
        app.backend.store_result(celery.uuid(), VALUES["recent"], "SUCCESS")
        app.backend.store_result(celery.uuid(), None, "SUCCESS")
    """
    produce(tmp_path, program, url)
    store = read(url, "--python", sys.executable)
    assert_catalog_leads(store)
    assert {"celery[shop.reindex:*]": 3, "celery-task-meta-*": 2}.items() <= patterns(store).items()
    assert read(url, "--key", "celery")["pickles"] == 3
    assert read(url, "--key", store["keys"][0]["key"])["pickles"] == 1


def test_rq_jobs_and_their_results(url, server, client):
    queue = rq.Queue(connection=server)
    for size in 400, 2:
        queue.enqueue("copy.deepcopy", CATALOG[:size])
    rq.Queue(connection=server, is_async=False).enqueue("copy.copy", CATALOG[:50])
    store = read(url, *client)
    assert_catalog_leads(store)
    assert patterns(store)["rq:job:*[data:copy.deepcopy]"] == 2
    (result,) = (row for row in store["keys"] if row["key"].endswith(":return_value]"))
    assert result["bytes"] == len(pickle.dumps(CATALOG[:50], 5))
    assert sum(key.startswith("rq:job:") for key in others(store)) == 3


def test_every_type_is_read_across_pages_and_only_read(url, server, client):
    members = [pickle.dumps([i], 4) for i in range(1000, 1300)]
    server.mset({f"user:{i}:cart": SMALL for i in range(1500)})
    server.set(b'odd \xff"\n', SMALL)
    server.rpush("list", *members)
    server.sadd("set", *members)
    server.zadd("zset", dict.fromkeys(members, 1.5))
    server.hset("hash", mapping={**dict(enumerate(members)), "a": "text", "b": "more"})
    for member in members[:120]:
        server.xadd("stream", {"v": member})
    server.config_resetstat()
    store = read(url, *client)
    used = {name.removeprefix("cmdstat_") for name in server.info("commandstats")}
    assert patterns(store) == {
        "user:*:cart": 1500,
        **{f"{kind}[*]": 300 for kind in ("list", "set", "zset", "hash")},
        "stream[*-*:v]": 120,
        "hash[...]": 1,
        'odd \\xff"\\x0a': 1,
    }
    assert used <= {
        *(
            "scan",
            "type",
            "strlen",
            "mget",
            "lrange",
            "sscan",
            "zscan",
            "hscan",
            "xrange",
            "dbsize",
        ),
        *(
            "config|resetstat",
            "client|no-touch",
            "client|setinfo",
            "command|docs",
            "command",
            "hello",
        ),
    }


def test_a_pattern_and_a_cap_spare_the_server(url, server):
    server.mset({f"{kind}:{i}": SMALL for kind in ("a?", "ab") for i in range(2000)})
    server.config_resetstat()
    assert patterns(read(url, "--key", "a?:1*")) == {"a?:*": 1111}
    assert server.info("commandstats")["cmdstat_strlen"]["calls"] == 1111
    capped = read(url, "--max-keys", 100)
    assert (capped["values"], warning_ids(capped)) == (100, {"partial"})


def test_a_socket_another_database_and_an_empty_one(folder, port, url, client):
    redis.Redis("127.0.0.1", port, db=3).set("key", SMALL)
    assert list(sizes(read(f"unix://{folder}/socket?db=3", *client))) == ["key"]
    assert list(sizes(read(url[:-1] + "3", *client))) == ["key"]
    assert "It is empty" in run("pickle", url, *client).stdout


def test_diff_and_check_take_servers(port, url, server, bare_python):
    quick = "--python", bare_python
    server.set("a", SMALL)
    redis.Redis("127.0.0.1", port, db=1).mset({"a": SMALL, "b": SMALL})
    assert run_json("diff", *quick, url, url[:-1] + "1")["after"] == 2 * len(SMALL)
    title = " ".join(run("diff", *quick, url, url[:-1] + "1").stdout.split())
    assert f"{url} against {url[:-1]}1" in title
    run("check", *quick, "--baseline", url, "--max", "size=+50%", url[:-1] + "1", status=1)


def test_the_password_is_never_shown(port, server, client):
    server.set("a", SMALL)
    server.execute_command("ACL", "SETUSER", "ann", "on", ">s3cr/t@#1", "~*", "+@read")
    host = f"127.0.0.1:{port}/0"
    right = [f"redis://ann:s3cr/t@#1@{host}", f"redis://ann:s3cr%2Ft%40%231@{host}"]
    right += [f"redis://ann:@{host}?password=s3cr%2Ft%40%231"]
    wrong = [f"redis://ann:s3cr-wrong@{host}", f"redis://:s3cr@127.0.0.1:{free_port()}/0"]
    wrong += ["redis://:s3cr@127.0.0.1:port/0", "postgresql://ann:s3cr@127.0.0.1/shop"]
    runs = [(["pickle", address], 0) for address in right[1:]]
    runs += [(["pickle", address], 3) for address in wrong]
    runs += [(["pickle", "--format", "html", right[0]], 0), (["diff", "--json", *right[:2]], 0)]
    runs += [(["check", "--max", "size=+1%", "--baseline", wrong[1], right[0]], 3)]
    for arguments, status in runs:
        done = run(*arguments, *client, status=status)
        assert "s3cr" not in done.stdout + done.stderr
        assert not status or ":***@127.0.0.1" in done.stderr


@pytest.mark.parametrize("password", ["s3crpassword=s3cr", "s3cr&password=s3cr"])
def test_a_password_that_looks_like_a_query_is_hidden_too(port, client, password):
    done = run("pickle", f"redis://ann:{password}@127.0.0.1:{port}/0", *client, status=3)
    assert "redis://ann:***" in done.stderr and "s3cr" not in done.stderr


def test_addresses_that_differ_only_in_what_is_hidden_stay_apart(port, server, bare_python):
    server.execute_command("ACL", "SETUSER", "bo", "on", ">secret", "~*", "+@all")
    server.set("a", SMALL)
    urls = [f"redis://bo:@127.0.0.1:{port}?password=secret&db={db}" for db in (0, 1)]
    redis.Redis("127.0.0.1", port, db=1).mset({"a": SMALL, "b": SMALL})
    diff = run_json("diff", "--python", bare_python, *urls)
    assert (diff["before"], diff["after"]) == (len(SMALL), 2 * len(SMALL))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Three nodes, with 60 keys and a user who may only read."""
    with contextlib.ExitStack() as stack:
        ports, buses = [], [free_port() for _ in range(3)]
        for bus in buses:
            options = "--cluster-enabled", "yes", "--cluster-port", bus
            ports += [stack.enter_context(redis_server(tmp_path_factory.mktemp("node"), *options))]
        nodes = [redis.Redis("127.0.0.1", port) for port in ports]
        for i, node in enumerate(nodes):
            node.execute_command("ACL", "SETUSER", "ann", "on", ">secret", "~*", "+@read")
            node.execute_command("CLUSTER ADDSLOTS", *range(i * 5462, min(i * 5462 + 5462, 16384)))
            for port, bus in zip(ports[:i], buses):
                node.execute_command("CLUSTER MEET", "127.0.0.1", port, bus)
        while any(node.execute_command("CLUSTER INFO")["cluster_state"] != "ok" for node in nodes):
            time.sleep(0.05)
        with redis.RedisCluster("127.0.0.1", ports[0]) as everywhere:
            for i in range(60):
                everywhere.set(f"user:{i}", SMALL)
        yield ports[0], nodes[0].dbsize()


def test_a_cluster_is_read_whole_or_says_that_it_was_not(cluster, client):
    port, own_keys = cluster
    whole = read(f"redis://127.0.0.1:{port}", *client)
    assert (whole["kind"], whole["pickles"], whole["warnings"]) == ("Redis Cluster", 60, [])
    part = read(f"redis://ann:secret@127.0.0.1:{port}", *client)
    assert (part["kind"], part["pickles"]) == ("one node of a Redis Cluster", own_keys)
    assert "cluster|slots" in part["warnings"][0]["message"] and own_keys < 60


def test_tls_with_an_authority_of_one_s_own(tmp_path, client):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    request = "openssl req -x509 -nodes -keyout key -out cert -subj /CN=localhost -newkey ec"
    request += " -pkeyopt ec_paramgen_curve:prime256v1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(request.split(), cwd=tmp_path, capture_output=True, check=True)
    options = f"--tls-port {(port := free_port())} --tls-cert-file cert --tls-key-file key"
    with redis_server(tmp_path, *options.split(), "--tls-auth-clients", "no") as plain:
        redis.Redis("127.0.0.1", plain).set("a", SMALL)
        url = f"rediss://127.0.0.1:{port}/0"
        for query in f"ssl_ca_certs={tmp_path}/cert", "ssl_cert_reqs=CERT_NONE":
            assert list(sizes(read(f"{url}?{query}", *client))) == ["a"]
        assert "?ssl_ca_certs=FILE" in run("pickle", url, *client, status=3).stderr
        mistaken = run("pickle", url.replace("rediss", "redis"), *client, status=3)
        assert "give rediss://" in mistaken.stderr


def test_without_a_client_it_says_what_to_install(url, bare_python):
    done = run("pickle", url, "--python", bare_python, env={"PATH": ""}, status=None)
    # The system's own Python is tried too, and may have redis-py.
    assert "It is empty" in done.stdout or "pip install redis" in done.stderr


def test_progress_counts_keys_on_a_terminal(url, server, folder):
    server.mset({f"k{i}": SMALL for i in range(700)})
    slow = folder / "slow-python"
    slow.write_text(f'#!/bin/sh\n"{sys.executable}" "$@" && exec sleep 20\n')
    slow.chmod(0o755)
    ours, theirs = pty.openpty()
    command = [BINARY, "pickle", url, "--python", slow]
    with subprocess.Popen(command, stdin=theirs, stderr=theirs, start_new_session=True) as process:
        os.close(theirs)
        shown = b""
        try:
            while b"reading 700 of 700 keys" not in shown:
                shown += os.read(ours, 4096)
        finally:
            os.killpg(process.pid, 9)
            os.close(ours)


def test_a_snapshot_is_named(folder, server):
    server.set("a", SMALL)
    server.save()
    snapshot = shutil.move(folder / "dump.rdb", folder / "saved")
    assert "snapshot (RDB)" in run("pickle", snapshot, status=3).stderr


def test_nothing_is_imported_from_the_current_directory(tmp_path, url):
    (tmp_path / "redis.py").write_text("open('created', 'w')")
    run("pickle", url, cwd=tmp_path)
    assert not (tmp_path / "created").exists()
