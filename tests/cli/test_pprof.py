"""pprof's sample types and labels, as the continuous profilers write them."""

import gzip
import json
from collections import Counter

import pytest
from command import ROOT, named, run, run_json, warning_ids
from producers import cost, data_of, read, totals
from stacks import stacks_in

MAIN, COPY = ("main", "/srv/app.py"), ("deepcopy", "/usr/lib/python3.11/copy.py")


def varint(number):
    number %= 2**64
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def message(*fields):
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def pprof(samples, types=(("cpu", "nanoseconds"),)):
    """A sample is its frames, outermost first, its values and its labels."""
    strings, functions = {"": 0}, {}

    def text(string):
        return strings.setdefault(string, len(strings))

    def label(key, value):
        return message((1, text(key)), (2, text(value)) if isinstance(value, str) else (3, value))

    fields = [(1, message((1, text(name)), (2, text(unit)))) for name, unit in types]
    for frames, values, labels in samples:
        places = [(1, functions.setdefault(frame, len(functions) + 1)) for frame in frames[::-1]]
        parts = [(2, value) for value in values] + [(3, label(*pair)) for pair in labels.items()]
        fields.append((2, message(*places, *parts)))
    for (name, file), number in functions.items():
        fields.append((4, message((1, number), (4, message((1, number))))))
        fields.append((5, message((1, number), (2, text(name)), (4, text(file)))))
    return message(*fields, *((6, string.encode()) for string in strings))


def labelled(*labels):
    return pprof(([MAIN], [1000], each) for each in labels)


def exported(data, *arguments, folder):
    run("export", "--to", "pprof", "-o", folder / "out", "-", *arguments, input=data)
    return gzip.decompress((folder / "out").read_bytes())


def groups_of(data):
    """Microseconds, by all that stands outside `main`."""
    groups = Counter()
    for stack, weight in stacks_in(data).items():
        groups[stack.rpartition(";")[0]] += weight
    return groups


def test_pprofs_sample_types_stand_side_by_side():
    profiles = run_json("-", input=data_of("datadog.pprof"))["profiles"]
    units = {result["event"]: result["unit"] for result in profiles}
    assert list(units)[:2] == ["CPU time", "wall time"]
    assert (units["alloc-space"], units["alloc-samples"]) == ("bytes", "count")
    assert [result["total"] for result in profiles[:2]] == [0.830765, 1.786175]  # go tool pprof
    assert profiles[0]["samples"] == 97


def test_pprofs_labels_select_samples():
    data = data_of("pyroscope.pprof")
    cart, prices = (read(data, "--comm", f"route=/{route}") for route in ("cart", "prices"))
    assert "deepcopy" in totals(cart) and "deepcopy" not in totals(prices)
    assert cart["total"] + prices["total"] == pytest.approx(read(data)["total"], abs=0.02)


def test_googles_count_of_samples_is_no_profile():
    data = pprof([([MAIN], [3, 30_000_000], {})], [("sample", "count"), ("WALL", "nanoseconds")])
    (only,) = run_json("-", input=data)["profiles"]
    assert (only["event"], only["total"], only["samples"]) == ("wall time", 0.03, 3)


def test_the_report_starts_with_the_cpu_and_not_with_a_lock():
    types = [("cpu-time", "nanoseconds"), ("lock-acquire-wait", "nanoseconds")]
    data = pprof([([MAIN, ("memcpy", "")], [9, 0], {}), ([MAIN], [0, 5], {})], types)
    text = run("-", input=data).stdout
    assert text.index("of CPU time") < text.index("of lock-acquire-wait")


def test_labels_group_in_one_order_with_the_thread_first():
    labels = {"thread id": 7, "region": "eu", "thread name": "main"}
    data = labelled(labels, dict(reversed(labels.items())), {"thread id": -8})
    assert groups_of(data) == {"thread name=main;region=eu;thread id=7": 2, "thread id=-8": 1}
    assert read(data, "--comm", "thread id=7")["total"] == 2e-6


@pytest.mark.parametrize(
    ("key", "kind", "warnings"),
    [("span id", int, set()), ("span_id", str, set()), ("user", str, {"labels-left-out"})],
)
def test_a_label_of_very_many_values_is_kept_only_when_asked_for(key, kind, warnings):
    data = labelled(*({key: kind(1 + n % 300), "region": "eu"} for n in range(600)))
    assert groups_of(data) == {"region=eu": 600}
    assert warning_ids(run_json("-", input=data)) == warnings
    assert read(data, "--comm", f"{key}=17")["total"] == 2e-6


