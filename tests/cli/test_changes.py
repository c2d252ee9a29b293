"""Whether a value is changed: `report` and `fix` go by one analysis, and must agree."""

import json
from pathlib import Path
from textwrap import dedent

import pytest
from command import ROOT, run_json
from fix_traps import CACHES, COPIES, PRELUDE
from recordings import in_scratch, write  # noqa: F401
from rule_files import ids_in
from test_fix_edits import judge  # noqa: F401

FACTS = ("unchanged", "changed-at-top", "changed-inside")
CALLEES = {
    "deepcopy(": "deepcopy (/usr/lib/python3.12/copy.py:130)",
    "json.loads(": "loads (/usr/lib/python3.12/json/__init__.py:340)",
}


def fact(*others, file="job.py"):
    """What a report says of the file's call of deepcopy, or else of json.loads."""
    rule = (
        "[hotpickle.advice.{0}]\ncategory = deepcopy|deserialize\nwhen = source {0}\ntext = {0}\n"
    )
    Path("facts.cfg").write_text("".join(map(rule.format, FACTS)))
    lines = list(enumerate(Path(file).read_text().splitlines(), 1))
    line, callee = next((n, CALLEES[c]) for c in CALLEES for n, text in lines if c in text)
    callers = "".join(f"<module> ({Path(other).absolute()}:1);" for other in others)
    stack = f"{callers}<module> ({Path(file).absolute()}:{line});{callee} 500\n"
    result = run_json("-", "--rules", "facts.cfg", "--limit", "0", input=stack.encode())
    assert result["profiles"][0]["categories"][0]["blame"][0]["site"]["line"] == line
    found = [name for name in ids_in(result) if name in FACTS]
    assert len(found) < 2
    return found[0] if found else None


