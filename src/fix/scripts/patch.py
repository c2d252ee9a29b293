"""Sites, and the patches that edits propose for them. ../README.md says what an edit's file has."""

from __future__ import annotations

import ast
import itertools
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hotpickle_facts import Facts
from hotpickle_project import Project
from hotpickle_source import Source, source_of
from hotpickle_syntax import ancestors, imported, parent, scope_of

MOST_CACHED = 16384
STANDARD = os.path.dirname(os.__file__) + os.sep  # the standard library of the running Python


class Rejected(Exception):
    """The text is the reason, as the user reads it. Without one, the edit goes unmentioned."""


@dataclass(eq=False)
class Site:
    """A costly call, function or import in the user's code."""

    project: Project
    node: Any
    stacks: dict[int, float]  # the sampled stacks that pass through it, and their seconds
    edits: list[Any] = field(default_factory=list)
    collecting: float = 0.0  # the part of its time that goes to the garbage collector
    number: int = 0
    marks: list[Any] = field(default_factory=list)  # expressions of which we ask whether they ran
    touches: list[Any] = field(default_factory=list)  # those that change a copy's original
    facts: Facts = field(default_factory=Facts)

    @property
    def source(self) -> Source:
        return source_of(self.node)

    @property
    def callee(self) -> str:
        return self.source.dotted(self.node.func) if isinstance(self.node, ast.Call) else ""

    @property
    def seconds(self) -> float:
        return sum(self.stacks.values())

    def is_within(self, others: Iterable[Site]) -> bool:
        """Whether most of its time is theirs too."""
        shared = self.stacks.keys() & {stack for other in others for stack in other.stacks}
        return sum(self.stacks[stack] for stack in shared) > self.seconds / 2

    def ran(self, node: ast.AST) -> bool:
        return node in self.marks and self.marks.index(node) in self.facts.all("reached")

    def only_argument(self) -> Any:
        call = self.node
        alone = len(call.args) == 1 and not isinstance(call.args[0], ast.Starred)
        return call.args[0] if alone else None

    def has_plain_arguments(self) -> bool:
        """At least one by position, and no * or **."""
        call = self.node
        spread = any(isinstance(given, ast.Starred) for given in call.args)
        return bool(call.args) and not spread and all(word.arg for word in call.keywords)

    def argument_count(self) -> tuple[int, int]:
        return len(self.node.args), len(self.node.keywords)

    def require_no(self, *notes: str) -> None:
        for note in notes:
            if note in self.facts.notes:
                raise Rejected(self.facts.notes[note])

    def cache_size(self, distinct: int) -> int:
        """Room for twice what the run needed."""
        if distinct > MOST_CACHED:
            raise Rejected(f"a cache would have to keep more than {MOST_CACHED:,} results")
        return max(8, 1 << (2 * distinct - 1).bit_length())

    def repeated(self) -> float:
        """The part of the calls that a cache would leave."""
        calls, distinct = self.facts.count("calls"), len(self.facts.all("inputs"))
        if calls < 2:
            raise Rejected
        if distinct > calls * 0.8:
            raise Rejected("too few calls repeat an argument")
        return distinct / calls


