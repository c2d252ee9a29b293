"""For one run of `fix`, whose folder has the plan.

Wherever Python would load one of the user's files, it gets the plan's code instead. Timed
runs load this too, so it imports nothing that Python has not loaded already.
"""

from __future__ import annotations

import marshal
import os
import sys

from hotpickle_shim import FOLDER, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

HERE = f"{FOLDER}/run"
machinery: Any = sys.modules["_frozen_importlib_external"]
real_path, open_file, close_file, stat = os.path.realpath, os.open, os.close, os.stat
usual_get_code = machinery.SourceFileLoader.get_code

with open(os.path.join(HERE, "plan"), "rb") as plan_file:
    version, codes, probes = marshal.load(plan_file)


def code_for(path: object) -> CodeType | None:
    """Leaves a note, as proof that the run has tried the code."""
    path = real_path(str(path))
    if path not in codes:
        return None
    try:  # noqa: SIM105
        close_file(open_file(HERE + "/loaded", os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError:
        pass
    code: CodeType = marshal.loads(codes[path][min(sys.flags.optimize, 2)])
    return code


def adapt_pytest(rewrite: Any) -> None:
    """pytest compiles test files itself, and must not keep ours in its cache."""
    read, compile_test, write = rewrite._read_pyc, rewrite._rewrite_test, rewrite._write_pyc

    def compile_ours(path: object, config: object) -> Any:
        code = code_for(path)
        return (stat(str(path)), code) if code else compile_test(path, config)

    rewrite._read_pyc = lambda path, *rest: code_for(path) or read(path, *rest)
    rewrite._rewrite_test = compile_ours
    rewrite._write_pyc = lambda state, code, *rest: (
        code.co_filename in codes or write(state, code, *rest)
    )
    rewrite.hotpickle_adapted = True


def get_code(loader: Any, name: str) -> Any:
    rewrite = sys.modules.get("_pytest.assertion.rewrite")
    if hasattr(rewrite, "try_makedirs") and not hasattr(rewrite, "hotpickle_adapted"):
        adapt_pytest(rewrite)
    if name == "runpy" or "runpy" in sys.modules:
        adapt_runpy()
    return code_for(loader.path) or usual_get_code(loader, name)


def adapt_runpy() -> None:
    """multiprocessing's spawn loads the main script again through runpy."""
    runpy: Any = sys.modules.get("runpy")
    usual = getattr(runpy, "_get_code_from_file", None)
    if not usual or hasattr(runpy, "hotpickle_adapted"):
        return

    def from_file(*arguments: str) -> Any:
        found, code = usual(*arguments), code_for(arguments[-1])
        return found if not code else (code, found[1]) if isinstance(found, tuple) else code

    runpy._get_code_from_file, runpy.hotpickle_adapted = from_file, True


def claim_script(path: str) -> Any:
    """Python asks the path hooks whether its script is an archive. If one says yes, it leaves the
    start to runpy, for which a stand-in is put in place."""
    if os.path.abspath(path) != os.path.abspath(sys.argv[0]):
        raise ImportError
    sys.path_hooks.remove(claim_script)
    real_runpy = sys.modules.get("runpy")

    def run_script(*_: object) -> None:
        del sys.modules["runpy"], sys.path[0]
        if real_runpy:
            sys.modules["runpy"] = real_runpy
        if not getattr(sys.flags, "safe_path", False):
            sys.path.insert(0, os.path.dirname(real_path(path)))
        sys.path_importer_cache[path] = None
        main = vars(sys.modules["__main__"])
        loader = machinery.SourceFileLoader("__main__", path)
        main.update(__file__=path, __cached__=None, __loader__=loader)
        exec(code_for(path) or "", main)

    sys.modules["runpy"] = type(sys)("runpy")
    vars(sys.modules["runpy"])["_run_module_as_main"] = run_script
    return run_script


def start(native: Any) -> None:
    if version != sys.implementation.cache_tag:
        return
    if probes is not None:
        load("hotpickle_probes").start(HERE, probes, native)
    machinery.SourceFileLoader.get_code = get_code
    if sys.argv and real_path(sys.argv[0]) in codes:
        sys.path_hooks.insert(0, claim_script)
