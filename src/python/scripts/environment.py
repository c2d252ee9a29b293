"""Makes this interpreter see the packages that another Python sees."""

from __future__ import annotations

import ast
import os
import site
import subprocess
import sys
from typing import Any

from hotpickle_records import Records

VERSION = "{}.{}".format(*sys.version_info)

# Any version must be able to answer, if only to be told that it is the wrong one.
QUESTION = """
import os, site, sys
print("\\n" + repr({
    "version": "%d.%d" % sys.version_info[:2],
    "loads_the_wheel": sys.version_info >= (3, 9) and sys.implementation.name == "cpython"
    and "t" not in sys.abiflags,
    "executable": sys.executable,
    "prefix": sys.prefix,
    "library": os.path.dirname(os.__file__),
    "path": sys.path,
    "sites": getattr(site, "getsitepackages", list)() + [getattr(site, "USER_SITE", None)],
}))
"""


def is_standard_library(entry: str, library: str) -> bool:
    is_archive = entry.endswith(".zip") and os.path.dirname(entry) == os.path.dirname(library)
    return is_archive or entry in (library, os.path.join(library, "lib-dynload"))


def ask(python: str) -> dict[str, Any]:
    try:
        done = subprocess.run(
            [python, "-c", QUESTION], stdin=subprocess.DEVNULL, capture_output=True, check=True
        )
        answer = ast.literal_eval(done.stdout.decode().splitlines()[-1])
        return {**answer, "version": answer["version"]}
    except OSError as error:
        raise ValueError(f"cannot run {python}: {error.strerror}") from None
    except (subprocess.CalledProcessError, SyntaxError, ValueError, LookupError, TypeError):
        raise ValueError(f"{python} did not answer as Python does; give --python") from None


def offer_other_version(out: Records, python: str) -> None:
    """Adds that Python's executable if its packages need it, and the wheel can run there."""
    if python != sys.executable and "t" not in sys.abiflags:
        answer = ask(python)
        if answer["version"] != VERSION and answer["loads_the_wheel"]:
            out.add("python", os.fsencode(answer["executable"]))


def adopt(python: str) -> str:
    """Returns that Python's executable. The standard library stays ours, to match our binary."""
    answer = ask(python)
    if answer["version"] != VERSION:
        raise ValueError(
            f"{python} is Python {answer['version']}, but this hotpickle embeds Python {VERSION} "
            "and cannot use its packages; install hotpickle in that environment, or give --python "
            f"a Python {VERSION}"
        )
    sys.dont_write_bytecode = True
    theirs = answer["path"]
    start = theirs.index(answer["library"]) if answer["library"] in theirs else 0
    before, after = (
        [entry for entry in entries if not is_standard_library(entry, answer["library"])]
        for entries in (theirs[:start], theirs[start:])
    )
    sys.path[:] = [*before, *sys.path, *after]
    sys.executable = answer["executable"]
    sys.prefix = sys.exec_prefix = answer["prefix"]
    for directory in answer["sites"]:
        if directory in theirs:
            site.addsitedir(directory)  # editable installs are import hooks in .pth files
    return str(sys.executable)
