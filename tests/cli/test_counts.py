"""Operations by name, and what reports and budgets make of calls that may have been missed."""

import json

import pytest
from command import RECORDINGS, ROOT, named, profile, run, run_json, warning_ids

SHOP = ROOT / "tests/data/samples/shop.samples"
ORDERS, PRICE = "GET /orders/", "GET /price/<sku>/"
MOVED = "the hook psycopg-queries finds no psycopg.cursor:Cursor.execute"
SQLITE = "F|c|0|0|<method '{}' of 'sqlite3.Cursor' objects>|"
DEEPCOPY = "F|p|118|136|deepcopy|/usr/lib/python3.12/copy.py"


@pytest.fixture
def shop(tmp_path):
    """The shop's recording and more records. Label 2 has 2 requests and 802 queries, from place 1;
    label 3 has 5 requests, which unpickle 1.8 MB at place 2."""

    def make(*records):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.samples"
        more = "".join(f"{record}\n" for record in records).replace("|", "\t")
        path.write_text(SHOP.read_text() + more)
        return path

    return make


def sampled(frame, label):
    return frame, "N|1|7", f"S|{label}|8|1|10000000"


def words(*arguments):
    return " ".join(run(*arguments).stdout.split())


def check(budget, *arguments):
    """The first outcome, which is the worst."""
    done = run("check", "--json", "--max", budget, *arguments, status=None)
    row = json.loads(done.stdout)["budgets"][0]
    assert done.returncode == (row["result"] == "exceeded")
    assert ("why" in row) == (row["result"] == "undecided")
    return row


def span(row):
    return row["result"], row["low"], row["high"]


def missed(*arguments):
    rows = run_json(*arguments)["warnings"]
    return [row["message"] for row in rows if row["id"] == "missed-calls"]


def test_an_operation_of_the_users_is_in_every_report(shop):
    path = shop("C|2|send-mail_2|1|6|0", "C|2|send-mail_2|0|2|0", "C|3|cache|2|5|70|0")
    result = run_json(path)
    sites = {site["operation"]: (site["calls"], site["bytes"]) for site in result["sites"]}
    assert (sites["send-mail_2"], sites["cache"]) == ((6, None), (5, 70))
    (report,) = result["profiles"]
    orders = named(report["requests"], ORDERS)
    assert (orders["queries"], orders["bytes"]) == (802, 0)
    for owner in (report, orders):
        assert named(owner["operations"], "send-mail_2")["calls"] == 8
    text = words(path)
    assert "queries each send-mail_2 each cache each request 65.0% 2 330 ms 401 4 0 GET" in text
    assert "8 send-mail_2 6 from get_units (serializers.py:11) 5 cache all from catalog" in text


def test_a_budget_can_be_on_the_calls_of_any_operation(shop):
    path = shop("C|2|mail|1|8|0", "C|3|mail|2|5|0")
    row = check("calls@mail=3", path)
    assert (row["result"], row["value"], row["unit"]) == ("exceeded", 4, "calls")
    assert (row["request"], row["site"]["name"]) == (ORDERS, "get_units")
    assert span(check("calls@mail:/price/*=1", path)) == ("holds", 1, 1)
    assert span(check("calls@unpickle=1calls", path)) == ("holds", 1, 1)
    assert span(check("calls@mail=+0", "--baseline", shop("C|0|mail|0|0|0"), path))[:2] == (
        "exceeded",
        4,
    )
    assert f"4 mail calls for each {ORDERS}" in words("check", "--max", "calls@mail=4", path)
    assert "name an operation" in run("check", "--max", "calls@=4", path, status=2).stderr


def test_an_operation_that_the_recording_does_not_know_is_undecided(shop):
    assert "no operation of that name" in check("calls@mial=0", SHOP)["why"]
    watched = shop("C|0|mail|0|0|0")
    assert check("calls@mail=0", watched, "--request", PRICE)["result"] == "holds"
    assert profile(watched) == profile(SHOP)


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([f"M|query|{MOVED}"], MOVED),
        (["M|*|the recorder ran out of memory, and stopped"], "out of memory"),
        (["O"], "killed or is still running"),
        (["O", "E", "O", "hotpickle samples 1|9", "O", "E"], "killed or is still running"),
    ],
)
def test_calls_that_may_be_missing_leave_a_budget_undecided(shop, records, reason):
    path = shop(*records)
    row = check("queries=500", path)
    assert span(row) == ("undecided", 401, None) and reason in row["why"]
    assert reason in words("check", "--max", "queries=500", path)
    assert reason in check("queries=500", path, SHOP, "--request", PRICE)["why"]
    assert span(check("queries=400", path)) == ("exceeded", 401, None)
    (warning,) = missed(path)
    assert reason in warning


@pytest.mark.parametrize("records", [["O", "E"], [f"M|deepcopy|{MOVED}"], ["U|pickle|9|9|9"]])
def test_a_whole_count_still_holds(shop, records):
    assert span(check("queries=401", shop(*records))) == ("holds", 401, 401)


