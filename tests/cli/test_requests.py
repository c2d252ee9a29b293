"""Reading a sampled recording, and what each command does with its requests."""

import json

import pytest
from command import RECORDINGS, ROOT, named, profile, run, run_json, warning_ids

SHOP = ROOT / "tests/data/samples/shop.samples"
ORDERS, PRICE = "GET /orders/", "GET /price/<sku>/"


@pytest.fixture
def variant(tmp_path):
    """The shop's recording, with some text replaced."""

    def make(*pairs):
        text = SHOP.read_text()
        for old, new in zip(pairs[::2], pairs[1::2]):
            assert old in text
            text = text.replace(old, new)
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.samples"
        path.write_text(text)
        return path

    return make


def queries(count):
    return "query\t1\t802", f"query\t1\t{count}"


def words(*arguments):
    return " ".join(run(*arguments).stdout.split())


def budgets(*arguments, status=0):
    return json.loads(run("check", "--json", *arguments, status=status).stdout)["budgets"]


def test_a_service_is_its_requests_without_start_up_and_waiting_for_work():
    result = run_json(SHOP)
    (shop,) = result["profiles"]
    assert (shop["total"], shop["start_up"], shop["samples"]) == (1.0, 0.5, 100)
    rows = [(r["name"], r["count"], r["value"], r["share"], r["queries"]) for r in shop["requests"]]
    assert rows == [(ORDERS, 2, 0.66, 0.65, 802), (PRICE, 5, 0.34, 0.35, 0)]
    assert shop["requests"][1]["categories"] == [{"name": "unpickle", "share": 1}]
    sites = [
        (s["operation"], s["name"], s["line"], s["calls"], s["bytes"]) for s in result["sites"]
    ]
    assert sites == [("unpickle", "catalog", 18, 5, 1800000), ("query", "get_units", 11, 802, None)]
    assert words(SHOP).startswith(
        "GET /orders/ takes 65%: 401 queries a request, from get_units (serializers.py:11). "
        "GET /price/<sku>/ takes 35%: 100% of that is unpickle (360 kB a request), from catalog"
    )


@pytest.mark.parametrize(("name", "loops"), [("slow", True), ("fixed", False)])
def test_one_query_a_request_is_no_query_in_a_loop(name, loops):
    shop = ROOT / "examples/shop"
    report = profile(shop / f"{name}.samples", "--source-root", shop)
    assert bool(named(report["categories"], "database")["advice"]) == loops
    assert "builtins.len" not in report["verdict"]


def test_without_requests_start_up_and_waiting_are_the_programs_own(tmp_path):
    lines = SHOP.read_text().splitlines(keepends=True)
    labelled = ("L", "R", "C", "S\t2", "S\t3")
    (tmp_path / "job").write_text("".join(line for line in lines if not line.startswith(labelled)))
    job = profile(tmp_path / "job")
    assert job["total"] == 9.5 and "requests" not in job


@pytest.mark.parametrize(
    ("file", "total"), [("/usr/lib/python3.12/threading.py", 1), ("job.py", 4)]
)
def test_a_thread_that_was_woken_and_has_no_cpu_yet_still_waits_for_work(file, total):
    records = [
        "hotpickle samples 1|7",
        "F|p|1|2|main|job.py",
        f"F|p|5|6|wait|{file}",
        "F|c|0|0|<method 'acquire' of '_thread.lock' objects>|",
        *("N|0|0", "N|1|1", "N|2|2", "S|1|1|100|1000000000", "S|1|3|300|3000000000", ""),
    ]
    assert profile("-", input="\n".join(records).replace("|", "\t").encode())["total"] == total


@pytest.mark.parametrize("pattern", [PRICE, "/price/<sku>/", "*price*"])
def test_every_command_can_be_narrowed_to_a_request(pattern):
    flags = ["--request", pattern]
    result = run_json(SHOP, *flags)
    assert [row["name"] for row in result["profiles"][0]["requests"]] == [PRICE]
    assert [row["name"] for row in result["sites"]] == ["catalog"]
    assert run_json("explain", "unpickle", SHOP, *flags)["share"] == 1
    assert run_json("diff", SHOP, SHOP, *flags)["after"] == 0.35
    assert "get_units" not in run("top", SHOP, *flags).stdout
    assert budgets("--max", "queries=0", SHOP, *flags)[0]["result"] == "holds"
    (stack,) = run("export", "--to", "folded", SHOP, *flags).stdout.splitlines()
    assert stack.startswith(f"{PRICE};")


