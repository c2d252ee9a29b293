"""Lists the keys and values of a Redis or Valkey for store/scripts.c, with commands that only read.

It runs in the user's Python, and talks through redis-py if that has it, or else through redis-cli.
"""

from __future__ import annotations

import codecs
import copy
import importlib
import os
import re
import shutil
import subprocess
import threading
from urllib.parse import parse_qsl, unquote, urlsplit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Union

    from hotpickle_records import Records

    Command = tuple[Union[bytes, str, int], ...]
    Reply = Union[list[bytes], Exception]  # flat; nothing for a nil

# The server answers nobody else during a command, so each is kept small.
SCANNED_KEYS = 500
PAGE_MEMBERS = 100
BATCH_COLLECTIONS = 50
BATCH_BYTES = 4 << 20
TIMEOUT_SECONDS = 30

# What an address says to redis-py, as redis-cli's options.
TLS_OPTIONS = {
    "ssl_ca_certs": "--cacert",
    "ssl_ca_path": "--cacertdir",
    "ssl_certfile": "--cert",
    "ssl_keyfile": "--key",
}


class Address:
    """Splits off the password first, so that no parser's message can quote it."""

    def __init__(self, address: str) -> None:
        scheme, _, rest = address.partition("://")
        rest, *given = re.split(r"[?&]password=([^&]*)", rest)
        rest += "".join(given[1::2]) if "?" in rest else "".join(given[1::2]).replace("&", "?", 1)
        login, _, rest = rest.rpartition("@")
        user, has_colon, password = login.partition(":")
        if not has_colon:  # as redis-cli reads it
            user, password = "", user
        self.user = unquote(user)
        self.password = unquote(given[0] if given else password) or os.environ.get(
            "REDISCLI_AUTH", ""
        )
        self.is_socket = scheme in ("unix", "redis+socket")
        self.is_tls = scheme in ("rediss", "valkeys")
        rest = re.sub(r"(?<=ssl_cert_reqs=)CERT_(\w+)", lambda celery: celery[1].lower(), rest)
        self.url = f"{'unix' if self.is_socket else 'rediss' if self.is_tls else 'redis'}://{rest}"

    def of_node(self, host: str, port: str) -> Address:
        """The same login at another node of a cluster. An empty host is this one."""
        node, parts = copy.copy(self), urlsplit(self.url)
        host = host or parts.hostname or "localhost"
        parts = parts._replace(netloc=f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        node.url = (parts._replace(scheme="redis", path="") if self.is_socket else parts).geturl()
        node.is_socket = False
        return node

    def explain(self, error: Exception) -> str:
        message = str(error)
        if self.password:
            message = re.sub(rf"(?<![a-z]){re.escape(self.password)}(?![a-z])", "***", message)
        if message.startswith("Port "):  # urllib quotes it, and it may be part of a password
            return "its port is no number; in a password, write ? as %3F and & as %26"
        if "certificate verify failed" in message:
            return f"{message} (to trust its authority, add ?ssl_ca_certs=FILE)"
        if not self.is_tls and re.search("reset by peer|closed|I/O error", message):
            return f"{message} (if it uses TLS, give rediss://)"
        return message


def flat(reply: Any) -> Iterator[bytes]:
    if isinstance(reply, list):
        for part in reply:
            yield from flat(part)
    else:
        yield reply if isinstance(reply, bytes) else b"" if reply is None else str(reply).encode()


class Library:
    def __init__(self, module: Any, address: Address) -> None:
        self.refusal = module.ResponseError
        pool = module.ConnectionPool.from_url(
            address.url,
            username=address.user or None,
            password=address.password or None,
            socket_timeout=TIMEOUT_SECONDS,
            **({"protocol": 2} if module.VERSION >= (5,) else {}),
        )
        self.connection = pool.make_connection()

    def ask(self, commands: list[Command]) -> list[Reply]:
        self.connection.send_packed_command(self.connection.pack_commands(commands))
        return [self.reply() for _ in commands]

    def reply(self) -> Reply:
        try:
            return list(flat(self.connection.read_response()))
        except self.refusal as error:
            return Exception(str(error))


class Program:
    """redis-cli, which takes a command on each line and answers with a line of CSV."""

    def __init__(self, program: str, address: Address) -> None:
        command = [program, "--csv", *self.options(address)]
        secret = {"REDISCLI_AUTH": address.password} if address.password else {}
        self.process: Any = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **secret},
        )

    @staticmethod
    def options(address: Address) -> Iterator[str]:
        parts = urlsplit(address.url)
        query, host = dict(parse_qsl(parts.query)), parts.hostname or "localhost"
        if address.user:
            yield from ("--user", address.user)
        if address.is_socket:
            yield from ("-s", parts.path, "-n", query.get("db", "0"))
            return
        yield from ("-h", host, "-p", str(parts.port or 6379))
        yield from ("-n", query.get("db") or parts.path.strip("/") or "0")
        if address.is_tls:
            yield from ("--tls", "--sni", host)
            yield from ["--insecure"] * (query.get("ssl_cert_reqs") == "none")
            for name in TLS_OPTIONS.keys() & query.keys():
                yield from (TLS_OPTIONS[name], query[name])

    def write(self, commands: list[Command]) -> None:
        for command in commands:
            words = (word if isinstance(word, bytes) else str(word).encode() for word in command)
            escaped = (
                re.sub(rb"[^\w:.*-]", lambda c: b"\\x%02x" % c[0][0], word) for word in words
            )
            self.process.stdin.write(b'"' + b'" "'.join(escaped) + b'"\n')
        self.process.stdin.flush()

    def ask(self, commands: list[Command]) -> list[Reply]:
        threading.Thread(target=self.write, args=(commands,), daemon=True).start()
        return [self.reply() for _ in commands]

    def reply(self) -> Reply:
        line = (self.process.stdout.readline() or b"redis-cli has stopped").rstrip(b"\n")
        if not re.match(rb'"|-?\d|NULL|NIL|ERROR,|$', line):
            raise ConnectionError(line.decode(errors="replace"))
        found = re.findall(rb'"([^"\\]*(?:\\.[^"\\]*)*)"|(-?\d+)|NULL|NIL', line)
        fields = [number or codecs.escape_decode(string)[0] for string, number in found]
        return (
            Exception(fields[0].decode(errors="replace")) if line.startswith(b"ERROR") else fields
        )


