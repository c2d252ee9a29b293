"""The HTML report, used in a real browser."""

import os
import pickle
import re

import pytest
from browser import CHROMIUM, chromium
from command import BINARY, PROGRAMS, RECORDINGS, named, profile, run, run_json
from subjects import AWKWARD_NAMES, EDGES, JOINED, STACKS, TABLE, write_pickle, write_prof

import hotpickle

pytest.importorskip("playwright")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")

FIXED = RECORDINGS / "dispatcher_fixed.prof"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def tab(browser):
    """No test may cause an error in the page, or a request for anything but the page."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda asked: asked.is_navigation_request() or faults.append(asked.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def show(tab, tmp_path):
    def open_page(*arguments):
        run(*arguments, "--format", "html", "-o", tmp_path / "page.html")
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    return open_page


def plain(prose):
    return prose.replace("`", "")


def boxes(page, name):
    """Boxes by their label, which the function's place may follow."""
    return page.locator(".flame .box").filter(has_text=re.compile(rf"^{name}( |$)"))


def width_of(box):
    return box.bounding_box()["width"] / box.locator("..").bounding_box()["width"]


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def function_names(page):
    return region(page, "Functions").locator("table").first.locator("tbody .name").all_inner_texts()


def selected(page):
    return page.locator(".panel:visible h3").evaluate("node => node.firstChild.data")


def test_the_verdict_and_three_findings_come_before_all_else(show):
    arguments = [*EDGES, "--source-root", PROGRAMS]
    page, report = show(*arguments), profile(*arguments)
    assert " ".join(page.locator("h1, .lead").all_inner_texts()) == plain(report["verdict"])
    assert page.locator("section").first.get_attribute("aria-label") == "Findings"
    cards = page.locator(".finding:visible").all_inner_texts()
    assert len(cards) == min(len(report["findings"]), 3) > 1
    for card, finding in zip(cards, report["findings"]):
        sites = [row["site"] for row in (finding, finding["your_code"]) if row and row["site"]]
        assert finding["name"] in card and plain(finding["why"]) in card
        assert all(site["code"] in card for site in sites)
        assert sites or "overlaps" in finding["why"]
        assert all(plain(advice["text"]) in card for advice in finding["advice"])
    for warning in run_json(*arguments)["warnings"]:
        assert warning["id"] in page.locator(".warnings").text_content()


def test_choosing_a_category_shows_its_causes_and_they_lead_to_their_source(show):
    page = show(*EDGES, "--source-root", PROGRAMS)
    page.locator(".categories").get_by_text("regex").click()
    assert page.locator(".category h3").inner_text().startswith("regex")
    page.locator(".category").get_by_role("button", name="metric_match").first.click()
    assert selected(page) == "metric_match"
    assert "match" in page.locator(".panel .source code").inner_text()


@pytest.mark.parametrize("inputs", [EDGES, STACKS], ids=["edges", "stacks"])
def test_a_box_is_as_wide_as_its_share_and_has_its_categorys_colour(show, inputs):
    page = show(*inputs)
    box = boxes(page, "deepcopy").first
    share = named(profile(*inputs)["categories"], "deepcopy")["share"]
    assert width_of(box) == pytest.approx(share, abs=0.005)
    tint = "node => getComputedStyle(node).getPropertyValue('--tint')"
    legend = page.locator(".legend").get_by_text("deepcopy")
    assert box.evaluate(tint) == legend.evaluate(tint) != boxes(page, "main").evaluate(tint)
    assert ("estimated" in page.locator(".caption").inner_text()) == (inputs == EDGES)


def test_clicking_a_box_zooms_and_shows_its_callers_and_callees(show):
    page = show(*EDGES)
    boxes(page, "deepcopy").click()
    assert width_of(boxes(page, "deepcopy")) == pytest.approx(1)
    assert boxes(page, "metric_match").count() == 0
    callers, callees = page.locator(".panel table").all()
    assert "normalize_catalog" in callers.inner_text()
    callees.get_by_role("button", name="_deepcopy_dict").click()
    assert selected(page) == "_deepcopy_dict"
    page.get_by_role("button", name="Reset zoom").click()
    assert boxes(page, "metric_match").count() == 1


def test_recursion_is_folded_until_asked_for(show):
    page = show(*STACKS)
    assert boxes(page, "deepcopy").count() == 1
    page.get_by_label("Fold recursion").uncheck()
    assert boxes(page, "deepcopy").count() > 2


def test_tables_sort_both_ways_and_grow(show):
    page, rows = show(*EDGES), profile(*EDGES)["functions"]
    heads = region(page, "Functions").locator("thead").first
    assert function_names(page)[0] == rows[0]["name"]
    heads.get_by_text("Total").click()
    assert function_names(page)[0] == "main"
    heads.get_by_text("Function").click()
    heads.get_by_text("Function").click()
    region(page, "Functions").get_by_text("Show more").first.click()
    names = [name.lower() for name in function_names(page)]
    assert len(names) > 15
    assert names == sorted(names, reverse=True)


def test_the_flame_graph_and_table_work_by_keyboard_alone(show):
    page = show(*EDGES)
    for key in ["/", "Tab", "ArrowDown", "ArrowDown", "ArrowRight"]:
        page.keyboard.press(key)
    assert "metric_match" in page.locator(".flame-card .readout").inner_text()
    page.keyboard.press("Enter")
    assert selected(page) == "metric_match"
    assert boxes(page, "endpoint").count() == 0
    for key in ["Escape", "t", "Enter"]:
        page.keyboard.press(key)
    assert boxes(page, "endpoint").count() == 1
    assert selected(page) == function_names(page)[0]


