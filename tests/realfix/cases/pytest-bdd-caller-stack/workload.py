from pathlib import Path

import pytest

STEPS = "".join(f"@given('step {n}')\ndef step{n}(): pass\n" for n in range(60))
Path("test_steps.py").write_text(
    "from pytest_bdd import given\n" + STEPS + "def test_one(): pass\n"
)


def run():
    assert pytest.main(["--collect-only", "-q", "test_steps.py"]) == 0
