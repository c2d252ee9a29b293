"""The user's code: the files that a profile shows, their packages, and what they import nearby."""

from __future__ import annotations

import _ast as ast
import builtins
import os
import re

from hotpickle_syntax import FUNCTIONS, UNPARSABLE, last_name, module_of, parent, scope_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from hotpickle_syntax import Module

MOST_FILES, MOST_BYTES, MOST_MENTIONS = 3000, 64 << 20, 100
IMPORT = re.compile(rb"\b(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*|(?:\\\r?\n|.)*)")


class TooCommon(Exception):
    """A name cannot be followed in good time."""


def package_root(path: str) -> str:
    """The folder from which the file is imported."""
    folder = os.path.dirname(path)
    while os.path.exists(f"{folder}/__init__.py") and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def content(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


class Project:
    """`yours` and `local`, the files outside the standard library and installed packages, are the
    core's answers. `read` makes a Module of a file's path and content."""

    def __init__(
        self, yours: Iterable[str], local: Iterable[str], read: Callable[[str, bytes], Any]
    ) -> None:
        self.editable, nearby = (set(map(os.path.realpath, paths)) for paths in (yours, local))
        self.read = read
        self.whole = True  # no file that mattered was left out
        self.loaded: dict[str, Any] = {}
        self.texts: dict[str, bytes] = {}
        self.size = 0
        self.mentions: dict[tuple[str, str], list[Module] | None] = {}
        self.packages: set[str] = set()
        self.tops: set[str] = set()  # what the names of its modules can start with
        self.roots = set(map(package_root, self.editable & nearby))
        waiting, done = [*sorted(nearby), *sorted(self.editable)], set()
        for path in waiting[::-1]:
            self.load(path)
        while waiting and self.whole:
            path = os.path.realpath(waiting.pop())
            if path not in done and self.load(path):
                done.add(path)
                if not self.load_package(path) or path in self.editable:
                    waiting += self.imports_of(path)

    def load(self, path: str) -> bool:
        if path not in self.texts and os.path.isfile(path) and os.access(path, os.R_OK):
            self.size += os.path.getsize(path)
            self.whole = self.whole and len(self.texts) < MOST_FILES and self.size < MOST_BYTES
            if self.whole:
                self.texts[path] = content(path)
        return path in self.texts

    def load_package(self, path: str) -> bool:
        """Whether the file is in one."""
        root = package_root(path)
        name = os.path.relpath(path, root).partition("/")[0]
        self.tops.update(root.split("/"), [name.removesuffix(".py")])
        top = os.path.join(root, name)
        if top not in self.packages:
            self.packages.add(top)
            for count, (folder, folders, files) in enumerate(os.walk(top)):
                folders[:] = sorted(filter(str.isidentifier, folders))
                for file in sorted(f"{folder}/{file}" for file in files if file.endswith(".py")):
                    self.load(os.path.realpath(file) if os.path.islink(file) else file)
                if not self.whole or count > MOST_FILES:
                    self.whole = False
                    break
        return top != path

    def imports_of(self, path: str) -> Iterator[str]:
        """By the text, which is much quicker than parsing, and may find too much."""
        for prefix, names in IMPORT.findall(self.texts[path]) if self.roots else ():
            for name in (b"", *re.findall(rb"[\w.]+", names)):
                module = (prefix + b"." + name).strip(b".").replace(b".", b"/").decode()
                for stem in (f"{root}/{module}" for root in self.roots if module):
                    yield from filter(os.path.isfile, (f"{stem}.py", f"{stem}/__init__.py"))

    def source(self, path: str) -> Any:
        """None for a file that this Python cannot read."""
        path = os.path.realpath(path)
        if path not in self.loaded:
            try:
                self.loaded[path] = self.read(path, self.texts.get(path) or content(path))
            except (OSError, *UNPARSABLE):
                self.loaded[path], self.whole = None, False
        return self.loaded[path]

    def mentioning(self, name: str, before: str = r"\b") -> list[Module]:
        """Only these are parsed, since a package can be large."""
        if (name, before) not in self.mentions:
            word = name.encode()
            paths = [path for path, data in self.texts.items() if word in data]
            if len(paths) > 1:
                pattern = re.compile(rf"{before}{re.escape(name)}(?!\w)".encode())
                paths = [path for path in paths if pattern.search(self.texts[path])]
            found = map(self.source, paths) if len(paths) <= MOST_MENTIONS else None
            self.mentions[name, before] = None if found is None else list(filter(None, found))
        sources = self.mentions[name, before]
        if sources is None:
            raise TooCommon(f"more than {MOST_MENTIONS} files use the name {name}")
        return sources

    def is_foreign(self, node: Any) -> bool:
        """Whether an expression is a builtin, or is taken from a module that is not among these."""
        dotted = module_of(node).dotted(node)
        top = dotted.partition(".")[0]
        while isinstance(node, ast.Attribute):
            node = node.value
        if dotted and not module_of(node).bound_by(node.id, scope_of(node)):
            return hasattr(builtins, top)
        return bool(top) and top not in self.tops

    def definitions(self, name: str) -> list[Any]:
        files = self.mentioning(name, r"(def|class)\s+")
        bound = (node for file in files for node in file.bindings.get(name, ()))
        return [node for node in bound if isinstance(node, (*FUNCTIONS, ast.ClassDef))]

    def functions(self, node: Any) -> list[Any]:
        """The user's functions and classes that an expression may name."""
        source, name = module_of(node), last_name(node)
        if isinstance(node, ast.Name):
            bound = source.bound_by(name, scope_of(node))
            if bound and not any(isinstance(binding, ast.alias) for binding in bound):
                return [f for f in bound if isinstance(f, (*FUNCTIONS, ast.ClassDef))]
            name = source.dotted(node).rpartition(".")[2]
        return self.definitions(name) if name and not self.is_foreign(node) else []

    def attributes(self, name: str) -> list[Any]:
        files = self.mentioning(name, r"\.\s*")
        found = (node for file in files for node in file.named.get(name, ()))
        return [node for node in found if isinstance(node, ast.Attribute)]

    def uses_elsewhere(self, name: str, home: Module) -> list[Any]:
        """Where other files may read a module's variable. One that never sets the name has it
        from `import *`, or is another cell of a notebook."""
        found = [n for n in self.attributes(name) if module_of(n).dotted(n.value)]
        for file in self.mentioning(name):
            if not file.bound_by(name, file.tree) and not hasattr(builtins, name):
                found += file.uses(name, file.tree)
            for alias in file.imported_names:
                if alias.name in (name, "*"):
                    found += file.uses(alias.asname or name, scope_of(alias))
        return [node for node in dict.fromkeys(found) if module_of(node) is not home]

    def references(self, function: Any) -> list[Any]:
        if isinstance(parent(function), ast.ClassDef):
            return self.attributes(function.name)
        source, scope = module_of(function), scope_of(function)
        elsewhere = self.uses_elsewhere(function.name, source) if scope is source.tree else []
        return source.uses(function.name, scope) + elsewhere

    def handed_to(self, call: Any) -> list[Any]:
        """The user's functions that an unknown call may lead to: its callbacks, and for a call
        through a variable or a table, all in the file that are passed around."""
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        found = [node for node in given if isinstance(node, ast.Lambda)]
        found += [function for node in given for function in self.functions(node)]
        source = module_of(call)
        if isinstance(call.func, ast.Attribute) or source.dotted(call.func):
            return found
        for node in source.bodies:
            uses = source.named.get(node.name, ()) if isinstance(node, FUNCTIONS) else ()
            passed = any(getattr(parent(use), "func", None) is not use for use in uses)
            found += [node] * (passed or isinstance(node, ast.Lambda))
        return found
