"""Which edits `fix` allows, and how it writes them. Nothing here is sampled or timed."""

import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from fix_traps import IMPURE, PRELUDE, TRAPS
from recordings import every_python, in_scratch, line_of, write  # noqa: F401


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fix") / "scripts"

    def rows(edit, *files, python=sys.executable):
        command = [python, Path(__file__).with_name("fix_judge.py"), folder, edit, *files]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stderr
        return [row for row in json.loads(done.stdout) if row["id"] in edit.split(",")]

    return rows


@pytest.mark.parametrize("name", TRAPS)
def test_trap_is_rejected_with_its_reason(judge, name):
    edit, reason, program = TRAPS[name]
    (row,) = judge(edit, write(PRELUDE + dedent(program)))
    assert row["patched"] is None
    assert reason in row["why"]
    if "# here" in program:
        assert f"line {line_of('# here')}" in row["why"]


def test_only_a_function_without_effects_is_cached(judge):
    program = PRELUDE + "LOG = []\nCALLS = 0\ndef note(n):\n    LOG.append(n)\n"
    bodies = [*IMPURE.values(), "len(TEXT) + sum(row['n'] for row in BASE['rows'])"]
    for number, body in enumerate(bodies):
        function = f"def work(n):\n    {body}\n    return n\nwork(1), work(1), work(1)\n"
        program += function.replace("work", f"work{number}")
    rows = judge("cache-function", write(program))
    assert [row["line"] for row in rows if row["patched"]] == [line_of(f"def work{len(IMPURE)}(")]


WRITTEN = {
    "a copy that ends before its original changes": ("drop-copy", """
        import copy
        def total(state):
            seen = copy.deepcopy(state if state else {})  # for safety
            return sum(seen["rows"])
        state = {"rows": []}
        for n in range(5):
            state["rows"].append(n)
            total(state)
    """, "    seen = (state if state else {})  # for safety\n"),
    "a shallow copy of an object": ("shallow-copy", """
        import copy, dataclasses
        @dataclasses.dataclass
        class Job:
            number: int
            steps: list
        def job(n, usual=Job(0, [[1]])):
            new = copy.deepcopy(usual)
            new.number += n
            return new
        jobs = [job(1), job(2)]
    """, "    new = copy.copy(usual)\n"),
    "a file that changes between loads": ("cache-call", """
        import json
        def limit():
            with open("limit.json") as file:
                return json.load(file)["limit"]
        for n in range(9):
            with open("limit.json", "w") as file:
                file.write('{"limit": %d}' % (n // 5))
            print(limit())
    """, '_cached_loads(file.read())["limit"]\n'),
    "a loaded value whose first level changes": ("cache-and-copy", """
        import json
        for n in range(3):
            order = json.loads('{"lines": [1]}')
            order["id"] = n
    """, """order = _cached_loads('{"lines": [1]}').copy()\n"""),
    "a call in an f-string": ("cache-call", """
        import json
        TEXT = "[1]"
        [f"{n}: {json.loads(TEXT)}" for n in range(3)]
    """, 'f"{n}: {_cached_loads(TEXT)}"'),
    "an import inside the function": ("cache-call", """
        class Checker:
            def count(self, function):
                from inspect import signature as describe
                return len(describe(function).parameters)
        [Checker().count(Checker.count) for _ in range(3)]
    """, "(obj):\n    from inspect import signature as describe\n    return describe(obj)\n"),
    "a library that may be missing": ("c-loader", """
        def read(text):
            import yaml
            return yaml.safe_load(text)
        read("a: 1")
    """, '    return yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))'),
    "a literal pattern": ("compile-once", """
        import re
        # Squeezes blanks.
        def tidy(text):
            return "é" + re.sub(r"\\s+", " ", text, count=2, flags=re.S)
        tidy("a  b"), tidy("c")
    """, '_PATTERN = re.compile(r"\\s+", re.S)\n\n\n# Squeezes blanks.\ndef tidy(text):\n'
         '    return "é" + _PATTERN.sub(" ", text, count=2)\n'),
    "a Z that is only a letter": ("fromisoformat", """
        import datetime as dt
        dt.datetime.strptime("2024-03-01T10:00:00Z", "%Y-%m-%dT%H:%M:%SZ")
    """, 'dt.datetime.fromisoformat("2024-03-01T10:00:00Z".removesuffix("Z"))'),
    "times of mixed formats": ("fromisoformat", """
        from dateutil.parser import parse
        [parse(text) for text in ("2024-03-01", "3 May 2024", "2024-03-01T10:00Z")]
    """, "        pass\n    from dateutil.parser import parse\n\n    return parse(text)\n"),
    "a collection that is a block's only statement": ("drop-collect", """
        import gc
        for n in range(6):
            print(n)
            if n % 2:
                gc.collect()
        print()
    """, "    print(n)\nprint()\n"),
    "a loop that only collects": ("drop-collect", """
        import gc
        for _ in range(5):
            gc.collect()
    """, "import gc\ngc.collect()\n"),
    "the signature of a method": ("cache-call", """
        import inspect
        class Api:
            def get(self, key):
                self.last = len(inspect.signature(self.get).parameters) + key
        list(map(Api().get, range(5)))
    """, "len(_cached_signature(self.get).parameters)"),
    "a function that calls itself": ("cache-function", """
        # Counts.
        def ways(n):
            return 1 if n < 2 else ways(n - 1) + ways(n - 2)
        ways(15)
    """, "import lru_cache\n\n\n# Counts.\n@lru_cache(maxsize=32, typed=True)\ndef ways"),
    "values that differ in each run": ("pickle-copy", """
        import copy
        import random
        copy.deepcopy([[random.random()]]).pop()
    """, "import pickle\nimport random\npickle.loads(pickle.dumps([[random.random()]])).pop()"),
}  # fmt: skip


