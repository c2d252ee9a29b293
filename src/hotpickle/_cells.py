"""Source that exists only in memory, as a notebook's cells do."""

from __future__ import annotations

import linecache
import os
import sys
from collections.abc import Iterable
from types import CodeType
from typing import NamedTuple

TYPED_IN = ("<ipython-input-", "<python-input-", "<stdin")


class Cell(NamedTuple):
    name: str
    source: str


def _label(filename: str) -> str | None:
    """A kernel names a cell by a hash, while its user knows it as In[3]."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    describe = getattr(shell.compile, "format_code_name", None) if shell else None
    if describe and (described := describe(filename)):
        return str(described[1])
    return filename.strip("<>") if filename.startswith(TYPED_IN) else None


def name_of(code: CodeType) -> str:
    """What to call a run: after its cell, else its function, else its file."""
    if code.co_name.startswith("<"):
        return _label(code.co_filename) or os.path.basename(code.co_filename).strip("<>") or "run"
    return f"{code.co_name}()"


def cells_among(filenames: Iterable[str]) -> dict[str, Cell]:
    """By file name. Each gets a name of its own, ending in .py: the command reads no other."""
    cells: dict[str, Cell] = {}
    for filename in sorted(filenames):
        name = _label(filename)
        if name and (lines := linecache.getlines(filename)):
            while any(cell.name == name + ".py" for cell in cells.values()):
                name += "'"
            cells[filename] = Cell(name + ".py", "".join(lines))
    return cells
