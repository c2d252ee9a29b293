"""Runs the program, always with the same input, and tells whether two runs ended the same."""

from __future__ import annotations

import hashlib
import marshal
import os
import re
import select
import shutil
import signal
import stat
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hotpickle_facts import Facts

STREAMS = ("standard output", "standard error")
NUMBER = re.compile(rb"0x[0-9a-f]+|\d+(\.\d+)?(e-?\d+)?")
FRACTION = re.compile(rb"\d+\.\d+(e-?\d+)?")
DURATION = re.compile(rb"\d+\.\d+ ?(s|ms|secs?|seconds)\b")
MOST_COMPARED_BYTES = 1 << 22  # of a larger file, only a hash is kept
INPUT_WAIT_SECONDS = 0.5


@dataclass
class Run:
    status: int | None  # negative for a signal, None for a time-out
    seconds: float
    cpu_seconds: float
    peak_kb: int
    outputs: dict[str, bytes]
    loaded: bool = False  # the overlay
    whole: bool = True  # every process has saved its facts
    facts: dict[int, Facts] = field(default_factory=lambda: defaultdict(Facts))

    def ending(self) -> str:
        if self.status is None:
            return f"did not end within {self.seconds:.0f} s"
        if self.status < 0:
            return f"was ended by a signal ({signal.strsignal(-self.status)})"
        lines = b"".join(self.outputs[name] for name in STREAMS).strip().splitlines()
        said = f" ({lines[-1].decode(errors='replace')[:200]})" if lines and self.status else ""
        return f"ended with status {self.status}{said}"


class Runner:
    def __init__(self, folder: Path, command: list[str], timeout: float) -> None:
        self.folder, self.command, self.timeout = folder, command, timeout
        self.count = 0
        self.written: list[str] = []  # the files that the program writes
        self.environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        if not self.environment.get("PYTHONHASHSEED", "").isdigit():
            self.environment["PYTHONHASHSEED"] = "0"
        self.keep_input()

    def keep_input(self) -> None:
        """A terminal, or a pipe that stays silent, gives the program no input."""
        with open(self.folder / "input", "wb") as kept, suppress(OSError):
            is_data = not stat.S_ISCHR(os.fstat(0).st_mode)
            if is_data and select.select([0], [], [], INPUT_WAIT_SECONDS)[0]:
                shutil.copyfileobj(sys.stdin.buffer, kept)

    def start(self, command: list[str], **variables: str) -> Run:
        paths = [self.folder / name for name in STREAMS]
        with open(self.folder / "input") as given, open(paths[0], "w") as out:  # noqa: SIM117
            with open(paths[1], "w") as errors:
                began = time.perf_counter()
                child = subprocess.Popen(
                    command,
                    stdin=given,
                    stdout=out,
                    stderr=errors,
                    env={**self.environment, **variables},
                    start_new_session=True,
                )
        status, usage = self.wait(child)
        seconds = time.perf_counter() - began
        outputs = {path.name: path.read_bytes() for path in paths} | self.files()
        peak_kb = usage.ru_maxrss // (1024 if sys.platform == "darwin" else 1)
        return Run(status, seconds, usage.ru_utime + usage.ru_stime, peak_kb, outputs)

    def files(self) -> dict[str, bytes]:
        return {f"the file {os.path.relpath(path)}": contents(path) for path in self.written}

    def wait(self, child: subprocess.Popen[bytes]) -> tuple[int | None, Any]:
        """Whatever the program leaves running ends with it."""
        late: list[object] = []

        def end(*alarm: object) -> None:
            late.extend(alarm)
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)

        signal.signal(signal.SIGALRM, end)
        signal.setitimer(signal.ITIMER_REAL, self.timeout)
        try:
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            end()
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        return None if late else child.returncode, usage

    def overlaid(self, codes: Any, probes: Any = None, command: list[str] | None = None) -> Run:
        self.count += not command
        here = self.folder / "run"
        shutil.rmtree(here, ignore_errors=True)
        here.mkdir()
        (here / "plan").write_bytes(marshal.dumps((sys.implementation.cache_tag, codes, probes)))
        path = os.pathsep.join(filter(None, (str(self.folder), os.environ.get("PYTHONPATH"))))
        run = self.start(command or self.command, PYTHONPATH=path)
        run.loaded = (here / "loaded").exists()
        for saved in here.glob("facts-*"):
            try:
                for site, found in marshal.loads(saved.read_bytes()).items():
                    run.facts[site].merge(*found)
            except (EOFError, ValueError):
                run.whole = False
        return run


def contents(path: str) -> bytes:
    if not os.path.isfile(path) or path.startswith(("/proc/", "/sys/", "/dev/")):
        return b""
    digest = hashlib.sha256()
    with suppress(OSError), open(path, "rb") as file:
        if os.path.getsize(path) <= MOST_COMPARED_BYTES:
            return file.read()
        while block := file.read(MOST_COMPARED_BYTES):
            digest.update(block)
    return digest.hexdigest().translate(str.maketrans("0123456789", "ghijklmnop")).encode()


def agrees(text: bytes, plain: list[bytes], watched: bytes) -> bool:
    """Whether a text has all that the plain runs have in common. The slower watched run shows up
    the durations that plain runs happen to share."""
    if text in plain:
        return True
    columns = [output.splitlines() for output in plain]
    lines = text.splitlines()
    if len(set(map(len, columns))) > 1 or b"\0" in text:
        return len(set(plain)) > 1
    if len(lines) != len(columns[0]):
        return False
    if len(set(plain)) > 1 and len({tuple(sorted(column)) for column in columns}) == 1:
        return sorted(lines) == sorted(columns[0])
    slower = watched.splitlines()
    slower = slower if len(slower) == len(lines) else columns[0]
    rows = zip(lines, slower, *columns)
    return all(line_agrees(*row) for row in rows)


def line_agrees(line: bytes, slower: bytes, *plain: bytes) -> bool:
    if DURATION.sub(b"0", line) in {DURATION.sub(b"0", text) for text in plain}:
        return True
    if len(set(plain)) == 1:
        masked = {FRACTION.sub(b"0", text) for text in (line, slower, plain[0])}
        return slower != plain[0] and len(masked) == 1
    masked = {NUMBER.sub(b"0", text) for text in plain}
    return len(masked) > 1 or NUMBER.sub(b"0", line) in masked


def difference(runs: list[Run], plain: list[Run], watched: Run) -> str:
    for run in runs:
        if run.status not in {other.status for other in plain}:
            return f"the patched program {run.ending()}"
        for name, text in run.outputs.items():
            texts = [other.outputs[name] for other in plain]
            if not agrees(text, texts, watched.outputs.get(name, texts[0])):
                return f"{name} differs with the patch"
    return ""