def test_very_many_sizes_are_kept_in_ranges():
    data = labelled(*({"bytes": size} for size in range(256, 1024)))
    assert groups_of(data) == {"bytes=256..511": 256, "bytes=512..1023": 512}
    assert read(data, "--comm", "bytes=256..511")["total"] == 256e-6
    assert read(data, "--comm", "bytes=300")["total"] == 1e-6


def test_datadogs_endpoints_are_requests_that_were_not_counted():
    data = data_of("datadog-routes.pprof")
    result = read(data)
    for name, seconds in ("GET /cart", 0.810122), ("GET /prices", 0.241913):  # go tool pprof -tags
        request = named(result["requests"], name)
        assert (request["kind"], request["count"], request["queries"]) == ("route", None, None)
        assert request["value"] == read(data, "--request", name)["total"] == seconds
    assert "deepcopy" not in totals(read(data, "--request", "/prices"))
    text = run("-", input=data).stdout
    assert text.startswith("GET /cart takes ") and "time each" not in text
    assert "counts that" in run("check", "--max", "queries=5", "-", input=data, status=2).stderr


def test_requests_that_were_not_counted_are_saved_merged_and_not_compared(tmp_path):
    (tmp_path / "a").write_bytes(labelled({"trace endpoint": "GET /"}, {"span_name": "job"}))
    run("export", "--to", "graph", "-o", "b", "a", cwd=tmp_path)
    requests = run_json("a", "b", cwd=tmp_path)["profiles"][0]["requests"]
    assert [(r["name"], r["count"], r["value"]) for r in requests] == [
        ("GET /", None, 2e-6),
        ("job", None, 2e-6),
    ]
    assert "requests" not in json.dumps(run_json("diff", "a", "b", cwd=tmp_path))


def test_labels_and_the_sample_type_survive_an_export(tmp_path):
    labels = {"thread id": -7, "agent": "007", "trace endpoint": "GET /?a=b"}
    data = pprof([([MAIN], [4000], labels), ([], [1000], labels)], [("wall-time", "nanoseconds")])
    again = exported(data, folder=tmp_path)
    assert stacks_in(again) == stacks_in(data)
    assert (read(again)["event"], read(again)["requests"]) == ("wall time", read(data)["requests"])
    assert message((3, -7)) in again


def test_a_recordings_requests_are_exported_as_labels(tmp_path):
    recording = (ROOT / "tests" / "data" / "samples" / "shop.samples").read_bytes()
    before, after = read(recording), read(exported(recording, folder=tmp_path))
    assert [(r["name"], r["kind"], r["share"], None) for r in before["requests"]] == [
        (r["name"], r["kind"], r["share"], r["count"]) for r in after["requests"]
    ]


def test_datadogs_builtins_are_known_and_its_wrappers_are_not_builtins():
    wrapper, call = ("wrap", "/env/ddtrace/wrappers.py"), ("Flask.__call__", "/env/flask/app.py")
    native = {name: (name, "<native>") for name in ("flask.app.Flask", "a.view", "time.sleep")}
    frames = [MAIN, native["flask.app.Flask"], call, native["a.view"], wrapper]
    enum = [MAIN, ("_pickle.loads", "<native>"), ("EnumType.__call__", "/usr/lib/enum.py")]
    result = read(pprof([([*frames, native["time.sleep"]], [3], {}), (enum, [1], {})]))
    assert (cost(result, "wait")["share"], cost(result, "unpickle")["share"]) == (0.75, 0.25)
    assert not {"flask.app.Flask", "a.view"} & set(totals(result))


def test_stacks_that_datadog_cut_give_bounds(tmp_path):
    data = pprof([([("<12 frames omitted>", ""), MAIN], [3], {}), ([MAIN, COPY], [1], {})])
    report = run_json("-", input=data)
    assert "DD_PROFILING_MAX_FRAMES" in report["warnings"][0]["message"]
    for result in report["profiles"][0], read(exported(data, folder=tmp_path)):
        assert (cost(result, "deepcopy")["low"], cost(result, "deepcopy")["high"]) == (0.25, 1)
