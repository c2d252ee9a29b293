"""Runs the built command as a user would."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORDINGS = ROOT / "pyfixtures" / "recordings"
PROGRAMS = ROOT / "pyfixtures" / "programs"
BINARY = os.environ.get("HOTPICKLE", str(ROOT / "build" / "hotpickle"))
SANITIZED = bool(os.environ.get("HOTPICKLE_SANITIZED"))


def run(*arguments, status=0, **options):
    """The finished process, with text output. Pass status=None to accept any."""
    options.setdefault("timeout", 120)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(
        [BINARY, *map(str, arguments)], capture_output=True, check=False, **options
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert status is None or done.returncode == status, done.stderr
    return done


def run_json(*arguments, **options):
    return json.loads(run("--json", "--limit", "0", *arguments, **options).stdout)


def profile(*arguments, **options):
    """The first profile of a report."""
    return run_json(*arguments, **options)["profiles"][0]


def named(rows, name):
    """The only row with that name."""
    (row,) = (row for row in rows if row["name"] == name)
    return row


def warning_ids(result):
    return {warning["id"] for warning in result["warnings"]}
