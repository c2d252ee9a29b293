"""Includes run one way, as the table in docs/architecture.md says."""

import graphlib
import re
from collections import Counter, defaultdict

from command import ROOT

SOURCE = ROOT / "src"
INCLUDES = {
    path.relative_to(SOURCE): re.findall(r'#include "(\w+/[\w/]+\.h)"', path.read_text())
    for path in SOURCE.rglob("*.[ch]")
}


def allowed_includes():
    allowed = {}
    table = (ROOT / "docs" / "architecture.md").read_text()
    for folder, bases in re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|$", table, re.MULTILINE):
        allowed[folder] = {folder}.union(*(allowed[base] for base in re.findall(r"\w+", bases)))
    return allowed


def test_each_folder_includes_only_what_it_builds_on():
    allowed = allowed_includes()
    assert any(len(path.parts) > 2 for path in INCLUDES), "subfolders must be checked too"
    for path, headers in INCLUDES.items():
        assert {header.split("/")[0] for header in headers} <= allowed[path.parts[0]], path


def test_no_files_include_one_another_in_a_circle():
    """A header and its C file count as one."""
    uses = defaultdict(set)
    for path, headers in INCLUDES.items():
        module = path.with_suffix("").as_posix()
        uses[module] |= {header.removesuffix(".h") for header in headers} - {module}
    assert set(graphlib.TopologicalSorter(uses).static_order()) >= set(uses)


def test_no_folder_has_many_more_than_twenty_c_files():
    counts = Counter(path.parent for path in INCLUDES if path.suffix == ".c")
    assert {folder: count for folder, count in counts.items() if count > 22} == {}


def test_python_stays_behind_one_door():
    """The recorder has a door of its own, to the Python of the recorded program."""
    users = [path for path in INCLUDES if "<Python.h>" in (SOURCE / path).read_text()]
    assert sorted(path.as_posix() for path in users) == ["inside/api.h", "python/runtime.h"]
