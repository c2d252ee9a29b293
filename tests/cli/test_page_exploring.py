"""Getting around a profile on the page, in Chromium and in Firefox."""

import datetime
import marshal
import pickle
import re
import sqlite3
from contextlib import closing

import pytest
from browser import CHROMIUM
from command import PROGRAMS, RECORDINGS, ROOT, named, profile, run, run_json
from subjects import EDGES, JOINED, STACKS, TABLE, write_pickle
from tabs import FIREFOX, chromium_tab, firefox_tab

pytest.importorskip("playwright")

PHONE = {"width": 360, "height": 700}
TABLE_NAMES = ".columns > :first-child tbody .name"
FORMATS = ROOT / "tests" / "data" / "formats"
FLAME_TEXT = FORMATS / "flame-text.txt"
PACKAGE = "/srv/venv/lib/python3.12/site-packages"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request):
    found, start = {"chromium": (CHROMIUM, chromium_tab), "firefox": (FIREFOX, firefox_tab)}[
        request.param
    ]
    if not found:
        pytest.skip(f"{request.param} is not installed")
    with start() as started:
        yield started


@pytest.fixture
def show(tab, tmp_path):
    def open_page(*arguments, **size):
        run(*arguments, "--format", "html", "-o", tmp_path / "page.html")
        tab.open(tmp_path / "page.html", **size)
        return tab

    return open_page


@pytest.fixture
def folded(tmp_path):
    def write(stacks, name="stacks.folded"):
        (tmp_path / name).write_text("".join(f"{s} {count}\n" for s, count in stacks.items()))
        return tmp_path / name

    return write


def section(title):
    return f"section[aria-label='{title}']"


def selected(page):
    return page.each(".panel h3", "node.firstChild.data")[0]


def is_in_view(page, selector):
    (box, *_), height = page.boxes(selector), page.js("() => innerHeight")
    return box["top"] >= -1 and box["bottom"] <= height + 1


def merged(page):
    """By name: each box's row, counted from the chosen function's, and its part of the width."""
    (centre,) = page.boxes(".sandwich .centre")
    names = page.each(".sandwich .box", "node.firstChild?.data")
    return {
        name: (round((box["y"] - centre["y"]) / 21), round(box["width"] / centre["width"], 2))
        for name, box in zip(names, page.boxes(".sandwich .box"))
    }


def test_a_function_whose_boxes_are_too_thin_is_marked_and_merged(show, folded):
    stacks = {}
    for n in range(2000):
        way = f"main;job{n};{'read' if n % 4 else 'write'};escape"
        stacks |= {way: 1, f"{way};lookup": 1, f"main;job{n}": 2}
    page = show(folded(stacks))
    page.press("/", *"escape")
    assert page.texts(".flame .match") == [] and page.texts(".flame .hides") == ["main"]
    assert page.text(".found") == "escape takes 50.0%."
    page.press("Enter")
    assert selected(page) == "escape" and is_in_view(page, ".sandwich .centre")
    rows = merged(page)
    assert (rows["read"], rows["write"], rows["lookup"]) == ((-1, 0.75), (-1, 0.25), (1, 0.5))
    assert "estimates" not in page.text(".merged")
    page.click(".sandwich .box", "lookup")
    assert selected(page) == "lookup"


def test_a_function_that_was_pruned_from_the_graph_is_merged_from_its_calls(show, folded):
    stacks = {f"main;a{n % 200};b{n // 200};escape": 1 for n in range(32_000)}
    page = show(folded(stacks | {"main;render;escape": 8000}))
    page.press("/", *"escape", "Enter")
    assert merged(page)["render"] == (-1, 0.2) and "estimates" in page.text(".merged")


def test_from_edges_the_nearest_rows_are_as_recorded_despite_recursion(show):
    page, rows = show(*EDGES), profile(*EDGES)["functions"]
    page.press("/", *"deepcopy", "Enter")
    get = (
        named(rows, "<method 'get' of 'dict' objects>")["total"] / named(rows, "deepcopy")["total"]
    )
    assert merged(page)["normalize_catalog"] == (-1, 1)
    assert merged(page)["dict.get"] == (1, pytest.approx(get, abs=0.02))


