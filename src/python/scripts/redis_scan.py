"""Lists the keys and values of a Redis or Valkey for store/scripts.c, with commands that only read.

It runs in the user's Python, and talks through redis-py if that has it, or else through redis-cli.
"""

from __future__ import annotations

import codecs
import importlib
import os
import re
import shutil
import subprocess
import threading
from urllib.parse import parse_qs, unquote, urlsplit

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
        self.url = f"{'unix' if self.is_socket else 'rediss' if self.is_tls else 'redis'}://{rest}"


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
        parts = urlsplit(address.url)
        command = [program, "--csv", *(["--user", address.user] if address.user else [])]
        if address.is_socket:
            command += ["-s", parts.path, "-n", parse_qs(parts.query).get("db", ["0"])[0]]
        else:
            command += ["-h", parts.hostname or "localhost", "-p", str(parts.port or 6379)]
            command += ["-n", parts.path.strip("/") or "0", *(["--tls"] * address.is_tls)]
        secret = {"REDISCLI_AUTH": address.password} if address.password else {}
        self.process: Any = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **secret},
        )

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


def connect(address: Address) -> Library | Program | None:
    for name in "redis", "valkey":
        try:
            module = importlib.import_module(name)
        except ImportError:
            continue
        return Library(module, address)
    program = shutil.which("redis-cli") or shutil.which("valkey-cli")
    return Program(program, address) if program else None


class Scan:
    def __init__(self, out: Records, client: Library | Program) -> None:
        self.out, self.client = out, client
        self.refused: list[Exception] = []
        self.first_pages: dict[bytes, list[bytes]] = {}

    def need(self, *command: bytes | str | int) -> list[bytes]:
        (reply,) = self.client.ask([command])
        if isinstance(reply, Exception):
            raise reply
        return reply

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

    def run(self, pattern: str) -> None:
        (expected,) = self.need("DBSIZE")
        self.client.ask([("CLIENT", "NO-TOUCH", "ON")])  # so that it evicts as before, from 7.2 on
        self.out.add("kind", "Redis database")
        match = server_pattern(pattern)
        cursor = b"0"
        seen: set[bytes] = set()
        while True:
            cursor, *page = self.need("SCAN", cursor, "MATCH", match, "COUNT", SCANNED_KEYS)
            keys = sorted(set(page) - seen)  # SCAN may give a key twice
            seen.update(keys)
            others = self.strings(keys)
            for start in range(0, len(others), BATCH_COLLECTIONS):
                self.collections(others[start : start + BATCH_COLLECTIONS])
            self.out.add("progress", len(seen), int(expected) if match == b"*" else 0)
            self.out.flush()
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
    parsed = Address(address)
    try:
        client = connect(parsed)
        if client:
            Scan(out, client).run(pattern)
    except Exception as error:
        message = str(error).replace(parsed.password, "***") if parsed.password else str(error)
        raise ValueError(f"cannot read this Redis server: {message}") from None
    if not client:
        out.add(
            "missing",
            "reading Redis needs a client: run `pip install redis`, give --python a Python that "
            "has it, or install redis-cli",
        )
