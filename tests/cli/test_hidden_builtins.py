"""What a sampler leaves out is put back where the rules can tell, and is undecided elsewhere."""

import json

import pytest
from command import named, profile, run, warning_ids

GET = "view (app.py:5);LocMemCache.get (django/core/cache/backends/locmem.py"
CACHE = f"""\
{GET}:43) 30
{GET}:43);Order.__setstate__ (app.py:20) 40
{GET}:36);make_key (django/core/cache/backends/base.py:9) 10
view (app.py:6) 20
""".encode()


def test_the_cost_is_an_estimate_and_own_times_stay_as_recorded():
    result = profile("-", input=CACHE)
    unpickle = named(result["categories"], "unpickle")
    assert (unpickle["share"], unpickle["certainty"]) == (0.7, "estimate")
    assert unpickle["origins"][0]["name"] == "view"
    assert named(result["functions"], "LocMemCache.get")["self"] == 30


@pytest.mark.parametrize("command", [("top",), ("export", "--to", "folded", "-o", "-")])
def test_tables_and_exports_show_only_what_was_recorded(command):
    assert "_pickle" not in run(*command, "-", input=CACHE).stdout


def test_a_budget_is_exceeded_by_what_was_put_back():
    run("check", "--max", "unpickle=50%", "-", input=CACHE, status=1)


@pytest.mark.parametrize(
    ("stacks", "undecided"),
    [
        ("read (app.py:5) 9", True),
        ("read (app.py:5);<built-in method builtins.len> 9", False),
        ("read (app.py:5);memcpy (libc.so.6) 9", False),
    ],
)
def test_a_budget_on_what_cannot_be_seen_is_undecided(stacks, undecided):
    result = json.loads(
        run("check", "--json", "--max", "unpickle=1%", "-", input=f"{stacks}\n".encode()).stdout
    )
    assert ("undecided" in warning_ids(result)) == undecided


def test_source_is_read_only_where_it_may_be(tmp_path):
    (tmp_path / "app.py").write_text("import pickle\nvalue = pickle.loads(blob)\n")
    folded = f"<module> ({tmp_path}/app.py:2) 9\n".encode()
    assert named(profile("-", input=folded)["categories"], "unpickle")["share"] == 1
    assert profile("-", "--no-source", input=folded)["categories"] == []


def test_a_finding_names_the_builtins_category_and_not_the_functions_own_code(tmp_path):
    (tmp_path / "app.py").write_text("def load(blob):\n    return pickle.loads(blob)\n")
    finding = profile("-", input=f"load ({tmp_path}/app.py:2) 9\n".encode())["findings"][0]
    assert (finding["name"], finding["kind"]) == ("load", "unpickle")


def test_a_known_caller_counts_though_its_source_names_no_builtin(tmp_path):
    path = tmp_path / "concurrent" / "futures" / "thread.py"
    path.parent.mkdir(parents=True)
    path.write_text("def _worker(queue):\n    item = queue.get(block=True)\n")
    folded = f"_worker ({path}:2) 9\n".encode()
    assert named(profile("-", input=folded)["categories"], "wait")["share"] == 1


def test_a_python_function_with_a_builtins_name_is_left_alone(tmp_path):
    (tmp_path / "app.py").write_text("conn.execute(command)\n")
    folded = f"<module> ({tmp_path}/app.py:1);execute (fabric/connection.py:5) 9\n".encode()
    assert profile("-", input=folded)["categories"] == []


def test_several_categories_can_be_ignored_at_once():
    folded = CACHE + b"_worker (concurrent/futures/thread.py:81) 50\n"
    assert profile("-", "--ignore", "wait|unpickle|make_*", input=folded)["total"] == 20
