"""The magics and the example notebook, in a real kernel on each Python."""

import json
import re
import sys

import pytest
from command import ROOT

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")
pytest.importorskip("ipykernel")

REPEATS = 3

DEFINITIONS = """\
%load_ext hotpickle
import copy
def snapshot(rows):
    total = len(rows)
    return copy.deepcopy(rows), total
rows = [{"id": n, "tags": ["a"]} for n in range(30000)]
import asyncio, json, threading, time, hotpickle
BLOB = json.dumps(rows * 3)
def cause(report, category):
    site = report.category(category).origins[0].site
    print(site.line, site.code)
def talk():
    for _ in range(10):
        print(end=" ", flush=True)  # this keeps the kernel's threads busy
        snapshot(rows[:3000])"""

CELLS = {
    "definitions": DEFINITIONS,
    "cell": "%%hotpickle --as kept --limit 3\nmade = snapshot(rows)",
    "origin": "o = kept.category('deepcopy').origins[0]\n"
    "print(o.name, o.file, o.site.line, o.site.code, made[1], len(kept.functions))",
    "direct": "%%hotpickle\nlabel = f'{rows[0]}'\ncopy.deepcopy(rows)",
    "blank lines": "\n%%hotpickle\n\n\ncopy.deepcopy(rows)",
    "line": "def f(local):\n    r = %hotpickle --limit 1 -- snapshot(local)\n    return r\n"
    "print(f(rows).categories[0].name)",
    "failure": "%%hotpickle\nsnapshot(rows)\nraise KeyError('sku')",
    "empty": "%hotpickle",
    **{f"busy {n}": f"%%hotpickle --limit 0 --as busy{n}\ntalk()" for n in range(REPEATS)},
    "busy": f"for n in range({REPEATS}):\n    report = globals()[f'busy{{n}}']\n"
    "    cause(report, 'deepcopy')\n    print(*(row.name for row in report.functions))",
    "block": "with hotpickle.profile() as run:\n    talk()\ncause(run.report(), 'deepcopy')",
    "two lines": "%%hotpickle\njson.loads('{}')\nparsed = json.loads(BLOB)",
    "thread": "%%hotpickle\nt = threading.Thread(target=snapshot, args=[rows])\n"
    "t.start()\nt.join()",
    "sleep": "%%hotpickle\ntime.sleep(0.3)",
    "await": "%%hotpickle\nawait asyncio.sleep(0.01)\nawaited = copy.deepcopy(rows)",
    "await in a line": "r = %hotpickle await asyncio.to_thread(snapshot, rows)\n"
    "cause(r, 'deepcopy'); print(len(awaited))",
    "await fails": "%%hotpickle\nawait asyncio.sleep(0)\nsnapshot(rows)\nraise KeyError('sku')",
    "nested": "%%hotpickle\nwith hotpickle.profile():\n    json.loads('{}')\nsnapshot(rows)",
    "unknown option": "%%hotpickle --limits 3\nprint('ran')",
    "bad value": "%%hotpickle --format pdf\nprint('ran')",
    "bad output": "%%hotpickle -o absent/out.txt\nprint('ran')",
    "bad rules": "%%hotpickle --rules absent.cfg\nprint('ran')",
    "help": "%%hotpickle --help\nprint('ran')",
    "help alone": "%%hotpickle --help",
    "help in a line": "%hotpickle -h",
    "format": "%%hotpickle --format json\nsnapshot(rows)",
    "output": "%hotpickle -o out.md --format markdown -- snapshot(rows)",
    "written": "print(open('out.md').read())",
    "export": "%%hotpickle --focus snapshot --as part\nsnapshot(rows); json.loads(BLOB)",
    "exported": "part.export('folded', 'part.txt'); print(open('part.txt').read())",
}


