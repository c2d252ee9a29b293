"""Files, pipes, names and resources as the world provides them."""

import csv
import fcntl
import io
import marshal
import os
import resource
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest
from command import BINARY, RECORDINGS, SANITIZED, profile, run, run_json, warning_ids

PROFILE = RECORDINGS / "blame.prof"
F_GETPIPE_SZ = 1032  # in fcntl from Python 3.10


def limited(which, most):
    return {"preexec_fn": lambda: resource.setrlimit(which, (most, most))}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (PROFILE.read_bytes()[:900], "truncated"),
        (b"Dear reader,\nthis is a letter.\n", "not a profile"),
    ],
    ids=["missing", "empty", "cut", "prose"],
)
def test_bad_input_is_one_line_with_the_file_and_the_cause(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "bad").write_bytes(content)
    done = run(PROFILE, tmp_path / "bad", status=3)
    (line,) = done.stderr.splitlines()
    assert str(tmp_path / "bad") in line
    assert cause in line
    assert done.stdout == ""


@pytest.mark.parametrize("arguments", [[], ["--limit=x", "f"], ["--nope", "f"], ["diff", "f"]])
def test_wrong_usage_exits_2(arguments):
    assert "hotpickle" in run(*arguments, status=2).stderr


def test_a_directory_is_walked_once_past_loops_and_special_files(tmp_path):
    odd = os.fsdecode(b"-odd \xff\n\x1b[2J name")
    (tmp_path / odd).write_bytes(PROFILE.read_bytes())
    (tmp_path / "latest").symlink_to(odd)
    (tmp_path / "loop").symlink_to(".")
    os.mkfifo(tmp_path / "pipe")
    report = run_json(tmp_path)
    assert report["profiles"][0]["total"] == profile(PROFILE)["total"]
    assert "skipped-file" in warning_ids(report)
    assert "\x1b" not in run(tmp_path).stdout


def test_one_bad_file_stops_a_directory_unless_skipped(tmp_path):
    (tmp_path / "good").write_bytes(PROFILE.read_bytes())
    (tmp_path / "bad").write_bytes(PROFILE.read_bytes()[:-9])
    (tmp_path / "knot").symlink_to("knot")
    run(tmp_path, status=3)
    report = run_json(tmp_path, "--skip-bad")
    assert report["profiles"][0]["total"] == profile(PROFILE)["total"]
    assert [warning["id"] for warning in report["warnings"]].count("skipped-file") == 2


@pytest.mark.parametrize("name", ["=1+1", "@home <img src=x> [a](b) | `c` \x1b[31m"])
def test_names_stay_text(name, tmp_path):
    path = tmp_path / "names.prof"
    path.write_bytes(marshal.dumps({("m.py", 1, name): (1, 1, 0.5, 0.5, {})}))
    assert profile(path)["functions"][0]["name"] == name
    (row,) = csv.DictReader(io.StringIO(run("top", "--format=csv", path).stdout))
    assert row["name"].startswith("'" + name[:4])
    markdown = run("--format=markdown", path).stdout
    for active in (" <img", " [a]", " | `", "@home", "\x1b"):
        assert active not in markdown
    assert "\x1b" not in run(path).stdout


def test_output_never_replaces_an_input(tmp_path):
    (tmp_path / "a.prof").write_bytes(PROFILE.read_bytes())
    for given in (tmp_path / "a.prof", tmp_path):
        assert "overwrite an input" in run(given, "-o", tmp_path / "a.prof", status=3).stderr
    assert (tmp_path / "a.prof").read_bytes() == PROFILE.read_bytes()


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    out = tmp_path / "report.json"
    out.write_text("old")
    done = run(PROFILE, "--json", "-o", out, status=3, **limited(resource.RLIMIT_FSIZE, 100))
    assert "report.json: cannot write" in done.stderr
    assert (os.listdir(tmp_path), out.read_text()) == (["report.json"], "old")


