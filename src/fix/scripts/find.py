"""Finds the costly sites in a sampled run, and the edits that may apply to each."""

from __future__ import annotations

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from hotpickle_patch import Site
from hotpickle_project import Project
from hotpickle_runs import STREAMS, Run, Runner
from hotpickle_sharing import plan_marks
from hotpickle_source import Source, source_of
from hotpickle_syntax import ancestors, is_generator, last_name, scope_of

LEAST_SHARE, LEAST_SECONDS, MOST_SITES = 0.05, 0.01, 24
LEAST_FINDING, MOST_FINDINGS = 0.1, 3


class Profile:
    """A profile of the JSON report, with its `stacks`."""

    def __init__(self, report: Any) -> None:
        self.findings = report["findings"]
        waits = (row["share"] for row in report["categories"] if row["name"] == "wait")
        self.waiting: float = next(waits, 0.0)
        self.total: float = report["total"]
        self.least = max(self.total * (1 - self.waiting) * LEAST_SHARE, LEAST_SECONDS)
        frames = report["frames"]
        files = [frame for frame in frames if (frame["file"] or "").endswith(".py")]
        self.own = {frame["file"] for frame in files if frame["yours"]}
        local = {frame["file"] for frame in files if frame["place"] == "local"}
        self.project = Project(self.own, local, Source)
        self.seconds = [stack["value"] for stack in report["stacks"]]
        self.collecting: set[int] = set()
        # By file and line: each stack that passes there, and the function that it goes on to.
        self.lines: dict[str, dict[int, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
        for number, stack in enumerate(report["stacks"]):
            path = [frames[index] for index in stack["frames"]]
            for frame, callee in zip(path, [*(frame["bare_name"] for frame in path[1:]), ""]):
                if frame["call_line"]:
                    self.lines[frame["file"]][frame["call_line"]][number] = callee
                elif frame["name"] == "<GC>":
                    self.collecting.add(number)

    def site(self, node: Any, file: str) -> Site:
        first = node.body[0].lineno if isinstance(node, ast.FunctionDef) else node.lineno
        lines = (self.lines[file].get(line, {}) for line in range(first, node.end_lineno + 1))
        callees = {number: callee for line in lines for number, callee in line.items()}
        if isinstance(node, ast.Call):
            callees = self.of_call(node, callees)
        site = Site(self.project, node, {n: self.seconds[n] for n in callees})
        collecting = (site.stacks[n] for n in callees if n in self.collecting)
        site.collecting = sum(collecting) / (site.seconds or 1)
        return site

    def of_call(self, call: ast.Call, callees: dict[int, str]) -> dict[int, str]:
        """Of a line's stacks, those that go to this call, as far as names tell."""
        source = source_of(call)
        name = (source.dotted(call.func) or last_name(call.func)).rpartition(".")[2]
        names = {name, "prefixmatch"} if name == "match" else {name}  # re.match, from 3.15
        named = names & set(callees.values())
        if not named and name in ("isoparse", "strptime"):  # these have other names inside
            named = set(filter(None, callees.values()))
        return {number: callee for number, callee in callees.items() if callee in named}

    def nodes(self, file: str) -> Iterator[Any]:
        source = self.project.source(file)
        sampled = self.lines[file]
        for node in source.nodes if source and sampled else ():
            if is_candidate(node) and sampled.keys() & range(node.lineno, node.end_lineno + 1):
                yield node

    def sites(self, edits: list[Any]) -> list[Site]:
        found = [self.site(node, file) for file in sorted(self.own) for node in self.nodes(file)]
        found.sort(key=lambda site: -site.seconds)
        return fitting([site for site in found if site.seconds >= self.least], edits)

    def sites_of_findings(self, taken: list[Site]) -> list[Site]:
        """Where no edit applies, the calls can still be counted."""
        found: dict[Any, Site] = {}
        calls = [site for site in taken if isinstance(site.node, ast.Call)]
        for finding in self.findings[:MOST_FINDINGS]:
            site = self.site_of(finding) if finding["share"] >= LEAST_FINDING else None
            if site and not site.is_within(calls) and all(site.node != s.node for s in taken):
                found[site.node] = site
        return list(found.values())

    def site_of(self, finding: Any) -> Site | None:
        """The call that takes most of a finding's time, or else its function."""
        file, line = finding["file"] or "", (finding["site"] or finding)["line"] or 0
        here = [node for node in self.nodes(file) if node.lineno <= line <= node.end_lineno]
        calls = [self.site(node, file) for node in here if is_plain_call(node)]
        calls = [site for site in calls if site.seconds >= finding["value"] / 2]
        if calls:
            return max(calls, key=lambda site: site.seconds)
        functions = [node for node in here if isinstance(node, ast.FunctionDef)]
        if not functions or is_generator(functions[-1]):
            return None
        return self.site(functions[-1], file)


def fitting(sites: list[Site], edits: list[Any]) -> list[Site]:
    for site in sites:
        site.edits = [edit for edit in edits if edit.fits(site)]
    sites = [site for site in sites if site.edits][:MOST_SITES]
    for site in sites:
        shares = {getattr(edit, "SHARES", "") for edit in site.edits}
        if any(shares):
            plan_marks(site, "original" in shares)
        for edit in site.edits:
            site.marks += edit.marks(site) if hasattr(edit, "marks") else []
    return sites


def is_candidate(node: ast.AST) -> bool:
    """Before 3.12, the tree can have wrong positions inside f-strings."""
    if not isinstance(node, (ast.Call, ast.FunctionDef, ast.Import, ast.ImportFrom)):
        return False
    if not any(isinstance(above, ast.JoinedStr) for above in ancestors(node)):
        return True
    try:
        return ast.dump(ast.parse(source_of(node).code(node), mode="eval").body) == ast.dump(node)
    except (SyntaxError, ValueError, IndexError):
        return False


def is_plain_call(node: Any) -> bool:
    """Builtins such as eval and super look at their caller, so no probe may call them."""
    if not isinstance(node, ast.Call):
        return False
    source = source_of(node)
    return not isinstance(node.func, ast.Name) or bool(
        source.bound_by(node.func.id, scope_of(node))
    )


def sample(runner: Runner, hotpickle: str, app: list[str]) -> tuple[Profile, Run]:
    recording = str(runner.folder / "recording")
    record = [hotpickle, "record", "--no-config", *(f"--app={prefix}" for prefix in app)]
    record += ["--sample", "--json", "--stacks", "-o", recording]
    runner.count += 1
    run = runner.start([*record, "--", *runner.command])
    result, said = (run.outputs[name] for name in STREAMS)
    said = re.sub(rb"(?m)^hotpickle: recorded in .*\n", b"", said)
    run.outputs = dict(zip(STREAMS, (b"", said)))
    crashed = run.status and b"Traceback (most recent call last):" in said[-20_000:]
    if run.status is None or run.status < 0 or not result or (crashed and not is_tests(said)):
        raise ValueError(f"the program {run.ending()}, so nothing was tried")
    reports = [p for p in json.loads(result)["profiles"] if p["evidence"] == "stacks"]
    if not reports:
        raise ValueError("the sampler cannot run in this Python; `hotpickle record` says why")
    return Profile(reports[0]), run


def is_tests(output: bytes) -> bool:
    """A test that fails is no crash."""
    return bool(re.search(rb"(?m)^(Ran \d+ tests? in|.*\d+ failed.* in \d)", output))
