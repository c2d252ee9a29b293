"""What the tests of stores share."""

import os
import pickle
import subprocess
import sys
import textwrap

from command import run_json
from pickles import checked, counts

CATALOG = [{"sku": f"s{i}", "note": f"note {i} " * 12} for i in range(400)]
VALUES = {"catalog": CATALOG, "recent": list(range(300, 400)), "greeting": {"text": "hello"}}


def read(*arguments, **options):
    """The store and its pickles, once their bytes are seen to add up."""
    result = run_json("pickle", *arguments, **options)
    (store,) = result["stores"]
    pickles = [checked(anatomy) for anatomy in result["pickles"]]
    sizes = [anatomy["bytes"] for anatomy in pickles]
    assert sizes == sorted(sizes, reverse=True) and len(sizes) == store["pickles"]
    assert sum(row["self_bytes"] for row in store["whole"]["types"]) == sum(sizes)
    for rows in store["keys"], store["patterns"]:
        assert sum(row["bytes"] for row in rows) == store["bytes"]
    return {**store, "anatomies": pickles, "warnings": result["warnings"]}


def sizes(store):
    return {row["key"]: row["bytes"] for row in store["keys"] if row["is_pickle"]}


def others(store):
    return {row["key"]: row["type"] for row in store["keys"] if not row["is_pickle"]}


def patterns(store):
    return {row["pattern"]: row["count"] for row in store["patterns"]}


def pickled_sizes(protocol, prefix=""):
    return {prefix + key: len(pickle.dumps(value, protocol)) for key, value in VALUES.items()}


def assert_catalog_leads(store):
    assert counts(store["anatomies"][0])["dict"] >= len(CATALOG)


def snapshot(folder):
    """Changes with any write to a file, and with any file that comes or goes."""
    paths = [folder, *folder.rglob("*")]
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in paths}


def produce(folder, program, *arguments, python=sys.executable):
    """Runs a producer in a process of its own, with VALUES defined. Returns what it prints."""
    source = f"import sys\nVALUES = {VALUES!r}\n{textwrap.dedent(program)}"
    command = [python, "-", *map(str, arguments)]
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        command, input=source, text=True, cwd=folder, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


DJANGO_CACHE = """
import django
from django.conf import settings
backend = "django.core.cache.backends." + sys.argv[1]
settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}},
    CACHES={"default": {"BACKEND": backend, "LOCATION": sys.argv[2]}},
)
django.setup()
from django.core.cache import cache
from django.core.management import call_command
call_command("createcachetable")
for timeout, (key, value) in zip([300, None, 9999], VALUES.items()):
    cache.set(key, value, timeout)
cache.set("visits", 7)
"""