def test_a_file_that_is_cut_skipped_or_traced_leaves_a_budget_undecided(shop, tmp_path):
    cut, bad = shop(), tmp_path / "bad"
    cut.write_text(cut.read_text() + "C\t2")
    bad.write_bytes(b"\0\1\2")
    for inputs, reason in [
        ([cut], "cut short"),
        ([SHOP, bad, "--skip-bad"], "skipped"),
        ([SHOP, RECORDINGS / "dispatcher.prof"], "cProfile"),
    ]:
        run("export", "--to", "graph", "-o", tmp_path / "all.graph", *inputs)
        assert reason in check("copies=9", *inputs)["why"]
        assert reason in check("copies=9", tmp_path / "all.graph")["why"]
    assert list(warning_ids(run_json(cut))) == ["partial"]


def test_any_request_may_lack_the_calls_outside_requests(shop):
    path = shop("C|0|query|1|10|0", "U|query|4|0|0", "U|query|6|0|0", "U|pickle|1|500|0")
    assert span(check("queries=405", path)) == ("undecided", 401, 406)
    assert span(check("queries=406", path)) == ("holds", 401, 406)
    assert span(check("queries=1", path, "--request", PRICE)) == ("undecided", 0, 2)
    assert span(check("bytes=1MB", path)) == ("holds", 360000, 360100)
    assert check("bytes=1MB", shop("U|pickle|1|0|1"))["result"] == "undecided"
    assert not missed(path)
    assert "300 calls that may be a request's" in missed(shop("U|query|300|0|0"))[0]


def test_payloads_of_unknown_size_make_only_the_bytes_a_lower_bound(shop):
    path = shop("C|3|unpickle|2|5|0|5", "C|2|serialize|1|1|0|1")
    assert "unknown size" in check("bytes=1MB", path)["why"]
    assert span(check("bytes:/orders/=0", path)) == ("holds", 0, 0)
    assert check("calls@unpickle=2", path)["result"] == "holds"
    result = run_json(path)
    assert [r["at_least"] for r in result["profiles"][0]["requests"]] == [[], ["bytes"]]
    assert [(s["bytes"], s["at_least"]) for s in result["sites"]] == [
        (1800000, ["bytes"]),
        (None, []),
        (None, []),
    ]
    text = words(path)
    assert "(at least 360 kB a request)" in text and ">=1.80 MB 10 >=180 kB unpickle" in text


def test_a_request_that_never_ended_is_undecided(shop):
    path = shop("L|0|route|GET /stuck", "C|4|query|1|900|0")
    row = check("queries=500", path)
    assert (row["request"], row["why"]) == ("GET /stuck", "a request began and never ended")
    assert check("queries:/stuck=500", path)["result"] == "undecided"
    assert check("queries:/orders/=500", path)["result"] == "holds"


def test_the_request_around_one_that_is_asked_for_did_end(shop):
    path = shop("L|0|test|test_a", "L|4|route|GET /a", "R|4|1|9", "R|5|1|5")
    assert check("queries=0", path, "--request", "/a")["result"] == "holds"


def test_the_whole_run_has_the_budget_if_no_request_ended(tmp_path):
    (tmp_path / "run").write_text("hotpickle samples 1\t7\nL\t0\ttask\tt\nC\t2\tquery\t0\t9\t0\n")
    assert span(check("queries=5", tmp_path / "run")) == ("exceeded", 9, 9)
    assert check("queries=9", tmp_path / "run")["result"] == "undecided"


@pytest.mark.parametrize(
    ("budget", "frame", "label", "shown"),
    [
        ("queries=500", SQLITE.format("execute"), 3, "sqlite3.Cursor.execute"),
        ("queries=500", "F|p|1|2|execute|/v/site-packages/pg8000/dbapi.py", 3, "pg8000"),
        ("queries=500", SQLITE.format("execute"), 2, None),
        ("queries=500", SQLITE.format("execute"), 0, None),
        ("queries=500", SQLITE.format("fetchall"), 3, None),
        ("copies=5", DEEPCOPY, 3, "deepcopy in copy.py"),
        ("copies=5", DEEPCOPY.replace("/usr/lib/python3.12", "/srv/shop"), 3, None),
        ("bytes=1MB", "F|c|0|0|<built-in method _pickle.dumps>|", 3, "_pickle.dumps"),
        ("bytes=1MB", "F|c|0|0|<built-in method _pickle.loads>|", 2, "_pickle.loads"),
    ],
)
def test_samples_can_show_calls_that_no_hook_counted(shop, budget, frame, label, shown):
    path = shop(*sampled(frame, label))
    row = check(budget, path)
    if shown:
        assert row["request"] == {2: ORDERS, 3: PRICE}[label]
        assert shown in row["why"] and shown in missed(path)[0]
    else:
        assert row["result"] == "holds" and not missed(path)


