"""%%hotpickle --fix."""

import pytest

from hotpickle._fix import script_of

shells = pytest.importorskip("IPython.core.interactiveshell")


def test_the_script_has_what_the_cell_needs_and_nothing_else():
    history = [
        "",
        "%load_ext hotpickle\nimport json, os.path\nimport smtplib",
        "def total():\n    return sum(rows) * SCALE  # read when called",
        "rows = mistyped()",
        "rows = [1]; SCALE = 2\nrows.append(3)\nprint(rows)\nsmtplib.SMTP()",
        "not Python at all",
    ]
    assert script_of(history, "json.dumps(total())\n") == (
        "# In[1]\nimport json, os.path\n\n"
        "# In[2]\ndef total():\n    return sum(rows) * SCALE  # read when called\n\n"
        "# In[4]\nrows = [1]\nSCALE = 2\nrows.append(3)\n\n"
        "# This cell\njson.dumps(total())\n"
    )


def test_a_cell_gets_a_patch_for_an_earlier_cell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = shells.InteractiveShell.instance()
    try:
        for cell in (
            "%load_ext hotpickle\nimport copy\nTABLE = {n: [n] for n in range(200)}",
            "def look_up(n):\n    return copy.deepcopy(TABLE)[n][0]",
            "%%hotpickle --fix\nfound = [look_up(n) for n in range(200)]",
        ):
            shell.run_cell(cell, store_history=True).raise_error()
    finally:
        shell.restore_sys_module_state()
        shells.InteractiveShell.clear_instance()
    shown, said = capsys.readouterr()
    assert "all 200 results equal" in shown and "several times" in said
    assert "--- a/notebook\n" in shown and "+    return TABLE[n][0]\n" in shown