def test_a_request_that_is_not_there_is_wrong_usage():
    assert "matches no request" in run(SHOP, "--request", "/absent", status=2).stderr
    traced = RECORDINGS / "dispatcher.prof"
    assert "`hotpickle record`" in run(traced, "--request", "x", status=2).stderr


def test_a_file_cut_anywhere_reads_up_to_its_last_whole_line():
    data = SHOP.read_bytes()
    for end in range(len(data) - 110, len(data), 3):
        result = run_json("-", input=data[:end])
        killed = b"" if data[:end].endswith(b"\n") else b"O\n"  # its counts are lower bounds too
        whole = run_json("-", input=data[: data.rindex(b"\n", 0, end) + 1] + killed)
        assert (result["profiles"], result["sites"]) == (whole["profiles"], whole["sites"])
        assert ("partial" in warning_ids(result)) == (not data[:end].endswith(b"\n"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("samples 1", "samples 2", "line 1: this release cannot read that version"),
        ("N\t4\t4", "N\t40\t4", "line 14: a number is out of range"),
        ("P\t4711", "P\t1", "line 2: that process has not begun"),
        ("2\tquery", "2\tque ry", "line 27: an operation's name may only have"),
        ("P\t4711", "U\t*\t1\t0\t0", "line 2: an operation's name may only have"),
        ("P\t4711", "M\tquery", "line 2: a reason is missing"),
        ("W\t18\t", "K\tpickle\t0\t1\t../x\nW\t18\t", "outside the recording"),
    ],
)
def test_damage_is_named_with_its_line(variant, old, new, message):
    assert message in run(variant(old, new), status=3).stderr


def test_records_of_a_later_release_are_passed_over(variant):
    assert profile(variant("P\t4711\n", "P\t4711\tmore\nZ\tnew\n")) == profile(SHOP)


def test_a_block_is_the_label_around_it_and_start_up_is_no_outer_request(variant):
    blocks = "L\t2\tblock\t\nL\t1\tblock\t\nR\t4\t1\t5\nR\t5\t1\t5\nW\t11"
    inside = variant("W\t11", blocks, "S\t2", "S\t4", "C\t2", "C\t4", "S\t1", "S\t5")
    assert profile(inside) == profile(variant("L\t0", "L\t1")) == profile(SHOP)


def test_a_block_does_not_make_a_script_a_service():
    text = "hotpickle samples 1|7\nF|p|1|2|main|job.py\nN|0|0\nL|1|block|\nS|1|1|1|1000000000\n"
    job = profile("-", input=f"{text}S|2|1|2|2000000000\nR|2|1|9\n".replace("|", "\t").encode())
    assert job["total"] == 3 and "requests" not in job


def test_a_streamed_body_adds_time_and_no_request(variant):
    orders = profile(variant("R\t3", "R\t2\t0\t40000000\nR\t3"))["requests"][0]
    assert (orders["count"], orders["value"]) == (2, 0.7)


def test_labels_and_counts_survive_the_graph_in_any_order_of_merging(variant, tmp_path):
    other = variant(*queries(8), PRICE, "POST /cart")
    graphs = []
    for index, inputs in enumerate([[SHOP, other], [other, SHOP], [SHOP], [other]]):
        run("export", "--to", "graph", "-o", tmp_path / f"{index}.graph", *inputs)
        graphs.append((tmp_path / f"{index}.graph").read_bytes())
    assert graphs[0] == graphs[1] and graphs[0][8] == 2
    direct = run_json(SHOP, other)
    assert named(direct["profiles"][0]["requests"], ORDERS)["queries"] == 810
    for data in (graphs[0], graphs[2] + graphs[3]):
        merged = run_json("-", input=data)
        assert (merged["profiles"], merged["sites"]) == (direct["profiles"], direct["sites"])


def test_a_graph_of_version_2_still_opens():
    """This fixture and the shop's recording stand for their formats. Never make them anew."""
    stored, direct = run_json(ROOT / "tests/data/graph/version2.graph"), run_json(SHOP)
    assert (stored["profiles"], stored["sites"]) == (direct["profiles"], direct["sites"])


