"""Watches the sites, and then checks and times the patches that their edits propose."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable
from typing import Callable, NamedTuple

from hotpickle_facts import Facts
from hotpickle_instrument import for_patches, for_watching
from hotpickle_patch import Patch, Rejected, Site
from hotpickle_project import TooCommon
from hotpickle_purity import Purity
from hotpickle_runs import Run, Runner, difference
from hotpickle_timing import Timing

Variant = tuple[Patch, ...]
MOST_WRITTEN_FILES = 1000
LEAST_CALLS = 3  # for a count of them to tell anything
WATCHING_RATIO, LEAST_WATCHING_SECONDS = 30, 20  # the CPU time that the probe of one site may take


class Rejection(NamedTuple):
    site: Site
    id: str
    why: str


def label(patches: Iterable[Patch]) -> str:
    return " and ".join(f"{p.id} at {p.site.source.shown}:{p.site.node.lineno}" for p in patches)


def is_function(site: Site) -> bool:
    return isinstance(site.node, ast.FunctionDef)


class Trial:
    def __init__(self, runner: Runner, first: Run, test: str, say: Callable[[str], None]) -> None:
        self.runner, self.first, self.test, self.say = runner, first, test, say
        self.sites: list[Site] = []
        self.watched: list[Run] = []
        self.rejected: list[Rejection] = []
        self.warnings: dict[str, str] = {}
        self.timings: dict[Variant, Timing] = {}
        self.compared: dict[Patch, int] = {}  # how many values were found equal
        self.checked: dict[Variant, str] = {}
        self.by_cpu = True

    def watch_once(self) -> Run:
        budget = max(self.first.cpu_seconds * WATCHING_RATIO, LEAST_WATCHING_SECONDS)
        plan = {
            site.number: ([edit.__name__ for edit in site.edits], is_function(site), budget)
            for site in self.sites
        }
        return self.runner.overlaid(for_watching(self.sites), plan)

    def watch(self, sites: list[Site]) -> None:
        self.say(f"watching {len(sites)} site{'s' * (len(sites) > 1)}")
        self.sites = sites
        for number, site in enumerate(sites):
            site.number = number
        run = self.watch_once()
        needed = [site for site in sites if site.edits]
        if run.status != self.first.status and 0 < len(needed) < len(sites):
            return self.watch(needed)
        problem = (
            f"the program {run.ending()} while it was watched"
            if run.status != self.first.status
            else f"the program does not run in {sys.executable}; name its Python with --python"
            if not run.loaded
            else ""
            if run.whole
            else "a process ended before it could save what it had seen"
        )
        if problem:
            self.warnings["not-watched"] = problem
            self.rejected += [Rejection(site, site.edits[0].ID, problem) for site in needed]
            self.sites = []
        for site in self.sites:
            site.facts = run.facts[site.number]
        self.runner.written = sorted(run.facts[-1].all("written"))[:MOST_WRITTEN_FILES]
        run.outputs |= self.runner.files()
        self.watched.append(run)

    def propose(self) -> list[Patch]:
        patches = []
        for site in self.sites:
            for edit in site.edits if site.facts.count("calls") else ():
                try:
                    if "failed" in site.facts.notes:
                        raise Rejected(f"it could not be watched ({site.facts.notes['failed']})")
                    site.require_no(edit.ID)
                    patches.append(edit.propose(site))
                    patches[-1].id = edit.ID
                except (Rejected, TooCommon) as reason:
                    if str(reason) and site.facts.count("calls") > is_function(site):
                        self.rejected.append(Rejection(site, edit.ID, str(reason)))
            if not site.edits and site.facts.count("calls") >= LEAST_CALLS:
                self.rejected.append(Rejection(site, "no-edit", why_no_edit(site)))
        return sorted(patches, key=lambda patch: -patch.site.seconds * (1 - patch.leaves))

    def compare(self, patch: Patch, facts: Facts) -> str:
        """What two runs of the original disagree on, only the watching run can have compared."""

        def measures(found: Facts) -> list[object]:
            if is_function(patch.site):
                return [found.all("pairs"), found.count("later") if found is facts else 0]
            names = ["values", "sum", "ordered", *["later"] * (not patch.follows_original)]
            return list(map(found.count, names))

        new, old = measures(facts), measures(patch.site.facts)
        if "failed" in facts.notes:
            return f"its values could not be checked ({facts.notes['failed']})"
        if new != old and len(self.watched) < 2:
            self.say("watching again, to see which values vary by themselves")
            self.watched.append(self.watch_once())
        again = measures(self.watched[-1].facts[patch.site.number])
        if any(a != b == c for a, b, c in zip(new, old, again)) or not facts.count("values"):
            return "the values at the site differ with the patch, at once or after later changes"
        if new != old and not patch.compared:
            return "its values vary from run to run, so they cannot be compared"
        self.compared[patch] = patch.site.facts.count("values")
        return ""

    def check(self, variant: Variant) -> str:
        if variant not in self.checked:
            self.say(f"checking {label(variant)}")
            try:
                self.checked[variant] = self.check_values(variant) or self.run_test(variant)
            except (SyntaxError, UnicodeError) as error:
                self.checked[variant] = f"the patched file does not compile ({error})"
        return self.checked[variant]

    def check_values(self, variant: Variant) -> str:
        probed = [patch for patch in variant if patch.value_at]
        codes = for_patches(list(variant), True, set())
        if not probed:
            return ""
        run = self.runner.overlaid(
            codes, {p.site.number: ([], is_function(p.site), 0) for p in probed}
        )
        if run.status != self.first.status:
            return f"the patched program {run.ending()}"
        if not run.whole:
            return "a process ended before it could save its values"
        problems = (self.compare(patch, run.facts[patch.site.number]) for patch in probed)
        return next(filter(None, problems), "")

    def run_test(self, variant: Variant) -> str:
        if not self.test:
            return ""
        self.say("running the tests")
        shell = ["/bin/sh", "-c", self.test]
        run = self.runner.overlaid(for_patches(list(variant), False, set()), command=shell)
        if run.status == 0 and not run.loaded:
            return "the tests never load the patched file, or run another version of Python"
        if run.status != 0 and self.runner.overlaid({}, command=shell).status != 0:
            self.warnings["tests-fail"] = "the tests fail without any patch too"
        return "" if run.status == 0 else f"the tests {run.ending()}"

    def time(self, variants: list[Variant]) -> None:
        """Every round has one plain run, and the order turns round so that drift evens out."""
        waiting = [variant for variant in dict.fromkeys(variants) if variant not in self.timings]
        files = {patch.site.source for variant in waiting for patch in variant}
        codes = {variant: for_patches(list(variant), False, files) for variant in [(), *waiting]}
        self.timings |= {variant: Timing(self.by_cpu) for variant in waiting}
        rounds = 0
        while waiting:
            rounds += 1
            self.say(f"timing, round {rounds}")
            order = [(), *waiting][:: 1 if rounds % 2 else -1]
            runs = {variant: self.runner.overlaid(codes[variant]) for variant in order}
            for variant in waiting:
                self.timings[variant].plain.append(runs[()])
                self.timings[variant].patched.append(runs[variant])
            waiting = [variant for variant in waiting if self.timings[variant].is_faster() is None]

    def objection(self, variant: Variant) -> str:
        if problem := self.check(variant):
            return problem
        self.time([variant])
        timing = self.timings[variant]
        if any(run.status != self.first.status for run in timing.plain):
            return "the program does not end the same way each time"
        return difference(timing.patched, timing.plain, self.watched[0]) or timing.objection()

    def accept(self, patches: list[Patch]) -> Variant:
        """Tries the most promising patch for each cost, and the next only if that one fails."""
        accepted: list[Patch] = []
        while batch := next_batch(patches, accepted):
            patches = [patch for patch in patches if patch not in batch]
            sound = [patch for patch in batch if not self.check((patch,))]
            together = [(*accepted, *sound)] if sound else []
            self.time([(patch,) for patch in sound] + [v for v in together if not self.check(v)])
            for patch in batch:
                if problem := self.objection((patch,)):
                    self.rejected.append(Rejection(patch.site, patch.id, problem))
                else:
                    accepted.append(patch)
        while len(accepted) > 1 and (problem := self.objection(tuple(accepted))):
            weakest = max(accepted, key=lambda patch: self.timings[patch,].after)
            accepted.remove(weakest)
            why = f"together with the other patches, {problem}"
            self.rejected.append(Rejection(weakest.site, weakest.id, why))
        return tuple(accepted)

    def worth_telling(self, accepted: Variant) -> list[Rejection]:
        """Leaves out what is around or inside a cost that has a patch, or a closer rejection."""
        fixed = [patch.site for patch in accepted]
        calls = [row.site for row in self.rejected if not is_function(row.site)]
        rows = [
            row
            for row in self.rejected
            if row.site in fixed or not row.site.is_within(fixed + calls * is_function(row.site))
        ]
        return sorted(rows, key=lambda row: -row.site.seconds)


def next_batch(patches: list[Patch], accepted: list[Patch]) -> list[Patch]:
    chosen = list(accepted)
    for patch in patches:
        is_inside = patch.site.is_within(other.site for other in chosen)
        if not is_inside and not any(map(patch.overlaps, chosen)):
            chosen.append(patch)
    return chosen[len(accepted) :]


def why_no_edit(site: Site) -> str:
    name = site.node.name if is_function(site) else ast.unparse(site.node.func)
    if site.source.path not in site.project.editable:
        return f"{name} is not your code"
    if is_function(site) and len(site.facts.all("inputs")) < site.facts.count("identified") / 2:
        return f"no cache is safe, since {Purity(site.project, site.node).objection}"
    return f"no edit is known for {name}"