def test_reset_returns_from_a_deep_box_to_the_whole_graph(show, folded):
    deep = ";".join(f"level{n}" for n in range(90))
    page = show(folded({f"main;{deep}": 30, "main;other": 70}))
    page.click(".flame .box", "level89")
    assert page.texts(".flame .box", "other") == []
    page.click("button", "Reset zoom")
    assert page.each(".flame", "node.scrollTop") == [0]
    assert page.texts(".flame .box", "other") and is_in_view(page, ".flame .box")


@pytest.mark.parametrize(
    "query",
    [
        "sqlalchemy",
        "sqlalchemy.orm",
        f"{PACKAGE}/sqlalchemy/orm/",
        "/home/me/.venv/lib/python3.9/site-packages/sqlalchemy/orm/loading.py:77",
        r'File "C:\app\sqlalchemy\orm\loading.py", line 77, in fetch',
    ],
)
def test_search_finds_a_package_or_a_pasted_path(show, folded, query):
    fetch = f"fetch ({PACKAGE}/sqlalchemy/orm/loading.py:70)"
    other = f"parse ({PACKAGE}/yaml/loading.py:5)"
    page = show(folded({f"main (app.py:1);{fetch}": 30, f"main (app.py:1);{other}": 70}))
    page.js("(text) => { document.querySelector('input').value = text; }", query)
    page.press("/", " ")
    assert page.texts(TABLE_NAMES) == ["fetch"]


@pytest.mark.parametrize(
    ("inputs", "query", "mark"),
    [
        (EDGES, "_deepcopy_list", ""),
        (STACKS, "_deepcopy_list", ""),
        (TABLE, "gc_collect_main", ""),
        ([FLAME_TEXT], "deepcopy", "≥"),
    ],
)
def test_the_share_of_a_search_is_the_tables(show, inputs, query, mark):
    page = show(*inputs)
    page.press("/", *query)
    figure = page.texts(".columns > :first-child tbody tr:first-child .share")[-1]
    assert f"{query} takes {figure}" in page.text(".found") and figure.startswith(mark)


def test_matches_count_once_and_their_neighbours_stay_readable(show, folded):
    page = show(
        folded({"main;load_a;load_b": 30, "main;load_b": 20, "main;load_a": 10, "main": 40})
    )
    page.press("/", *"LOAD")
    assert page.text(".found") == "2 functions. The largest: load_b takes 50.0%. Together: 60.0%."
    assert sorted(page.texts(".flame .match")) == ["load_a", "load_b", "load_b"]
    ink = page.js("() => getComputedStyle(document.body).color")
    look = "[getComputedStyle(node).opacity, getComputedStyle(node).color]"
    assert page.each(".flame .box", look, "main") == [["1", ink]]
    page = show(*EDGES)
    page.press("/", *"method objects")
    assert "Together: ≥" in page.text(".found")


def test_a_filter_is_named_and_its_estimates_are_marked(show):
    page = show(*EDGES, "--focus", "endpoint", "--ignore", "regex")
    assert page.texts(".filters code") == ["--focus endpoint", "--ignore regex"]
    assert all(share.startswith("≈") for share in page.texts(".columns td .share"))
    page = show(*STACKS, "--focus", "endpoint")
    assert page.texts(".filters code") and "≈" not in page.text(".columns > :first-child, .filters")


def test_the_place_survives_a_change_of_tab_a_reload_and_back(show):
    page = show(*JOINED)

    def place():
        parts = [".category h3", ".flame .above", ".found", ".columns > :first-child [aria-sort]"]
        return [selected(page), *map(page.text, parts)]

    page.click(".categories button", index=1)
    page.click("th button", "Total")
    page.press("/", *"orders")
    before_zoom = place()
    page.click(".flame .box", "save_orders")
    there = place()
    assert there != before_zoom and there[0] == "save_orders"
    page.click(".tabs button", "Sampled")
    assert place() != there
    page.click(".tabs button", "Python and native")
    assert place() == there
    page.reload()
    assert place() == there
    page.back()
    assert "whole stacks" in page.text(".facts")
    page.back()
    page.back()
    assert place() == before_zoom


