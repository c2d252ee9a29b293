"""The built-in rule files, and running their examples."""

import functools
import importlib.util
import marshal
import pickle
import re
import tempfile
from pathlib import Path

import line_profiler
from command import PROGRAMS, RECORDINGS, ROOT, run_json

spec = importlib.util.spec_from_file_location("build_rules", ROOT / "mk" / "rules.py")
build = importlib.util.module_from_spec(spec)
spec.loader.exec_module(build)

FILES = sorted((ROOT / "src" / "rules" / "data").glob("*.cfg"))
SECTIONS = [section for path in FILES for section in build.sections(path)]


def sections(wanted):
    return {name: table for kind, name, table in SECTIONS if kind == wanted}


def lines(table, key):
    return build.values.items(table.get(key, ""))


def as_pstats(stack):
    """A stack in which some frame ends in a count of calls, "x600", that holds from there on."""
    stats, callers, calls = {}, {}, 1
    frames = stack.split(";")
    for frame in frames:
        label, count = re.fullmatch(r"(.*?)(?: x(\d+))?", frame).groups()
        calls = int(count or calls)
        located = re.fullmatch(r"(.*) \((.*)\)", label)
        key = (located[2], 1, located[1]) if located else ("~", 0, label)
        figures = (calls, calls, 1.0 if frame is frames[-1] else 0.0, 1.0)
        stats[key] = (*figures, dict.fromkeys(callers, figures))
        callers = [key]
    return marshal.dumps(stats)


def report_on_line(function, code, by_line, arguments):
    """All samples are on the last of the lines, which " / " separates."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "app.py"
        path.write_text(code.replace(" / ", "\n") + "\n")
        line = code.count(" / ") + 1
        data = f"{function} ({path}:{line}) 1000\n".encode()
        if by_line:
            timings = {(str(path), 1, function): [(line, 1, 1000)]}
            data = pickle.dumps(line_profiler.line_profiler.LineStats(timings, 0.001))
        return run_json("-", *arguments, input=data)


@functools.cache
def report(example, *arguments, by_line=False):
    """An example is a recording of pyfixtures, one stack as py-spy writes it, or a line of code."""
    if re.fullmatch(r"[\w/.-]+\.(prof|gz|txt)", example):
        return run_json(RECORDINGS / example, "--source-root", PROGRAMS, *arguments)
    if written := re.fullmatch(r"(\w+) \{(.*)\}", example):
        return report_on_line(*written.groups(), by_line, arguments)
    if re.search(r" x\d+(;|$)", example):
        return run_json("-", *arguments, input=as_pstats(example))
    folded = f"outer;{example} 1000\n".encode()
    return run_json("-", "--input-format", "folded", *arguments, input=folded)


def share_of(what, example, by_line=False):
    """Of a category, a part or a topic; the last is not listed among the categories."""
    whole = report(example, by_line=by_line)["profiles"][0]
    if by_line:
        return sum(row["share"] for row in whole["categories"] if what.startswith(row["name"]))
    return 1 - report(example, "--ignore", what)["profiles"][0]["total"] / whole["total"]


def categories_by(rules, examples):
    """The names of the categories that a user's rules find in any of the examples."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rules.cfg"
        path.write_text(rules)
        result = report(
            "\nouter;".join(f"{stack} 1000" for stack in examples)[:-5], "--rules", path
        )
    return {category["name"] for category in result["profiles"][0]["categories"]}


def advice_in(result):
    """That of the categories, then that of topics, which only findings show."""
    profile = result["profiles"][0]
    rows = [row for category in profile["categories"] for row in category["advice"]]
    known = {row["id"] for row in rows}
    shown = [row for finding in profile["findings"] for row in finding["advice"]]
    return rows + [row for row in shown if row["id"] not in known]


def ids_in(result):
    return [row["id"] for row in advice_in(result)]
