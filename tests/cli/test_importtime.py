"""A log of -X importtime gives nesting only while its figures bear that out."""

import subprocess
import sys

import pytest
from command import named, profile, run_json, warning_ids

LOG = """\
import time:      1000 |       1000 |   os
import time:      2000 |       3000 | site
import time:     60000 |      60000 |       numpy.linalg
import time:     40000 |     100000 |     numpy
import time:     24000 |      24000 |     pandas.core
import time:     50000 |     174000 |   pandas
import time:     70000 |      70000 |     scipy
import time:     20000 |      90000 |   sklearn
import time:      7000 |     271000 | ledger
import time:     30000 |      30000 | yaml
"""
TOTALS = {line.split()[-1]: int(line.split()[-3]) / 1e6 for line in LOG.splitlines()}


def through(command):
    data = subprocess.check_output(command, shell=True, input=LOG.encode())
    return run_json("-", input=data)


@pytest.mark.parametrize(
    "command",
    [
        "sort -t'|' -k2 -n",
        "sort -t'|' -k2 -rn",
        "sort -k3 -n",
        "sort -t'|' -k2 -rn | head -4",
        "sort -t'|' -k2 -n | tail -4",
        "cut -d'|' -f2,3 | sort -n",
        "grep -v pandas",
        "sed 5,7d",
    ],
)
def test_a_rearranged_log_gives_rows_with_their_printed_totals(command):
    report = through(command)
    (result,) = report["profiles"]
    assert (result["evidence"], "partial" in warning_ids(report)) == ("flat", True)
    assert all(row["total"] == TOTALS[row["name"]] for row in result["functions"])
    assert 0.271 <= result["total"] <= 0.304


def test_a_log_without_its_start_keeps_its_nesting_and_its_totals():
    report = through("tail -5")
    (result,) = report["profiles"]
    assert (result["evidence"], result["total"]) == ("stacks", 0.301)
    assert named(result["functions"], "pandas")["total"] == 0.174
    assert warning_ids(report) == {"partial"}


@pytest.mark.parametrize("command", ["cat", "tr -s ' '", "cut -d: -f2", "head -7"])
def test_a_log_in_its_own_order_keeps_its_nesting(command):
    (result,) = through(command)["profiles"]
    assert (result["evidence"], named(result["functions"], "pandas")["total"]) == ("stacks", 0.174)


def test_a_real_log_keeps_its_nesting():
    command = [sys.executable, "-X", "importtime", "-c", "import asyncio, unittest.mock"]
    assert (
        profile("-", input=subprocess.run(command, capture_output=True).stderr)["evidence"]
        == "stacks"
    )
