"""%hotpickle and %%hotpickle. IPython is reached through the shell, so it is never imported."""

from __future__ import annotations

import argparse
import ast
import functools
import inspect
import os
import re
import shlex
import sys
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from . import _command
from ._cells import name_of
from ._command import HotpickleError
from ._fix import fix_cell
from ._results import Call, Report
from ._run import Run

Scope = tuple[dict[str, Any], dict[str, Any]]

HELP = """Profile Python code, and say where its time goes.

%hotpickle [OPTION... --] STATEMENT
%%hotpickle [OPTION...]

The options are those of `hotpickle report`, and `--as NAME`, which keeps the report in a variable.
The code is sampled; `--trace` times every call with cProfile instead.
Code that fails or is interrupted is reported as far as it ran.
With `--fix`, they are those of `hotpickle fix`, and the code runs several times, as a script."""

ASKS_FOR_HELP = re.compile(r"\s*(-h|--help)\s*")
STARTS_WITH_OPTION = re.compile(r"--|-[hjo]\b")
MAGIC_CALL = re.compile(r"get_ipython\(\)\.run_(?:cell|line)_magic(\('hotpickle', .*\))$")
NO_INPUT = "/dev/null/hotpickle"


def _usage(message: str) -> Exception:
    error: Exception = sys.modules["IPython.core.error"].UsageError(message)
    return error


def _split(line: str, cell: str | None) -> tuple[str, str]:
    """The options and the code."""
    if cell is not None:
        return line, cell
    options, separator, code = f"{line} ".partition(" -- ")
    is_options = ASKS_FOR_HELP.fullmatch(line) or (
        STARTS_WITH_OPTION.match(line) and (separator or line.startswith("--"))
    )
    return (options, code.strip()) if is_options else ("", line)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _usage(message)


class Options:
    """Those that say what becomes of the report are ours; `flags` are left for the command."""

    def __init__(self, line: str) -> None:
        parser = _Parser(add_help=False, allow_abbrev=False)
        parser.add_argument("--as", dest="name")
        parser.add_argument("-o", "--output", type=os.path.expanduser)
        parser.add_argument("--trace", action="store_true")
        parser.add_argument("--format")
        parser.add_argument("--json", dest="format", action="store_const", const="json")
        parser.add_argument("-h", "--help", action="store_true")
        parser.add_argument("--version", action="store_true")
        try:
            self.ours, self.flags = parser.parse_known_args(shlex.split(line))
        except ValueError as error:
            raise _usage(f"{error} in the options") from None

    def check(self) -> None:
        """Before the code runs, which may take long. The command reads its input last."""
        name, output, format = self.ours.name, self.ours.output, self.ours.format
        if name is not None and not name.isidentifier():
            raise _usage("--as takes the name of a variable")
        if output is not None:
            target = output if os.path.exists(output) else os.path.dirname(output) or "."
            if os.path.isdir(output or ".") or not os.access(target, os.W_OK):
                raise _usage(f"{output}: cannot be written")
        try:
            _command.run(["report", *self.flags, *_command.flags({"format": format}), NO_INPUT])
        except HotpickleError as error:
            if not error.message.startswith(NO_INPUT):
                raise _usage(error.message) from None


def _blank_lines(text: str) -> int:
    return text[: len(text) - len(text.lstrip())].count("\n")


def _compile(shell: Any, source: str, filename: str = "") -> CodeType:
    """Lines keep their numbers, although IPython drops leading blank ones. Without a file name it
    is registered as a cell, so that tracebacks and the report can show its lines."""
    code = "\n" * _blank_lines(source) + shell.transform_cell(source)
    number = len(shell.history_manager.input_hist_raw) - 1
    flags = shell.compile.flags | (ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if shell.autoawait else 0)
    filename = filename or shell.compile.cache(code, number)
    compiled: CodeType = compile(code, filename, "exec", flags, dont_inherit=True)
    return compiled


def _awaits(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_COROUTINE)


