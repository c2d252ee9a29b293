"""Finds the line on which a function makes a call. The source is parsed, never run.

It runs during every report, so it imports only what is built in, and parses only the function.
"""

import _ast
import _warnings

from hotpickle_call_facts import describe
from hotpickle_syntax import FUNCTIONS, LOOPS, children, last_name, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hotpickle_records import Records

# cProfile does not see calls to these, so their absence from a profile says nothing.
TYPES = (
    "bool bytearray bytes dict enumerate filter float frozenset int list map object range "
    "reversed set slice str super tuple type zip"
)
IMPLICIT_CALLS = {
    "__enter__": "withitem",
    "__exit__": "withitem",
    "__getitem__": "Subscript",
    "__setitem__": "Subscript",
    "__iter__": "For",
    "__next__": "For",
    "<genexpr>": "GeneratorExp",
    "<listcomp>": "ListComp",
    "<setcomp>": "SetComp",
    "<dictcomp>": "DictComp",
}
MAX_PARSES = 40  # for one function, however often its end is mistaken
MAX_NAMESAKES = 8

# A call into these is worth parsing the caller's whole file for. Callee.homes spells them so.
STUDIED = (
    "copy.py re/init.py re.py regex/main.py regex/regex.py strptime json/init.py yaml/init.py "
    "pickle.loads orjson.loads"
)
MAX_STUDIED_BYTES = 150_000

# The parser would otherwise print its opinions of the user's escape sequences.
_warnings.filters.insert(0, ("ignore", None, SyntaxWarning, None, 0))


def indent_of(line: str) -> int:
    """Lines that cannot start a statement count as deeply indented."""
    code = line.lstrip()
    return len(line) - len(code) if code and code[0] not in "#)]}" else 1000


def defined_name(line: str) -> str:
    words = line.replace("(", " ").replace(":", " ").replace("[", " ").split(None, 3)
    if words[:1] == ["async"]:
        del words[0]
    return words[1] if len(words) > 1 and words[0] in ("def", "class") else ""


class Source:
    """Lines are counted from 1. A definition is known by the line of its `def`."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        text = data.decode("utf-8", "replace").lstrip("\ufeff")
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.lines = ["", *self.text.split("\n")]

    def named(self, name: str) -> "list[int]":
        lines = enumerate(self.lines)
        return [number for number, line in lines if name in line and defined_name(line) == name]

    def starting_at(self, number: int) -> int:
        """A code object's first line is that of its first decorator. 0 if none starts here."""
        for at in range(number, len(self.lines)):
            if defined_name(self.lines[at]):
                return at
            decorator = self.lines[at].lstrip().startswith("@")
            if not decorator and indent_of(self.lines[at]) <= indent_of(self.lines[number]):
                break
        return 0

    def ends(self, definition: int) -> "Iterator[int]":
        """Where the body may end. A string or a bracket can hold lines of less indentation."""
        if definition:
            for at in range(definition + 1, len(self.lines)):
                if indent_of(self.lines[at]) <= indent_of(self.lines[definition]):
                    yield at
        yield len(self.lines)

    def body(self, definition: int) -> "tuple[range, Any]":
        """The lines of a definition, or of the module for 0, and their tree if they parse."""
        start = definition or 1
        opening = "if 1:\n" if definition and indent_of(self.lines[start]) else "\n"
        for _, end in zip(range(MAX_PARSES), self.ends(definition)):
            code = opening + "\n".join(self.lines[start:end])
            try:
                tree = parse(code)
            except SyntaxError as error:
                if any(word in str(error) for word in ("unterminated", "never closed", "EOF")):
                    continue
                break
            except (ValueError, RecursionError, MemoryError):
                break
            if definition:
                tree = tree.body[0] if opening == "\n" else tree.body[0].body[0]
            return range(start, end), tree
        return range(start, next(self.ends(definition))), None

    def around(self, number: int) -> int:
        """The innermost definition that the line seems to be in, or 0."""
        least = indent_of(self.lines[number])
        for at in range(number, 0, -1):
            if at == number or indent_of(self.lines[at]) < least:
                if defined_name(self.lines[at]):
                    return at
                least = indent_of(self.lines[at])
        return 0

    def in_place(self, name: str, number: int, sampled: bool) -> int:
        """The definition of that name, if it is where the profile says; otherwise 0."""
        if not 0 < number < len(self.lines):
            return 0
        definition = self.starting_at(number)
        if defined_name(self.lines[definition]) == name:
            return definition
        earlier = [at for at in self.named(name) if at <= number] if sampled else []
        nearest = earlier[::-1][:MAX_NAMESAKES]
        return next(
            (at for at in nearest if number < next(self.ends(at)) or number in self.body(at)[0]), 0
        )

    def aliases(self, name: str) -> "set[str]":
        """From `import name as alias` and `alias = module.name`."""
        found = set()
        for line in self.lines:
            if line.endswith((f".{name}", f"= {name}")):
                found.add(line.partition("=")[0].strip().rpartition(".")[2])
            elif f"{name} as " in line:
                found.add(line.partition(f"{name} as ")[2].partition(",")[0].strip(" )"))
        return found - {""}


