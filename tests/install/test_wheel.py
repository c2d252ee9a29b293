"""The one wheel of this platform, in every Python and with every installer."""

import json
import os
import pickle
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from installing import (
    PROFILE,
    built_wheel,
    check_command,
    check_package,
    check_same_results,
    new_environment,
    pip_install,
    program,
    sh,
    system_python,
)
from interpreters import NEWEST, OLDEST, VERSIONS, from_conda, python_of

PRINT_PREFIX = ["-c", "import sys; print(sys.prefix)"]


def uv(tmp_path, *words, command="uv", **more):
    folders = {f"UV_{name}_DIR": tmp_path / name.lower() for name in ("CACHE", "TOOL", "TOOL_BIN")}
    return sh(program(command), *words, UV_OFFLINE=1, **folders, **more)


def with_uv(python, tmp_path, *options):
    prefix = tmp_path / "environment"
    uv(tmp_path, "venv", "--python", python, prefix)
    uv(tmp_path, "pip", "install", "--python", prefix, *options, built_wheel())
    return prefix


def interpreter_named_by(*command, **env):
    """--version gives it on a terminal."""
    ours, theirs = pty.openpty()
    subprocess.run([*command, "--version"], stdout=theirs, env=env, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        terminal.readline()
        return Path(terminal.readline().decode().strip())


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    return with_uv(python_of(OLDEST), tmp_path_factory.mktemp("oldest")) / "bin" / "hotpickle"


@pytest.mark.parametrize("version", VERSIONS)
def test_each_python_with_uv(version, tmp_path):
    prefix = with_uv(python_of(version), tmp_path)
    check_package(prefix, tmp_path)
    check_same_results(prefix / "bin" / "hotpickle")


def test_the_systems_python_with_pip_and_no_compiler(tmp_path):
    prefix = new_environment(system_python(), tmp_path / "with space [1]")
    pip_install(prefix, built_wheel(), PATH="")
    check_package(prefix, tmp_path)
    assert interpreter_named_by(prefix / "bin" / "hotpickle") == prefix / "bin" / "python"
    sh(prefix / "bin" / "python", "-m", "pip", "uninstall", "--yes", "hotpickle")
    assert not [path for path in prefix.rglob("*hotpickle*") if path.is_file()]


def test_the_newest_python_from_conda_without_its_libpython(tmp_path):
    prefix = from_conda(NEWEST, tmp_path / "environment")
    for library in prefix.rglob("libpython*"):
        library.unlink()
    pip_install(prefix, built_wheel())
    check_package(prefix, tmp_path)
    assert interpreter_named_by(prefix / "bin" / "hotpickle").parent == prefix / "bin"


def test_an_environment_that_was_moved_and_links_to_uvs_cache(tmp_path):
    prefix = with_uv(python_of(OLDEST), tmp_path, "--link-mode=symlink")
    prefix = prefix.rename(tmp_path / "moved")
    check_command(prefix / "bin" / "hotpickle")
    assert interpreter_named_by(prefix / "bin" / "hotpickle") == prefix / "bin" / "python"


def test_a_user_install_takes_the_version_that_installed_it(tmp_path):
    python = Path(python_of(OLDEST))
    sh(python, "-m", "pip", "install", "--user", built_wheel(), PYTHONUSERBASE=tmp_path)
    path = f"{Path(system_python()).parent}:{python.parent}"
    assert f"(Python {OLDEST})" in sh(tmp_path / "bin" / "hotpickle", "--version", PATH=path)


def test_a_target_folder_takes_the_python_that_imports_it(tmp_path):
    python = python_of(OLDEST)
    sh(python, "-m", "pip", "install", "--target", tmp_path, built_wheel())
    check_command(tmp_path / "bin" / "hotpickle")
    only_this = {"PYTHONPATH": str(tmp_path)}
    assert f"(Python {OLDEST})" in sh(python, "-m", "hotpickle", "--version", env=only_this)


def by_pipx(tmp_path, python):
    folders = {f"PIPX_{name}": tmp_path / name.lower() for name in ("HOME", "BIN_DIR", "MAN_DIR")}
    sh(program("pipx"), "install", "--python", python, built_wheel(), **folders)
    return lambda *words, **more: sh(tmp_path / "bin_dir" / "hotpickle", *words, **more)


def by_uv_tool(tmp_path, python):
    uv(tmp_path, "tool", "install", "--python", python, built_wheel())
    return lambda *words, **more: sh(tmp_path / "tool_bin" / "hotpickle", *words, **more)


def by_uvx(tmp_path, python):
    start = ["--python", python, built_wheel()]
    return lambda *words, **more: uv(tmp_path, *start, *words, command="uvx", **more)


@pytest.mark.parametrize("install", [by_pipx, by_uv_tool, by_uvx])
def test_a_tool_runs_in_its_own_python_and_records_with_the_users(install, tmp_path):
    hotpickle = install(tmp_path, python_of("3.13"))
    assert "(Python 3.13)" in hotpickle("--version")
    assert hotpickle(PROFILE).startswith("normalize_catalog")
    users = Path(python_of(OLDEST)).parent
    printed = hotpickle("record", "-o", tmp_path / "run", "--", *PRINT_PREFIX, PATH=users)
    assert printed.startswith(f"{users.parent}\n")


def test_measure_moves_to_the_python_that_has_the_packages(oldest, tmp_path):
    pandas = pytest.importorskip("pandas")
    (tmp_path / "frame.pkl").write_bytes(pickle.dumps(pandas.DataFrame({"a": range(9)})))
    measure = ["measure", "--trust", "--python", sys.executable, tmp_path / "frame.pkl"]
    assert "in Python {}.{} with".format(*sys.version_info) in " ".join(
        sh(oldest, *measure).split()
    )


def test_nothing_of_the_users_is_imported(oldest, tmp_path):
    (site,) = oldest.parents[1].glob("lib/*/site-packages")
    for trap in site / "trap.pth", tmp_path / "sitecustomize.py", tmp_path / "ast.py":
        trap.write_text("import os; os._exit(9)\n")
    try:
        assert sh(oldest, PROFILE, cwd=tmp_path, PYTHONPATH=tmp_path).startswith("normalize")
    finally:
        (site / "trap.pth").unlink()


@pytest.mark.parametrize("locale", [{}, {"LC_CTYPE": "POSIX"}])
@pytest.mark.parametrize("interrupt", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_recorded_program_inherits_nothing_from_the_interpreter(
    oldest, locale, interrupt, tmp_path
):
    state = 'echo "${LC_CTYPE-unset} $1"; /bin/grep SigIgn /proc/self/status; exec "$0" -c pass'
    words = ["/bin/sh", "-c", state, sys.executable, b"caf\xe9"]
    alone, recorded = (
        subprocess.run(
            command,
            env=locale,
            capture_output=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, interrupt),
        ).stdout
        for command in (words, [oldest, "record", "-o", tmp_path / "run", "--", *words])
    )
    assert b"SigIgn" in alone and recorded.startswith(alone)


def test_a_python_that_cannot_be_used_is_named(oldest):
    message = sh(oldest, "--version", fails=True, HOTPICKLE_PYTHON="/no/python")
    assert "cannot run /no/python" in message and "HOTPICKLE_PYTHON" in message
    message = sh(oldest, "--version", fails=True, HOTPICKLE_PYTHON=python_of("3.8"))
    assert "(Python 3.8): it needs 3.9 or later" in message


@pytest.mark.parametrize("tag", ["manylinux_2_17_x86_64", "manylinux_2_17_aarch64"])
def test_auditwheel_agrees_with_the_tag(tag):
    shown = " ".join(sh(program("auditwheel"), "show", built_wheel(tag)).split())
    assert f'consistent with the following platform tag: "{tag}"' in shown


def test_the_core_uses_only_the_stable_abi_of_the_oldest_python():
    report = json.loads(sh(program("abi3audit"), "--strict", "--report", built_wheel()))
    ((core,),) = (spec["wheel"] for spec in report["specs"].values())
    assert core["result"]["is_abi3"] and core["result"]["is_abi3_baseline_compatible"]
