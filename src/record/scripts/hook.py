"""Saved as sitecustomize.py in a recording's hidden folder, which goes first on PYTHONPATH.

Every Python that the program starts reads it, so its syntax is valid in old versions too.
"""

import marshal
import os
import sys

HERE = os.path.dirname(__file__)


def compiled(name):
    # type: (str) -> bytes
    """Under a name that no file has, so that reports take it for nobody's code. It is kept for
    the next process, since a program may start thousands."""
    source = os.path.join(HERE, name + ".py")
    kept = os.path.join(HERE, "compiled", name + "." + format(sys.hexversion, "x"))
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
    # type: (str) -> object
    module = sys.modules[name] = type(sys)(name)
    exec(marshal.loads(compiled(name)), vars(module))
    return module


def run_hidden_sitecustomize():
    # type: () -> None
    """The environment may have its own, which this file stands in front of."""
    while HERE in sys.path:
        sys.path.remove(HERE)
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if __name__ not in str(error):
            raise
    finally:
        sys.modules.setdefault(__name__, this)


try:
    run_hidden_sitecustomize()
finally:
    if sys.hexversion >= 0x03080000 and "hotpickle_start" not in sys.modules:
        vars(load("hotpickle_start"))["start"](HERE, load)
