"""Which function a report says to change, and what it claims about it."""

import cProfile
import os

import pytest
from command import PROGRAMS, RECORDINGS, named, profile, run
from graphs import APP, PACKAGES, STDLIB, call, deepcopy, prof, program

EVERY_RECORDING = sorted(path for path in RECORDINGS.rglob("*") if path.is_file())
IMPORT = "<frozen importlib._bootstrap>:_find_and_load"
HEADER = (
    "99999 function calls in 10.000 seconds\n"
    "ncalls tottime percall cumtime percall filename:lineno(function)\n"
)


def findings(data, *flags):
    return profile("-", "--no-source", *flags, input=data)["findings"]


def names(data, *flags):
    return [row["name"] for row in findings(data, *flags)]


@pytest.mark.parametrize("path", EVERY_RECORDING[::3], ids=lambda path: path.name)
def test_every_recording_gets_sound_findings_on_one_screen(path):
    report = profile(path, "--source-root", PROGRAMS)
    rows = report["findings"]
    assert report["verdict"].startswith(rows[0]["headline"])
    assert rows[0]["kind"] != "wait"
    assert len({(row["name"], row["file"], row["line"]) for row in rows}) == len(rows)
    assert all(0 <= row["low"] <= row["share"] <= row["high"] <= 1 for row in rows)
    assert all(tip["acts_on"]["share"] > 0 for row in rows for tip in row["advice"])
    text = run(path, "--source-root", PROGRAMS, env={**os.environ, "COLUMNS": "100"}).stdout
    assert len(text.splitlines()) <= 35


def test_a_cost_outside_every_category_is_found_and_the_top_of_the_program_is_not():
    (finding,) = findings(program(call("dedupe", 9), call("show", 0.1)))
    assert (finding["name"], finding["kind"], finding["certainty"]) == ("dedupe", "hot", "exact")
    assert finding["share"] == pytest.approx(9 / 9.1)
    assert "9.00 s in one call" in finding["why"]


def test_time_in_the_standard_library_belongs_to_the_function_that_calls_it():
    slow = call(STDLIB + "difflib.py:ratio", 8, calls=5000)
    finding = findings(program(call("match", 0.1, slow, calls=10), call("other", 2)))[0]
    assert (finding["name"], finding["kind"]) == ("match", "repeated")
    assert "5,000 calls of `ratio`" in finding["why"]
    assert "about 500 for each of its 10 calls" in finding["why"]


def test_a_comprehension_is_part_of_its_function():
    generator = call("<built-in method builtins.sum>", 1, call("<genexpr>@12", 6, calls=900))
    data = program(call("total@10", 0, generator), call("after@20", 3))
    first = findings(data)[0]
    assert (first["name"], first["share"]) == ("total", pytest.approx(0.6))


def test_a_helper_with_several_callers_passes_the_blame_to_the_costliest():
    def uses(name, cost):
        return call(name, 0, call("clone", 0, deepcopy(cost, calls=100), calls=100), calls=100)

    assert names(program(uses("render", 7), uses("save", 2), uses("log", 1)))[0] == "render"


def test_a_function_of_one_call_passes_the_blame_unless_it_runs_often_or_under_the_top():
    def first(calls, *above):
        wrapper = call("clone", 0, deepcopy(7, calls=calls), calls=calls)
        return names(program(call(*above, wrapper, calls=2) if above else wrapper))[0]

    assert first(2, "render", 0.1) == "render"
    assert first(500, "render", 0.1) == "clone"
    assert first(2) == "clone"


def test_a_module_is_not_blamed_for_what_its_functions_do():
    imports = call(IMPORT, 0, call(PACKAGES + "big.py:<module>", 2))
    rows = findings(prof(call("<module>", 0, imports, call("main", 0, deepcopy(8, calls=50)))))
    assert [(row["name"], row["kind"]) for row in rows] == [
        ("main", "deepcopy"),
        ("<module>", "import"),
    ]


def test_where_no_function_stands_out_the_neck_is_first():
    def handler(*costs):
        steps = [call(f"step{i}", cost, calls=500) for i, cost in enumerate(costs)]
        return program(call("serve", 0, call("handle", 0, *steps, calls=500)), call("rest", 1))

    assert names(handler(*[1] * 8))[0] == "handle"
    assert names(handler(4, 2, 2))[0] == "step0"


def test_a_cost_that_comes_with_the_arguments_is_the_callers():
    def matches(name, cost, calls):
        search = call("<method 'match' of 're.Pattern' objects>", cost, calls=calls)
        return call(name, 0, call("match", 0, search, calls=calls), calls=calls)

    assert names(program(matches("tag", 9, 1), matches("text", 0.1, 200)))[0] == "tag"


