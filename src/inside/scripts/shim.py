"""Saved as sitecustomize.py beside the other scripts, in a folder that goes first on PYTHONPATH.

Every Python that the program starts reads it, so its syntax is valid in old versions too. The
Python package runs it as hotpickle_shim, for its loader.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any  # noqa: F401

FOLDER = os.path.dirname(__file__)
PREFIX = "hotpickle_"
OWN_BUILTINS = dict(vars(sys.modules.get("builtins", os)))


def compiled(name):
    # type: (str) -> bytes
    """Under a name that no file has, so that reports take it for nobody's code. It is kept for
    the next process, since a program may start thousands."""
    source = os.path.join(FOLDER, name + ".py")
    kept = os.path.join(FOLDER, "compiled", name + "." + format(sys.hexversion, "x"))
    if os.access(kept, os.R_OK):
        with open(kept, "rb") as file:
            return file.read()
    with open(source, "rb") as file:
        code = marshal.dumps(compile(file.read(), "<hotpickle>", "exec"))
    unfinished = kept + "." + str(os.getpid())
    try:
        with open(unfinished, "wb") as output:
            output.write(code)
        os.rename(unfinished, kept)
    except OSError:
        pass
    return code


def load(name):
    # type: (str) -> Any
    """The scripts have builtins of their own, which the program's mocks do not reach."""
    if name not in sys.modules:
        module = sys.modules[name] = type(sys)(name)
        vars(module)["__builtins__"] = OWN_BUILTINS
        usual, OWN_BUILTINS["__import__"] = OWN_BUILTINS["__import__"], import_any
        try:
            exec(marshal.loads(compiled(name)), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        finally:
            OWN_BUILTINS["__import__"] = usual
    return sys.modules[name]


def import_any(name, *rest):
    # type: (str, Any) -> Any
    return load(name) if name.startswith(PREFIX) else __import__(name, *rest)


def run_hidden_sitecustomize():
    # type: () -> None
    """The environment may have its own, which this file stands in front of. If it has none, the
    ImportError is the one that `site` expects."""
    while FOLDER in sys.path:
        sys.path.remove(FOLDER)
    sys.path_importer_cache.pop(FOLDER, None)
    del sys.modules[__name__]
    __import__(__name__)


# Where a recorded program records another, the nearest of the two folders counts.
is_first = sys.modules.setdefault(PREFIX + "shim", sys.modules[__name__]) is sys.modules[__name__]
if __name__ == "sitecustomize":
    try:
        run_hidden_sitecustomize()
    finally:
        if is_first and sys.hexversion >= 0x03090000:
            load(PREFIX + "start").start()
