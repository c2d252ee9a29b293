"""The sanitized tests of the recorder prove nothing unless the sanitizer is in the program."""

from command import SANITIZED
from recordings import every_python, in_scratch, record

__all__ = ["in_scratch"]


@every_python
def test_a_program_gets_the_sanitizer_only_from_a_sanitized_build(python):
    program = "import ctypes; print('sanitized', hasattr(ctypes.CDLL(None), '__asan_init'))"
    done = record("-c", program, python=python)
    assert done.stdout.startswith(f"sanitized {SANITIZED}\n")
