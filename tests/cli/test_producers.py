"""Files from the real profilers, which tests/data/producers/remake.py recorded."""

import json
import marshal
import re
from collections import Counter

import pytest
from command import RECORDINGS, named, profile, run, run_json, warning_ids
from producers import cost, data_of, read, totals
from stacks import refusal, stacks_in

FORMATS = {
    "datadog.pprof": ("pprof", "stacks", "CPU time"),
    "pprofile.callgrind": ("callgrind", "edges", None),
    "py-spy-top.txt": ("py-spy-top", "flat", None),
    "py-spy.trace.json": ("chrome-trace", "stacks", None),
    "pyinstrument-all.txt": ("pyinstrument-text", "stacks", "wall time"),
    "pyinstrument-flat.txt": ("pyinstrument-text", "flat", "wall time"),
    "pyinstrument.html": ("pyinstrument", "stacks", "wall time"),
    "pyinstrument.json": ("pyinstrument", "stacks", "wall time"),
    "pyinstrument.pyisession": ("pyinstrument", "stacks", "wall time"),
    "pyinstrument.txt": ("pyinstrument-text", "stacks", "wall time"),
    "pyprof2calltree.callgrind": ("callgrind", "edges", None),
    "pyroscope.pprof": ("pprof", "stacks", "CPU time"),
    "viztracer.json": ("chrome-trace", "stacks", "wall time"),
    "yappi.callgrind": ("callgrind", "edges", None),
    "yappi.txt": ("yappi-text", "flat", "CPU time"),
}


def stacks_by_name(text):
    """In microseconds."""
    stacks = Counter()
    for stack, weight in stacks_in(text).items():
        stacks[re.sub(r" \([^;]*\)", "", stack)] += weight
    return stacks


@pytest.mark.parametrize("name", FORMATS)
def test_each_file_is_known_by_its_content_and_shows_who_copies(name):
    report = run_json("-", input=data_of(name))
    first = report["profiles"][0]
    assert (report["inputs"][0]["format"], first["evidence"], first["event"]) == FORMATS[name]
    assert "skipped-lines" not in warning_ids(report)
    assert cost(first, "deserialize")["share"] > 0
    if first["evidence"] != "flat":
        assert cost(first, "deepcopy")["blame"][0]["name"] in ("refresh", "Cart.refresh")


@pytest.mark.parametrize("name", [name for name in FORMATS if not name.endswith(".pprof")])
def test_a_paste_from_windows_reads_the_same(name):
    text = data_of(name).decode().replace("\r", "")
    pasted = f"```\n{text}\n```\n".replace("\n", "\r\n").encode("utf-16")
    assert read(pasted) == read(data_of(name))


