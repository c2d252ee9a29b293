"""Records a block in this process, with the recorder that `hotpickle record` puts into programs."""

from __future__ import annotations

import os
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import Any

from . import _command
from ._cells import name_of
from ._inputs import AnyPath, Files, Scratch
from ._results import Call, Report, Top

SHIM = "hotpickle_shim"
PACKAGE = os.path.dirname(__file__) + os.sep

_loading = threading.Lock()
os.register_at_fork(after_in_child=lambda: globals().update(_loading=threading.Lock()))


def _load(script: str) -> Any:
    """A process that is being recorded has the recorder already."""
    with _loading:
        if SHIM not in sys.modules:
            scratch, shim = Scratch(), ModuleType(SHIM)
            _command.run(["record", "--prepare", "-o", str(scratch.path)])
            path = scratch.path / ".hotpickle" / "sitecustomize.py"
            vars(shim).update(__file__=str(path), scratch=scratch)
            sys.modules[SHIM] = shim
            exec(compile(path.read_bytes(), "<hotpickle>", "exec"), vars(shim))
        return sys.modules[SHIM].load(f"hotpickle_{script}")


def _recorder(trace: bool) -> Any:
    if not trace:
        start = _load("start")
        try:
            start.load_native()
            return _load("blocks").Sampled(PACKAGE)
        except (*start.UNFIT, OSError) as error:
            said = f"recorded with cProfile, because the sampler cannot run here: {error}"
            _command.announce(_command.HotpickleWarning("not-sampled", said))
    return _load("traced").Traced(PACKAGE)


class Run:
    """Records a `with` block, and the threads that work for it. Entering it again adds to it.
    Afterwards it is an input to any function here."""

    def __init__(self, *, trace: bool = False) -> None:
        self._recorder = _recorder(trace)
        self._name = ""
        self._depth = 0
        self._files: Files | None = None

    def __enter__(self) -> Run:
        self._depth += 1
        if self._depth == 1:
            host = sys._getframe(1).f_code
            self._name, self._files = self._name or name_of(host), None
            self._recorder.begin(host)
        return self

    def __exit__(self, *_exception: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._recorder.end(sys._getframe(1).f_code)

    def _as_files(self) -> Files:
        if self._depth:
            raise RuntimeError("the run has not finished; use it after its `with` block")
        if not self._files:
            files = Files()
            rename = files.add_cells(self._recorder.files())
            files.new(self._name or "run").write_bytes(self._recorder.contents(rename))
            self._files = files
        return self._files

    def report(self, **options: object) -> Report:
        return Report(Call("report", self._as_files(), _command.flags(options)))

    def top(self, **options: object) -> Top:
        return Top(Call("top", self._as_files(), _command.flags(options)))

    def save(self, path: AnyPath) -> None:
        """As a .prof file. That of a sampled run has the times, and no numbers of calls."""
        files = self._as_files()
        is_traced = type(self._recorder).__name__ == "Traced"
        export = Call("export", files, ["--to=pstats", "--no-config"])
        Path(path).write_bytes(Path(files.paths[0]).read_bytes() if is_traced else export.run())


def profile(*, trace: bool = False) -> Run:
    """`with hotpickle.profile() as run: work()`, and then `run.report()`.

    It samples the block. With `trace=True`, it times every call with cProfile instead.
    """
    return Run(trace=trace)
