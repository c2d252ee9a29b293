"""Every Python that hotpickle supports, and environments of them.

A version comes from pyenv, or else from conda-forge. What has to be made is made on first use, and
kept in build/pythons or in the folder that HOTPICKLE_TEST_PYTHONS names. As a script, this
prints the path of the newest.
"""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import SkipTest

VERSIONS = ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15"]
OLDEST, NEWEST = VERSIONS[0], VERSIONS[-1]
RUNNING = "{}.{}".format(*sys.version_info)
BUILD = Path(__file__).resolve().parents[1] / "build"
HOME = Path(os.environ.get("HOTPICKLE_TEST_PYTHONS") or BUILD / "pythons").resolve()


def call(*command):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def made_once(name, make):
    """The folder of that name, which `make` has filled. Other processes wait for it."""
    HOME.mkdir(parents=True, exist_ok=True)
    folder, made = HOME / name, HOME / name / ".made"
    with open(HOME / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not made.exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            made.touch()
    return folder


def conda_install(prefix, *packages):
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if not conda:
        raise SkipTest(f"{packages[0]} needs micromamba, mamba or conda")
    channel = ["--override-channels", "-c", "conda-forge"]
    try:
        call(conda, "create", "-y", "-p", prefix, *channel, *packages)
    except RuntimeError as failure:
        raise SkipTest(f"conda-forge gave no {packages[0]}: {failure}") from None
    return prefix


def from_conda(version, prefix, *packages):
    """A new installation, with pip."""
    return conda_install(prefix, f"python={version}", "pip", *packages)


def from_pyenv(version):
    """None without one. Free-threaded builds and pre-releases have longer names."""
    root = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")
    found = [path for path in root.glob(f"{version}.*") if re.fullmatch(r"[\d.]+", path.name)]
    return max(found, key=lambda path: int(path.suffix[1:]), default=None)


def python_of(version):
    """The path of that Python, which tests must not install into. Skips the test without one."""
    prefix = from_pyenv(version) or made_once(version, lambda new: from_conda(version, new))
    return str(prefix / "bin" / "python")


def environment(version, *requirements):
    """The Python of a virtual environment with those requirements, as new as they were then."""
    base = python_of(version)

    def make(prefix):
        call(base, "-I", "-m", "venv", prefix)
        call(prefix / "bin" / "python", "-I", "-m", "pip", "install", *requirements)

    key = hashlib.sha256(repr([base, sorted(requirements)]).encode()).hexdigest()[:12]
    return str(made_once(f"{version}-{key}", make) / "bin" / "python")


def all_pythons():
    """By version, with this one for its own. The second result says why any other is missing."""
    found, missing = {}, {}
    for version in VERSIONS:
        try:
            found[version] = sys.executable if version == RUNNING else python_of(version)
        except SkipTest as reason:
            missing[version] = str(reason)
    return found, missing


if __name__ == "__main__":
    try:
        print(python_of(NEWEST))
    except SkipTest as reason:
        sys.exit(str(reason))
