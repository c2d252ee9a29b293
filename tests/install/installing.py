"""Makes environments, installs into them, and checks what was installed."""

import json
import os
import platform
import shutil
import subprocess

import pytest
from command import BINARY, PROGRAMS, RECORDINGS, ROOT

THIS_PLATFORM = f"manylinux_2_17_{platform.machine()}"
PROFILE = RECORDINGS / "dispatcher.prof"
MANUALS = [
    "share/man/man1/hotpickle.1",
    "share/bash-completion/completions/hotpickle",
    "share/zsh/site-functions/_hotpickle",
]
OF_THIS_RUN = ("HOTPICKLE", "PYTHONPATH", "VIRTUAL_ENV", "MAKEFLAGS", "MAKELEVEL", "BUILD")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in OF_THIS_RUN}
ENVIRONMENT["CFLAGS"] = "-O0"  # these builds test linking, not the optimiser

USE_THE_PACKAGE = """
import copy, hotpickle, importlib.metadata, pathlib, sys
assert hotpickle.executable() == str(pathlib.Path(sys.prefix, "bin", "hotpickle").resolve())
assert pathlib.Path(hotpickle.__file__).with_name("py.typed").exists()
assert hotpickle.schema("diff")
assert hotpickle.report(sys.argv[1]).categories[0].name == "deepcopy"
with hotpickle.profile() as run:
    for n in range(20000):
        copy.deepcopy([[n]] * 9)
(block,) = run.report().profiles
assert (block.evidence, block.categories[0].name) == ("stacks", "deepcopy")
version = importlib.metadata.version("hotpickle")
print(f"hotpickle {version} (Python {sys.version_info.major}.{sys.version_info.minor})")
"""


def sh(*command, cwd="/", fails=False, env=ENVIRONMENT, **more):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**env, **{name: str(value) for name, value in more.items()}},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr if fails else done.stdout


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def system_python():
    return program("/usr/bin/python3")


def built_wheel(tag=THIS_PLATFORM):
    """`make wheels` builds them."""
    (wheel,) = ROOT.glob(f"dist/hotpickle-*-cp39-abi3-{tag}.whl")
    return wheel


def new_environment(python, path):
    sh(python, "-m", "venv", path)
    return path


def pip_install(prefix, *what, **options):
    return sh(prefix / "bin" / "python", "-m", "pip", "install", "--no-compile", *what, **options)


def check_command(command):
    """With no PATH, and with settings that would derail an ordinary Python."""
    assert command.read_bytes()[:4] == b"\x7fELF"
    arguments = ["--json", "--source-root", PROGRAMS, "--loader", "python", PROFILE]
    result = json.loads(sh(command, *arguments, env={"PYTHONHOME": "/nowhere"}))
    assert result["inputs"][0]["loader"] == "python"
    worst = result["profiles"][0]["categories"][0]
    assert worst["name"] == "deepcopy" and worst["origins"][0]["site"]


def check_same_results(*command, **variables):
    """As the command that `make` built gives, for every kind of input."""
    data = ROOT / "tests" / "data"
    for words in (
        ["--source-root", PROGRAMS, "--loader", "python", PROFILE],
        ["--skip-bad", RECORDINGS, data / "formats", data / "producers"],
        ["pickle", "--skip-bad", data / "pickles"],
    ):
        assert sh(*command, *words, **variables) == sh(BINARY, *words)


def check_manuals(prefix):
    assert all((prefix / manual).stat().st_size for manual in MANUALS)


def check_package(prefix, scratch, manuals=True):
    command, python = prefix / "bin" / "hotpickle", prefix / "bin" / "python"
    check_command(command)
    if manuals:
        check_manuals(prefix)
    version = sh(python, "-c", USE_THE_PACKAGE, PROFILE, env={})
    assert sh(command, "--version", env={}) == version
    assert sh(python, "-m", "hotpickle", "--version", env={}) == version

    work = "import copy, sys; print(sys.prefix); [copy.deepcopy([[n]] * 9) for n in range(20000)]"
    record = [command, "record", "-o", scratch / "run", "--", "-c", work]
    assert sh(*record, PATH=prefix / "bin").startswith(f"{prefix}\n")
    (sampled,) = json.loads(sh(command, "--json", scratch / "run"))["profiles"]
    assert (sampled["evidence"], sampled["categories"][0]["name"]) == ("stacks", "deepcopy")