def walk(tree: "Any") -> "Iterator[tuple[Any, int]]":
    """The nodes that run as part of this code, each with the number of loops around it."""
    pending = [(node, 0) for node in tree.body]
    pending += [(node, 0) for node in getattr(getattr(tree, "args", None), "args", [])]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        for field, child in children(node):
            if field != "body" or not isinstance(node, FUNCTIONS):
                looped = isinstance(node, LOOPS) and field not in ("iter", "generators")
                pending.append((child, depth + looped))


def line_of(node: "Any") -> int:
    node = getattr(node, "context_expr", node)
    return (node.end_lineno if isinstance(node, _ast.Attribute) else node.lineno) or 0


def imports(node: "Any", module: str) -> bool:
    """A module that starts with a dot is a path of which only the end is its name."""
    names = [alias.name for alias in node.names]
    if isinstance(node, _ast.ImportFrom):
        names = [f"{node.module}.{name}" if node.module else name for name in names]
    anywhere = module.startswith(".") or (isinstance(node, _ast.ImportFrom) and node.level > 0)
    for name in names:
        while name:
            if name == module or (anywhere and module.endswith(f".{name}")):
                return True
            name = name.rpartition(".")[0]
    return False


class Callee:
    """What the profile says about the call.

    wanted    the name, and the file or module, of the callee and then of those that it may wrap
    siblings  the names of all the caller's callees
    modules   for an import, the modules that were loaded, heaviest first
    """

    def __init__(
        self, wanted: "list[tuple[str, str]]", siblings: "list[str]", modules: "list[str]"
    ) -> None:
        self.explained = set(siblings + TYPES.split())
        rows = list(wanted)
        # A name that the caller also calls directly says nothing about what a wrapper wraps.
        rows[1:] = [row for row in rows[1:] if row[0] not in self.explained]
        rows.sort(key=lambda row: row[0].startswith("<"))  # a comprehension's own calls first
        self.homes = {name: home.replace("_", "").lower() for name, home in rows if name}
        self.modules = modules
        self.mentions: set[int] = set()  # found lines that have only the callee's bare name

    def candidates(self, source: Source, nodes: "list[Any]") -> "Iterator[list[Any]]":
        """Groups of nodes, from the surest evidence to the weakest."""
        statements = [node for node in nodes if isinstance(node, (_ast.Import, _ast.ImportFrom))]
        for module in self.modules:
            yield [node for node in statements if imports(node, module)]
        if self.modules and statements:
            yield statements if len(statements) == 1 else []
            return
        called = [node.func for node in nodes if isinstance(node, _ast.Call)]
        unknown = [node for node in called if last_name(node) not in self.explained]
        for name in self.homes:
            same = [node for node in called if last_name(node) == name]
            yield [node for node in same if self.is_home(getattr(node, "value", None), name)]
            aliases = source.aliases(name)
            yield [node for node in unknown if last_name(node) in aliases]
            yield same
            yield [node for node in nodes if last_name(node) == name]
            yield [node for node in nodes if type(node).__name__ == IMPLICIT_CALLS.get(name)]
            if name in ("__init__", "__new__"):
                classes = [node for node in unknown if last_name(node).lstrip("_")[:1].isupper()]
                yield [node for node in classes if self.is_home(node, name)]
                yield classes if len(classes) == 1 else []
        # A callee that is never named is held in a variable.
        stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), _ast.Store)]
        variables = {getattr(node, "id", "") for node in stored}
        variables |= {node.arg for node in nodes if isinstance(node, _ast.arg)}
        yield [node for node in called if getattr(node, "id", None) in variables]
        yield unknown if len(unknown) == 1 else []

    def is_home(self, node: "Any", name: str) -> bool:
        """Tells json.loads from pickle.loads."""
        word = last_name(node).replace("_", "").lower()
        return len(word) > 1 and word in self.homes[name]

    def lines_in(self, source: Source, definition: int) -> "list[int]":
        """The lines that may make the call; those in loops come first."""
        lines, tree = source.body(definition)
        if not hasattr(tree, "body"):  # written for another version of Python
            lines = lines[1:] if definition else lines
            calls = [f"import {module}" for module in self.modules]
            calls += [f"{name}(" for name in self.homes]
            found = ([at for at in lines if call in source.lines[at]] for call in calls)
            return next(filter(None, found), [])
        depths = dict(walk(tree))
        group: list[Any] = next(filter(None, self.candidates(source, list(depths))), [])
        ranked = sorted((-depths[node], line_of(node) + lines.start - 2) for node in group)
        called = {node.func for node in depths if isinstance(node, _ast.Call)}
        if all(isinstance(node, _ast.Name) and node not in called for node in group):
            self.mentions = {line for _, line in ranked}
        return list(dict.fromkeys(line for _, line in ranked))