def test_stretches_that_block_the_loop_add_up_and_survive_the_graph(tmp_path):
    """These two fixtures stand for their formats too."""
    samples, graph = (
        ROOT / "tests/data/samples/loop.samples",
        ROOT / "tests/data/graph/version3.graph",
    )
    assert run_json(graph)["profiles"] == run_json(samples)["profiles"]
    run("export", "--to", "graph", "-o", tmp_path / "loop.graph", samples)
    assert profile(tmp_path / "loop.graph") == profile(samples)
    finding = profile(samples, graph)["findings"][0]
    assert (finding["kind"], finding["name"], finding["line"]) == ("blocking", "report", 22)
    assert finding["value"] == pytest.approx(1.2)
    assert "in `score`" in finding["why"] and "200 ms at a stretch, 6 times" in finding["why"]
    for narrowed in ("/bursts", "start-up"):
        assert profile(samples, "--request", narrowed)["findings"][0]["kind"] == "hot"


def test_diff_compares_one_request_with_one(variant):
    before = variant(*queries(12), "R\t2\t2\t660", "R\t2\t4\t660", PRICE, "POST /cart")
    rows = run_json("diff", before, SHOP)["requests"]
    assert (rows[0]["name"], rows[0]["before"], rows[0]["after"]) == (ORDERS, 0.165, 0.33)
    assert rows[0]["queries"] == {"before": 3, "after": 401}
    assert named(rows, PRICE)["before"] is named(rows, "POST /cart")["after"] is None
    assert words("diff", before, SHOP).startswith(
        "GET /orders/ went from 3 to 401 queries each; 401 come from get_units (serializers.py:11)."
    )
    assert "queries each" not in run("diff", SHOP, SHOP).stdout


@pytest.mark.parametrize(
    ("budget", "result", "request_name", "value"),
    [
        ("queries=400", "exceeded", ORDERS, 401),
        ("queries=401", "holds", ORDERS, 401),
        ("queries:/price/*=0", "holds", PRICE, 0),
        ("bytes=100kB", "exceeded", PRICE, 360000),
        ("copies=0", "holds", ORDERS, 0),
    ],
)
def test_a_budget_on_counts_is_for_each_request(budget, result, request_name, value):
    (row,) = budgets("--max", budget, SHOP, status=int(result == "exceeded"))
    assert (row["result"], row["request"], row["value"]) == (result, request_name, value)


def test_growth_in_counts_names_its_line_and_a_new_request_is_undecided(variant):
    (row,) = budgets("--max", "queries=+0", "--baseline", variant(*queries(6)), SHOP, status=1)
    assert (row["value"], row["site"]["name"]) == (398, "get_units")
    (row,) = budgets("--max", "bytes=+10%", "--baseline", variant(PRICE, "POST /cart"), SHOP)
    assert (row["result"], row["request"]) == ("undecided", PRICE)


def test_counts_need_a_sampled_recording_and_a_fitting_limit():
    traced = RECORDINGS / "dispatcher.prof"
    assert "`hotpickle record`" in run("check", "--max", "queries=5", traced, status=2).stderr
    assert "queries=20" in run("check", "--max", "queries=5ms", SHOP, status=2).stderr
    assert "no request" in run("check", "--max", "queries:/absent=5", SHOP, status=2).stderr


@pytest.mark.parametrize(
    ("milliseconds", "result"), [(305, "holds"), (400, "undecided"), (520, "exceeded")]
)
def test_growth_within_the_spread_of_the_baselines_is_undecided(variant, milliseconds, result):
    def unpickling_for(milliseconds):
        return variant("35\t350000000", f"35\t{milliseconds}000000")

    earlier = [f"--baseline={unpickling_for(each)}" for each in (300, 350, 420)]
    later, status = unpickling_for(milliseconds), int(result == "exceeded")
    assert budgets("--max", "unpickle=+5%", *earlier, later, status=status)[0]["result"] == result


def test_a_baseline_on_the_command_line_replaces_the_configurations(variant, tmp_path):
    (tmp_path / "setup.cfg").write_text("[hotpickle]\nbaseline = absent\n")
    run("check", "--max", "queries=+0", "--baseline", SHOP, SHOP, cwd=tmp_path)


def test_stacks_that_end_at_perfs_limit_are_explained_by_it():
    def warning(depth):
        frames = "".join(f"\t{n + 1:x} step{n} (/usr/bin/python3)\n" for n in range(depth))
        text = f"python 1 1.0: 1000 cpu-clock:\n{frames}\n" * 10
        rows = run_json("-", input=text.encode())["warnings"]
        return next(row["message"] for row in rows if row["id"] == "broken-stacks")

    assert "perf_event_max_stack" in warning(127) and "frame-pointer" not in warning(127)
    assert "perf_event_max_stack" not in warning(60)
