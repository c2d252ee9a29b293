"""Where a Python program's time goes, which line causes it, and what to change.

This package runs the hotpickle command and wraps its JSON; it analyses nothing itself.
"""

from typing import Any

from ._api import diff, explain, inspect_pickle, report, schema, top
from ._command import HotpickleError, HotpickleWarning, executable
from ._requests import request
from ._results import Diff, PickleReport, Report, Result, Top
from ._run import Run, profile

__all__ = [
    "Diff",
    "HotpickleError",
    "HotpickleWarning",
    "PickleReport",
    "Report",
    "Result",
    "Run",
    "Top",
    "diff",
    "executable",
    "explain",
    "inspect_pickle",
    "profile",
    "report",
    "request",
    "schema",
    "top",
]


def load_ipython_extension(shell: Any) -> None:
    """Called by `%load_ext hotpickle`."""
    from ._magics import register

    register(shell)
