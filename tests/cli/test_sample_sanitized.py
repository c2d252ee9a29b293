"""The sanitized tests of the recorder prove nothing unless the sanitizer is in the program."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from command import BINARY, SANITIZED
from recordings import every_python, in_scratch, record

__all__ = ["in_scratch"]


@every_python
def test_a_program_gets_the_sanitizer_only_from_a_sanitized_build(python):
    program = "import ctypes; print('sanitized', hasattr(ctypes.CDLL(None), '__asan_init'))"
    done = record("-c", program, python=python)
    assert done.stdout.startswith(f"sanitized {SANITIZED}\n")


FAULTS = {
    "signed integer overflow": "2147483647 + one",
    "heap-buffer-overflow": "((char *)calloc(1, one))[one]",
    "heap-use-after-free": "(Py_DecRef(object = PyLong_FromLong(1000)), *object)",
}

if SANITIZED:

    @pytest.mark.parametrize("fault", FAULTS)
    def test_a_fault_in_code_that_is_built_as_the_recorder_is_gets_reported(fault):
        link = shlex.split((Path(BINARY).parent / "settings" / "native").read_text())
        source = f"""
            #include <stdlib.h>
            char *object, *PyLong_FromLong(long);
            void Py_DecRef(char *);
            int fault(int one) {{ return {FAULTS[fault]}; }}
        """
        subprocess.run([*link, "-fPIC", "-xc", "-", "-ofaulty"], input=source.encode(), check=True)
        record("-c", "import ctypes; ctypes.PyDLL('./faulty').fault(1)", status=1)
        (report,) = Path(os.environ["ASAN_OPTIONS"].rpartition("=")[2]).parent.iterdir()
        said = report.read_text()
        report.unlink()
        assert fault in said
