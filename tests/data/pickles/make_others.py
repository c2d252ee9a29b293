"""Writes the fixtures that need another Python or pandas than the tests have: make_others.py WHAT

frames/arrow-frame.pkl       pandas 3 with pyarrow
frames/pandas-1.2-frame.pkl  pandas 1.2
stores/shelf.sqlite3         Python 3.13 or later
"""

import shelve
import sys
from pathlib import Path

path = Path(__file__).parent / sys.argv[1]
if path.parent.name == "stores":
    with shelve.open(str(path), "n") as shelf:
        shelf.update(orders=[{"id": i} for i in range(20)], greeting="hello")
else:
    import pandas as pd

    rows = range(20)
    columns = {"id": rows, "blurb": [f"{i} words" * 9 for i in rows], "n": rows, "m": rows}
    pd.DataFrame({**columns, "price": 1.5, "sold": rows}).copy().to_pickle(path)
