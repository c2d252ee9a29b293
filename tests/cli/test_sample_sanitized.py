"""The sanitized tests of the recorder prove nothing unless the sanitizer is in the program."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from command import BINARY, ROOT, SANITIZED
from recordings import every_python, in_scratch, record, write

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

    @every_python
    def test_blocks_are_recorded_without_a_fault(python):
        """Nothing starts their Python for them, so it gets what `record` would give it."""
        printed = record("-c", "import json, os; print(json.dumps({**os.environ}))").stdout
        env = {**json.loads(printed.splitlines()[0]), "PYTHONPATH": str(ROOT / "src")}
        write("""
            import copy, hotpickle, os, pickle
            assert "libasan" in os.environ.pop("LD_PRELOAD")  # the command has its own
            for _ in range(3):
                with hotpickle.profile() as run:
                    for n in range(5000): copy.deepcopy([[n]] * 9), pickle.dumps(n)
                assert {"deepcopy", "pickle"} <= {row.name for row in run.report().categories}
        """)
        subprocess.run([python, "job.py"], env=env, check=True, timeout=120)
