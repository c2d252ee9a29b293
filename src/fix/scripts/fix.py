"""The steps of `hotpickle fix`, run in the user's Python so that it reads the user's syntax.

fix/fix.c puts the scripts in a folder, starts this one, and reads the records in `result`.
"""

from __future__ import annotations

import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from hotpickle_find import sample
from hotpickle_patch import Site
from hotpickle_records import Records
from hotpickle_rewrite import by_file, patched, unified
from hotpickle_runs import Runner
from hotpickle_source import Source
from hotpickle_timing import Timing
from hotpickle_trial import Trial, Variant

FOLDER, PARENT = Path(__file__).parent, os.getppid()
STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
MOST_WAITING = 0.25  # beyond this share, CPU time does not tell how long a run takes
SLOWEST_RATIO, LEAST_TIMEOUT_SECONDS = 100, 600


def say(text: str) -> None:
    print("hotpickle:", "".join(c if c.isprintable() else "?" for c in text), file=sys.stderr)


def is_unchanged(source: Source) -> bool:
    return os.path.isfile(source.path) and Path(source.path).read_bytes() == source.data


def apply(files: dict[Source, Source]) -> None:
    """Every file is written beside its place first, so that a failure changes none."""
    signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
    ready: dict[str, str] = {}
    try:
        for before, after in files.items():
            if not os.access(before.path, os.W_OK):
                raise PermissionError(0, "it is read-only")
            handle, ready[before.path] = tempfile.mkstemp(dir=os.path.dirname(before.path))
            with open(handle, "wb") as file:
                file.write(after.data)
                owner = os.stat(before.path)
                if (owner.st_uid, owner.st_gid) != (os.getuid(), os.getgid()):
                    os.fchown(handle, owner.st_uid, owner.st_gid)
            shutil.copymode(before.path, ready[before.path])
        for path in list(ready):
            os.replace(ready[path], path)
            del ready[path]
    except OSError as error:
        raise ValueError(f"{before.shown}: cannot apply the patch: {error.strerror}") from error
    finally:
        for unused in ready.values():
            os.unlink(unused)


def figures(timing: Timing) -> tuple[float, ...]:
    return timing.before, timing.after, min(timing.ratios), max(timing.ratios), len(timing.ratios)


def add_patches(out: Records, trial: Trial, accepted: Variant, total: float) -> None:
    def where(site: Site) -> tuple[str, int, float]:
        return site.source.shown, site.node.lineno, min(site.seconds / total, 1)

    if accepted:
        out.add("timing", *figures(trial.timings[accepted]))
    for patch in accepted:
        seen = patch.site.facts.summary()
        why = f"It is {seen}. {patch.why}" if seen else patch.why
        checks = trial.compared.get(patch, 0), *figures(trial.timings[(patch,)])
        out.add("patch", *where(patch.site), patch.id, why, patch.confirm, *checks)
    told = {patch.site for patch in accepted}
    for site, name, why in trial.worth_telling(accepted):
        seen = "" if site in told else site.facts.summary()
        told.add(site)
        out.add("rejected", *where(site), name, f"{why}; it is {seen}" if seen else why)


def deliver(out: Records, trial: Trial, accepted: Variant, applies: bool) -> None:
    files = {source: patched(source, own)[0] for source, own in by_file(accepted).items()}
    out.add("diff", b"".join(unified(before, after) for before, after in files.items()))
    stale = [source.shown for source in files if not is_unchanged(source)]
    if stale:
        trial.warnings["source-changed"] = f"{stale[0]} has changed since the patch was made"
    if any(source.shown.startswith("../") for source in files) and not applies:
        trial.warnings["outside-directory"] = (
            "`patch` refuses files outside the working directory; use --apply, or run from above"
        )
    for name, message in trial.warnings.items():
        out.add("warning", name, message)
    out.add("done", trial.runner.count, trial.by_cpu)
    if applies and stale:
        raise ValueError(f"{stale[0]}: it has changed meanwhile, so no patch was applied")
    if applies and files and os.getppid() == PARENT:  # else the user has killed the command
        apply(files)
        out.add("applied")


def fix(out: Records, settings: dict[str, str], app: list[str], command: list[str]) -> None:
    edits = [__import__(path.stem) for path in sorted(FOLDER.glob("hotpickle_edit_*.py"))]
    runner = Runner(FOLDER, command, float(settings["timeout"]))
    say("the program will run several times, with all its side effects; Ctrl-C stops that")
    say("finding the costly sites")
    profile, first = sample(runner, settings["hotpickle"], app)
    runner.timeout = runner.timeout or max(first.seconds * SLOWEST_RATIO, LEAST_TIMEOUT_SECONDS)
    trial = Trial(runner, first, settings["test"], say)
    trial.by_cpu = profile.waiting < MOST_WAITING
    if first.status:
        trial.warnings["program-failed"] = f"the program {first.ending()}, also without a patch"
    sites = profile.sites(edits)
    if sites := sites + profile.sites_of_findings(sites):
        trial.watch(sites)
    accepted = trial.accept(trial.propose())
    add_patches(out, trial, accepted, profile.total)
    deliver(out, trial, accepted, settings["apply"] == "1")


def main(arguments: list[str]) -> None:
    """NAME=VALUE... -- COMMAND..."""

    def stop(number: int, _: object) -> None:
        for other in STOPS:
            signal.signal(other, signal.SIG_IGN)
        raise SystemExit(128 + number)

    for number in STOPS:
        signal.signal(number, stop)
    end = arguments.index("--")
    pairs = [word.partition("=")[::2] for word in arguments[:end]]
    app = [value for name, value in pairs if name == "app"]
    with open(FOLDER / "result", "wb") as result:
        out = Records(result.write)
        try:
            fix(out, dict(pairs), app, arguments[end + 1 :])
        except (ValueError, OSError) as error:
            out.add("error", str(error))
        out.flush()


if __name__ == "__main__":
    main(sys.argv[1:])
