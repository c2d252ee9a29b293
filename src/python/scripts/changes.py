"""Whether a copy or a loaded value is changed, as words that advice can ask for.

`fix` asks the same Flow, and has a run to vouch for what the source does not show. A report has
none, so then it says nothing.
"""

from __future__ import annotations

import _ast as ast
import os

from hotpickle_call_facts import indexed
from hotpickle_flow import Flow, Part
from hotpickle_project import Project, TooCommon
from hotpickle_syntax import Module, ancestors, last_name, module_of, parse, scope_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hotpickle_records import Records

MOST_PARSED_BYTES = 300_000  # in other files than the call's


class ShortFlow(Flow):
    most_steps = 2_000


class HastyFlow(ShortFlow):
    """Stops at the first thing that the source does not show."""

    goes_on = Flow.is_whole


def is_set_up(change: Any, call: Any) -> bool:
    """Whether it is in the module's own code, above the statement that has the call."""
    top = [call, *ancestors(call)][-2]
    return scope_of(change) is module_of(call).tree and change.lineno < top.lineno


def flow_of_original(project: Project, call: Any) -> Flow:
    """Setting it up is no change, but what that puts into it becomes a part of it."""
    flow = HastyFlow(project)
    flow.assign(call.args[0], Part())
    while early := [node for node in flow.run().changes if is_set_up(node, call)]:
        for node in early:
            part = Part(flow.changes.pop(node) + 1)
            step = next(n for n in ancestors(node) if isinstance(n, (ast.stmt, ast.Call)))
            given = [*step.args, *step.keywords] if isinstance(step, ast.Call) else [step]
            for each in given:
                stores = isinstance(each, (ast.stmt, ast.keyword))
                flow.assign(getattr(each, "value", None) if stores else each, part)
    return flow


def is_global(node: Any) -> bool:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    module, scope = module_of(node), scope_of(node)
    named = isinstance(node, ast.Name) and scope is not module.tree
    return named and module.owner(node.id, scope) is module.tree


def facts_of(project: Project, call: Any) -> list[str]:
    facts: list[str] = []
    if last_name(call.func) == "deepcopy":
        original = flow_of_original(project, call)
        if original.changes or not original.is_whole():  # the copy may be a snapshot
            return []
        facts += ["global"] * is_global(call.args[0])
    result = ShortFlow(project)
    result.add(call, Part())
    depth = max(result.run().changes.values(), default=-1)
    if depth < 1 and (result.identities or not result.is_whole()):
        return []
    return [*facts, "unchanged" if depth < 0 else "changed-inside" if depth else "changed-at-top"]


def find(
    out: Records, path: str, data: bytes, call: int, yours: list[str], local: list[str], whole: bool
) -> None:
    """Adds each `fact` about the call that call_facts.describe has placed. Unless `whole`,
    a file of the user's is missing."""
    left = MOST_PARSED_BYTES

    def read(_: str, text: bytes) -> Module:
        nonlocal left
        if (left := left - len(text)) < 0:
            raise TooCommon("there is too much source")
        return Module(parse(text))

    project = Project([path, *yours], local, read)
    project.whole &= whole
    module = project.loaded[os.path.realpath(path)] = indexed(data)
    try:
        facts = facts_of(project, module.nodes[call]) if project.whole else []
    except TooCommon:
        return
    for fact in facts:
        out.add("fact", fact)
