import os
import sys

import pytest
from command import BINARY, ROOT
from interpreters import NEWEST, OLDEST, environment


@pytest.fixture(scope="session", autouse=True)
def use_this_checkout():
    """For the package, and for the kernels and workers that tests start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOTPICKLE", os.path.abspath(BINARY))
        patch.setenv("PYTHONPATH", str(ROOT / "src"))
        yield


@pytest.fixture(scope="module", params=[OLDEST, "running", "3.12", NEWEST])
def python(request):
    """One that can run notebooks. Profiling changed in 3.12."""
    return sys.executable if request.param == "running" else environment(request.param, "ipykernel")