def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not():
    with open("/dev/full", "w") as full:
        done = subprocess.run([BINARY, PROFILE], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 3
    assert b"No space left" in done.stderr
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.run([BINARY, "--json", PROFILE], stdout=writing).returncode == 0
    os.close(writing)


@pytest.mark.parametrize("arguments", [["--help"], ["top", "-h"], ["--version"], ["manual", "man"]])
def test_help_that_cannot_be_written_is_an_error(arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run([BINARY, *arguments], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, b"No space left" in done.stderr) == (3, True)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
@pytest.mark.parametrize("mode", ["a", "w"])
def test_a_named_descriptor_is_written_where_the_shell_left_it(name, mode, tmp_path):
    with open(tmp_path / "log", mode) as log:
        print("before", file=log, flush=True)
        subprocess.run([BINARY, "top", PROFILE, "-o", name], stdout=log, check=True)
        print("after", file=log)
    assert (tmp_path / "log").read_text() == f"before\n{run('top', PROFILE).stdout}after\n"


def test_output_goes_through_links_even_to_a_file_that_is_not_there_yet(tmp_path):
    (tmp_path / "reports").mkdir()
    (tmp_path / "latest").symlink_to("reports/today")
    (tmp_path / "reports" / "today").symlink_to("1.txt")
    for _ in range(2):
        run("top", PROFILE, "-o", tmp_path / "latest")
        assert (tmp_path / "reports" / "1.txt").read_text() == run("top", PROFILE).stdout
        assert (tmp_path / "latest").is_symlink()
    (tmp_path / "knot").symlink_to("knot")
    assert "symbolic links" in run(PROFILE, "-o", tmp_path / "knot", status=3).stderr
    assert (tmp_path / "knot").is_symlink()


@pytest.mark.parametrize("ignored", [False, True])
@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_temporary_file_and_nohup_is_respected(number, ignored, tmp_path):
    """Output beside the inputs is warned about once it is open, and a full pipe holds it there."""
    (tmp_path / "a.prof").write_bytes(PROFILE.read_bytes())
    reading, writing = os.pipe()
    os.write(writing, bytes(fcntl.fcntl(writing, F_GETPIPE_SZ)))
    child = subprocess.Popen(
        [BINARY, "top", tmp_path, "-o", tmp_path / "out"],
        stderr=writing,
        preexec_fn=lambda: signal.signal(number, signal.SIG_IGN if ignored else signal.SIG_DFL),
    )
    os.close(writing)
    while child.poll() is None and not list(tmp_path.glob(".hotpickle-*")):
        time.sleep(0.01)
    child.send_signal(number)
    with open(reading, "rb") as messages:
        messages.read()
    assert child.wait(60) == (0 if ignored else -number)
    assert sorted(os.listdir(tmp_path)) == ["a.prof", "out"][: 1 + ignored]


@pytest.mark.skipif(SANITIZED, reason="a sanitizer reserves terabytes")
def test_running_out_of_memory_is_a_message(tmp_path):
    stacks = "".join(f"main;{i};{i}_{'x' * 200} 1\n" for i in range(300_000))
    (tmp_path / "wide").write_text(stacks)
    done = run(tmp_path / "wide", status=3, **limited(resource.RLIMIT_AS, 80 << 20))
    assert "out of memory" in done.stderr


def test_the_interpreter_imports_nothing_from_beside_the_input(tmp_path):
    for module in ("ast", "encodings", "sitecustomize", "configparser", "os", "re", "tokenize"):
        (tmp_path / f"{module}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "blame.py").write_bytes((RECORDINGS.parent / "programs/blame.py").read_bytes())
    (tmp_path / "setup.cfg").write_text("[hotpickle]\nsource-root = .\n")
    (tmp_path / "a.prof").write_bytes(PROFILE.read_bytes())
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "PYTHONHOME": str(tmp_path)}
    assert "copy.deepcopy(" in run("a.prof", cwd=tmp_path, env=environment).stdout
    assert not (tmp_path / "ran").exists()


def test_a_slow_read_shows_progress_on_a_terminal_and_ctrl_c_stops_it(tmp_path):
    ours, theirs = os.openpty()
    os.mkfifo(tmp_path / "slow")
    command = [BINARY, PROFILE, tmp_path / "slow", "--jobs=1"]
    child = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stderr=theirs,
        # A shell leaves SIGINT ignored in whatever it runs in the background.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open(tmp_path / "slow", "w"):
        assert b"reading" in os.read(ours, 200)
        child.send_signal(signal.SIGINT)
        assert child.wait(20) == -signal.SIGINT
    os.close(ours)
    os.close(theirs)


if SANITIZED:

    @pytest.mark.parametrize("fault", ["2147483647 + argc", "((char *)malloc(1))[argc]"])
    def test_a_sanitizer_reports_where_these_tests_look(fault, tmp_path):
        compiler = shlex.split((Path(BINARY).parent / "settings" / "flags").read_text())
        source = f"#include <stdlib.h>\nint main(int argc, char **v) {{ return {fault}; }}"
        command = [*compiler, "-w", "-O0", "-xc", "-", "-o", tmp_path / "faulty"]
        subprocess.run(command, input=source.encode(), check=True)
        subprocess.run([tmp_path / "faulty"])
        (report,) = Path(os.environ["ASAN_OPTIONS"].rpartition("=")[2]).parent.iterdir()
        report.unlink()
