"""Follows a value through the user's source, also along branches that the run never took.

It errs towards finding too much: the order of statements is ignored, and attributes and methods
are matched by name alone. Both `report` and `fix` go by it.
"""

from __future__ import annotations

import _ast as ast

from hotpickle_known import (
    CHANGING_CALLS,
    CHANGING_METHODS,
    FRESH_CALLS,
    PICKING_CALLS,
    PLAIN_DECORATORS,
    PURE_CALLS,
    PURE_METHODS,
    READING_CALLS,
    READING_METHODS,
    REGROUPING_CALLS,
    SEE_SHARING,
    SEE_VARIABLES,
    STORING_METHODS,
)
from hotpickle_project import Project, TooCommon
from hotpickle_syntax import (
    COMPREHENSIONS,
    FUNCTIONS,
    assigned,
    bound_in,
    constant,
    decorators_of,
    is_counter,
    is_generator,
    is_scalar,
    last_name,
    module_of,
    own_nodes,
    parent,
    position_in,
    scope_of,
    takes_self,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Step = tuple[Callable[[Any, "Part"], None], Any, "Part"]

DEEPEST, MOST_BOXES = 6, 4
ONLY_READ = (ast.Expr, ast.If, ast.While, ast.Assert, ast.UnaryOp, ast.FormattedValue, ast.Slice)
ARITHMETIC = (ast.Mod, ast.Div, ast.FloorDiv, ast.Pow)  # the result has no part of an operand
RETURNS = "()"  # the box of a function, which a call opens


class Part(tuple[int, tuple[object, ...]]):
    """The value's part `depth` levels down, inside containers of the program's own making.
    Each of `boxes`, outermost first, is the part's key in that container, or None if unknown."""

    depth: int
    boxes: tuple[object, ...]

    def __new__(cls, depth: int = 0, boxes: tuple[object, ...] = ()) -> Part:
        part = tuple.__new__(cls, (depth, boxes))  # a NamedTuple would import `typing`
        part.depth, part.boxes = depth, boxes
        return part

    def boxed(self, key: object = None) -> Part:
        return Part(self.depth, (key, *self.boxes))


class Flow:
    """`levels` and `ends` come from the run: how deep the value has parts that can change, and the
    keys that lead to none."""

    most_steps = 30_000

    def __init__(
        self, project: Project, levels: int = DEEPEST + 1, ends: frozenset[str] = frozenset()
    ) -> None:
        self.project, self.levels, self.ends = project, levels, ends
        self.changes: dict[Any, int] = {}  # the expression whose value is changed, and its depth
        self.escapes: dict[Any, int] = {}  # calls that pass it to code that cannot be read
        self.identities: dict[Any, int] = {}  # where it matters which object it is
        self.comparisons: list[Any] = []
        self.lost: list[Any] = []
        self.exposed = False  # code outside the source may hold it too, as only a run can tell
        self.seen: set[Step] = set()
        self.waiting: list[Step] = []

    def run(self) -> Flow:
        while self.waiting and self.goes_on():
            action, node, part = self.waiting.pop()
            try:
                action(node, part)
            except (TooCommon, RecursionError):
                self.lost.append(node)
            if len(self.seen) > self.most_steps:
                self.lost.append(node)
                break
        return self

    def goes_on(self) -> bool:
        return True

    def is_whole(self) -> bool:
        """Whether the source shows all that can happen to the value."""
        return self.project.whole and not (self.lost or self.escapes or self.exposed)

    def later(self, action: Callable[[Any, Part], None], node: Any, part: Part | None) -> None:
        if part is None or part.depth >= self.levels or (action, node, part) in self.seen:
            return
        self.seen.add((action, node, part))
        if len(part.boxes) > MOST_BOXES:
            self.lost.append(node)
        else:
            self.waiting.append((action, node, part))

    def add(self, node: Any, part: Part | None) -> None:
        """The part is in the expression's value."""
        self.later(self.step, node, part)

    def assign(self, target: Any, part: Part | None) -> None:
        """The part is in the target, which is stored to, or is where the value has come from."""
        if target and not is_scalar(target) and not is_counter(target):
            self.later(self.fill, target, part)

    def inside(self, part: Part | None, key: object = None) -> Part | None:
        if part is None:
            return None
        if not part.boxes:
            return None if key in self.ends else Part(min(part.depth + 1, DEEPEST))
        elsewhere = None not in (key, part.boxes[0]) and key != part.boxes[0]
        return None if elsewhere else Part(part.depth, part.boxes[1:])

    def regrouped(self, part: Part, *keys: object) -> Part | None:
        """The same items in a new container."""
        item = self.inside(part)
        return item and Part(item.depth, (None, *keys, *item.boxes))

    def change(self, node: Any, part: Part | None) -> None:
        if part and not part.boxes and part.depth < self.levels:
            self.changes[node] = max(part.depth, self.changes.get(node, 0))

    def step(self, node: Any, part: Part) -> None:
        above = parent(node)
        if isinstance(above, (ast.Subscript, ast.Attribute)):
            self.access(node, above, part)
        elif isinstance(above, (ast.Call, ast.keyword)):
            self.argument(node, above if isinstance(above, ast.Call) else parent(above), part)
        elif isinstance(above, ast.AugAssign):
            if node is above.value:
                self.assign(above.target, self.regrouped(part))
            elif not is_scalar(above.value) or isinstance(above.op, ast.Mult):
                self.change(node, part)
        elif isinstance(above, (ast.Assign, ast.AnnAssign, ast.NamedExpr)):
            for target in getattr(above, "targets", None) or [vars(above)["target"]]:
                self.assign(target, part)
            if isinstance(above, ast.NamedExpr):
                self.add(above, part)
        elif isinstance(above, (ast.For, ast.AsyncFor, ast.comprehension)):
            if node is above.iter:
                self.assign(above.target, self.inside(part))
        elif isinstance(above, (ast.Return, ast.YieldFrom, ast.Yield)):
            self.returned(scope_of(above), part.boxed() if isinstance(above, ast.Yield) else part)
        elif isinstance(above, ast.Compare):
            self.compare(above, part)
        elif not isinstance(above, ONLY_READ):
            self.combine(node, above, part)

    def combine(self, node: Any, above: Any, part: Part) -> None:
        if isinstance(above, (ast.BoolOp, ast.IfExp, ast.Await)):
            self.add(above, None if node is getattr(above, "test", None) else part)
        elif isinstance(above, ast.Tuple):
            self.add(above, part.boxed(position_in(node)))
        elif isinstance(above, ast.Dict) and node in above.values:
            key = above.keys[above.values.index(node)]
            self.add(above, part.boxed(constant(key)) if key else self.regrouped(part))
        elif isinstance(above, (ast.List, ast.Set, ast.Dict, *COMPREHENSIONS)):
            if isinstance(above, (ast.Set, ast.SetComp, ast.Dict, ast.DictComp)):
                self.comparisons += [] if node is getattr(above, "value", None) else [node]
            if node is not getattr(above, "key", None):
                self.add(above, part.boxed())
        elif isinstance(above, ast.Starred):
            self.add(above, self.inside(part))
        elif isinstance(above, ast.BinOp):
            if not isinstance(above.op, ARITHMETIC):
                self.add(above, self.regrouped(part))
        elif isinstance(above, ast.Lambda):
            self.add(above, part.boxed(RETURNS))
        elif isinstance(above, ast.arguments):
            self.enter(parent(above), None, part)
        elif isinstance(above, ast.Raise):
            self.exposed = True
        else:
            self.lost.append(node)

    def compare(self, node: ast.Compare, part: Part) -> None:
        if not any(map(is_scalar, (node.left, *node.comparators))):
            self.comparisons.append(node)
            if not part.boxes and any(isinstance(op, (ast.Is, ast.IsNot)) for op in node.ops):
                self.identities[node] = max(part.depth, self.identities.get(node, 0))

    def access(self, node: Any, above: ast.Subscript | ast.Attribute, part: Part) -> None:
        if node is not above.value:
            self.comparisons.append(node)
            return
        key = above.attr if isinstance(above, ast.Attribute) else constant(above.slice)
        if not isinstance(above.ctx, ast.Load):
            self.change(node, part)
            if isinstance(parent(above), ast.AugAssign):
                self.add(above, self.inside(part, key))
        elif isinstance(above, ast.Subscript):
            sliced = isinstance(above.slice, ast.Slice)
            self.add(above, self.regrouped(part) if sliced else self.inside(part, key))
        else:
            self.attribute(node, above, part)

    def attribute(self, node: Any, above: ast.Attribute, part: Part) -> None:
        name, call = above.attr, parent(above)
        methods = [f for f in self.project.definitions(name) if isinstance(parent(f), ast.ClassDef)]
        for method in methods:
            self.enter(method, 0, part)
        if name in CHANGING_METHODS:
            self.change(node, part)
        if not isinstance(call, ast.Call) or call.func is not above:
            self.add(above, part if name == "__dict__" else self.inside(part, name))
            if name in ("get", "__getitem__"):
                self.lost.append(node)
        elif name in ("get", "pop", "popleft", "setdefault", "__getitem__"):
            self.add(call, self.inside(part, constant(call.args[0]) if call.args else None))
        elif name in ("values", "copy", "popitem", "union", "_replace", "_asdict"):
            self.add(call, self.regrouped(part))
        elif name == "items":
            self.add(call, self.regrouped(part, 1))
        elif not (methods or name in READING_METHODS or name in CHANGING_METHODS):
            self.escape(call, part)

    def escape(self, call: ast.Call, part: Part) -> None:
        self.escapes[call] = max(part.depth, self.escapes.get(call, 0))
        self.add(call, part)
        self.add(call, self.inside(part))
        for function in self.project.handed_to(call):
            self.enter(function, None, part)
            self.enter(function, None, self.inside(part) if part.boxes else None)

    def argument(self, node: Any, call: ast.Call, part: Part) -> None:
        name, dotted = last_name(call.func), module_of(call).dotted(call.func)
        keyword = parent(node) if isinstance(parent(node), ast.keyword) else None
        if node is call.func:
            if part.boxes[:1] == (RETURNS,):
                self.add(call, self.inside(part))
            elif not part.boxes:
                self.escape(call, part)
        elif part.boxes[:1] == (RETURNS,) and not self.callees(call):
            if not keyword or keyword.arg != "key":  # map(load, names), pool.submit(load)
                self.add(call, Part(part.depth, (None, *part.boxes[1:])))
                self.exposed |= dotted != "map"
        elif keyword and not keyword.arg:
            self.pass_on(call, None, self.inside(part))
        elif not self.known_call(node, call, dotted, part):
            position = keyword.arg if keyword else call.args.index(node)
            exact = not any(isinstance(given, ast.Starred) for given in call.args)
            is_method = isinstance(call.func, ast.Attribute) and not dotted
            if is_method:
                self.method_argument(node, call, part)
            builtin = is_method and (name in READING_METHODS or name in CHANGING_METHODS)
            if self.callees(call) or not builtin:
                self.pass_on(call, position if exact else None, part)

    def method_argument(self, node: Any, call: Any, part: Part) -> None:
        """An unknown method may keep its argument, as a cache's `set` does."""
        name = call.func.attr
        known = name in READING_METHODS or name in CHANGING_METHODS or self.callees(call)
        if name in STORING_METHODS or not known:
            whole = name in ("extend", "update", "extendleft") and node in call.args
            self.assign(call.func.value, self.regrouped(part) if whole else part.boxed())
        if name in ("get", "pop", "setdefault") and node not in call.args[:1]:
            self.add(call, part)
        if name in ("add", "index", "count", "remove"):
            self.comparisons.append(node)

    def known_call(self, node: Any, call: ast.Call, dotted: str, part: Part) -> bool:
        if dotted in CHANGING_CALLS:
            if call.args[:1] == [node]:
                self.change(node, part)
                self.add(call, self.inside(part))
            elif call.args:
                self.assign(call.args[0], part.boxed())
        elif dotted in SEE_SHARING and part.boxes:
            self.identities[call] = DEEPEST
        elif dotted == "id":
            self.identities[call] = max(part.depth, self.identities.get(call, 0))
        elif dotted in PICKING_CALLS:
            self.add(call, self.inside(part))
            self.add(call, part if len(call.args) > 1 and dotted != "getattr" else None)
        elif dotted in REGROUPING_CALLS:
            self.add(call, part.boxed() if parent(node) is not call else self.regrouped(part))
            self.comparisons += [node] if dotted in ("set", "frozenset") else []
            if dotted == "dict" and len(part.boxes) > 1:  # from pairs
                self.add(call, Part(part.depth, (None, *part.boxes[2:])))
        elif dotted in ("enumerate", "zip") and node in call.args:
            self.add(call, self.regrouped(part, call.args.index(node) if dotted == "zip" else 1))
        elif dotted == "vars":
            self.add(call, part)
        elif dotted not in READING_CALLS and dotted not in SEE_SHARING:
            return False
        for given in (*call.args, *(keyword.value for keyword in call.keywords)):
            for callback in (
                [given] if isinstance(given, ast.Lambda) else self.project.functions(given)
            ):
                self.enter(callback, None, self.inside(part))
        called = [word.value for word in call.keywords if word.arg in ("key", "default")]
        for given in called + call.args[: dotted in ("map", "filter")]:
            seen = isinstance(given, (ast.Lambda, ast.Constant)) or self.project.functions(given)
            self.exposed |= not seen and module_of(given).dotted(given) not in READING_CALLS
        return True

    def callees(self, call: ast.Call) -> list[Any]:
        return self.project.functions(call.func)

    def pass_on(self, call: ast.Call, at: int | str | None, part: Part | None) -> None:
        if part is None:
            return
        callees = self.callees(call)
        if not callees:
            self.escape(call, part)
        for callee in callees:
            if isinstance(callee, ast.ClassDef):
                self.construct(callee, call, at, part)
                continue
            self.enter(callee, at + takes_self(callee) if isinstance(at, int) else at, part)

    def construct(self, kind: ast.ClassDef, call: Any, at: int | str | None, part: Part) -> None:
        makers = [node for node in kind.body if getattr(node, "name", "") == "__init__"]
        for maker in makers:
            self.enter(maker, at + 1 if isinstance(at, int) else at, part)
        if not makers:
            self.exposed |= bool(kind.bases)
            self.add(call, part.boxed(at if isinstance(at, str) else None))
            fields = [last_name(node.target) for node in kind.body if type(node) is ast.AnnAssign]
            exact = isinstance(at, int) and not kind.bases
            chosen = [at] if isinstance(at, str) else fields[at or 0 :][:1] if exact else fields
            for use in (use for field in chosen for use in self.project.attributes(field)):
                self.add(use, part)

    def enter(self, function: Any, at: int | str | None, part: Part | None) -> None:
        """Gives the part to the parameter at that position or of that name, or else to all."""
        if part is None or isinstance(function, ast.ClassDef):
            return
        given = function.args
        self.exposed |= bool(decorators_of(function) - PLAIN_DECORATORS)
        ordered = given.posonlyargs + given.args
        named = ordered + given.kwonlyargs
        chosen = ordered[at : at + 1] if isinstance(at, int) else []
        chosen += [parameter for parameter in named if at in (None, parameter.arg)]
        for parameter in chosen:
            self.bind(parameter.arg, function, part)
        for rest in filter(None, (given.vararg, given.kwarg) if at is None or not chosen else ()):
            self.bind(rest.arg, function, part.boxed())

    def bind(self, name: str, scope: Any, part: Part) -> None:
        source = module_of(scope)
        owner = source.owner(name, scope)
        uses = source.uses(name, scope)
        self.exposed |= any(source.uses(word, source.tree) for word in SEE_VARIABLES)
        if owner is source.tree:
            uses += self.project.uses_elsewhere(name, source)
        elif isinstance(owner, ast.ClassDef):
            uses += self.project.attributes(name)
            self.exposed = True
        for use in uses:
            self.add(use, part)

    def fill(self, target: Any, part: Part) -> None:
        if isinstance(target, ast.Name):
            self.bind(target.id, scope_of(target), part)
            if isinstance(target.ctx, ast.Load):
                self.trace(target, part)
        elif isinstance(target, ast.Attribute):
            self.trace(target, part)
            for use in self.project.attributes(target.attr) if self.goes_on() else ():
                self.add(use, part)
        elif isinstance(target, ast.Subscript):
            sliced = isinstance(target.slice, ast.Slice)
            held = self.regrouped(part) if sliced else part.boxed(constant(target.slice))
            self.assign(target.value, held)
        elif isinstance(target, ast.Starred):
            self.assign(target.value, part.boxed())
        elif isinstance(target, (ast.Tuple, ast.List, ast.Set)):
            for item in target.elts:
                self.assign(item, self.inside(part, position_in(item)))
        elif isinstance(target, ast.Call):
            self.assign_result(target, part)
        else:
            self.assign_operands(target, part)

    def assign_operands(self, node: Any, part: Part) -> None:
        if isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values):
                self.assign(
                    value, self.inside(part, constant(key)) if key else self.regrouped(part)
                )
        elif isinstance(node, COMPREHENSIONS):
            self.assign(getattr(node, "elt", None) or vars(node)["value"], self.inside(part))
        elif isinstance(node, (ast.BoolOp, ast.IfExp)):
            for value in node.values if isinstance(node, ast.BoolOp) else (node.body, node.orelse):
                self.assign(value, part)
        elif isinstance(node, ast.BinOp):
            for value in () if isinstance(node.op, ARITHMETIC) else (node.left, node.right):
                self.assign(value, self.regrouped(part))
        elif not isinstance(node, (ast.Compare, ast.UnaryOp, ast.Lambda)):
            self.exposed = True

    def assign_result(self, call: ast.Call, part: Part) -> None:
        """The part is in what a call returns, and so in what that is taken from."""
        dotted, callees = module_of(call).dotted(call.func), self.callees(call)
        name, receiver = last_name(call.func), None if dotted else getattr(call.func, "value", None)
        if receiver and name in ("get", "setdefault", "values", "items"):
            depth = {"values": 1, "items": 2}.get(name, 0)
            self.assign(receiver, Part(part.depth, (None, *part.boxes[depth:])))
            for default in call.args[1:]:
                self.assign(default, part)
        elif dotted in REGROUPING_CALLS - {"map"} or (receiver and name in ("copy", "union")):
            for given in (receiver, *call.args):
                self.assign(given, self.regrouped(part))
            for word in call.keywords if dotted == "dict" else ():
                self.assign(word.value, self.inside(part, word.arg))
        elif not (callees or dotted in FRESH_CALLS | PURE_CALLS):
            self.exposed |= not receiver or name not in PURE_METHODS
        for function in callees:
            self.exposed |= isinstance(function, ast.ClassDef) or is_generator(function)
            self.exposed |= bool(decorators_of(function) - PLAIN_DECORATORS)
            for node in own_nodes(function):
                self.assign(node.value if isinstance(node, ast.Return) else None, part)

    def trace(self, node: Any, part: Part) -> None:
        """What is in a variable is also in those that it came from, in whichever file."""
        source, name = module_of(node), last_name(node)
        found = source.bound_by(name, scope_of(node)) if isinstance(node, ast.Name) else []
        if source.dotted(node) and not self.project.is_foreign(node):
            name = source.dotted(node).rpartition(".")[2]
            homes = self.project.mentioning(name)
            found = [bound for home in homes for bound in home.bound_by(name, home.tree)]
            found = [bound for bound in found if not isinstance(bound, ast.alias)]
            for bound in found:
                self.bind(name, module_of(bound).tree, part)
        self.exposed |= not found
        for bound in found:
            self.trace_binding(bound, part)

    def trace_binding(self, bound: Any, part: Part) -> None:
        while isinstance(parent(bound), (ast.Tuple, ast.List)):
            bound, part = parent(bound), part.boxed(position_in(bound))
        above = parent(bound)
        if isinstance(above, (ast.For, ast.AsyncFor, ast.comprehension)):
            self.assign(above.iter, part.boxed())
        elif isinstance(above, ast.AugAssign):
            self.assign(above.value, self.regrouped(part))
        elif assigned(bound):
            for each in (assigned(bound), *getattr(above, "targets", ())):
                self.assign(None if each is bound else each, part)
        elif isinstance(bound, ast.arg) and isinstance(bound_in(bound), FUNCTIONS):
            self.trace_parameter(bound, bound_in(bound), part)
        else:
            self.exposed = True

    def trace_parameter(self, bound: ast.arg, function: Any, part: Part) -> None:
        given = function.args
        ordered = given.posonlyargs + given.args
        at = ordered.index(bound) - takes_self(function) if bound in ordered else -1
        defaults = dict(zip(ordered[::-1], given.defaults[::-1]))
        self.assign((defaults | dict(zip(given.kwonlyargs, given.kw_defaults))).get(bound), part)
        uses = self.callers(function)
        self.exposed |= at < 0 and bound not in given.kwonlyargs
        for use in uses:
            if not isinstance(call := parent(use), ast.Call) or call.func is not use:
                self.exposed = True
                continue
            self.exposed |= any(isinstance(value, ast.Starred) for value in call.args)
            self.exposed |= not all(word.arg for word in call.keywords)
            named = [word.value for word in call.keywords if word.arg == bound.arg]
            for value in named + (call.args[at : at + 1] if at >= 0 else []):
                self.assign(value, part)

    def callers(self, function: Any) -> list[Any]:
        """A decorator or a base class can call it too, and with no caller here, something else."""
        uses = self.project.references(function)
        wrapped = decorators_of(function) - PLAIN_DECORATORS
        self.exposed |= bool(not uses or wrapped or getattr(parent(function), "bases", ()))
        return uses

    def returned(self, function: Any, part: Part) -> None:
        if not isinstance(function, FUNCTIONS) or function.name.startswith("__"):
            self.lost.append(function)
            return
        decorators = decorators_of(function)
        for use in self.callers(function):
            is_property = decorators & {"property", "cached_property"}
            self.add(use, part if is_property else part.boxed(RETURNS))
        if "contextmanager" in decorators:
            self.lost.append(function)
        for source in self.project.mentioning(function.name) if "fixture" in decorators else ():
            for bound in source.bindings.get(function.name, ()):
                for given in (part, self.inside(part)) if isinstance(bound, ast.arg) else ():
                    self.enter(bound_in(bound), function.name, given)