class NoClient(Exception):
    pass


def connect(address: Address) -> Library | Program:
    for name in "redis", "valkey":
        try:
            module = importlib.import_module(name)
        except ImportError:
            continue
        return Library(module, address)
    program = shutil.which("redis-cli") or shutil.which("valkey-cli")
    if not program:
        raise NoClient
    return Program(program, address)


def need(client: Library | Program, *command: bytes | str | int) -> list[bytes]:
    (reply,) = client.ask([command])
    if isinstance(reply, Exception):
        raise reply
    if not reply:
        raise ConnectionError("it closed the connection")
    return reply


def primaries(slots: list[bytes]) -> list[tuple[str, str]]:
    """From CLUSTER SLOTS, where each range's first and last slot are followed by its primary."""
    words = b" ".join(slots).decode(errors="replace")
    found = re.findall(r"(?<!\S)\d+ \d+ ([\w.:-]*) (\d+) [0-9a-f]{40}\b", words)
    if not found:
        raise ValueError("it names no nodes")
    return sorted(set(found))


def find_nodes(out: Records, address: Address) -> list[Library | Program]:
    """Those whose keys make up the database. Says what kind it is."""
    client = connect(address)
    # Any user may say HELLO, from Redis 6 on. Without a login, DBSIZE has the clearer refusal.
    _, hello = client.ask([("DBSIZE",), ("HELLO", 2)])
    is_old = isinstance(hello, Exception)
    facts = {} if isinstance(hello, Exception) else dict(zip(hello[::2], hello[1::2]))
    name = "Valkey" if facts.get(b"server") == b"valkey" else "Redis"
    if facts.get(b"mode") == b"sentinel":
        raise ValueError("it is a Sentinel, which has no keys; give the server that it watches")
    is_cluster = facts.get(b"mode") == b"cluster" or (
        is_old and not isinstance(client.ask([("CLUSTER", "SLOTS")])[0], Exception)
    )
    if not is_cluster:
        out.add("kind", f"{name} database")
        return [client]
    try:
        places = primaries(need(client, "CLUSTER", "SLOTS"))
        nodes = [connect(address.of_node(*place)) for place in places]
        for node in nodes:
            need(node, "DBSIZE")
    except Exception as error:
        client.ask([("READONLY",)])  # or a replica refuses its keys
        out.add("kind", f"one node of a {name} Cluster")
        cause = address.explain(error)
        out.add("warning", "partial", f"only this node of the cluster was read, since {cause}")
        return [client]
    out.add("kind", f"{name} Cluster")
    return nodes