def test_a_diff_ranks_own_changes_before_it_cuts_them(show, folded):
    chain = ";".join(f"outer{n}" for n in range(600))
    before = folded({f"{chain};parse": 1000, f"{chain};gone": 10, "idle": 50}, "before")
    after = folded({f"{chain};parse": 100, "idle": 90}, "after")
    for limit in ([], ["--limit", "5"]):
        page = show("diff", before, after, *limit)
        assert page.texts(f"{section('By function, own time')} .name")[:3] == [
            "parse",
            "idle",
            "gone",
        ]
        assert page.texts(f"{section('New and vanished')} .name") == ["gone"]


def test_a_diff_after_a_hundredfold_gain_can_be_read(show, folded):
    copying = "main (app.py:1);handle (app.py:5);run (/x/site-packages/lib/a.py:1);"
    copying += "deepcopy (/usr/lib/python3.12/copy.py:9)"
    check = "main (app.py:1);check (app.py:9)"
    page = show(
        "diff", folded({copying: 10_000, check: 10}, "a"), folded({copying: 40, check: 60}, "b")
    )

    after = ".flame-card ~ .flame-card .box"

    def after_width():
        return page.boxes(after)[0]["width"] / page.boxes(".boxes")[1]["width"]

    assert after_width() == pytest.approx(1)
    page.click("label", "One scale")
    assert after_width() == pytest.approx(0.01, abs=0.002)
    page.click(after)
    assert after_width() == pytest.approx(1)
    own = section("By function, own time")
    page.click(f"{own} th button", "Change")
    assert page.texts(f"{own} .name")[0] == "check"
    assert page.texts(f"{section('Called by')} .name") == ["run"]
    assert page.texts(f"{section('Your code')} .name") == ["handle"]
    page.click("label", "Colour by change")
    assert page.texts(".caption .legend > span") == ["faster", "slower", "about the same"]


def test_a_pickle_has_the_commands_headline_paths_and_globals(show, tmp_path):
    rows = [
        {"when": datetime.date(2020, 1, 1 + n % 28), "note": "x" * 50 + str(n)} for n in range(500)
    ]
    (path := tmp_path / "rows.pkl").write_bytes(pickle.dumps({"rows": rows}, protocol=2))
    page, (answer,) = show("pickle", path), run_json("pickle", path)["pickles"]
    assert page.text("h1, .lead") == answer["headline"].replace("`", "")
    assert answer["findings"][0]["id"] in page.text(".findings")
    paths = f"{section('Paths')} .name"
    assert page.texts(paths) == [row["path"] for row in answer["paths"]][:10]
    assert "datetime.date" in page.texts(f"{section('Globals')} .name")
    page.press("/", *"[*].note")
    assert page.texts(paths) == ["$.rows[*].note"] and page.texts(".flame .match") == [".note: str"]
    page.click(paths)
    assert "$.rows[*].note" in page.text(".flame-card .readout") and page.texts(".flame .above")
    assert "$.rows[*].note" in show(path).texts(paths)


def test_a_store_has_its_keys_and_each_file_its_headline(show, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "cache.db")) as store, store:
        store.execute("create table cache (key text primary key, value blob)")
        rows = [(f"user:{n}", pickle.dumps({"html": "x" * 900})) for n in range(20)]
        store.executemany("insert into cache values (?, ?)", rows)
    arguments = ["pickle", path, write_pickle(tmp_path / "orders.pkl")]
    page, answer = show(*arguments), run_json(*arguments)
    assert page.text("h1, .lead") == answer["stores"][0]["headline"].replace("`", "")
    assert page.texts(f"{section('Keys')} .name") == ["user:*"]
    page.click(f"{section('Paths')} .name", "$.html")
    assert "user:*" in page.texts(".flame .above")
    page.click(".tabs button", "orders.pkl")
    assert page.text("h1, .lead") == answer["pickles"][-1]["headline"].replace("`", "")


