"""Writes the fixtures that need another Python or pandas than the tests have: make_others.py WHAT

frames/arrow-frame.pkl       pandas 3 with pyarrow
frames/pandas-1.2-frame.pkl  pandas 1.2
stores/shelf.sqlite3         Python 3.13 or later
stores/cache.sqlite3         Django; for the manual
"""

import shelve
import sys
from pathlib import Path

path = Path(__file__).parent / sys.argv[1]
if path.name == "cache.sqlite3":
    import django
    from django.conf import settings
    from django.core.cache import cache
    from django.core.management import call_command
    from shop import Order

    settings.configure(
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}},
        CACHES={
            "default": {
                "BACKEND": "django.core.cache.backends.db.DatabaseCache",
                "LOCATION": "cache",
            }
        },
    )
    django.setup()
    call_command("createcachetable")
    for user in range(12):
        cache.set(f"user:{user}:orders", [Order(i, "shipped", 100 * i) for i in range(user)], None)
        cache.set(f"user:{user}:name", f"user {user}", None)
    cache.set("banner", "Sale! " * 50, None)
elif path.parent.name == "stores":
    with shelve.open(str(path), "n") as shelf:
        shelf.update(orders=[{"id": i} for i in range(20)], greeting="hello")
else:
    import pandas as pd

    rows = range(20)
    columns = {"id": rows, "blurb": [f"{i} words" * 9 for i in rows], "n": rows, "m": rows}
    pd.DataFrame({**columns, "price": 1.5, "sold": rows}).copy().to_pickle(path)