class Scan:
    def __init__(self, out: Records, client: Library | Program) -> None:
        self.out, self.client = out, client
        self.refused: list[Exception] = []
        self.first_pages: dict[bytes, list[bytes]] = {}

    def each(self, commands: list[Command]) -> list[list[bytes]]:
        """A key can expire or change its type meanwhile, and is then left out."""
        replies = self.client.ask(commands) if commands else []
        self.refused += [
            r for r in replies if isinstance(r, Exception) and "WRONGTYPE" not in str(r)
        ][:1]
        return [[] if isinstance(reply, Exception) else reply for reply in replies]

    def send_strings(self, keys: list[bytes]) -> None:
        # One MGET is several times as fast, but a cluster refuses keys of different slots.
        (values,) = self.client.ask([("MGET", *keys)])
        if isinstance(values, Exception):
            values = [b"".join(reply) for reply in self.each([("GET", key) for key in keys])]
        for key, value in zip(keys, values):
            if value:
                self.out.add("value", key, b"", value)

    def strings(self, keys: list[bytes]) -> list[bytes]:
        """Sends those that are strings, and returns the others."""
        batch: list[bytes] = []
        others, size = [], 0
        for key, length in zip(keys, self.each([("STRLEN", key) for key in keys])):
            if not length:
                others.append(key)
                continue
            if batch and size + int(length[0]) > BATCH_BYTES:
                self.send_strings(batch)
                batch, size = [], 0
            batch.append(key)
            size += int(length[0])
        if batch:
            self.send_strings(batch)
        return others

    def scanned(self, command: str, key: bytes) -> Iterator[list[bytes]]:
        cursor = b"0"
        while True:
            asked: Command = (command, key, cursor, "COUNT", PAGE_MEMBERS)
            cursor, *page = self.first_pages.pop(key, None) or self.each([asked])[0] or [b"0"]
            yield page
            if cursor == b"0":
                return

    def of_hash(self, key: bytes) -> Iterator[tuple[bytes, bytes]]:
        seen: set[bytes] = set()
        for page in self.scanned("HSCAN", key):
            fields = dict(zip(page[::2], page[1::2]))
            call = re.match(rb"[\w.]+(?=\()", fields.get(b"description", b""))  # of an RQ job
            for name in sorted(fields.keys() - seen):
                yield b"data:" + call[0] if call and name == b"data" else name, fields[name]
            seen.update(fields)

    def of_set(
        self, key: bytes, command: str = "SSCAN", step: int = 1
    ) -> Iterator[tuple[bytes, bytes]]:
        members = (member for page in self.scanned(command, key) for member in page[::step])
        return ((b"%d" % place, member) for place, member in enumerate(members))

    def of_zset(self, key: bytes) -> Iterator[tuple[bytes, bytes]]:
        return self.of_set(key, "ZSCAN", 2)

    def of_list(self, key: bytes) -> Iterator[tuple[bytes, bytes]]:
        """A queue's messages can be large, so the first pages are short."""
        start, count = 0, 1
        while page := self.each([("LRANGE", key, start, start + count - 1)])[0]:
            yield from ((b"%d" % place, item) for place, item in enumerate(page, start))
            start += len(page)
            count = max(
                1, min(4 * count, 10 * PAGE_MEMBERS, BATCH_BYTES // (max(map(len, page)) + 1))
            )

    def of_stream(self, key: bytes) -> Iterator[tuple[bytes, bytes]]:
        start = b"-"
        while page := self.each([("XRANGE", key, start, "+", "COUNT", PAGE_MEMBERS)])[0]:
            words = iter(page)
            for word in words:
                if re.fullmatch(rb"\d+-\d+", word):
                    entry = word
                else:
                    yield entry + b":" + word, next(words, b"")
            time, number = entry.split(b"-")
            start = b"%s-%d" % (time, int(number) + 1)

    def collections(self, keys: list[bytes]) -> None:
        kinds = [b"".join(reply) for reply in self.each([("TYPE", key) for key in keys])]
        # Most hashes fit one page, and a job queue has many, so they are asked for together.
        hashes = [key for key, kind in zip(keys, kinds) if kind == b"hash"]
        pages = self.each([("HSCAN", key, 0, "COUNT", PAGE_MEMBERS) for key in hashes])
        self.first_pages = dict(zip(hashes, pages))
        for key, kind in zip(keys, kinds):
            members = getattr(self, "of_" + kind.decode(errors="replace"), None)
            for member, value in members(key) if members else ():
                self.out.add("value", key, member or b"''", value)

    def run(self, match: bytes) -> Iterator[int]:
        """Gives the number of keys in each batch, once that is sent."""
        self.client.ask([("CLIENT", "NO-TOUCH", "ON")])  # so that it evicts as before, from 7.2 on
        cursor = b"0"
        seen: set[bytes] = set()
        while True:
            cursor, *page = need(self.client, "SCAN", cursor, "MATCH", match, "COUNT", SCANNED_KEYS)
            keys = sorted(set(page) - seen)  # SCAN may give a key twice
            seen.update(keys)
            others = self.strings(keys)
            for start in range(0, len(others), BATCH_COLLECTIONS):
                self.collections(others[start : start + BATCH_COLLECTIONS])
            yield len(keys)
            if cursor == b"0":
                break
        if self.refused:
            self.out.add("warning", "partial", f"the server refused some keys: {self.refused[0]}")


def server_pattern(pattern: str) -> bytes:
    """One that lets through at least the keys that fit. Only `*` is special in ours."""
    start, *rest = re.split(r"[\[\\]", pattern)
    widened = "*" if "|" in pattern else start + "*" * bool(rest)
    return os.fsencode(widened.replace("?", "\\?"))


def scan(out: Records, address: str, pattern: str) -> None:
    parsed, match = Address(address), server_pattern(pattern)
    try:
        nodes = find_nodes(out, parsed)
        done, expected = 0, sum(int(need(node, "DBSIZE")[0]) for node in nodes)
        for node in nodes:
            for count in Scan(out, node).run(match):
                done += count
                out.add("progress", done, expected if match == b"*" else 0)
                out.flush()
    except NoClient:
        out.add(
            "missing",
            "reading Redis needs a client: run `pip install redis`, give --python a Python that "
            "has it, or install redis-cli",
        )
    except Exception as error:
        raise ValueError(f"cannot read this Redis server: {parsed.explain(error)}") from None
