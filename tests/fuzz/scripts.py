"""Fuzz what Python parses of a store, by mutating seeds: scripts.py TARGET BINARY SECONDS PREFIX

A script may refuse its input with a ValueError, and must end. A failing input is saved at PREFIX.
"""

from __future__ import annotations

import contextlib
import importlib.util
import io
import random
import signal
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest import mock

import store_seeds

SCRIPTS = Path(__file__).resolve().parents[2] / "src" / "python" / "scripts"
HANG_SECONDS = 20


def load(name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, SCRIPTS / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


databases, redis_scan, records = map(load, ("databases", "redis_scan", "records"))


def call(function: object, **arguments: str) -> None:
    """Only a refusal in the script's own words will do, not one that a library lets slip."""
    try:
        records.run(function, len, arguments)
    except ValueError as error:
        if not str(error).startswith(("this ", "cannot read this ")):
            raise


def sqlite(data: bytes, folder: Path, binary: str) -> None:
    (folder / "db").write_bytes(data)
    call(databases.sqlite, path=str(folder / "db"))


def shelf_index(data: bytes, folder: Path, binary: str) -> None:
    (folder / "shelf.dir").write_bytes(data)
    call(databases.dumb, path=str(folder / "shelf.dat"))


def redis_replies(data: bytes, folder: Path, binary: str) -> None:
    """Nothing connects: every node's client reads the same replies."""
    client = redis_scan.Program.__new__(redis_scan.Program)
    client.process = SimpleNamespace(stdout=io.BytesIO(data))
    client.ask = lambda commands: [client.reply() for _ in commands]
    with mock.patch.object(redis_scan, "connect", lambda address: client):
        call(redis_scan.scan, address="redis://127.0.0.1", pattern="*")


def password(data: bytes, folder: Path, binary: str) -> None:
    """The command refuses this scheme before it connects, and shows the address."""
    secret = "s3cr" + data.decode("latin-1").replace("\0", "") + "s3cr"
    for address in f"none://ann:{secret}@host/0", f"none://host/0?password={secret}":
        done = subprocess.run([binary, "pickle", address], capture_output=True, cwd=folder)
        assert done.returncode == 3 and b"s3cr" not in done.stdout + done.stderr, done.stderr


TARGETS = {
    "sqlite": (sqlite, store_seeds.databases),
    "shelf-index": (shelf_index, store_seeds.shelf_indexes),
    "redis-replies": (redis_replies, store_seeds.replies),
    "password": (password, store_seeds.passwords),
}


def mutate(seeds: list[bytes], chance: random.Random) -> bytes:
    """Most changes keep the length, since a database's pages have fixed places."""
    data = bytearray(chance.choice(seeds))
    for _ in range(chance.choice([1, 1, 2, 4, 16])):
        at, other = chance.randrange(len(data) + 1), chance.choice(seeds)
        piece = other[(start := chance.randrange(len(other))) : start + chance.randrange(1, 12)]
        piece = chance.choice([piece, chance.randbytes(1), bytes([chance.randrange(32, 127)])])
        data[at : at + (len(piece) if chance.random() < 0.8 else chance.randrange(9))] = piece
    return bytes(data)


def main(name: str, binary: str, seconds: str, prefix: str) -> None:
    target, make_seeds = TARGETS[name]
    seeds, chance, runs = list(make_seeds()), random.Random(), 0
    end = time.monotonic() + float(seconds)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        cleanup.callback(lambda: print(f"executed_units: {runs}", file=sys.stderr))
        while time.monotonic() < end:
            data = mutate(seeds, chance)
            signal.alarm(HANG_SECONDS)
            try:
                target(data, folder, binary)
            except BaseException:
                Path(f"{prefix}{zlib.crc32(data):08x}").write_bytes(data)
                raise
            runs += 1


if __name__ == "__main__":
    main(*sys.argv[1:])