@pytest.mark.parametrize("name", ["pyinstrument.json", "viztracer.json", "datadog.pprof"])
def test_a_cut_copy_is_refused(name):
    data = data_of(name)
    assert "truncated" in refusal(data[: len(data) * 2 // 3])


@pytest.mark.parametrize("form", ["pyisession", "html", "json", "txt"])
def test_every_form_of_a_pyinstrument_session_has_its_times(form):
    records = json.loads(data_of("pyinstrument.pyisession"))["frame_records"]
    result = read(data_of(f"pyinstrument.{form}"))
    for category, function in (
        ("deepcopy", "deepcopy\0"),
        ("deserialize", "loads\0/usr"),
        ("wait", "sleep"),
    ):
        true = sum(t for stack, t in records if any(f.startswith(function) for f in stack))
        assert cost(result, category)["value"] == pytest.approx(true, abs=0.001)
    assert result["samples"] == len(records)
    assert not any("pyinstrument" in (row["file"] or "") for row in result["functions"])


@pytest.mark.parametrize(("code", "share"), [("pickle.loads", 0.75), ("mine.loads", None)])
def test_the_line_tells_whose_builtin_pyinstrument_saw(code, share, tmp_path):
    (tmp_path / "a.py").write_text(f"def get(blob):\n    check(blob)\n    return {code}(blob)\n")
    get, loads = f"get\0{tmp_path}/a.py\0001", "loads\0<built-in>\0000"
    session = {"frame_records": [[[f"{get}\1l2"], 1], [[f"{get}\1l3", loads], 3]]}
    children = [{"identifier": "[self]", "time": 1}, {"identifier": loads, "time": 3}]
    tree = {"identifier": get, "time": 4, "attributes": {"l2": 1, "l3": 3}, "children": children}
    for document in session, {"frame_tree": tree}:
        shares = {row["name"]: row["share"] for row in read(json.dumps(document))["categories"]}
        assert shares.get("unpickle") == share


def test_a_pyinstrument_tree_can_be_deeper_than_python_recurses_and_in_any_key_order():
    node = '{"children": [%s], "function": "f", "file_path": "a.py", "line_no": 1, "time": 2.0}'
    before, after = node.split("%s")
    text = '{"root_frame": ' + before * 3000 + after * 3000 + "}"
    assert totals(read(text)) == {"f": 2}
    assert "take longer" in refusal(text.replace("2.0", "2.5", 1))
    assert "lacks its name" in refusal(text.replace('"function"', '"other"', 1))


TREE = """\
2.000 main  menu.py:1
├─ 1.600 fetch  requests/api.py:12
│     [9 frames hidden]  requests
│        0.600 hook  menu.py:30
│        └─ 0.500 deepcopy  copy.py:128
└─ 0.300 loads  json/__init__.py:299
"""


def test_frames_that_pyinstrument_hid_are_not_own_time_and_not_callers():
    report = run_json("-", input=TREE.encode())
    assert stacks_by_name(TREE) == {
        "main;[lost frames]": 100_000,
        "main;fetch;[lost frames]": 1_000_000,
        "main;fetch;[lost frames];hook;[lost frames]": 100_000,
        "main;fetch;[lost frames];hook;deepcopy": 500_000,
        "main;loads": 300_000,
    }
    assert warning_ids(report) == {"partial"}
    assert cost(report["profiles"][0], "deepcopy")["high"] >= 0.75


def pyinstrument_forms(*calls):
    """The text, the JSON and the speedscope export of a `main` that makes these calls."""

    def node(name, time, children=()):
        return {"function": name, "file_path": "a.py", "time": time, "children": children}

    total = sum(time for _, time in calls)
    names = ["main", *(name for name, _ in calls)]
    events, now = [{"type": "O", "frame": 0, "at": 0}], 0
    for name, time in calls:
        events += [{"type": "O", "frame": names.index(name), "at": now}]
        events += [{"type": "C", "frame": names.index(name), "at": (now := now + time)}]
    events += [{"type": "C", "frame": 0, "at": now}]
    rows = "".join(f"|- {time:.3f} {name}  a.py:1\n" for name, time in calls)
    speedscope = {
        "exporter": "pyinstrument",
        "shared": {"frames": [{"name": name, "file": "a.py"} for name in names]},
        "profiles": [{"type": "evented", "unit": "seconds", "events": events}],
    }
    return [
        f"{total:.3f} main  a.py:1\n" + "`-".join(rows.rsplit("|-", 1)),
        json.dumps({"root_frame": node("main", total, [node(*call) for call in calls])}),
        json.dumps(speedscope),
    ]


def test_a_timeline_without_its_short_calls_has_no_own_times():
    for calls in [("a", 1), ("b", 3)], [("b", 2), ("a", 1), ("b", 1)]:
        for text in pyinstrument_forms(*calls):
            assert stacks_by_name(text) == {
                "main;a;[lost frames]": 1e6,
                "main;b;[lost frames]": 3e6,
            }
            assert "-r pyisession" in run("-", input=text.encode()).stderr


def test_a_whole_timeline_and_a_sorted_tree_have_own_times():
    for text in pyinstrument_forms(("a", 0.002), ("b", 3)):
        assert stacks_by_name(text) == {"main;a": 2000, "main;b": 3e6}
    for text in pyinstrument_forms(("b", 3), ("a", 1))[:2]:
        assert stacks_by_name(text) == {"main;a": 1e6, "main;b": 3e6}


def test_what_pyinstruments_json_leaves_out_is_not_own_time():
    text = pyinstrument_forms(("b", 3))[1].replace('"time": 3', '"time": 4', 1)
    assert stacks_by_name(text) == {"main;b": 3e6, "main;[lost frames]": 1e6}


@pytest.mark.parametrize(("duration", "total"), [(1.5, 1), (10, 10)])
def test_a_tree_that_lacks_most_of_the_run_is_only_part_of_it(duration, total):
    text, tree, speedscope = pyinstrument_forms(("a", 0.998), ("b", 0.002))
    for data in (
        f"Duration: {duration:.3f}  CPU time: 1.000\n{text}",
        tree.replace("{", f'{{"duration": {duration}, ', 1),
        speedscope.replace('"unit"', f'"endValue": {duration}, "unit"'),
    ):
        assert (read(data)["total"], totals(read(data))["main"]) == (total, 1)


def test_rows_that_were_rounded_up_do_not_add_to_the_total():
    assert read("0.004 main  a.py:1\n" + "|- 0.001 f  a.py:2\n" * 5)["total"] == 0.004


def test_a_builtin_in_pyinstruments_pstats_is_known():
    key = "<built-in>", 0, "sleep"
    result = read(marshal.dumps({key: (-1, -1, 2.0, 2.0, {})}))
    assert (result["functions"][0]["kind"], cost(result, "wait")["share"]) == ("builtin", 1)


def test_a_damaged_pyinstrument_paste_claims_less():
    lines = TREE.splitlines(keepends=True)
    assert stacks_by_name("".join(lines[:-1]))["main;[lost frames]"] == 400_000
    assert "total-inferred" in warning_ids(run_json("-", input="".join(lines[1:]).encode()))
    squeezed = read(re.sub(" +", " ", TREE))
    assert (squeezed["evidence"], squeezed["total"]) == ("flat", 2)
    assert cost(squeezed, "deepcopy")["low"] == 0.25
    in_percent = read(re.sub(r"\d\.\d{3}", lambda n: f"{float(n[0]) * 50:.1f}%", TREE))
    assert (in_percent["unit"], cost(in_percent, "deepcopy")["low"]) == ("percent", 0.25)


def test_a_viztracer_trace_has_the_durations_of_its_spans():
    events = json.loads(data_of("viztracer.json"))["traceEvents"]
    found = totals(read(data_of("viztracer.json")))
    for name in ("Cart.refresh", "read_prices", "time.sleep", "builtins.exec"):
        true = sum(event["dur"] for event in events if event["name"].split(" (")[0] == name)
        assert found[name] == pytest.approx(true / 1e6, abs=1e-8)


def span(name, start, length, thread=1):
    return {"ph": "X", "name": f"{name} (a.py:1)", "ts": start, "dur": length, "tid": thread}


def test_spans_nest_by_time_within_each_thread_in_any_order():
    events = [span("b", 10, 30), span("c", 39.5, 20.5), span("a", 0, 100), span("d", 0, 5)]
    events += [span("e", 20, 50, thread=2), span("a", 500, 7)]
    events += [{"ph": "i", "name": "mark", "ts": 3, "tid": 3}]
    for order in events, events[::-1]:
        assert stacks_by_name(json.dumps(order)) == {
            "thread;a": 52,
            "thread;a;d": 5,
            "thread;a;b": 30,
            "thread;a;c": 20,
            "thread;e": 50,
        }


def test_a_trace_says_what_it_lacks():
    def warnings(*events, **more):
        return warning_ids(
            run_json("-", input=json.dumps({"traceEvents": events, **more}).encode())
        )

    assert warnings(span("a", 0, 100), span("b", 50, 70)) == {"inconsistent-times"}
    assert warnings(span("a", 0, 9), viztracer_metadata={"overflow": True}) == {"partial"}
    assert warnings({"ph": "E", "ts": 1, "tid": 1}, span("a", 2, 9)) == {"partial"}
    assert "ends before it starts" in refusal(json.dumps([span("a", 5, -1)]))


def test_a_span_that_never_ends_lasts_until_the_last_event_and_collection_is_a_span():
    def counter(at, value):
        name = "garbage collection"
        return {"ph": "C", "name": name, "ts": at, "tid": 1, "args": {"collecting": value}}

    begin = {"ph": "B", "name": "main (a.py:1)", "ts": 0, "tid": 1}
    result = read(json.dumps([begin, counter(10, 1), counter(35, 0), span("f", 90, 10)]))
    assert (result["total"], cost(result, "gc")["share"]) == (100e-6, 0.25)


def test_only_the_last_screen_of_py_spy_top_counts():
    text = data_of("py-spy-top.txt").decode()
    own, total = re.findall(r"([\d.]+)s +([\d.]+)s +deepcopy \(", text)[-1]
    row = named(read(text)["functions"], "deepcopy")
    assert text.count("OwnTime") > 1 and (row["self"], row["total"]) == (float(own), float(total))


def test_py_spy_top_with_lines_and_cut_labels():
    result = read(
        " 1.00%  9.00%   3.00s   6.00s   deepcopy (copy.py:146)\n"
        " 1.00%  9.00%   2.00s   5.00s   deepcopy (copy.py:172)\n"
        " 1.00%  9.00%   5.00s  10.00s   handle (shop/very/long/pa\n"
    )
    assert (totals(result), result["total"]) == ({"deepcopy": 6, "handle": 10}, 10)
    assert named(result["functions"], "handle")["file"] is None


def test_yappis_cut_cells_are_unknown_and_a_second_printing_counts_once():
    text = data_of("yappi.txt").decode()
    threads = "\nname  id  tid  ttot  scnt\n_MainThread  0  140067  0.197970  1\n"
    result = read(text + threads + text)
    assert result == read(text)
    calls = {row["name"]: row["calls"] for row in result["functions"]}
    assert (calls["deepcopy"], calls["_deepcopy_list"]) == (None, 1200)
    assert calls["<method 'append' of 'list' objects>"] == 6000
    assert named(result["functions"], "_keep_alive")["file"] == "../lib/python3.11/copy.py"


def test_yappis_columns_can_be_chosen():
    row = read("name  ncall  ttot  tsub\napp.py:3 main  7/2  0.500000  0.200000\n")["functions"][0]
    assert [row[n] for n in ("calls", "primitive_calls", "total", "self")] == [7, 2, 0.5, 0.2]


def test_callgrind_gives_the_shares_of_the_prof_that_it_was_made_from():
    made, true = read(data_of("pyprof2calltree.callgrind")), read(data_of("cprofile.prof"))
    assert made["total"] == pytest.approx(true["total"])
    for category in true["categories"]:
        found = cost(made, category["name"])
        for end in "low", "share", "high":
            assert found[end] == pytest.approx(category[end], abs=0.005)
    assert named(made["functions"], "refresh")["line"] == 13


def test_valgrinds_own_callgrind():
    result = read(
        "creator: callgrind-3.19.0\npositions: instr line\nevents: Ir Dr\nsummary: 100 9\n"
        "ob=(1) /bin/app\nfl=(1) app.c\nfn=(1) main\n0x10 3 10\ncob=(2) /lib/libc.so.6\n"
        "cfi=(2) malloc.c\ncfn=(2) free\ncalls=5 0x90 7\n+4 * 90 2\n"
        "ob=(2)\nfl=(2)\nfn=(2)\n0x90 7 60\ncfn=(3) free'2\ncalls=1 0x90 7\n* +1 30\n"
        "fn=(3)\n0x90 7 30\n"
    )
    assert (result["unit"], totals(result)) == ("Ir", {"main": 100, "free": 90})
    assert named(result["functions"], "free")["module"] == "libc.so.6"
    by_caller = "creator: callgrind-3.19.0\nevents: Ir\nfn=free'a\n1 5\nfn=free'2'b\n1 7\n"
    assert totals(read(by_caller)) == {"free": 12}
    assert "stands for no name" in refusal("events: ns\nfl=(1) a.py\nfn=(7)\n1 5\n")


@pytest.mark.parametrize("form", ["pprof", "callgrind"])
@pytest.mark.parametrize("name", ["dispatcher.prof", "cachejob.perf.txt.gz"])
def test_an_export_reads_back(form, name, tmp_path):
    run("export", "--to", form, "-o", tmp_path / "exported", RECORDINGS / name)
    before, after = profile(RECORDINGS / name), profile(tmp_path / "exported")
    assert after["total"] == pytest.approx(before["total"], rel=1e-4)
    first = before["categories"][0]
    assert cost(after, first["name"])["share"] == pytest.approx(first["share"], abs=0.01)