class Splice(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(eq=False)
class Patch:
    site: Site
    why: str
    confirm: str  # what the run cannot show
    leaves: float  # a guess at the part of the site's time that remains, to order the trials
    compared: bool = False  # the watching run has compared it with the original, call by call
    id: str = ""
    value_at: str = "site"  # the new code whose value is checked: "site", "argument" or none
    follows_original: bool = False  # the value changes with its original, once it is out of use
    splices: list[Splice] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)

    def replace(self, node: ast.AST, text: str) -> None:
        source = self.site.source
        self.splices.append(Splice(source.start(node), source.end(node), text))

    def rewrite_call(self, text: str) -> None:
        source, call = self.site.source, self.site.node
        between = source.code(call)
        for given in (*call.args, *(keyword.value for keyword in call.keywords)):
            between = between.replace(source.code(given), "", 1)
        if "#" in between:
            raise Rejected("a comment inside the call would be lost")
        self.replace(call, text)

    def insert(self, line: int, text: str) -> None:
        """Puts whole lines before that line."""
        source = self.site.source
        at = source.starts[line - 1]
        gap = "\n" if at and source.text[at - 1] not in "\r\n" else ""
        self.splices.append(Splice(at, at, (gap + text).replace("\n", source.newline)))

    def remove(self, statement: Any) -> None:
        source = self.site.source
        if not source.stands_alone(statement):
            raise Rejected("it shares its line with another statement")
        blocks = (block for _, block in ast.iter_fields(parent(statement)))
        if [statement] in blocks:
            self.replace(statement, "pass")
        else:
            self.splices.append(Splice(*source.whole_lines(statement), ""))

    def close_call(self, text: str) -> None:
        """Writes text in place of the call's closing bracket."""
        end = self.site.source.end(self.site.node)
        self.splices.append(Splice(end - 1, end, text))

    def new_name(self, wanted: str) -> str:
        """The patches of one site exclude one another, so they can use the same names."""
        source = self.site.source
        for number in itertools.count(1):
            name = f"{wanted}_{number}" if number > 1 else wanted
            free = name not in source.bindings and name not in source.named
            if free and source.new_names.setdefault(name, self.site) is self.site:
                break
        return name

    def top_statement(self) -> Any:
        return [self.site.node, *ancestors(self.site.node)][-2]

    def define(self, text: str) -> None:
        """Adds a definition to the module, above the site's function or class and its comments."""
        source = self.site.source
        line = source.first_line(self.top_statement())
        blank = next((n for n in (0, 1) if line - n < 2 or source.lines[line - 2 - n].strip()), 2)
        before = "\n" * (2 - blank) * (line > 1 and "\n" in text)
        self.insert(line, before + text.replace("\t", source.indent_step()) + "\n\n\n")

    def name(self, module: str, member: str = "") -> str:
        """How to write a module or its member here, importing it if need be."""
        source, scope = self.site.source, scope_of(self.site.node)
        wanted = f"{module}.{member}" if member else module
        for name in source.bindings:
            first = source.bindings[name][0]
            if imported(first) in (wanted, module) and self.is_global(name, scope):
                return name if imported(first) == wanted else f"{name}.{member}"
        alone = member in ("lru_cache", "datetime")
        for name in [member] * alone + [module]:
            from_module = name == member and alone
            meanings = set(map(imported, source.bindings.get(name, ())))
            if meanings == {wanted if from_module else module} or not (
                meanings or name in source.named
            ):
                self.imports.append(
                    f"from {module} import {name}" if from_module else f"import {name}"
                )
                return name if from_module else wanted
        raise Rejected(f"the name {module} means something else in this file")

    def is_global(self, name: str, scope: Any) -> bool:
        source = self.site.source
        bound = source.bound_by(name, scope)
        return (
            len({imported(node) for node in bound}) == 1
            and parent(parent(bound[0])) is source.tree
            and parent(bound[0]).lineno < self.top_statement().lineno
        )

    def local_imports(self) -> str:
        """The lines that a new function needs to make the same call as the site."""
        source, call = self.site.source, self.site.node
        roots = (n for given in (call.func, *call.keywords) for n in ast.walk(given))
        lines: dict[str, None] = {}
        for name in (node.id for node in roots if isinstance(node, ast.Name)):
            if source.owner(name, scope_of(call)) is not source.tree:
                statement = parent(source.bound_by(name, scope_of(call))[0])
                lines[f"\t{ast.unparse(statement)}\n"] = None
        return "".join(lines)

    def overlaps(self, other: Patch) -> bool:
        if self.site.source is not other.site.source:
            return False
        pairs = ((a, b) for a in self.splices for b in other.splices)
        return self.site is other.site or any(a.start < b.end and b.start < a.end for a, b in pairs)


def is_fixed(node: ast.AST) -> bool:
    """Whether an argument is a literal, or a named constant or class of a known library."""
    if isinstance(node, ast.BinOp):
        return is_fixed(node.left) and is_fixed(node.right)
    dotted = source_of(node).dotted(node)
    return isinstance(node, ast.Constant) or dotted.startswith(("re.", "yaml."))


def operand(node: ast.AST) -> str:
    """An expression's code, in brackets if it needs them to stand where a call stood."""
    code = source_of(node).code(node)
    plain = isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Dict, ast.List))
    plain = plain or isinstance(getattr(node, "value", None), str)
    return code if plain and "\n" not in code else f"({code})"