@pytest.mark.parametrize("name", WRITTEN)
def test_edit_is_written_as_a_person_would(judge, name):
    edit, program, expected = WRITTEN[name]
    (row,) = judge(edit, write(program))
    assert row["patched"], row["why"]
    assert expected in row["patched"].encode("latin-1").decode()


@every_python
def test_encoding_line_ends_and_tabs_are_kept(judge, python):
    before = """\
        # coding: latin-1
        "Caf\xe9."
        import json

        def size():
        \treturn "\xe9\xe9", len(json.loads("[1]"))
        size(), size(), size()"""
    after = """\
        # coding: latin-1
        "Caf\xe9."
        import json
        from functools import lru_cache


        @lru_cache(maxsize=8)
        def _cached_loads(data):
        \treturn json.loads(data)


        def size():
        \treturn "\xe9\xe9", len(_cached_loads("[1]"))
        size(), size(), size()"""
    Path("job.py").write_bytes(dedent(before).replace("\n", "\r\n").encode("latin-1"))
    (row,) = judge("cache-call", "job.py", python=python)
    assert row["patched"] == dedent(after).replace("\n", "\r\n")


def test_a_change_in_another_file_is_found(judge):
    write("import json\ndef load():\n    return json.loads('[[1]]')\n", "store.py")
    write("from store import load as get\nget(), get()\nif not get():\n    get()[0].clear()\n")
    (row,) = judge("cache-call", "job.py", "store.py")
    assert row["why"] == "the result can be changed at job.py:4, 1 level down"


@pytest.mark.parametrize(
    ("plugin", "reason"),
    [
        ("import registry\nregistry.NAMES.append('a')", "may have an effect, at plugin.py:2"),
        ("import os\nos.environ['MODE'] = 'a'", "changes the environment"),
        ("import json\njson.dumps = repr", "replaces json.dumps"),
    ],
)
def test_an_import_with_an_effect_stays(judge, plugin, reason):
    write("NAMES = []", "registry.py")
    write(plugin, "plugin.py")
    write("import json, registry\nimport plugin\ndef later():\n    return plugin\n")
    (row,) = judge("defer-import", "job.py")
    assert reason in row["why"]


def test_a_flask_view_shares_what_it_only_reads(judge):
    write("""
        import copy, flask
        app = flask.Flask(__name__)
        MENU = {"dishes": [{"name": "soup"}]}
        @app.get("/<int:n>")
        def menu(n):
            shown = copy.deepcopy(MENU)
            shown["table"] = n
            return flask.jsonify(shown)
        [app.test_client().get(f"/{n}").json for n in range(3)]
    """)
    dropped, shallow = judge("drop-copy,shallow-copy", "job.py")
    assert dropped["why"] == f"the copy is changed at line {line_of('table')}"
    assert "shown = MENU.copy()" in shallow["patched"]
