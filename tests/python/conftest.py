import os

import pytest
from command import BINARY, ROOT
from kernels import VERSIONS, python_of


@pytest.fixture(scope="session", autouse=True)
def use_this_checkout():
    """For the package, and for the kernels and workers that tests start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOTPICKLE", os.path.abspath(BINARY))
        patch.setenv("PYTHONPATH", str(ROOT / "src"))
        yield


@pytest.fixture(scope="module", params=VERSIONS)
def python(request):
    return python_of(request.param)
