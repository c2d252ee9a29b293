"""%%hotpickle --fix. A cell cannot run several times in the kernel and start the same each time, so
it runs as a script, after the statements of earlier cells that it depends on."""

from __future__ import annotations

import ast
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ._command import HotpickleError, environment, executable

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
SHOWING = ("print", "display", "len", "type", "repr")
SHOWN_AS = "notebook"
BAD_USAGE = 2


class Statement(NamedTuple):
    cell: int
    node: ast.stmt
    code: str


def _statements(number: int, cell: str) -> list[Statement]:
    if cell.lstrip().startswith(("%%hotpickle", "%%time")):
        head, _, body = cell.lstrip().partition("\n")
        cell = "" if "--fix" in head else body
    lines = ["" if line.startswith(("%", "!")) else line for line in cell.split("\n")]
    try:
        nodes = ast.parse("\n".join(lines)).body
    except (SyntaxError, ValueError):
        return []
    found = []
    for node in nodes:
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        whole = "\n".join(lines[first - 1 : node.end_lineno])
        alone = sum(other.lineno <= node.lineno <= (other.end_lineno or 0) for other in nodes) == 1
        shares = not alone or sum(other.lineno == node.end_lineno for other in nodes) > 1
        found.append(Statement(number, node, ast.unparse(node) if shares else whole))
    return found


def _reads(node: ast.AST) -> set[str]:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def _sets(node: ast.stmt) -> set[str]:
    """The names that it surely binds anew."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, IMPORTS):
        return {alias.asname or alias.name for alias in node.names}
    targets = node.targets if isinstance(node, ast.Assign) else []
    return {target.id for target in targets if isinstance(target, ast.Name)}


def _changes(node: ast.stmt) -> set[str]:
    """The names whose values it may bind or change."""
    if isinstance(node, (*DEFINITIONS, *IMPORTS)):
        return {name.partition(".")[0] for name in _sets(node)}
    names: set[str] = set()
    for each in ast.walk(node):
        if isinstance(each, (*DEFINITIONS, *IMPORTS)):
            names |= _changes(each)
        elif isinstance(getattr(each, "ctx", None), (ast.Store, ast.Del)):
            names |= {each.id} if isinstance(each, ast.Name) else _reads(each)
        elif isinstance(each, ast.Expr) and isinstance(each.value, ast.Call):
            function = each.value.func
            if isinstance(function, ast.Attribute):
                names |= _reads(function)
            elif getattr(function, "id", "") not in SHOWING:
                names |= set().union(*map(_reads, each.value.args))
    return names


def _needed(earlier: list[Statement], wanted: set[str]) -> list[Statement]:
    """A function reads its globals when it is called, so those are needed wherever code runs."""
    late: set[str] = set()
    while True:
        kept, needed, known = [], wanted | late, set(late)
        for statement in reversed(earlier):
            changes = _changes(statement.node)
            if changes & needed or "*" in changes:
                kept.append(statement)
                needed = needed - _sets(statement.node) | _reads(statement.node)
                if isinstance(statement.node, DEFINITIONS):
                    late |= _reads(statement.node)
                elif any(isinstance(each, ast.Call) for each in ast.walk(statement.node)):
                    needed |= late - _sets(statement.node)
        if late == known:
            return kept[::-1]


def script_of(history: list[str], cell: str) -> str:
    earlier = [each for number, text in enumerate(history) for each in _statements(number, text)]
    parts, last = [], None
    for statement in _needed(earlier, _reads(ast.parse(cell))):
        parts += [f"\n# In[{statement.cell}]"] * (statement.cell != last) + [statement.code]
        last = statement.cell
    return "\n".join([*parts, "\n# This cell", cell.strip("\n"), ""]).lstrip()


def fix_cell(shell: Any, cell: str, flags: list[str]) -> str:
    """The command's result. Its progress goes to standard error as it comes."""
    if "--apply" in flags:
        raise HotpickleError("--apply cannot edit a notebook's cells", BAD_USAGE)
    flags = [flag for flag in flags if flag != "--fix"]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        script = Path(folder).resolve() / "cell.py"
        script.write_text(script_of(shell.history_manager.input_hist_raw[:-1], cell), "utf-8")
        command = [executable(), "fix", "--python", sys.executable, *flags, "--", str(script)]
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env={**environment(), "PYTHONPATH": path},
            text=True,
        ) as child:
            said = ""
            try:
                for said in child.stderr or ():
                    if "outside the working directory" not in said:
                        sys.stderr.write(said.replace(os.path.relpath(script), SHOWN_AS))
            except BaseException:  # an interrupt may reach only this process
                with suppress(OSError):
                    child.send_signal(signal.SIGINT)
                raise
        if child.returncode:
            raise HotpickleError(said.strip().removeprefix("hotpickle: "), child.returncode)
        output.seek(0)
        result = output.read().decode().replace(os.path.relpath(script), SHOWN_AS)
        return result.replace("No file was changed; --apply does that.", "Edit the cells to match.")
