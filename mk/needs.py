"""Install the system packages that are missing, saying so first: needs.py GROUP...

Where that is not possible, print the command that would do it and exit 1.
"""

from __future__ import annotations

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Callable, NamedTuple

VERSION = "{}.{}".format(*sys.version_info)


class Need(NamedTuple):
    what: str
    is_met: Callable[[], bool]
    apt: str
    dnf: str


def setting(name: str, default: str = "") -> list[str]:
    """The words of a toolchain variable, which make passes on."""
    return shlex.split(os.environ.get(name) or default)


def program(name: str, apt: str = "", dnf: str = "") -> Need:
    return Need(name, lambda: bool(shutil.which(name)), apt or name, dnf or apt or name)


def toolchain(compiler: str = "") -> list[str]:
    words = [compiler] if compiler else setting("CC", "cc")
    return [*words, *setting("CPPFLAGS"), *setting("LDFLAGS")]


def links(header: str, *flags: str, compiler: str = "") -> bool:
    source = f"#include <{header}>\nint main(void) {{ return 0; }}\n"
    before = ("stdarg.h", "stddef.h", "stdint.h", "setjmp.h")  # cmocka.h relies on these
    command = [*toolchain(compiler), *(f"-include{name}" for name in before)]
    command += ["-xc", "-", "-o", os.devnull, *flags]
    try:
        return not subprocess.run(command, input=source.encode(), capture_output=True).returncode
    except OSError:
        return False


def python_headers() -> Path:
    return Path(sysconfig.get_path("include", vars={"installed_base": sys.base_prefix}))


def is_system_python() -> bool:
    return sys.base_prefix == "/usr"


COMPILER = Need("a C compiler", lambda: links("stdio.h"), "gcc libc6-dev", "gcc")
ZLIB = Need("zlib's headers", lambda: links("zlib.h", "-lz"), "zlib1g-dev", "zlib-devel")
PYTHON_HEADERS = Need(
    f"the headers and library of Python {VERSION}",
    lambda: not is_system_python() or (python_headers() / "Python.h").exists(),
    f"python{VERSION}-dev",
    f"python{VERSION}-devel",
)
SYSTEM_DBM = Need(
    "the system's Python with dbm.gnu and dbm.ndbm",
    lambda: (
        os.path.exists("/usr/bin/python3")
        and not subprocess.run(
            ["/usr/bin/python3", "-c", "import dbm.gnu, dbm.ndbm"], capture_output=True
        ).returncode
    ),
    "python3 python3-gdbm",
    "python3",
)
ODBC_DRIVERS = Path("/etc/odbcinst.ini")
DATABASES = [
    Need(
        "PostgreSQL's server",
        lambda: bool(shutil.which("initdb")) or any(Path("/usr/lib/postgresql").glob("*/*/initdb")),
        "postgresql",
        "postgresql-server",
    ),
    program("mariadb_config", "libmariadb-dev", "mariadb-connector-c-devel"),  # builds mysqlclient
    Need(
        "SQLite's ODBC driver",
        lambda: ODBC_DRIVERS.exists() and "[SQLite3]" in ODBC_DRIVERS.read_text(),
        "libsqliteodbc libodbc2",
        "sqliteodbc",
    ),
]
MAKE = program("make")

GROUPS = {
    "build": [COMPILER, ZLIB, PYTHON_HEADERS],
    "venv": [
        Need(
            "Python's venv module",
            lambda: not is_system_python() or bool(importlib.util.find_spec("ensurepip")),
            f"python{VERSION}-venv",
            "python3-pip",
        )
    ],
    "test": [
        Need("cmocka", lambda: links("cmocka.h", "-lcmocka"), "libcmocka-dev", "libcmocka-devel"),
    ],
    "lint": [
        program("clang-format", dnf="clang-tools-extra"),
        program("clang-tidy", dnf="clang-tools-extra"),
        program("npm"),
    ],
    "platforms": [program("qemu-aarch64", "qemu-user")],
    "fuzz": [
        Need(
            "clang with libFuzzer",
            lambda: links("stdio.h", "-fsanitize=address,fuzzer-no-link", compiler="clang"),
            "clang libclang-rt-dev",
            "clang compiler-rt",
        )
    ],
    # Programs that check our output or make our input. Without one, its tests are skipped.
    "consumers": [
        program("perf", "linux-perf", "perf"),
        program("zsh"),
        program("redis-server", dnf="redis"),
        *DATABASES,
        SYSTEM_DBM,
        program("groff", "groff-base"),
        program("pkg-config"),
        program("git"),
        program("openssl"),
        program("patch"),
        program("dot", "graphviz"),
        program("callgrind_annotate", "valgrind"),
        program("chromium", "chromium fonts-dejavu-core", "chromium"),
        Need(
            "locales",
            Path("/usr/share/i18n/locales/de_DE").exists,
            "locales",
            "glibc-locale-source",
        ),
        program("firefox-esr", dnf="firefox"),
        program("go", "golang-go", "golang"),
        program("npm"),
    ],
}


def install_commands(needs: list[Need]) -> list[list[str]]:
    """Empty where the package manager is not one that we know the names for."""
    sudo = ["sudo"] if os.geteuid() else []
    if shutil.which("apt-get"):
        packages = " ".join(need.apt for need in needs).split()
        install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
        return [[*sudo, "apt-get", "update"], [*sudo, *install]]
    if shutil.which("dnf"):
        return [[*sudo, "dnf", "install", "-y", *" ".join(need.dnf for need in needs).split()]]
    return []


def remedy(needs: list[Need]) -> str:
    missing = "Missing: " + ", ".join(need.what for need in needs) + "."
    commands = " && ".join(map(shlex.join, install_commands(needs)))
    if commands:
        return f"{missing} To install, run:\n    {commands}"
    names = " ".join(need.apt for need in needs)
    return f"{missing} Install your system's packages for what Debian calls: {names}"


def may_install() -> bool:
    if not os.geteuid():
        return True
    if not shutil.which("sudo"):
        return False
    return sys.stdin.isatty() or not subprocess.run(["sudo", "-n", "true"]).returncode


def install(needs: list[Need]) -> None:
    quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    print("Installing", ", ".join(need.what for need in needs), flush=True)
    for command in install_commands(needs):
        print("   ", shlex.join(command), flush=True)
        subprocess.run(command, env=quiet, stdout=subprocess.DEVNULL)


def main(groups: list[str]) -> None:
    wanted = {need.what: need for group in groups for need in GROUPS[group]}
    missing = [need for need in wanted.values() if not need.is_met()]
    if missing and install_commands(missing) and may_install():
        install(missing)
        importlib.invalidate_caches()
        missing = [need for need in missing if not need.is_met()]
    if missing:
        sys.exit(remedy(missing))


if __name__ == "__main__":
    main(sys.argv[1:])