def test_a_copy_hook_is_blamed_on_whoever_starts_the_copy():
    data = program(call("snapshot", 0, deepcopy(1, call("__deepcopy__", 8, calls=50)), calls=50))
    assert names(data)[0] == "snapshot"


def test_a_separate_cost_comes_before_the_caller_of_the_first():
    loop = call("loop", 0, call("step", 6.5, calls=1000))
    rows = findings(program(loop, call("other", 3.5)))
    assert [row["name"] for row in rows] == ["step", "other", "loop"]
    assert ["overlaps finding 1" in row["why"] for row in rows] == [False, False, True]


def test_a_nested_category_that_is_most_of_its_outer_one_is_the_story():
    def loading(copying):
        load = call(PACKAGES + "yaml/__init__.py:load", 10 - copying, deepcopy(copying))
        return findings(program(call("read", 0, load)), "--app", APP)[0]

    assert loading(8)["kind"] == "deepcopy"
    assert "deep-copying while deserialising" in loading(8)["why"]
    assert loading(2)["kind"] == "deserialize"


def test_a_cause_in_a_library_is_named_with_the_users_function_above_it():
    scan = call(PACKAGES + "markup/parser.py:line_offset", 9, calls=2000)
    data = program(call("page", 0, call(PACKAGES + "markup/core.py:convert", 1, scan)))
    first = findings(data)[0]
    assert (first["name"], first["yours"]) == ("line_offset", False)
    assert (first["your_code"]["name"], first["your_code"]["named"]) == ("page", "cause")
    assert "under your page" in first["why"]
    assert names(data, "--app", APP)[0] == "page"


def test_a_library_that_does_what_it_was_asked_to_is_not_blamed():
    scan = call(PACKAGES + "yaml/scanner.py:check_token", 9, calls=2000)
    assert names(program(call("read", 0, call(PACKAGES + "yaml/__init__.py:load", 1, scan)))) == [
        "read"
    ]


def test_a_framework_above_the_users_code_is_not_taken_for_its_cause():
    view = call("view", 0, call(PACKAGES + "web/orm.py:fetch", 3), calls=10)
    rows = findings(prof(call(PACKAGES + "web/server.py:serve", 7, view)))
    assert all(row["your_code"] is None for row in rows if row["name"] == "serve")


def test_work_that_no_function_of_the_users_is_above_is_still_found():
    data = prof(call("main", 0, call("settings", 0.01)), call(PACKAGES + "web/server.py:serve", 7))
    assert names(data) == ["serve"]
    table = (
        HEADER + "1 0.1 0 0.1 0 job.py:1(main)\n9 8.0 0 8.0 0 /v/site-packages/web.py:1(serve)\n"
    )
    assert names(table.encode())[0] == "serve"


def test_the_result_is_the_same_on_any_number_of_threads():
    reports = {run(RECORDINGS / "cli.prof", "--json", "--jobs", jobs).stdout for jobs in (1, 4)}
    assert len(reports) == 1


def test_the_top_of_the_program_does_not_repeat_a_finding_from_stacks():
    top = "<module> (app.py:9);main (app.py:5);"
    stacks = f"{top}listing (app.py:2) 30\n"
    stacks += "<module> (app.py:1);_find_and_load (<frozen importlib._bootstrap>:1) 70\n"
    assert [(row["name"], row["kind"]) for row in findings(stacks.encode())] == [
        ("<module>", "import"),
        ("listing", "hot"),
    ]


def test_a_script_that_drives_a_framework_comes_after_the_code_that_it_runs():
    def first(view):
        client = call(PACKAGES + "web/test.py:get", 6, call("view", view, calls=9), calls=9)
        return names(prof(call("<module>", 0, client)), "--app", APP)[0]

    assert (first(4), first(0.5)) == ("view", "<module>")


def test_two_findings_that_exceed_their_category_overlap():
    view = call("view", 0, deepcopy(3), calls=9)
    client = call(PACKAGES + "web/test.py:get", 4, view, deepcopy(3), calls=9)
    rows = findings(prof(call("<module>", 0, client)), "--app", APP)
    assert [(row["kind"], "overlaps" in row["why"]) for row in rows] == [
        ("deepcopy", False),
        ("deepcopy", True),
    ]


def test_waiting_is_a_finding_but_never_the_first():
    waits = call("poll", 0, call("<built-in method time.sleep>", 9, calls=90))
    rows = findings(program(waits, call("work", 1)))
    assert [(row["name"], row["kind"]) for row in rows] == [("work", "hot"), ("poll", "wait")]