def has_moved(source: Source, neighbours: "list[tuple[str, int]]", sampled: bool) -> bool:
    return any(
        not source.in_place(name, line, sampled) and source.named(name) for name, line in neighbours
    )


def facts_at(source: Source, definition: int, line: int, callee: Callee) -> "tuple[str, str, int]":
    """Words about the call on that line, its first argument, and what changes.find needs."""
    lines, tree = source.body(definition)
    nodes = walk(tree) if hasattr(tree, "body") else ()
    looped = any(
        depth and getattr(node, "lineno", 0) + lines.start - 2 == line for node, depth in nodes
    )
    names = [name for name, home in callee.homes.items() if home in STUDIED.split()]
    studied = names and len(source.data) < MAX_STUDIED_BYTES
    facts, given, call = describe(source.data, line, names) if studied else ([], None, 0)
    argument = b""
    if given and given.lineno == given.end_lineno:
        argument = source.lines[given.lineno].encode()[given.col_offset : given.end_col_offset]
    return " ".join(["in-loop"] * looped + facts), argument.decode(errors="replace"), call


def find(
    out: "Records",
    data: bytes,
    name: str,
    first: int,
    executing: int,
    sampled: bool,
    neighbours: "list[tuple[str, int]]",
    **about_callee: "Any",
) -> None:
    """Adds a `site`, unless the file lacks the function: the line, how many lines could be the
    call, whether the file has changed, whether the line only mentions the callee, the code, and
    facts_at. With no such line, it is the definition's.

    The caller is `name`, defined at line `first` and seen at line `executing`; 0 is unknown.
    `neighbours` are other functions of the file, each with its line.
    """
    source, callee = Source(data), Callee(**about_callee)
    recorded = executing or first
    changed = recorded >= len(source.lines) or has_moved(source, neighbours, sampled)
    nameless = name.startswith("<") and name != "<module>"  # a lambda or a comprehension
    if name == "<module>":
        definitions = [0]
    elif nameless:
        definitions = [source.around(recorded)] if recorded and not changed else []
    elif definition := source.in_place(name, recorded, bool(sampled or executing)):
        definitions = [definition]
    else:
        changed = changed or recorded > 0
        definitions = sorted(source.named(name), key=lambda at: abs(at - recorded))
    if not definitions:
        return

    calls = [executing] if executing and not changed and executing not in definitions else []
    if callee.homes and not calls:
        found = (callee.lines_in(source, at) for at in definitions[:MAX_NAMESAKES])
        calls = next(filter(None, found), [])
    if nameless:
        calls = [min((at for at in calls if 0 <= at - recorded < 10), default=recorded)]
    line = calls[0] if calls else definitions[0] or 1
    sure = len(calls) == 1 and (not changed or len(definitions) == 1)
    facts = facts_at(source, definitions[0], line, callee) if sure else ("", "", 0)
    code = source.lines[line].strip()[:300]
    out.add("site", line, len(calls), changed, line in callee.mentions, code, *facts)
