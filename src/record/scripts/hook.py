"""Saved as sitecustomize.py in a recording's hidden folder, which goes first on PYTHONPATH.

Every Python that the program starts reads it, so its syntax is valid in old versions too.
"""

import os
import sys

HERE = os.path.dirname(__file__)


def load(name):
    # type: (str) -> dict[str, object]
    """Compiled under a name that no file has, so that reports take it for nobody's code."""
    module = sys.modules[name] = type(sys)(name)
    with open(os.path.join(HERE, name + ".py"), "rb") as file:
        exec(compile(file.read(), "<hotpickle>", "exec"), vars(module))
    return vars(module)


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
    if sys.hexversion >= 0x03080000:
        load("hotpickle_totals")
        load("hotpickle_trace")["start"](os.path.dirname(HERE))  # type: ignore[operator]