class Magic:
    """One use of the magic."""

    def __init__(self, shell: Any, options: Options, code: CodeType, scope: Scope) -> None:
        self.shell, self.options, self.code, self.scope = shell, options, code, scope
        self.run = Run(trace=options.ours.trace)
        self.run._name = name_of(code)

    def __call__(self) -> Report | None:
        unheard_exec = functools.partial(
            exec, self.code, *self.scope
        )  # cProfile hears direct calls
        try:
            with self.run:
                unheard_exec()
        except BaseException:
            self._show_unfinished()
            raise
        return self._finish()

    async def _outcome(self, cell: Awaitable[None]) -> BaseException | None:
        """SystemExit, raised from a task, would end the kernel's event loop."""
        try:
            with self.run:
                await cell
        except BaseException as error:
            return error
        return None

    async def awaited(self) -> Report | None:
        """As a task of its own, the cell is not resumed through the kernel's frames."""
        outcome: Any = self._outcome(eval(self.code, *self.scope))
        with suppress(RuntimeError):  # trio or curio
            outcome = sys.modules["asyncio"].get_running_loop().create_task(outcome)
        try:
            if error := await outcome:
                raise error
        except BaseException:
            self._show_unfinished()
            raise
        return self._finish()

    def _show_unfinished(self) -> None:
        with suppress(HotpickleError, OSError):  # the code's own error matters more
            if report := self._finish():
                sys.modules["IPython.display"].display(report)

    def _finish(self) -> Report | None:
        """The report, unless it has been shown in another format."""
        ours = self.options.ours
        report = Report(Call("report", self.run._as_files(), self.options.flags))
        if ours.name:
            self.shell.user_ns[ours.name] = report
        if ours.output:
            Path(ours.output).write_text(report.render(ours.format or "text"), "utf-8")
        elif ours.format not in (None, "html"):
            print(report.render(ours.format), end="")
            return None
        return report


def register(shell: Any) -> None:
    def hotpickle(
        line: str, cell: str | None = None, local_ns: Any = None
    ) -> Report | Awaitable[Report | None] | None:
        words, source = _split(line, cell)
        options = Options(words)
        if options.ours.help or options.ours.version:
            said = _command.run(["report", "--help" if options.ours.help else "--version"]).decode()
            print(f"{HELP}\n\n{said}" if options.ours.help else said, end="")
            return None
        if not source.strip():
            raise _usage("nothing to run; write %hotpickle [OPTION... --] STATEMENT")
        if "--fix" in options.flags:
            print(fix_cell(shell, source, shlex.split(words)), end="")
            return None
        options.check()
        if cell is not None:
            typed = shell.history_manager.input_hist_raw[-1]
            source = "\n" * (_blank_lines(typed) + 1) + source
        scope = shell.user_global_ns, shell.user_ns if local_ns is None else local_ns
        magic = Magic(shell, options, _compile(shell, source), scope)
        return magic.awaited() if _awaits(magic.code) else magic()

    def adapt_call(call: re.Match[str]) -> str:
        """A magic cannot await, so the cell must await the magic. And IPython refuses an empty
        cell, even one that asks for help."""
        with suppress(SyntaxError, ValueError):  # the magic reports these
            _, line, *body = ast.literal_eval(call[1])
            cell = body[0] if body else None
            source = _split(line, cell)[1]
            if cell == "" and ASKS_FOR_HELP.fullmatch(line):
                return "get_ipython().run_line_magic('hotpickle', '--help')"
            if _awaits(_compile(shell, source, "<hotpickle>")):
                return f"await {call[0]}"
        return call[0]

    def adapt_calls(lines: list[str]) -> list[str]:
        return [MAGIC_CALL.sub(adapt_call, line) for line in lines]

    # What IPython's decorators set: see a function's locals, and leave {x} and $x in the code.
    vars(hotpickle).update(needs_local_scope=True, _ipython_magic_no_var_expand=True)
    hotpickle.__doc__ = HELP
    shell.register_magic_function(hotpickle, "line_cell")
    transformers = shell.input_transformers_post
    transformers[:] = [each for each in transformers if getattr(each, "__module__", "") != __name__]
    transformers.append(adapt_calls)
