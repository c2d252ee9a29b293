"""The user's code: the files that the sampler saw, their packages, and what they import nearby."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hotpickle_source import FUNCTIONS, Source, scope_of

MOST_FILES = 3000


def package_root(path: Path) -> Path:
    """The folder from which the file is imported."""
    folder = path.parent
    while (folder / "__init__.py").exists() and folder != folder.parent:
        folder = folder.parent
    return folder


class Project:
    def __init__(self, sampled: Iterable[str]) -> None:
        self.editable = {os.path.realpath(path) for path in sampled}
        self.loaded: dict[str, Source | None] = {}
        self.texts: dict[str, bytes] = {}
        self.roots = {package_root(Path(path)) for path in self.editable}
        waiting = sorted(self.editable)
        while waiting and len(self.texts) < MOST_FILES:
            path = os.path.realpath(waiting.pop())
            if path not in self.texts and os.path.isfile(path):
                self.texts[path] = Path(path).read_bytes()
                waiting += map(str, self.neighbours(Path(path)))

    def neighbours(self, path: Path) -> Iterator[Path]:
        root = package_root(path)
        if root != path.parent:
            top = root / path.relative_to(root).parts[0]
            if str(path) in self.editable or path == top / "__init__.py":
                yield from top.rglob("*.py")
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

    def mentioning(self, name: str) -> list[Source]:
        """Only these are parsed, since a package can be large."""
        found = (self.source(path) for path, data in self.texts.items() if name.encode() in data)
        return [source for source in found if source]

    def definitions(self, name: str) -> list[Any]:
        bound = (node for file in self.mentioning(name) for node in file.bindings.get(name, ()))
        return [node for node in bound if isinstance(node, (*FUNCTIONS, ast.ClassDef))]

    def attributes(self, name: str) -> list[Any]:
        found = (node for file in self.mentioning(name) for node in file.named.get(name, ()))
        return [node for node in found if isinstance(node, ast.Attribute)]

    def uses_elsewhere(self, name: str, home: Source) -> list[Any]:
        """Where other files may read a module's variable."""
        found: list[Any] = []
        for file in self.mentioning(name):
            if file is home:
                continue
            for node in file.nodes:
                if isinstance(node, ast.ImportFrom):
                    for alias in node.names:
                        if alias.name in (name, "*"):
                            found += file.uses(alias.asname or name, scope_of(node))
            found += [
                node
                for node in file.named.get(name, ())
                if isinstance(node, ast.Attribute) and file.dotted(node.value)
            ]
        return list(dict.fromkeys(found))