# The facts that would call for an edit which `fix` rejects.
ALLOWING = {"drop-copy": FACTS[:1], "cache-call": FACTS[:1], "shallow-copy": FACTS[:2]}
TRAPS = {
    name: (edit, program)
    for name, (edit, _, program) in (COPIES | CACHES).items()
    if edit in ALLOWING and any(call in program for call in CALLEES)
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_report_never_advises_what_fix_rejects(name):
    edit, program = TRAPS[name]
    write(PRELUDE + dedent(program))
    assert fact() not in ALLOWING[edit]


AGREED = {
    "read by the caller": ("unchanged", """
        def rows():
            return [row for row in copy.deepcopy(BASE)["rows"]]
        total = sum(row["n"] for row in rows())
    """),
    "the items are changed by the caller": ("changed-inside", """
        def rows_at(places):
            form = copy.deepcopy(BASE)
            return [form["rows"][at] for at in places]
        def total():
            rows = rows_at([0, 1])
            for row in rows:
                row["n"] *= 0.9
        total()
    """),
    "changed at the top, five calls away": ("changed-at-top", """
        def a(form): b(form)
        def b(form): c(form)
        def c(form): d(form)
        def d(form): e(form)
        def e(form): form["id"] = 1
        a(copy.deepcopy(BASE))
    """),
    "changed after a generator": ("changed-inside", """
        def forms():
            yield copy.deepcopy(BASE)
        for form in forms():
            form["meta"]["tags"].append(1)
    """),
    "changed in the list that keeps it": ("changed-at-top", """
        forms = []
        forms.append(copy.deepcopy(BASE))
        forms[0]["id"] = 1
    """),
    "another function's variable of that name": ("unchanged", """
        def size():
            form = copy.deepcopy(BASE)
            def blank():
                form = {}
                form["id"] = 1
            return len(form)
        size()
    """),
    "an original that is set up first": ("unchanged", """
        for n in range(3):
            BASE["rows"].append({"n": n})
        def size():
            return len(copy.deepcopy(BASE))
        size()
    """),
}  # fmt: skip


def allowed_by_fix(judge, *files):  # noqa: F811
    rows = judge("drop-copy,shallow-copy", *files)
    allowed = {row["id"] for row in rows if row["patched"]}
    return FACTS[0 if "drop-copy" in allowed else 1 if allowed else 2]


@pytest.mark.parametrize("name", AGREED)
def test_both_commands_find_the_same_depth(judge, name):  # noqa: F811
    expected, program = AGREED[name]
    write(PRELUDE + dedent(program))
    assert fact() == allowed_by_fix(judge, "job.py") == expected


@pytest.mark.parametrize(
    ("use", "expected"),
    [("len(form)", FACTS[0]), ("form.clear()", FACTS[1]), ("form['rows'].pop()", FACTS[2])],
)
def test_both_follow_a_copy_into_a_file_that_the_profile_lacks(judge, use, expected):  # noqa: F811
    write(f"def use(form):\n    return {use}\n", "helpers.py")
    write(PRELUDE + "from helpers import use\nuse(copy.deepcopy(BASE))\n")
    assert fact() == allowed_by_fix(judge, "job.py") == expected


@pytest.mark.parametrize("original", ["settings.LIMITS", "LIMITS", "{'all': LIMITS}"])
def test_both_see_the_original_change_in_its_own_file(judge, original):  # noqa: F811
    write("LIMITS = {'a': [1]}\ndef reload():\n    LIMITS['a'].clear()\n", "settings.py")
    write(f"import copy, settings\nfrom settings import LIMITS\nlen(copy.deepcopy({original}))\n")
    (row,) = judge("drop-copy", "job.py")
    assert "the original can be changed at settings.py:3" in row["why"]
    assert fact() is None
    write("LIMITS = {'a': [1]}\n", "settings.py")
    assert fact() == "unchanged"


def test_the_example_notebook_changes_its_copy_also_from_another_cell():
    cells = json.loads((ROOT / "examples" / "slow_service.ipynb").read_text())["cells"]
    code = next(text for cell in cells if "deepcopy(" in (text := "".join(cell["source"])))
    write("import copy, json\n" + code)
    assert fact() == "changed-inside"
    first, found, second = code.partition("def handle")
    write(first + "len(items_for([]))\n", "In[2].py")
    write(found + second, "In[3].py")
    assert fact(file="In[2].py") == "unchanged"
    assert fact("In[3].py", file="In[2].py") == "changed-inside"


UNKNOWN = {
    "a library": "import vendor\nok = vendor.check(make())",
    "a library's namesake": "import vendor\ndef check(x): pass\nvendor.check(make())",
    "a library's callback": "import vendor\nlist(map(vendor.check, make()['rows']))",
    "a library that calls the function": "import vendor\nvendor.route(make)",
    "a library's container": "import vendor\nbag = vendor.Bag()\nbag.add(make())",
    "a library's base class": "import vendor\nclass Form(vendor.Form): pass\nForm(make())",
    "an attribute": "import vendor\nvendor.current().form = make()",
    "a decorator": "import vendor\n@vendor.view\ndef page():\n    return make()\npage()",
    "a decorated callee": "import vendor\n@vendor.task\ndef use(form): pass\nuse(make())",
    "no caller": "def page():\n    return make()",
    "a caller's list": "def fill(forms):\n    forms.append(make())",
    "an exception": "raise make()['error']",
    "a with statement": "with make()['lock']: pass",
    "exec": "form = make()\nexec(input())",
    "the original goes to a library": "import vendor\nvendor.keep(BASE)",
    "the original has a library's part": "import vendor\nBASE = {'part': vendor.shared()}",
}
MAKE = (
    PRELUDE + "def make():\n    form = copy.deepcopy(BASE)\n    %s\n    return form\nlen(make())\n"
)


@pytest.mark.parametrize(("change", "known"), [("pass", FACTS[0]), ("form['id'] = 1", FACTS[1])])
@pytest.mark.parametrize("name", UNKNOWN)
def test_what_cannot_be_followed_has_no_fact(name, change, known):
    write(MAKE % change)
    assert fact() == known
    write(MAKE % change + UNKNOWN[name] + "\n")
    assert fact() is None


def test_what_sets_up_an_original_is_a_part_of_it():
    setting_up = "SHARED = []\nBASE['all'] = SHARED\ndef grow():\n    SHARED.append(1)\ndef make"
    write((MAKE % "pass").replace("def make", setting_up))
    assert fact() is None


@pytest.mark.parametrize(
    "caller",
    [None, "from job import make\nmake( ) ) (", "from job import make\n" + "x = 1\n" * 60_000],
    ids=["missing", "not parsable", "too large"],
)
def test_a_caller_that_cannot_be_read_leaves_no_fact(caller):
    write(MAKE % "pass")
    if caller:
        write(caller, "main.py")
    assert fact("main.py") is None
    write("from job import make\nmake()\n", "main.py")
    assert fact("main.py") == "unchanged"


def test_neighbouring_files_are_never_run():
    write("open('ran', 'w')\ndef use(form):\n    form.clear()\n", "helpers.py")
    for name in ("re.py", "os.py"):
        write("open('ran', 'w')\n", name)
    write(PRELUDE + "import helpers\nhelpers.use(copy.deepcopy(BASE))\n")
    assert fact() == "changed-at-top"
    assert not Path("ran").exists()


def test_an_original_is_traced_through_any_number_of_variables(judge):  # noqa: F811
    chain = "".join(f"v{n + 1} = v{n}\n" for n in range(600))
    write(f"import copy\nv0 = [[]]\n{chain}len(copy.deepcopy(v600))\nif not v0:\n    v0.pop()\n")
    (row,) = judge("drop-copy", "job.py")
    assert "the original can be changed at line 605" in row["why"]
    assert fact() is None
