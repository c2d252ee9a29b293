"""Runs a magic's code. It is here because the frames of this folder are hidden from recordings."""

from __future__ import annotations

import functools
import sys
from collections.abc import Awaitable
from contextlib import suppress
from types import CodeType
from typing import Any

from .recording import Recording

Scope = tuple[dict[str, Any], dict[str, Any]]


def run_cell(recording: Recording, code: CodeType, scope: Scope) -> None:
    unheard_exec = functools.partial(exec, code, *scope)  # a profiler hears only direct calls
    with recording:
        unheard_exec()


async def _outcome(recording: Recording, cell: Awaitable[None]) -> BaseException | None:
    """SystemExit, raised from a task, would end the kernel's event loop."""
    try:
        with recording:
            await cell
    except BaseException as error:
        return error
    return None


async def await_cell(recording: Recording, code: CodeType, scope: Scope) -> None:
    """As a task of its own, the cell is not resumed through the kernel's frames."""
    outcome: Any = _outcome(recording, eval(code, *scope))
    with suppress(RuntimeError):  # trio or curio
        outcome = sys.modules["asyncio"].get_running_loop().create_task(outcome)
    if error := await outcome:
        raise error
