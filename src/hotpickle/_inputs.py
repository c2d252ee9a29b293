"""Turns what the caller has into files that the command can read."""

from __future__ import annotations

import cProfile
import marshal
import os
import pstats
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Protocol, Union, runtime_checkable

from ._cells import cells_among

Key = tuple[Any, ...]
AnyPath = Union[str, "os.PathLike[str]"]


@runtime_checkable
class HasFiles(Protocol):
    """A finished run or an earlier report, which stands for its inputs."""

    def _as_files(self) -> Files: ...


Input = Union[AnyPath, pstats.Stats, cProfile.Profile, HasFiles]


class Scratch:
    """A private directory that lasts as long as this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="hotpickle-"))
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave it to its parent
        shutil.rmtree(path, ignore_errors=True)


class Files:
    """Paths for the command, and the scratch directories that some of them are in."""

    def __init__(self, inputs: Iterable[Input] = ()) -> None:
        self.paths: list[str] = []
        self.flags: list[str] = []  # what the command needs in order to read them
        self._kept: list[Scratch] = []
        for item in inputs:
            self.add(item)

    def add(self, item: Input) -> None:
        if isinstance(item, (str, os.PathLike)):
            self.paths.append(os.fsdecode(item))
        elif isinstance(item, HasFiles):
            self.extend(item._as_files())
        elif isinstance(item, cProfile.Profile):
            item.snapshot_stats()  # unlike create_stats, this leaves it running
            self.add_stats(item.stats)
        elif isinstance(item, pstats.Stats):
            self.add_stats(vars(item)["stats"])
        else:
            raise TypeError(
                "an input is a path, a pstats.Stats, a cProfile.Profile, a run or a report, "
                f"not {type(item).__name__}"
            )

    def extend(self, other: Files, directory: str = "") -> None:
        self.paths += (os.path.join(directory, path) for path in other.paths)
        self.flags += other.flags
        self._kept += other._kept

    def _scratch(self) -> Path:
        self._kept.append(Scratch())
        return self._kept[-1].path

    def new(self, name: str) -> Path:
        """An input for the caller to write."""
        path = self._scratch() / name
        self.paths.append(str(path))
        return path

    def add_cells(self, filenames: Iterable[str]) -> Callable[[str], str]:
        """Writes out those that are a notebook's cells. Returns what gives a file its new name."""
        cells = cells_among(filenames)
        if cells:
            sources = self._scratch()
            self.flags.append(f"--source-root={sources}")
            for cell in cells.values():
                (sources / cell.name).write_text(cell.source, "utf-8", "replace")
        return lambda file: cells[file].name if file in cells else file

    def add_stats(self, stats: dict[Key, Any]) -> None:
        rename = self.add_cells({key[0] for key in stats})

        def renamed(key: Key) -> Key:
            return (rename(key[0]), *key[1:])

        stats = {
            renamed(key): (*row[:4], {renamed(caller): row[4][caller] for caller in row[4]})
            for key, row in stats.items()
        }
        self.new("cProfile").write_bytes(marshal.dumps(stats))

    def without_scratch(self, text: str) -> str:
        """Temporary directories mean nothing to a reader."""
        for scratch in self._kept:
            text = text.replace(f"{scratch.path}/", "")
        return text


def files_below(path: str) -> Iterator[str]:
    """What the command reads for a path: hidden names are passed over, and each file comes once."""
    pending, seen = [path], set()
    while pending:
        path = pending.pop()
        real = os.path.realpath(path)
        if real in seen:
            continue
        seen.add(real)
        names = os.listdir(path) if os.path.isdir(path) and os.access(path, os.R_OK) else None
        if names is None:
            yield path
        else:
            shown = sorted((name for name in names if not name.startswith(".")), reverse=True)
            pending += (os.path.join(path, name) for name in shown)