@pytest.mark.parametrize("name", ["pstats-text.md", "flame-text.txt"])
def test_a_pasted_table_leaves_nothing_empty(show, name):
    page = show(FORMATS / name)
    for index in range(len(page.texts(".categories button"))):
        page.click(".categories button", index=index)
        assert page.texts(".category li")
    assert all(page.each("section, .card", "node.innerText.split('\\n').length > 1"))
    cells = "[...node.tBodies[0].rows].map((row) => [...row.cells].map((c) => c.textContent))"
    for rows in page.each("table", cells):
        assert all(set(column) != {"–"} for column in zip(*rows))  # noqa: RUF001
    page.press("/", *"deepcopy")
    assert "deepcopy takes" in page.text(".found")


def test_on_a_phone_figures_show_and_what_is_chosen_comes_into_view(show, tmp_path):
    is_cut = "node.scrollWidth > node.clientWidth + 1 || node.scrollHeight > node.clientHeight + 4"
    pickled = ["pickle", write_pickle(tmp_path / "orders.pkl")]
    for arguments in (pickled, ["diff", *EDGES, RECORDINGS / "dispatcher_fixed.prof"], JOINED):
        page = show(*arguments, **PHONE)
        page.click(".flame .box", index=3)
        assert page.js("() => document.documentElement.scrollWidth <= innerWidth")
        assert not any(page.each(".flame-card .readout, .readout .figures, .number", is_cut))
    page.click(".categories button", index=-1)
    assert is_in_view(page, ".category h3")
    page.click(TABLE_NAMES, index=2)
    assert is_in_view(page, ".panel")


def test_the_keyboard_has_a_short_way_to_the_panel_and_back(show):
    page = show(*EDGES, height=500)
    page.click(".columns button", "Show more")
    focus = "() => document.activeElement.className + ' ' + document.activeElement.textContent"
    page.press("t", "Tab", "Tab")
    assert page.js(focus).startswith("card panel")
    page.press("t", "ArrowDown")
    row = page.js(focus)
    page.press("Enter")
    assert page.js(focus).startswith("card panel") and selected(page) in row
    page.press("Escape")
    assert page.js(focus) == row
    page.press("/", *"deepcopy", "Enter", "ArrowDown", "ArrowDown")
    assert is_in_view(page, ".panel")
    page.js("() => new Promise((end) => setTimeout(end, 300))")  # scrolling is smooth
    assert page.each(".panel", "node.scrollTop")[0] > 0


def test_a_library_that_stands_in_is_not_called_your_code(show, folded):
    stack = f"wsgi_app ({PACKAGE}/flask/app.py:9);dumps (/usr/lib/python3.12/json/__init__.py:9)"
    page = show(folded({stack: 100}))
    assert "Library code" in page.texts("h4") and "Your code" not in page.text("main")
    assert "Your code" in show(*EDGES).texts("h4")


def test_a_line_that_is_one_of_several_says_so_and_advice_sets_its_code(show, tmp_path):
    source = "import json\ndef parse(a, b):\n    json.loads(a)\n    return json.loads(b)\n"
    (tmp_path / "app.py").write_text(source)
    parse = (str(tmp_path / "app.py"), 2, "parse")
    loads = ("/usr/lib/python3.12/json/__init__.py", 299, "loads")
    rows = {parse: (1, 1, 0.1, 1.1, {}), loads: (2, 2, 1.0, 1.0, {parse: (2, 2, 1.0, 1.0)})}
    (tmp_path / "app.prof").write_bytes(marshal.dumps(rows))
    captions = show(tmp_path / "app.prof").texts(".source figcaption, .shares .doubt")
    assert len(captions) > 1 and all("one of 2 lines" in caption for caption in captions)
    rules = tmp_path / "rules.cfg"
    rules.write_text("[hotpickle.rule.mine]\nfunction = loads\nadvice = Call `once()`.\n")
    assert "once()" in show(tmp_path / "app.prof", "--rules", rules).texts(".advice code")


def test_explain_opens_on_its_own_answer(show):
    arguments = ["explain", "metric_match", *EDGES, "--source-root", PROGRAMS]
    page, answer = show(*arguments), run_json(*arguments)
    assert page.text("h1") == run(*arguments).stdout.splitlines()[0].replace("`", "")
    assert selected(page) == "metric_match"
    assert re.search(".*".join(map(re.escape, answer["paths"][0]["frames"])), page.text(".frames"))
