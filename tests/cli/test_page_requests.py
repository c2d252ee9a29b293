"""The page shows a recording's requests and payloads."""

import pytest
from browser import CHROMIUM
from command import ROOT
from test_page import browser, region, show, tab

__all__ = ["browser", "show", "tab"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
SHOP = ROOT / "tests/data/samples/shop.samples"


def first_row(page, name):
    return " ".join(region(page, name).locator("tbody tr").first.inner_text().split())


def test_requests_and_payloads_have_their_tables(show):
    page = show(SHOP)
    assert first_row(page, "Requests").startswith("GET /orders/")
    assert first_row(page, "Requests").endswith("(serializers.py:11) 65.0% 330 ms 2 401 0 B")
    assert first_row(page, "Payloads") == "catalog (views.py:18) unpickle 1.80 MB 5 360 kB"


def test_lower_bounds_are_marked_and_other_operations_are_shown(show):
    page = show(SHOP.with_name("missed.samples"))
    assert first_row(page, "Requests").endswith("65.0% 330 ms 2 ≥401 0 B ≥4")
    assert first_row(page, "Payloads").endswith("unpickle ≥1.80 MB 6 ≥300 kB")
    assert first_row(page, "Operations") == "cache 10"


def test_a_diff_shows_the_counts_that_changed(show, tmp_path):
    (tmp_path / "before").write_text(SHOP.read_text().replace("\t802\t", "\t6\t"))
    assert "3 → 401" in first_row(show("diff", tmp_path / "before", SHOP), "Requests")