def test_a_module_that_needs_a_heavy_library_is_blamed_on_its_importer():
    heavy = call(
        APP + "plots.py:<module>", 0, call(IMPORT, 0, call(PACKAGES + "big.py:<module>", 8))
    )
    data = prof(call(APP + "cli.py:<module>", 1, call(IMPORT + "_unlocked", 0, heavy)))
    assert [(row["file"], row["kind"]) for row in findings(data)] == [
        (APP + "cli.py", "import"),
        (APP + "plots.py", "import"),
    ]


def test_a_table_sorted_by_total_has_a_neck():
    rows = (
        "1 0.0 0.0 10.0 10.0 job.py:1(<module>)\n"
        "4 0.1 0.0 9.9 2.5 job.py:9(region)\n"
        "9000 0.2 0.0 9.1 0.0 fleet.py:4(build)\n"
        "9000 0.1 0.0 2.0 0.0 fleet.py:40(check)\n"
    )
    first = findings((HEADER + rows).encode())[0]
    assert first["name"] == "build"
    assert "likely" in first["why"]


def test_a_table_names_a_caller_only_as_possible_and_only_if_it_has_room_for_the_cost():
    def first(own):
        rows = f"50 {own} 0 6.2 0 job.py:9(plan)\n900/50 3.0 0 6.0 0 copy.py:1(deepcopy)\n"
        return findings((HEADER + rows).encode())[0]

    assert (first(0.1)["name"], "perhaps" in first(0.1)["why"]) == ("plan", True)
    assert first(2.0)["name"] == "deepcopy"


def test_stacks_give_the_line_that_costs_most():
    stacks = b"main (job.py:2);sort (job.py:7) 10\nmain (job.py:2);sort (job.py:9) 80\n"
    first = findings(stacks)[0]
    assert (first["name"], first["line"]) == ("sort", 9)


def test_a_line_that_only_mentions_the_callee_is_not_the_line_to_change():
    rows = profile(RECORDINGS / "dispatcher.prof", "--source-root", PROGRAMS)["findings"]
    assert {row["name"]: row["site"] is not None for row in rows if row["yours"]}.items() >= {
        ("metric_match", True),
        ("main", False),
    }


def test_advice_on_one_cost_of_a_function_is_not_given_for_another():
    importing = "main (job.py:2);_find_and_load (<frozen importlib._bootstrap>:1)"
    pickling = "<built-in method _pickle.dumps>"
    apart = f"{importing} 600\nmain (job.py:3);{pickling} 300\n{importing};{pickling} 1\n"
    report = profile("-", "--no-source", input=apart.encode())
    on_pickles = {tip["id"] for tip in named(report["categories"], "pickle")["advice"]}
    first = report["findings"][0]
    assert on_pickles and first["kind"] == "import"
    assert not on_pickles & {tip["id"] for tip in first["advice"]}


def test_markdown_sets_code_as_code():
    data = program(call("match", 0, call(STDLIB + "difflib.py:ratio", 8, calls=50)))
    assert "calls of `ratio` (difflib.py:1)" in run("-", "--format=markdown", input=data).stdout


SCANS = """\
KNOWN = [n for n in range(3000)]; FEW = [1, 2, 3]; AS_SET = set(range(3000))
def work(given):
    %s
    for n in range(3000):
        %s
work(KNOWN)
"""


@pytest.mark.parametrize(
    ("before", "step", "expected"),
    [
        ("seen = []", "n in seen or seen.append(n)", ["search-a-set"]),
        ("pass", "found = n in KNOWN", ["search-a-set"]),
        ("rows = []", "rows = rows + [n] * 9", ["extend-in-place"]),
        ("text = 'x' * 999_999", "text = text[9:]", ["keep-a-position"]),
        ("pass", "found = n in FEW, n in AS_SET, 7 ** n", []),
        ("seen = []; seen = set(seen)", "found = n in seen, 7 ** n", []),
        ("KNOWN = AS_SET", "found = n in KNOWN, 7 ** n", []),
        ("total = 0", "total = total + 7 ** n", []),
        ("pass", "found = n in given", []),
    ],
)
def test_the_source_shows_why_a_loop_is_slow(tmp_path, before, step, expected):
    path = tmp_path / "job.py"
    path.write_text(SCANS % (before, step))
    profiler = cProfile.Profile()
    profiler.runcall(exec, compile(path.read_text(), str(path), "exec"), {})
    profiler.dump_stats(tmp_path / "job.prof")
    rows = profile(tmp_path / "job.prof")["findings"]
    finding = next(row for row in rows if row["name"] == "work")
    assert [advice["id"] for advice in finding["advice"]] == expected
    assert finding["line"] == (5 if expected else 2)
