"""Requests of real servers and workers, which these tests start on this machine's loopback."""

import contextlib
import http.client
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from command import BINARY, ROOT, named, run, run_json
from recordings import in_scratch, line_of, record, sample, shares, site, write
from redis_server import redis_server

__all__ = ["in_scratch"]


@pytest.fixture(autouse=True)
def services(in_scratch, tmp_path, monkeypatch):
    for name in ("HOME", "XDG_RUNTIME_DIR"):  # gunicorn makes a socket there
        monkeypatch.setenv(name, str(tmp_path))
    shutil.copytree(ROOT / "tests/data/services", ".", dirs_exist_ok=True)


@contextlib.contextmanager
def recorded(*module, **options):
    command = [BINARY, "record", "-o", "out", "--", sys.executable, "-m", *module]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(90)


def serve(server, paths, at_once=1):
    """The socket listens before the server starts, so no request comes too early."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, descriptor = listener.getsockname()[1], listener.fileno()

        def get(path):
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, 90)) as client:
                client.request("GET", path)
                response = client.getresponse()
                assert response.read() and response.status == (404 if "absent" in path else 200)

        words = server.format(descriptor).split()
        with recorded(*words, pass_fds=[descriptor]), ThreadPoolExecutor(at_once) as clients:
            list(clients.map(get, paths))
    return run_json("out")


def requests_of(result):
    return {row["name"]: row for row in result["profiles"][0]["requests"]}


def counts_of(result):
    return {name: row["count"] for name, row in requests_of(result).items()}


def test_django_under_gunicorn():
    paths = ["/orders/"] * 6 + [f"/price/s{n}/" for n in range(5)] + ["/old/s1/", "/absent/7"]
    result = serve("gunicorn --workers 2 --bind fd://{} shop", paths)
    assert counts_of(result) == {
        "GET /orders/": 6,
        "GET /price/<sku>/": 5,
        "GET /old/<sku>/": 1,
        "GET (no route)": 1,
    }
    orders = requests_of(result)["GET /orders/"]
    assert orders["kind"] == "route" and shares(orders)["database"] > 0.5
    assert site(orders, "query", "# the query", "shop.py")["calls"] == 1200
    assert site(result, "unpickle", "# the cache", "shop.py")["calls"] == 6
    (profile,) = result["profiles"]
    assert profile["start_up"] > 0.05
    assert profile["total"] < 1.5 * sum(row["value"] for row in profile["requests"]) + 0.5
    text = " ".join(run("out").stdout.split())
    assert f"queries a request, from units_of (shop.py:{line_of('# the query', 'shop.py')})" in text
    assert shares(run_json("out", "--request", "start-up")["profiles"][0])["import"] > 0.3


@pytest.mark.parametrize("worker", ["gthread", "gevent"])
def test_flask_with_requests_at_once(worker):
    server = f"gunicorn --worker-class {worker} --bind fd://{{}} small:app"
    paths = [f"/users/{n}" for n in range(12)]
    result = serve(server + " --threads 4" * (worker == "gthread"), paths, at_once=4)
    assert counts_of(result) == {"GET /users/<int:number>": 12}
    (user,) = requests_of(result).values()
    assert user["value"] >= 12 * 0.05 and shares(user)["wait"] > 0.5


def test_an_application_without_a_framework_goes_by_its_paths_less_their_ids():
    paths = ["/v1/a/17?x=1", "/v1/a/9f3e", "/v1/a/550e8400-abcd-41d4-a716-446655440000"]
    paths += ["/post-7", "/post-8", "/2024-01-sales-"]
    result = serve("gunicorn --bind fd://{} small:bare", paths)
    assert counts_of(result) == {"GET /v1/a/<id>": 3, "GET /post-<id>": 2, "GET /<id>-sales-": 1}


@pytest.mark.parametrize("parts", ["--loop asyncio --http h11", "--loop uvloop --http httptools"])
def test_fastapi_under_uvicorn(parts):
    paths = ["/fanout", "/blocking", "/unblocked", "/v1/config/a", "/tenants/x/files/a/b"]
    paths.append("/computing")
    result = serve(f"uvicorn --fd {{}} --no-access-log {parts} gateway:app", paths * 3)
    routes = ["/fanout", "/blocking", "/computing", "/unblocked", "/v1/config/{name}"]
    routes.append("/tenants/{tenant}/files/{name:path}")
    assert counts_of(result) == {f"GET {route}": 3 for route in routes}
    requests = requests_of(result)
    assert requests["GET /fanout"]["value"] >= 0.45
    assert shares(requests["GET /v1/config/{name}"])["deepcopy"] > 0.5
    assert requests["GET /v1/config/{name}"]["copies"] == 30
    (fanout,) = run_json("out", "--request", "/fanout")["profiles"]
    origin = named(fanout["categories"], "wait")["origins"][0]
    assert (origin["name"], origin["site"]["line"]) == (
        "fanout",
        line_of("the await", "gateway.py"),
    )
    findings = result["profiles"][0]["findings"]
    blockers = {row["name"] for row in findings if row["kind"] == "blocking"}
    assert blockers == {"blocking", "computing"}
    (start_up,) = run_json("out", "--request", "start-up")["profiles"]
    assert "blocking" not in {row["kind"] for row in start_up["findings"]}


def test_the_development_servers_and_django_under_asgi():
    write("""
        import asyncio, http.client, shop, small, threading, werkzeug.serving, wsgiref.simple_server
        from django.test import AsyncClient
        for module in (wsgiref.simple_server, werkzeug.serving):
            server = module.make_server("127.0.0.1", 0, small.bare)
            (thread := threading.Thread(target=server.handle_request)).start()
            client = http.client.HTTPConnection("127.0.0.1", server.server_port)
            client.request("GET", "/" + module.__name__)
            client.getresponse().read(), thread.join()
        asyncio.run(AsyncClient().get("/orders/"))
    """)
    result = sample("job.py")
    routes = ["GET /wsgiref.simple_server", "GET /werkzeug.serving", "GET /orders/"]
    assert counts_of(result) == dict.fromkeys(routes, 1)
    assert requests_of(result)["GET /orders/"]["queries"] >= 200


def test_celery_on_redis(tmp_path):
    worker = "celery -A tasks worker --concurrency 2 --without-mingle --without-gossip"
    with redis_server(tmp_path) as port:
        env = {**os.environ, "BROKER": f"redis://127.0.0.1:{port}/0", "C_FORCE_ROOT": "1"}
        with recorded(*worker.split(), env=env):
            run("record", "-o", "client", "--", sys.executable, "tasks.py", env=env)
    sent = site(run_json("client"), "pickle", "# the call", "tasks.py")
    assert sent["calls"] == 4 and sent["bytes"] > 4 * 100_000
    (task,) = requests_of(run_json("out")).values()
    assert (task["name"], task["kind"], task["count"]) == ("tasks.score", "task", 4)
    assert (task["copies"], task["bytes"]) == (12, sent["bytes"])
    assert site(task, "unpickle", "@app.task", "tasks.py")["name"] == "score"
    assert shares(task)["deepcopy"] > 0.3


def test_the_manuals_gate_passes_unchanged_code_and_stops_a_query_in_a_loop():
    write(
        """
        import shop
        from django.test import Client
        def test_orders(): assert Client().get("/orders/").status_code == 200
        def test_price(): assert Client().get("/price/s1/").status_code == 200
        """,
        "test_shop.py",
    )
    tests = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "test_shop.py"]
    fixed = {**os.environ, "FIXED": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    for name in ("main", "again"):
        assert counts_of(sample(*tests, env=fixed)) == {
            "test_shop.py::test_orders": 1,
            "test_shop.py::test_price": 1,
            "GET /orders/": 1,
            "GET /price/<sku>/": 1,
        }
        os.rename("out", name)
    record(*tests, env={**fixed, "FIXED": ""})
    gate = ["check", "--baseline=main", "--max=queries=+0", "--max=copies=+0", "--max=bytes=+10%"]
    assert "Within budget" in run(*gate, "again").stdout
    failed = run(*gate, "out", status=1).stdout
    assert "+199 queries for each GET /orders/" in failed and "units_of" in failed
