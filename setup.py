"""Builds the core with make, as a module for the stable ABI, and the command that starts it.

mk/cross.py sets HOTPICKLE_BUILD to a folder in which it has made all that for another platform.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Command, Extension, setup
from setuptools.command.build_ext import build_ext

sys.path.insert(0, "mk")
import needs

READY_MADE = os.environ.get("HOTPICKLE_BUILD")
BUILD = Path(READY_MADE or "build/pip")
MANUALS = {
    "man": "share/man/man1/hotpickle.1",
    "bash": "share/bash-completion/completions/hotpickle",
    "zsh": "share/zsh/site-functions/_hotpickle",
}
HAS_STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")


def version() -> str:
    return str(re.findall(r'HP_VERSION "(.*)"', Path("include/hotpickle.h").read_text())[0])


def make() -> None:
    if not needs.MAKE.is_met():
        sys.exit(needs.remedy([n for n in (needs.MAKE, *needs.GROUPS["build"]) if not n.is_met()]))
    environment = {"CFLAGS": "-O2 -fvisibility=hidden", **os.environ, "MAKEFLAGS": ""}
    command = ["make", "-s", f"-j{os.cpu_count() or 1}", f"BUILD={BUILD}", "wheel-files"]
    command += [f"PYTHON={sys.executable}"] + ([] if HAS_STABLE_ABI else ["CORE_SUFFIX=.so"])
    if subprocess.run(command, env=environment).returncode:
        sys.exit("Could not build the hotpickle command; the cause is above.")
    start = [sys.executable, "-IBS", str(BUILD / "wheel/_core/start.py"), "hotpickle", ""]
    for kind, path in MANUALS.items():
        (BUILD / path).parent.mkdir(parents=True, exist_ok=True)
        (BUILD / path).write_bytes(subprocess.check_output([*start, "manual", kind]))


class BuildCore(build_ext):
    def run(self) -> None:
        if not READY_MADE:
            make()
        package = Path("src" if self.inplace else self.build_lib, "hotpickle")
        shutil.rmtree(package / "_core", ignore_errors=True)
        shutil.copytree(BUILD / "wheel/_core", package / "_core")
        self.distribution.data_files = [
            (str(Path(path).parent), [str(BUILD / path)]) for path in MANUALS.values()
        ]

    def get_output_mapping(self) -> dict[str, str]:
        return {}


class BuildCommand(Command):
    """Takes the place of build_scripts, which would read the binary as text."""

    def initialize_options(self) -> None:
        self.build_dir: str | None = None

    def finalize_options(self) -> None:
        self.set_undefined_options("build", ("build_scripts", "build_dir"))

    def get_source_files(self) -> list[str]:
        return []

    def run(self) -> None:
        self.run_command("build_ext")
        self.mkpath(str(self.build_dir))
        shutil.copy(BUILD / "wheel/hotpickle", str(self.build_dir))


setup(
    version=version(),
    scripts=["hotpickle"],
    ext_modules=[Extension("hotpickle._core.hotpickle_core", [])],
    cmdclass={"build_ext": BuildCore, "build_scripts": BuildCommand},
    options={
        "build": {"build_base": str(BUILD / "setuptools")},
        "bdist_wheel": {"py_limited_api": "cp39"} if HAS_STABLE_ABI else {},
    },
)
