"""Every way to build gives a working command, in a new environment, with the checkout gone."""

import shutil
import sys

import pytest
from command import ROOT
from installing import (
    PROFILE,
    check_command,
    check_manuals,
    check_package,
    new_environment,
    pip_install,
    program,
    sh,
    system_python,
)
from interpreters import NEWEST, OLDEST, from_conda, python_of


@pytest.fixture
def checkout(tmp_path):
    """The work tree as it is now, in a repository of its own."""
    copy = tmp_path / "checkout"
    listed = sh("git", "ls-files", "--cached", "--others", "--exclude-standard", "-z", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    sh("git", "init", cwd=copy)
    sh("git", "add", ".", cwd=copy)
    sh("git", "-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-m", "t", cwd=copy)
    return copy


def test_a_wheel_from_the_sdist_and_the_newest_python_runs_on_the_oldest(checkout, tmp_path):
    sh(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, checkout)
    shutil.rmtree(checkout)
    (sdist,) = tmp_path.glob("*.tar.gz")
    builder = from_conda(NEWEST, tmp_path / "builder")
    for library in builder.rglob("libpython*"):
        library.unlink()
    sh(builder / "bin" / "python", "-m", "pip", "wheel", "--wheel-dir", tmp_path, sdist)
    shutil.rmtree(builder)
    (wheel,) = tmp_path.glob("hotpickle-*-cp39-abi3-linux_*.whl")
    sh(program("abi3audit"), "--strict", wheel)
    assert "manylinux_" in sh(program("auditwheel"), "show", wheel)
    prefix = new_environment(python_of(OLDEST), tmp_path / "environment")
    pip_install(prefix, wheel)
    check_package(prefix, tmp_path)


def test_a_git_url_with_the_oldest_python(checkout, tmp_path):
    prefix = new_environment(python_of(OLDEST), tmp_path / "environment")
    pip_install(prefix, f"git+{checkout.as_uri()}")
    shutil.rmtree(checkout)
    check_package(prefix, tmp_path)


def test_an_editable_install_with_the_systems_python(checkout, tmp_path):
    sh(system_python(), "-B", ROOT / "mk" / "needs.py", "build", "venv")
    prefix = new_environment(system_python(), tmp_path / "environment")
    pip_install(prefix, "--editable", checkout)
    check_package(prefix, tmp_path, manuals=False)  # setuptools leaves data files out of these


def test_make_embeds_each_kind_of_libpython_and_installs(checkout, tmp_path):
    condas = from_conda("3.14", tmp_path / "conda", "libpython=3.14") / "bin" / "python"
    for python, version in (python_of(OLDEST), OLDEST), (condas, "3.14"):
        sh("make", "-j2", f"PYTHON={python}", cwd=checkout)
        check_command(checkout / "build" / "hotpickle")
        assert f"(Python {version})" in sh(checkout / "build" / "hotpickle", "--version")

    prefix, stage = tmp_path / "prefix", tmp_path / "stage"
    make = ["make", "-j2", f"PYTHON={system_python()}", "LIBPYTHON=static"]
    sh(*make, "install", f"PREFIX={prefix}", f"DESTDIR={stage}", cwd=checkout)
    assert sh(*make, cwd=checkout) == ""
    assert " CC " in sh(*make, "CFLAGS=-O0 -g", "build/src/base/str.o", cwd=checkout)
    shutil.rmtree(checkout)
    shutil.move(f"{stage}{prefix}", prefix)
    check_command(prefix / "bin" / "hotpickle")
    check_manuals(prefix)
    assert "libpython" not in sh("ldd", prefix / "bin" / "hotpickle")

    description = prefix / "lib/pkgconfig/hotpickle.pc"
    library = sh(program("pkg-config"), "--cflags", "--libs", description).split()
    sh("cc", ROOT / "docs/examples/shares.c", *library, "-o", tmp_path / "user")
    assert "(exact) from normalize_catalog" in sh(tmp_path / "user", PROFILE)
    sh("make", "uninstall", f"PREFIX={prefix}", cwd=ROOT)
    assert not [path for path in prefix.rglob("*") if path.is_file()]


def test_pip_without_a_compiler_names_the_remedy(checkout, tmp_path):
    prefix = new_environment(sys.executable, tmp_path / "environment")
    message = pip_install(prefix, checkout, fails=True, CC="no-such-compiler")
    assert "Missing: a C compiler" in message and "gcc" in message


def test_make_without_a_header_names_the_remedy(tmp_path):
    (tmp_path / "zlib.h").write_text("#error not installed\n")
    message = sh("make", f"BUILD={tmp_path}", f"CPPFLAGS=-I{tmp_path}", cwd=ROOT, fails=True)
    assert "Missing: zlib's headers." in message and "zlib" in message.split("headers.")[1]
