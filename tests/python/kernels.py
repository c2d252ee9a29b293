"""ipykernel on the oldest and newest Python, and on 3.12, where profiling changed.

Each environment is made on first use and kept in build/kernels.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from command import ROOT
from interpreters import pyenv_pythons

VERSIONS = ["3.9", "running", "3.12", "3.14"]
HOME = Path(os.environ.get("HOTPICKLE_KERNELS", ROOT / "build" / "kernels"))
REQUIREMENTS = ROOT / "requirements" / "kernel.txt"


def create(version, prefix):
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    shutil.rmtree(prefix, ignore_errors=True)
    if found := pyenv_pythons(version).get(version):
        command = [found, "-m", "venv", "--without-pip", prefix]
    elif conda:
        command = [conda, "create", "-qy", "-p", prefix, "-c", "conda-forge", f"python={version}"]
    else:
        pytest.skip(f"Python {version} needs pyenv or conda")
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    pip = [sys.executable, "-m", "pip", "--python", prefix / "bin" / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", "-r", REQUIREMENTS], check=True)


def python_of(version):
    if version == "running":
        return sys.executable
    HOME.mkdir(parents=True, exist_ok=True)
    with open(HOME / f"{version}.installed", "a+") as installed:
        fcntl.flock(installed, fcntl.LOCK_EX)  # tests run in several processes
        installed.seek(0)
        if installed.read() != REQUIREMENTS.read_text():
            installed.truncate(0)
            create(version, HOME / version)
            installed.write(REQUIREMENTS.read_text())
    return str(HOME / version / "bin" / "python")
