"""Find how to compile against this interpreter, and how to embed it.

    python_build.py headers BUILD_DIR [FOLDER]
    python_build.py library BUILD_DIR [shared|static]

sysconfig misreports libpython under conda, so each candidate is linked and run. Everything
recorded belongs to the base installation, which outlasts a virtual environment.
"""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

import needs

OLDEST = (3, 9)

PROBE = """
#include "python_build.h"
#include <Python.h>
#include <locale.h>
#include <zlib.h>

int main(void) {
    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config.site_import = config.write_bytecode = 0;
    setlocale(LC_CTYPE, "C.UTF-8");
    PyConfig_SetBytesString(&config, &config.home, HP_PYTHON_HOME);
    PyConfig_SetBytesString(&config, &config.executable, HP_PYTHON_EXECUTABLE);
    PyStatus status = Py_InitializeFromConfig(&config);
    if (PyStatus_Exception(status))
        Py_ExitStatusException(status);
    return !zlibVersion() || PyRun_SimpleString("import _pickle, _struct, math");
}
"""


def variable(name: str) -> str:
    return str(sysconfig.get_config_var(name) or "")


def base_executable() -> Path:
    named = Path(sys.base_prefix, "bin", "python" + variable("LDVERSION"))
    return named if named.exists() else Path(sys.executable).resolve()


def libraries(suffix: str) -> list[Path]:
    """Those under the prefix come first: a moved installation still reports its old folders."""
    name = f"libpython{variable('LDVERSION')}{suffix}"
    config = Path(sysconfig.get_path("stdlib"), Path(variable("LIBPL")).name)
    folders = [Path(sys.base_prefix, "lib"), config, *map(Path, map(variable, ("LIBDIR", "LIBPL")))]
    found = (folder / name for folder in folders)
    return list(dict.fromkeys(path.resolve() for path in found if path.exists()))


def shared_links() -> Iterator[list[str]]:
    for library in libraries(".dylib"):
        yield [str(library), f"-Wl,-rpath,{library.parent}"]
    for library in libraries(".so") + libraries(".so.1.0"):
        if library.is_relative_to("/usr/lib") or library.is_relative_to("/usr/lib64"):
            yield [str(library)]
        # The old kind of rpath outranks LD_LIBRARY_PATH, which may name another Python.
        yield [str(library), f"-Wl,-rpath,{library.parent}", "-Wl,--disable-new-dtags"]


def static_links() -> Iterator[list[str]]:
    wanted = " ".join(map(variable, ("MODLIBS", "LIBS", "SYSLIBS"))).split()
    others = list(dict.fromkeys(word for word in wanted if word.startswith(("-l", "-L"))))
    for library in libraries("-pic.a") + libraries(".a"):
        # Extension modules find the interpreter's symbols in the executable, so all must be there.
        whole = ["-Wl,--whole-archive", str(library), "-Wl,--no-whole-archive"]
        if sys.platform == "darwin":
            whole = [f"-Wl,-force_load,{library}", "-framework", "CoreFoundation"]
        link = ["-rdynamic", *whole, *others]
        for extra in ([], ["-no-pie"], ["-fno-lto"], ["-fno-lto", "-no-pie"]):
            yield link + extra


def failure_of(compile_flags: list[str], link: list[str], scratch: Path) -> str:
    """What went wrong when building and running the probe; empty if nothing did."""
    source, program = scratch / "probe.c", scratch / "probe"
    source.write_text(PROBE)
    build = [
        *needs.toolchain(),
        *compile_flags,
        str(source),
        *link,
        "-lz",
        "-lm",
        "-ldl",
        "-pthread",
    ]
    environment = {name: os.environ[name] for name in os.environ if name != "LD_LIBRARY_PATH"}
    for command, env in (([*build, "-o", str(program)], None), ([str(program)], environment)):
        try:
            done = subprocess.run(command, capture_output=True, env=env)
        except OSError as error:
            return str(error)
        if done.returncode:
            return f"{shlex.join(command)}\n{done.stderr.decode(errors='replace')[-1500:]}"
    return ""


def explain(failure: str) -> str:
    problem = f"Cannot embed the Python in {sys.base_prefix}: {failure.rstrip()}\n"
    if needs.is_system_python():
        return problem + needs.remedy([needs.PYTHON_HEADERS])
    if Path(sys.base_prefix, "conda-meta").exists():
        command = f"conda install -p {shlex.quote(sys.base_prefix)} libpython={needs.VERSION}"
        return f"{problem}To install it, run:\n    {command}"
    return problem + (
        "Use a Python that has its headers and libpython. With pyenv, run:\n"
        f"    PYTHON_CONFIGURE_OPTS=--enable-shared pyenv install --force {needs.VERSION}"
    )


def c_string(text: str | Path) -> str:
    plain = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}"
        for byte in os.fsencode(text)
    )
    return '"' + "".join(plain) + '"'


def find_headers(build: Path, folder: str = "") -> None:
    if sys.version_info < OLDEST:
        sys.exit(f"hotpickle needs Python 3.9 or later, not {needs.VERSION}; name one with PYTHON=")
    missing = [] if folder else [need for need in needs.GROUPS["build"] if not need.is_met()]
    if missing:
        sys.exit(needs.remedy(missing))
    flags = ["-isystem", folder or str(needs.python_headers())]
    (build / "python.cflags").write_bytes(os.fsencode(shlex.join(flags)))


def find_library(build: Path, kind: str = "") -> None:
    if kind not in ("", "shared", "static"):
        sys.exit(f"LIBPYTHON is shared or static, not {kind}")
    links = [] if kind == "static" else list(shared_links())
    links += [] if kind == "shared" else list(static_links())
    compile_flags = ["-isystem", str(needs.python_headers())]
    (build / "python_build.h").write_text(
        f"#define HP_PYTHON_HOME {c_string(sys.base_prefix)}\n"
        f"#define HP_PYTHON_EXECUTABLE {c_string(base_executable())}\n"
    )
    failures = []
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        for link in links:
            failures.append(failure_of([*compile_flags, f"-I{build}"], link, Path(scratch)))
            if not failures[-1]:
                (build / "python.libs").write_bytes(os.fsencode(shlex.join(link)))
                return
    sys.exit(explain(failures[0] if failures else f"it has no {kind or 'usable'} libpython."))


if __name__ == "__main__":
    {"headers": find_headers, "library": find_library}[sys.argv[1]](
        Path(sys.argv[2]), *sys.argv[3:]
    )