def test_uncounted_calls_are_missing_from_the_requests_around_them_too(shop):
    path = shop("L|2|label|inner", "R|4|2|9", *sampled(SQLITE.format("execute"), 4))
    assert span(check("queries:/orders/=500", path)) == ("undecided", 401, None)


def test_samples_can_show_uncounted_calls_in_a_run_without_requests(tmp_path):
    text = f"hotpickle samples 1|7\n{DEEPCOPY}\nN|0|0\nS|1|1|5|5000000\n"
    for more, result in [("", "undecided"), ("C|1|deepcopy|0|1|0\n", "holds")]:
        (tmp_path / "run").write_text((text + more).replace("|", "\t"))
        assert check("copies=5", tmp_path / "run")["result"] == result


def test_growth_uses_the_bounds_of_both_runs(shop):
    more, stray, moved = "C|2|query|1|4|0", "U|query|6|0|0", f"M|query|{MOVED}"

    def growth(before, after, limit="+0"):
        return check(f"queries:/orders/={limit}", "--baseline", shop(*before), shop(*after))

    assert span(growth([], [stray])) == ("undecided", 0, 3)
    assert span(growth([stray], [more])) == ("undecided", -1, 2)
    assert span(growth([stray], [more] * 2)) == ("exceeded", 1, 4)
    assert span(growth([moved], [])) == ("holds", None, 0)
    assert span(growth([], [more, moved])) == ("exceeded", 2, None)
    for limit in ("+0", "+0%"):
        assert growth([moved], [more], limit)["why"] == f"in the baseline, {MOVED}"
    arguments = "--max", "queries=+0", "--baseline", shop(moved), shop(more)
    assert "at most +2 queries for each" in words("check", *arguments)


def test_a_new_request_without_calls_holds_only_if_none_can_be_missing(shop):
    new = "L|0|route|GET /new", "R|4|1|9"
    for records, result in [(new, "holds"), ((*new, "O"), "undecided")]:
        assert check("queries:/new=+0", "--baseline", SHOP, shop(*records))["result"] == result


def test_each_reason_is_given_once(shop):
    tests = [f"L|0|test|test_{n}\nR|{n + 4}|1|9" for n in range(30)]
    path = shop(*tests, f"M|query|{MOVED}", f"M|cache|{MOVED}", f"M|query|{MOVED}")
    assert missed(path, shop(f"M|query|{MOVED}")) == [
        f"cache and query calls may be missing: {MOVED}"
    ]
    done = run("check", "--max", "queries=500", path)
    assert " ".join(done.stdout.split()).count(MOVED) == done.stderr.count("undecided:") == 1
    assert "and 22 more" in done.stdout
    assert len(run_json("check", "--max", "queries=500", path)["budgets"]) == 32


def test_lower_bounds_are_marked(shop):
    assert ">=" not in words(SHOP) and "at least" not in words(SHOP)
    text = words(shop(f"M|query|{MOVED}"))
    assert "at least 401 queries a request" in text and " 2 330 ms >=401 GET" in text
    assert ">=2 330 ms" in words(shop("O"))
    result = run_json(shop("O"))
    orders = result["profiles"][0]["requests"][0]
    assert orders["at_least"] == ["count", "queries", "copies", "bytes"]
    assert [site["at_least"] for site in result["sites"]] == [["calls", "bytes"], ["calls"]]


@pytest.mark.parametrize(
    "record", ["C|2|mail|1|1|0", "C|3|unpickle|2|1|0|1", "U|query|1|0|0", "M|*|it stopped", "O"]
)
def test_a_graph_keeps_what_may_be_missing_in_version_4(shop, tmp_path, record):
    path, graphs = shop(record), [tmp_path / "a.graph", tmp_path / "b.graph"]
    run("export", "--to", "graph", "-o", graphs[0], path, SHOP)
    run("export", "--to", "graph", "-o", graphs[1], SHOP, path)
    assert graphs[0].read_bytes() == graphs[1].read_bytes() and graphs[0].read_bytes()[8] == 4
    stored, direct = run_json(graphs[0]), run_json(path, SHOP)
    assert all(stored[key] == direct[key] for key in ("profiles", "sites", "warnings"))
    run("export", "--to", "graph", "-o", graphs[0], shop("O", "E", "C|2|pickle|1|1|9|0"))
    assert graphs[0].read_bytes()[8] == 2


def test_a_graph_of_version_4_still_opens():
    """These two fixtures stand for their formats. Never make them anew."""
    graph = ROOT / "tests/data/graph/version4.graph"
    stored, direct = run_json(graph), run_json(ROOT / "tests/data/samples/missed.samples")
    assert all(stored[key] == direct[key] for key in ("profiles", "sites", "warnings"))
    assert span(check("calls@cache=9", graph)) == ("holds", 4, 5)
    assert check("queries=500", graph)["why"] == MOVED
    assert check("bytes=1MB", graph)["why"] == "some payloads have an unknown size"