def test_numbers_say_how_sure_they_are(show):
    assert "exact" in show(*STACKS).locator(".category h3").inner_text()
    assert re.search("≥.*a lower bound", show(*TABLE).locator(".category h3").text_content())
    ranges = show(RECORDINGS / "cli.prof").locator(".range").first.text_content()
    assert re.fullmatch(r"[\d.]+% to [\d.]+%", ranges)


def test_native_frames_are_drawn_beneath_their_python_callers(show):
    page = show(*JOINED)
    native = boxes(page, "_pickle_dumps").first
    assert "native" in native.get_attribute("class")
    assert native.bounding_box()["y"] > boxes(page, "save_orders").bounding_box()["y"]
    assert "gc_collect_main" in region(page, "Python and native").inner_text()
    page.get_by_role("button", name="Sampled cpu-clock").click()
    assert page.locator(".box.native").count() == 0
    assert "whole stacks" in page.locator(".facts").inner_text()


def test_a_diff_tells_what_fell_and_draws_both_runs_to_one_scale(show):
    page, diff = show("diff", *EDGES, FIXED), run_json("diff", *EDGES, FIXED)
    row = region(page, "By category").get_by_role("row", name="deepcopy")
    assert row.locator(".better").count() == 1
    page.get_by_label("One scale").check()
    before, after = (
        width_of(flame.locator(".box").first) for flame in page.locator(".flame").all()
    )
    assert after / before == pytest.approx(diff["after"] / diff["before"], abs=0.002)
    page.get_by_label("Colour by change").check()
    assert "--better" in boxes(page, "deepcopy").first.get_attribute("style")
    region(page, "New and vanished").get_by_role("row", name="gone").first.locator("button").click()
    assert region(page, "Functions, before").is_visible()


def test_pickles_are_compared_by_path(show, tmp_path):
    page = show(
        "diff", write_pickle(tmp_path / "a.pkl", 100), write_pickle(tmp_path / "b.pkl", 300)
    )
    assert region(page, "By path").get_by_role("row", name="sku").locator(".worse").count() == 1


def test_names_stay_text(show, tmp_path):
    path = write_prof(tmp_path / "<img src=x>{{data}}.prof", AWKWARD_NAMES)
    (tmp_path / "keys.pkl").write_bytes(pickle.dumps(dict.fromkeys(AWKWARD_NAMES, 1.5)))
    plain = write_prof(tmp_path / "plain.prof", ["work"])
    for arguments in (["diff", plain, path], [tmp_path / "keys.pkl"], [path]):
        page = show(*arguments)
        assert page.locator("img, main script").count() == 0
        assert page.evaluate("window.ran") is None
    assert page.title().startswith(path.name)
    assert {name for name in AWKWARD_NAMES if name.isprintable()} <= set(function_names(page))


def test_a_large_profile_is_pruned_and_says_so(show, tmp_path):
    path = tmp_path / "wide.folded"
    path.write_text("".join(f"main;f{n} {50_000 - n}\n" for n in range(40_000)))
    page = show(path)
    assert page.locator(".flame .marker").inner_text() == "other (10,002)"
    assert re.search(r"10,00\d others, .* are left out", region(page, "Functions").inner_text())
    assert "left out" not in region(show(path, "--limit", "0"), "Functions").inner_text()


def test_text_without_stacks_still_gives_a_page(show, tmp_path):
    path = tmp_path / "boxes.txt"
    path.write_text(
        "all (100 samples, 100%)\nmain (app.py:1) (90 samples, 90.00%)\n"
        "deepcopy (copy.py:128) (40 samples, 40.00%)\n"
    )
    page = show(path)
    assert region(page, "Flame graph").count() == 0
    assert function_names(page) == ["main", "deepcopy"]


def test_the_theme_follows_the_system_until_switched(show):
    page = show(*EDGES)

    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0]) < 128

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_label("Switch between light and dark").click()
    assert not is_dark()


@pytest.mark.parametrize("arguments", [JOINED, ["diff", *EDGES, FIXED]], ids=["report", "diff"])
def test_nothing_overflows_a_phone(show, tab, arguments):
    tab.set_viewport_size({"width": 360, "height": 700})
    assert show(*arguments).evaluate("document.documentElement.scrollWidth") <= 360


def test_in_a_notebook_it_replaces_the_plain_html_and_follows_the_theme(tab, monkeypatch):
    monkeypatch.setenv("HOTPICKLE", os.path.abspath(BINARY))
    output = hotpickle.report(*EDGES)._repr_html_()
    tab.set_content(f'<body data-jp-theme-light="false">{output}</body>')
    frame = tab.frame_locator("iframe")
    tab.locator(".hotpickle h3").wait_for(state="hidden")
    frame.locator("html[data-theme=dark]").wait_for()
    tab.evaluate("document.body.dataset.jpThemeLight = 'true'")
    frame.locator("html[data-theme=light]").wait_for()
    steps = tab.evaluate("history.length")
    boxes(frame, "deepcopy").click()
    assert selected(frame) == "deepcopy" and tab.evaluate("history.length") == steps


def test_without_scripts_the_verdict_and_findings_still_show(browser):
    page, report = browser.new_page(java_script_enabled=False), profile(*EDGES)
    page.set_content(run(*EDGES, "--format", "html").stdout)
    assert page.locator("h3").inner_text() == plain(report["verdict"])
    headlines = [f"{n}: {plain(row['headline'])}" for n, row in enumerate(report["findings"], 1)]
    assert page.locator("h4").all_inner_texts() == headlines[1:3]
    page.close()
