"""The C library inside a shared object, in a program that has set a locale."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from command import BINARY, RECORDINGS, ROOT, run

BUILD = Path(BINARY).parent
DATA = ROOT / "tests" / "data"
INPUTS = [
    RECORDINGS / "blame.prof",
    *sorted(DATA.glob("formats/*.*")),
    DATA / "perf" / "script.txt",
    DATA / "perf" / "children.txt",
    DATA / "pickles" / "stats.pkl",
]
# Turkish has a decimal comma, its own letter cases and, here, bytes that are not UTF-8.
LOCALES = ["de_DE.UTF-8", "tr_TR.ISO-8859-9"]


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales/de_DE").exists()):
        pytest.skip("needs localedef and the sources of the locales")
    python = shlex.split((BUILD / "python.libs").read_text())
    if "-no-pie" in python:
        pytest.skip("this static libpython cannot be part of a shared object")
    folder = tmp_path_factory.mktemp("library")
    whole = ["-Wl,--whole-archive", BUILD / "libhotpickle.a", "-Wl,--no-whole-archive"]
    libraries = [*whole, *python, "-lz", "-lm", "-ldl", "-pthread"]
    source = Path(__file__).with_name("library_host.c")
    for command in (
        ["cc", "-shared", "-Wl,--no-undefined", *libraries, "-o", "plugin.so"],
        ["cc", f"-I{ROOT}/include", source, "-ldl", "-o", "host"],
        *(["localedef", "-i", name[:5], "-f", name[6:], f"./{name}"] for name in LOCALES),
    ):
        subprocess.run(command, cwd=folder, check=True)

    def call(locale, *arguments):
        environment = {**os.environ, "LOCPATH": str(folder), "LC_ALL": locale}
        command = [folder / "host", folder / "plugin.so", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, cwd=folder)

    return call


@pytest.mark.parametrize("form", ["text", "json", "markdown", "csv", "html"])
def test_every_format_is_the_same_in_any_locale(host, form):
    plain = host("C", form, *INPUTS)
    assert (plain.returncode, plain.stderr) == (0, "|0.5")
    for locale in LOCALES:
        local = host(locale, form, *INPUTS)
        assert (local.returncode, local.stderr) == (0, "|0,5")
        assert local.stdout == plain.stdout


def test_the_library_gives_what_the_command_gives(host, tmp_path):
    command = run("--format=csv", *INPUTS, cwd=tmp_path)
    assert host(LOCALES[0], "csv", *INPUTS).stdout.splitlines() == command.stdout.splitlines()


def test_a_message_from_another_thread_has_a_decimal_point(host, tmp_path):
    for name, weight in ("good", "1.5"), ("bad", "-1.5"):
        (tmp_path / name).write_text(f"main;work 2\nmain;rest {weight}\n")
    assert (
        "-1.5 is negative" in host(LOCALES[0], "text", tmp_path / "good", tmp_path / "bad").stderr
    )
