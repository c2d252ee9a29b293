from pathlib import Path

import pytest

Path("test_rows.py").write_text(
    "import pytest\n"
    "@pytest.mark.parametrize('row', range(3700), ids=lambda n: f'row{n // 2}-')\n"
    "def test_row(row): pass\n"
)


def run():
    assert pytest.main(["--collect-only", "-qqq", "test_rows.py"]) == 0
