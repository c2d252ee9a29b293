"""The user's code: the files that the sampler saw, their packages, and what they import nearby."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hotpickle_source import FUNCTIONS, Source, scope_of, source_of

MOST_FILES, MOST_MENTIONS = 3000, 100


class TooCommon(Exception):
    """A name cannot be followed in good time."""


def package_root(path: Path) -> Path:
    """The folder from which the file is imported."""
    folder = path.parent
    while (folder / "__init__.py").exists() and folder != folder.parent:
        folder = folder.parent
    return folder


class Project:
    def __init__(self, sampled: Iterable[str], callers: Iterable[str] = ()) -> None:
        """`callers` are read, but never edited."""
        self.editable = {os.path.realpath(path) for path in sampled}
        self.loaded: dict[str, Source | None] = {}
        self.texts: dict[str, bytes] = {}
        self.mentions: dict[tuple[str, str], list[Source] | None] = {}
        self.packages: set[Path] = set()
        self.roots = {package_root(Path(path)) for path in self.editable}
        waiting = [*sorted(callers), *sorted(self.editable)]
        while waiting and len(self.texts) < MOST_FILES:
            path = os.path.realpath(waiting.pop())
            if path not in self.texts and os.path.isfile(path):
                self.texts[path] = Path(path).read_bytes()
                waiting += map(str, self.neighbours(Path(path)))

    def neighbours(self, path: Path) -> Iterator[Path]:
        root = package_root(path)
        if root != path.parent:
            top = root / path.relative_to(root).parts[0]
            if top not in self.packages:
                self.packages.add(top)
                yield from sorted(top.rglob("*.py"))
            if str(path) not in self.editable:
                return
        source = self.source(str(path))
        for node in source.nodes if source else ():
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                prefix = getattr(node, "module", None) or ""
                for name in (prefix, *(f"{prefix}.{alias.name}" for alias in node.names)):
                    yield from self.files_of(name.strip("."))

    def files_of(self, module: str) -> Iterator[Path]:
        for root in self.roots if module else ():
            if root.name not in ("site-packages", "dist-packages"):
                stem = root.joinpath(*module.split("."))
                yield from filter(os.path.isfile, (Path(f"{stem}.py"), stem / "__init__.py"))

    def source(self, path: str) -> Source | None:
        path = os.path.realpath(path)
        if path not in self.loaded:
            try:
                self.loaded[path] = Source(path, self.texts.get(path) or Path(path).read_bytes())
            except (OSError, SyntaxError, ValueError, RecursionError):
                self.loaded[path] = None
        return self.loaded[path]

    def mentioning(self, name: str, before: str = r"\b") -> list[Source]:
        """Only these are parsed, since a package can be large."""
        if (name, before) not in self.mentions:
            word, pattern = name.encode(), re.compile(rf"{before}{re.escape(name)}\b".encode())
            paths = [p for p, data in self.texts.items() if word in data and pattern.search(data)]
            found = map(self.source, paths) if len(paths) <= MOST_MENTIONS else None
            self.mentions[name, before] = None if found is None else list(filter(None, found))
        sources = self.mentions[name, before]
        if sources is None:
            raise TooCommon(f"more than {MOST_MENTIONS} files use the name {name}")
        return sources

    def definitions(self, name: str) -> list[Any]:
        files = self.mentioning(name, r"(def|class)\s+")
        bound = (node for file in files for node in file.bindings.get(name, ()))
        return [node for node in bound if isinstance(node, (*FUNCTIONS, ast.ClassDef))]

    def attributes(self, name: str) -> list[Any]:
        files = self.mentioning(name, r"\.\s*")
        found = (node for file in files for node in file.named.get(name, ()))
        return [node for node in found if isinstance(node, ast.Attribute)]

    def uses_elsewhere(self, name: str, home: Source) -> list[Any]:
        """Where other files may read a module's variable."""
        found = [n for n in self.attributes(name) if source_of(n).dotted(n.value)]
        for file in self.mentioning(name):
            for alias in file.imported_names:
                if alias.name in (name, "*"):
                    found += file.uses(alias.asname or name, scope_of(alias))
        return [node for node in dict.fromkeys(found) if source_of(node) is not home]
