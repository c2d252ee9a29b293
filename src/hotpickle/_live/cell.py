"""Runs a magic's code. It is here because the frames of this folder are hidden from recordings."""

from __future__ import annotations

import functools
import sys
from collections.abc import Awaitable
from types import CodeType
from typing import Any

from .recording import Recording

Scope = tuple[dict[str, Any], dict[str, Any]]


def run_cell(recording: Recording, code: CodeType, scope: Scope) -> None:
    unheard_exec = functools.partial(exec, code, *scope)  # a profiler hears only direct calls
    with recording:
        unheard_exec()


async def _outcome(cell: Awaitable[None]) -> BaseException | None:
    """SystemExit, raised from a task, would end the kernel's event loop."""
    try:
        await cell
    except BaseException as error:
        return error
    return None


def _apart(cell: Awaitable[None]) -> Awaitable[BaseException | None]:
    """As a task of its own, the cell is not resumed through the kernel's frames."""
    try:
        loop = sys.modules["asyncio"].get_running_loop()
    except RuntimeError:  # trio or curio
        return _outcome(cell)
    task: Awaitable[BaseException | None] = loop.create_task(_outcome(cell))
    return task


async def await_cell(recording: Recording, code: CodeType, scope: Scope) -> None:
    cell = _apart(eval(code, *scope))
    with recording:
        error = await cell
    if error:
        raise error
