"""Cases that do something for each call which needs doing only once."""

# mypy: allow-subclassing-any

from __future__ import annotations

import collections
import functools
import http.server
import importlib.metadata
import inspect
import io
import logging
import multiprocessing
import pickle
import ssl
import sys
import typing
from typing import Any, Callable

from fixes.case import Pair, case, records
from fixes.libraries import pydantic_item


def kept_or_not(make: Callable[[], Any], use: Callable[[Any], object], times: int) -> Pair:
    def fixed() -> object:
        kept = make()
        return [use(kept) for _ in range(times)]

    return lambda: [use(make()) for _ in range(times)], fixed


def price(item: str, count: int = 1, *, discount: float | None = None) -> float:
    return len(item) * count * (discount or 1)


@case
def keep_boto_client() -> Pair:
    import boto3

    session = boto3.Session("none", "none", region_name="eu-west-1")

    def make() -> Any:
        return session.client("sqs")

    return kept_or_not(make, lambda client: client.meta.endpoint_url, 30)


@case
def keep_http_client() -> Pair:
    import httpx

    def build(client: Any) -> object:
        return client.build_request("GET", "https://shop.example/orders").headers

    return kept_or_not(lambda: httpx.Client(trust_env=False), build, 10)


@case
def keep_ssl_context() -> Pair:
    import certifi

    def make() -> ssl.SSLContext:
        return ssl.create_default_context(cafile=certifi.where())

    return kept_or_not(make, lambda context: context.cert_store_stats(), 10)


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")


@case
def requests_session() -> Pair:
    import requests

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True).start()
    url, session = f"http://127.0.0.1:{server.server_port}/", requests.Session()
    direct = {"http": "", "all": ""}
    return (
        lambda: [requests.get(url, proxies=direct, timeout=5).text for _ in range(200)],
        lambda: [session.get(url, proxies=direct, timeout=5).text for _ in range(200)],
    )


@case
def keep_type_hints() -> Pair:
    def fixed() -> object:
        hints_of = functools.cache(typing.get_type_hints)
        return [hints_of(price)["count"] for _ in range(2000)]

    return lambda: [typing.get_type_hints(price)["count"] for _ in range(2000)], fixed


@case
def keep_signature() -> Pair:
    def make() -> inspect.Signature:
        return inspect.signature(price)

    return kept_or_not(make, lambda kept: kept.bind("a").args, 3000)


@case
def read_frame() -> Pair:
    def slow() -> str:
        return inspect.stack()[1].filename

    def fixed() -> str:
        return sys._getframe(1).f_code.co_filename

    return lambda: [slow() for _ in range(300)], lambda: [fixed() for _ in range(300)]


@case
def keep_entry_points() -> Pair:
    return kept_or_not(lambda: importlib.metadata.entry_points(group="console_scripts"), len, 20)


@case
def define_class_once() -> Pair:
    def make() -> Any:
        return collections.namedtuple("Point", "x y")

    return kept_or_not(make, lambda point: point(1, 2), 1000)


@case
def log_less() -> Pair:
    log = logging.Logger("orders")
    log.addHandler(logging.StreamHandler(io.StringIO()))
    items = records(10_000)

    def slow() -> object:
        kept = []
        for item in items:
            if item["id"] % 2:
                log.warning("skipped item %s", item["id"])
            else:
                kept.append(item)
        return kept

    def fixed() -> object:
        kept = [item for item in items if not item["id"] % 2]
        log.warning("skipped %s items", len(items) - len(kept))
        return kept

    return slow, fixed


@case
def keep_template() -> Pair:
    import jinja2

    text = "{% for item in items %}{{ item.name }}: {{ item.price }}\n{% endfor %}"

    def make() -> Any:
        return jinja2.Template(text)

    return kept_or_not(make, lambda kept: kept.render(items=records(5)), 200)


@case
def keep_validator() -> Pair:
    import jsonschema

    schema = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}

    def fixed() -> object:
        validator = jsonschema.validators.validator_for(schema)(schema)
        return [validator.validate(item) for item in records(300)]

    return lambda: [jsonschema.validate(item, schema) for item in records(300)], fixed


@case
def keep_pool() -> Pair:
    context = multiprocessing.get_context("fork")

    def rounds(count: int) -> list[list[int]]:
        with context.Pool(2) as pool:
            return [pool.map(abs, range(100)) for _ in range(count)]

    return lambda: [rounds(1)[0] for _ in range(20)], lambda: rounds(20)


@case
def keep_adapter() -> Pair:
    import pydantic

    def make() -> Any:
        return pydantic.TypeAdapter(dict[str, list[int]])

    return kept_or_not(make, lambda adapter: adapter.validate_python({"a": ["1"]}), 1000)


@case
def keep_schema() -> Pair:
    import pydantic

    item = pydantic_item(pydantic.BaseModel)
    return kept_or_not(item.model_json_schema, lambda schema: schema["required"], 200)


@case
def dill_to_cloudpickle() -> Pair:
    import cloudpickle
    import dill

    task = (lambda item: item["price"], records(5000))
    return (
        lambda: pickle.loads(dill.dumps(task))[1],
        lambda: pickle.loads(cloudpickle.dumps(task))[1],
    )
