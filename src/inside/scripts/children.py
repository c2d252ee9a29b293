"""Shows the program the PYTHONPATH that it was given, while its children still load the shim.

os.environ is a copy of the process's variables. The folder is taken out of the copy alone, and is
put back into the variables that the program gives a child.
"""

from __future__ import annotations

import posix
from _io import open
from os import environb
from sys import getfilesystemencoding

import hotpickle_native as native  # type: ignore[import-not-found]
from hotpickle_shim import FOLDER
from hotpickle_watch import around, given, imported_unseen, own_hook, pass_on_if_foreign

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

ENCODING = getfilesystemencoding(), "surrogateescape"
NAME, OURS = b"PYTHONPATH", FOLDER.encode(*ENCODING)
VARIABLES: dict[bytes, bytes] = vars(environb)["_data"]
TAKING_VARIABLES = ("execve", "posix_spawn", "posix_spawnp")
fspath, putenv, stat = posix.fspath, posix.putenv, posix.stat


def fsencode(path: Any) -> Any:
    """An error from the one in os would be taken for the program's."""
    path = fspath(path)
    return path.encode(*ENCODING) if isinstance(path, str) else path


def with_folder(path: bytes | None) -> bytes:
    """An empty entry would be the working directory, so the folder twice stands for empty text."""
    if path and OURS in path.split(b":"):
        return path
    return OURS if path is None else OURS + b":" + (path or OURS)


def hide_in(variables: dict[bytes, bytes]) -> None:
    entries = variables.get(NAME, b"").split(b":")
    if entries == [OURS]:
        del variables[NAME]
    elif OURS in entries:
        variables[NAME] = b":".join(entry for entry in entries if entry != OURS)


def is_python(program: bytes) -> bool:
    """Or a script that names one."""
    try:
        if not stat(program).st_size:  # opening a pipe would wait
            return False
        with open(program, "rb") as file:
            start = file.readline(256)
    except (OSError, ValueError) as error:
        pass_on_if_foreign(error)
        return False
    name = start if start.startswith(b"#!") else program.rpartition(b"/")[2]
    return b"python" in name


def may_run_python(programs: list[bytes], variables: dict[bytes, bytes]) -> bool:
    """Another program that is given only a few chosen variables gets just those."""
    inherited = sum(variables.get(name) == value for name, value in VARIABLES.items())
    return 2 * inherited >= len(VARIABLES) > 0 or any(map(is_python, programs))


def change_list(*arguments: Any) -> tuple[Any, ...] | None:
    programs, entries = arguments[1], arguments[5]
    if type(entries) is not list:
        return None
    variables = dict(entry.partition(b"=")[::2] for entry in entries)
    if not may_run_python(programs, variables):
        return None
    entries = [entry for entry in entries if not entry.startswith(NAME + b"=")]
    return (
        *arguments[:5],
        [*entries, NAME + b"=" + with_folder(variables.get(NAME))],
        *arguments[6:],
    )


def change_mapping(*arguments: Any) -> tuple[Any, ...] | None:
    """What is wrong with the arguments is for the function itself to say."""
    given = arguments[2] if len(arguments) > 2 else None
    if type(given) is type(environb):
        variables = dict(vars(given)["_data"])
    elif type(given) is dict and {*map(type, (*given, *given.values()))} <= {str, bytes}:
        variables = {fsencode(name): fsencode(value) for name, value in given.items()}
    else:
        return None
    programs = [fsencode(arguments[0])] if type(arguments[0]) in (str, bytes) else []
    if not may_run_python(programs, variables):
        return None
    return (*arguments[:2], {**variables, NAME: with_folder(variables.get(NAME))}, *arguments[3:])


def setting_path(*arguments: Any) -> bytes | None:
    if not arguments or arguments[0] not in (
        (NAME,) if type(arguments[0]) is bytes else (NAME.decode(),)
    ):
        return None
    value = fsencode(arguments[1]) if arguments[1:] else None
    return None if value == with_folder(value) else with_folder(value)


def hide_path() -> None:
    changes: list[tuple[Any, Callable[..., Any]]] = [
        (imported_unseen("_posixsubprocess").fork_exec, change_list),
        *((getattr(posix, name, None), change_mapping) for name in TAKING_VARIABLES),
    ]
    for function, change in changes:
        if function:
            native.watch(function, own_hook("change", given(change)))
    for function in (posix.putenv, posix.unsetenv):
        around(function, setting_path, lambda path, _: putenv(NAME, path))
    if reread := getattr(posix, "_create_environ", None):
        around(reread, None, lambda _, variables: hide_in(variables or {}))
    if clear := getattr(posix, "_clearenv", None):
        around(clear, None, lambda *_: putenv(NAME, OURS))
    hide_in(VARIABLES)
    putenv(NAME, with_folder(VARIABLES.get(NAME)))  # a sitecustomize may have changed it
