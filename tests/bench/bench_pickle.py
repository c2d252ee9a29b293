"""A 50 MB pickle of small objects, and a cache of 100,000 keys, against loading and pickletools."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from harness import Row, in_turn, once

ORDERS = 730_000

MODULE = """
class Order:
    def __init__(self, number, random):
        self.id = number
        self.sku = f"sku-{random.randrange(10**7)}"
        self.status = random.choice(["open", "paid", "sent"])
        self.tags = [random.randrange(70000) for _ in range(random.randrange(5))]
        self.price = Money(random.randrange(100000))
        self.weight = random.random() if number % 3 else None

class Money:
    def __init__(self, cents):
        self.cents = cents

    def __reduce__(self):
        return Money, (self.cents,)
"""

WRITE = """
import pickle, random, shop, sys
source = random.Random(1)
with open("orders.pkl", "wb") as file:
    pickle.dump([shop.Order(i, source) for i in range(int(sys.argv[1]))], file, 4)
"""

# Both leave at once: freeing the objects is not part of loading them.
LOADS = """
import os, pickle
orders = pickle.loads(open("orders.pkl", "rb").read())
print(len(orders), flush=True)
os._exit(0)
"""

GENOPS = """
import os, pickletools
print(sum(1 for _ in pickletools.genops(open("orders.pkl", "rb").read())), flush=True)
os._exit(0)
"""

KEYS = 100_000

WRITE_CACHE = """
import base64, pickle, random, shop, sqlite3, sys
source = random.Random(1)
sizes = (source.randrange(1, 6) for _ in range(int(sys.argv[1])))
carts = (pickle.dumps([shop.Order(i, source) for i in range(size)]) for size in sizes)
rows = ((f":1:user:{i}:cart", base64.b64encode(cart).decode()) for i, cart in enumerate(carts))
with sqlite3.connect("cache.db") as database:
    database.execute("CREATE TABLE cache (cache_key TEXT PRIMARY KEY, value TEXT, expires)")
    database.executemany("INSERT INTO cache VALUES (?, ?, 0)", rows)
"""

CACHE_GENOPS = """
import base64, pickletools, sqlite3
values = sqlite3.connect("cache.db").execute("SELECT value FROM cache")
print(sum(1 for (value,) in values for _ in pickletools.genops(base64.b64decode(value))))
"""


def cache_row(binary: Path, scratch: Path, scale: float) -> Row:
    keys = max(1000, int(KEYS * scale))
    once([sys.executable, "-c", WRITE_CACHE, keys], cwd=scratch)
    ours, genops = in_turn(
        [binary, "pickle", "--json", scratch / "cache.db"],
        [sys.executable, "-c", CACHE_GENOPS],
        runs=3,
        cwd=scratch,
    )
    (store,) = json.loads(ours.output)["stores"]
    assert (store["pickles"], store["whole"]["opcodes"]) == (keys, int(genops.output))
    (scratch / "cache.db").unlink()
    return Row.against(f"ranking {keys:,} keys", ours, "pickletools.genops", genops, target=1)


def run(binary: Path, scratch: Path, scale: float) -> list[Row]:
    (scratch / "shop.py").write_text(MODULE)
    once([sys.executable, "-c", WRITE, max(1000, int(ORDERS * scale))], cwd=scratch)
    path = scratch / "orders.pkl"
    ours, loads, genops = in_turn(
        [binary, "pickle", "--json", path],
        [sys.executable, "-c", LOADS],
        [sys.executable, "-c", GENOPS],
        runs=5,
        cwd=scratch,
    )
    (anatomy,) = json.loads(ours.output)["pickles"]
    counts = {row["name"]: row["count"] for row in anatomy["types"]}
    assert anatomy["bytes"] == path.stat().st_size
    assert anatomy["opcodes"] == int(genops.output)
    assert counts["shop.Order"] == int(loads.output)
    path.unlink()
    name = f"anatomy of a {anatomy['bytes'] / 1e6:.0f} MB pickle"
    return [
        Row.against(name, ours, "pickle.loads", loads, target=2),
        Row.against(name, ours, "pickletools.genops", genops, target=20),
        cache_row(binary, scratch, scale),
    ]
