"""Finds the command and runs it."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

CANNOT_RUN = 127
BAD_INPUT = 3

_SAID_BY_MAGICS: dict[Any, int] = {}


class HotpickleError(Exception):
    """The command failed. `status` is its exit status: 2 for wrong usage, 3 for a bad input."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, status)
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return self.message


class HotpickleWarning(UserWarning):
    """A warning of the command. The text starts with its id, so filters can match on that."""

    def __init__(self, id: str, message: str = "") -> None:
        super().__init__(id, message)
        self.id = id
        self.message = message

    def __str__(self) -> str:
        return f"{self.id}: {self.message}"


def announce(warning: HotpickleWarning) -> None:
    """Warns at the caller's own line. A magic has none: Python would quote its whole cell."""
    frame, level, in_magic = sys._getframe(), 1, False
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        in_magic = frame.f_globals["__name__"].endswith("._magics")
        frame, level = frame.f_back, level + 1
    if in_magic:
        warnings.warn_explicit(warning, type(warning), "%hotpickle", 1, registry=_SAID_BY_MAGICS)
    else:
        warnings.warn(warning, stacklevel=level)


def _places() -> Iterator[Path]:
    """A notebook's kernel often has its environment's bin missing from PATH."""
    packages = Path(__file__).resolve().parent.parent
    yield packages / "bin" / "hotpickle"  # pip install --target

    from importlib import metadata

    for distribution in metadata.distributions(name="hotpickle"):
        for file in distribution.files or ():
            if file.parts[-2:] == ("bin", "hotpickle"):
                yield Path(str(file.locate())).resolve()
    if on_path := shutil.which("hotpickle"):
        yield Path(on_path).absolute()


@functools.cache
def _installed() -> str:
    for place in _places():
        if place.is_file():
            return str(place)
    raise HotpickleError(
        "the hotpickle command is missing; reinstall the package, or set HOTPICKLE to its path",
        CANNOT_RUN,
    )


def executable() -> str:
    """The command: $HOTPICKLE, else the one installed with this package, else the one on PATH."""
    return os.environ.get("HOTPICKLE") or _installed()


def environment() -> dict[str, str]:
    """Installed with --user or --target, the command has no Python beside it. Ours will do."""
    ours = Path(sys.executable or "")
    is_elsewhere = Path(executable()).resolve().parent != ours.parent.resolve()
    if is_elsewhere and ours.name.startswith("python") and "HOTPICKLE" not in os.environ:
        return {"HOTPICKLE_PYTHON": str(ours), **os.environ}
    return dict(os.environ)


def flags(options: Mapping[str, object]) -> list[str]:
    """skip_bad=True is --skip-bad, and a list repeats its option. None and False give nothing."""
    words = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, (list, tuple, set, frozenset)) else [given]:
            if value is True:
                words.append(flag)
            elif isinstance(value, (bytes, os.PathLike)):
                words.append(f"{flag}={os.fsdecode(value)}")
            elif value is not None and value is not False:
                words.append(f"{flag}={value}")
    return words


def run(arguments: Sequence[str], directory: str | None = None) -> bytes:
    """The command's standard output."""
    try:
        child = subprocess.Popen(
            [executable(), *arguments],
            cwd=directory,
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise HotpickleError(f"cannot run the hotpickle command: {error}", CANNOT_RUN) from error
    with child:
        try:
            output, messages = child.communicate()
        finally:  # an interrupt may reach only this process
            child.kill()
            child.wait()
    if child.returncode:
        message = messages.decode(errors="replace").strip().removeprefix("hotpickle: ")
        raise HotpickleError(message or f"ended with status {child.returncode}", child.returncode)
    return output
