"""What pstats prints says the same as the file it was printed from, however it was pasted."""

import io
import json
import pstats
import re

import pytest
from command import RECORDINGS, named, profile, run_json, warning_ids

SOURCE = RECORDINGS / "dispatcher.prof"


def printed(*methods, source=SOURCE, order="cumulative", restrictions=()):
    stream = io.StringIO()
    stats = pstats.Stats(str(source), stream=stream).sort_stats(order)
    for method in methods:
        getattr(stats, f"print_{method}")(*restrictions)
    return stream.getvalue()


def read(text):
    return profile("-", input=text.encode())


def deepcopy(result):
    return named(result["categories"], "deepcopy")


PASTED = {
    "quoted": lambda text: re.sub("(?m)^", "> ", text),
    "logged": lambda text: re.sub("(?m)^", "2024-05-01 12:00:00,123 INFO [worker-1] ", text),
    "coloured": lambda text: re.sub(r"(\d+\.\d+)", "\x1b[1;32m\\1\x1b[0m", text),
    "re-spaced": lambda text: re.sub(" +", " ", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "tabs": lambda text: re.sub("  +", "\t", text),
    "one line": lambda text: " ".join(text.split()),
    "wrapped": lambda text: re.sub(r"(\.\d{3}) +(?=[^\d ])(?!seconds)", "\\1\n", text),
    "in a JSON log": lambda text: json.dumps({"level": "info", "message": text}),
    "after other output": lambda text: f"import copy\nepoch 1 0.25 0.75 done\n{text}Bye\n",
}


@pytest.mark.parametrize("form", PASTED)
@pytest.mark.parametrize("methods", [["stats"], ["stats", "callers"]], ids=["table", "listing"])
def test_a_paste_reads_like_the_clean_text(form, methods):
    text = printed(*methods)
    pasted = run_json("-", input=PASTED[form](text).encode())
    assert pasted["profiles"] == [read(text)]
    assert "skipped-lines" not in warning_ids(pasted)


@pytest.mark.parametrize(
    "methods", [["callers"], ["callees"], ["stats", "callers", "callees"], ["callees", "stats"]]
)
def test_listings_give_the_bounds_and_blame_of_the_file(methods):
    expected, result = profile(SOURCE), read(printed(*methods))
    assert result["evidence"] == "edges"
    assert result["total"] == pytest.approx(expected["total"], rel=0.02)
    for bound in ("low", "high"):
        assert deepcopy(result)[bound] == pytest.approx(deepcopy(expected)[bound], abs=0.02)
    assert deepcopy(result)["blame"][0]["name"] == deepcopy(expected)["blame"][0]["name"]
    calls = [named(p["functions"], "deepcopy")["calls"] for p in (result, expected)]
    assert calls[0] == calls[1]


def test_a_shortened_listing_proves_only_a_least_share():
    result = run_json("-", input=printed("callers", restrictions=["copy"]).encode())
    assert result["profiles"][0]["evidence"] == "flat"
    assert "partial" in warning_ids(result)


def test_one_profile_in_two_orders_counts_once():
    text = printed("stats", restrictions=[10]) + printed("stats", order="tottime")
    assert read(text) == read(printed("stats"))


def test_separate_runs_add_up():
    texts = [printed("stats"), printed("stats"), printed("stats", source=RECORDINGS / "blame.prof")]
    assert read("".join(texts))["total"] == pytest.approx(sum(read(t)["total"] for t in texts))


@pytest.mark.parametrize(("unit", "own"), [("ms", "100.000"), ("μs", "100000.000"), ("s", "0.100")])
def test_each_column_of_the_sampler_has_its_own_unit(unit, own):
    text = (
        f"nsamples  sample%  tottime ({unit})  cumul%  cumtime (s)  filename:lineno(function)\n"
        f"100/2000  5.0  {own}  100.0  2.000  app.py:6(work)\n"
    )
    (row,) = profile("-", input=text.encode())["functions"]
    assert (row["self"], row["total"]) == (0.1, 2)


def test_the_samplers_row_without_a_line_is_read_and_so_is_the_next():
    report = run_json(
        "-",
        input=b"nsamples  sample%  tottime (ms)  cumul%  cumtime (ms)  filename:lineno(function)\n"
        b"30/30  75.0  30.000  75.0  30.000  map.py:-1(Map.bind)\n"
        b"10/40  25.0  10.000  100.0  40.000  app.py:7(main)\n",
    )
    rows = [(row["name"], row["line"], row["self"]) for row in report["profiles"][0]["functions"]]
    assert rows == [("Map.bind", None, 0.03), ("main", 7, 0.01)]
    assert not report["warnings"]