def execute(notebook, python, directory, **options):
    (kernel := directory / "kernels" / "python3").mkdir(parents=True)
    command = [python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "Python"}))
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_PATH"):  # no user's settings
            patch.setenv(name, str(directory))
        resources = {"metadata": {"path": str(directory)}}
        nbclient.NotebookClient(notebook, timeout=120, resources=resources, **options).execute()
    return [
        [output for output in cell.outputs if "HotpickleWarning" not in output.get("text", "")]
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


def text_of(outputs):
    return "".join(
        output.get("text") or output.get("evalue") or output.data["text/plain"]
        for output in outputs
    )


def test_the_example_goes_from_a_diagnosis_to_a_smaller_profile_every_time(python, tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "slow_service.ipynb", 4)
    nbformat.validate(notebook)
    once = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    if python != sys.executable:  # only this one has pandas
        once[-1] = "change.categories"
    notebook.cells = list(map(nbformat.v4.new_code_cell, once * REPEATS))
    outputs = execute(notebook, python, tmp_path)
    for end in range(len(once), len(outputs) + 1, len(once)):
        *_, diagnosis, cause, _, _, change, table = outputs[:end]
        assert "copy.deepcopy(CATALOG)" in text_of(diagnosis)
        assert "<iframe" in diagnosis[-1].data["text/html"]
        assert "items_for: catalog = copy.deepcopy(CATALOG)" in text_of(cause)
        assert "deepcopy" in text_of(change) and "deepcopy" in text_of(table)


@pytest.fixture(scope="module")
def shown(python, tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    directory = tmp_path_factory.mktemp("kernel")
    return dict(zip(CELLS, execute(notebook, python, directory, allow_errors=True)))


def place_of(cell, line):
    return f"In[{list(CELLS).index(cell) + 1}].py:{line}"


def test_a_function_from_a_cell_is_the_users_code_and_shows_its_line(shown):
    assert (
        text_of(shown["origin"])
        == "snapshot In[1].py 5 return copy.deepcopy(rows), total 30000 3\n"
    )
    assert "copy.deepcopy(rows), total" in text_of(shown["cell"])
    assert "&lt;title&gt;In[2] " in shown["cell"][-1].data["text/html"]


@pytest.mark.parametrize(
    ("cell", "line"), [("direct", 3), ("blank lines", 5), ("two lines", 3), ("await", 3)]
)
def test_the_profiled_cell_shows_its_own_line(shown, cell, line):
    assert place_of(cell, line) in text_of(shown[cell])


def test_the_kernels_threads_stay_out(shown):
    assert "run_cell_async" not in shown["await"][-1].data["text/html"]
    assert text_of(shown["busy"]).count("5 return copy.deepcopy(rows), total\n") == REPEATS
    assert not {"_run_once", "_handle_event", "_really_send"} & set(text_of(shown["busy"]).split())
    assert "5 return copy.deepcopy(rows), total" in text_of(shown["block"])
    assert re.search(r"wait +(99|100)\.\d%", text_of(shown["sleep"]))


@pytest.mark.parametrize("cell", ["thread", "nested", "await in a line"])
def test_threads_a_nested_run_and_awaits_lose_nothing(shown, cell):
    assert "return copy.deepcopy(rows), total" in text_of(shown[cell])


def test_the_line_magic_sees_local_variables_and_returns_the_report(shown):
    assert text_of(shown["line"]) == "deepcopy\n"
    assert text_of(shown["await in a line"]).endswith("30000\n")


@pytest.mark.parametrize("cell", ["failure", "await fails"])
def test_a_failing_cell_is_reported_and_still_fails(shown, cell):
    report, error = shown[cell]
    assert "deepcopy" in report.data["text/plain"] and error.ename == "KeyError"


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("empty", "STATEMENT"),
        ("unknown option", "no option --limits"),
        ("bad value", "not 'pdf'"),
        ("bad output", "absent/out.txt"),
        ("bad rules", "absent.cfg"),
        ("help", "--focus"),
        ("help alone", "--as NAME"),
        ("help in a line", "--as NAME"),
    ],
)
def test_options_are_answered_before_the_code_runs(shown, cell, said):
    assert said in text_of(shown[cell]) and "ran" not in text_of(shown[cell]).splitlines()


def test_a_report_can_be_printed_written_and_exported(shown):
    assert json.loads(text_of(shown["format"]))["schema"] == 1
    assert "| deepcopy" in text_of(shown["written"]) and "deepcopy" in text_of(shown["output"])
    assert "deepcopy" in text_of(shown["exported"]) and "loads" not in text_of(shown["exported"])
