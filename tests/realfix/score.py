"""Count how often hotpickle names a function that a fix changed: score.py FOLDER...

Each folder is a set that record.py wrote, such as build/realfix/held-out.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

BINARY = os.environ.get("HOTPICKLE", str(Path(__file__).parents[2] / "build" / "hotpickle"))


def ask(*arguments: str | Path) -> Any:
    command = [BINARY, *map(str, arguments), "--json", "--no-source", "--no-config"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def rankings(folder: Path, packages: list[str]) -> dict[str, list[Any]]:
    slow, app = folder / "slow.prof.gz", [f"--app={package}" for package in packages]
    (report,) = ask("report", slow, *app)["profiles"]
    return {
        "findings": report["findings"],
        "findings without --app": ask("report", slow)["profiles"][0]["findings"],
        "own time": report["functions"],
        "diff": ask("diff", slow, folder / "fixed.prof.gz", *app)["causes"],
    }


def main(cases: Path) -> None:
    first: Counter[str] = Counter()
    among_three: Counter[str] = Counter()
    files = sorted(cases.glob("*/case.json"))
    for file in files:
        case = json.loads(file.read_text(encoding="utf-8"))
        for method, rows in rankings(file.parent, case["app"]).items():
            hits = [
                any(
                    row["name"] == changed["function"]
                    and (row["file"] or "").endswith(changed["file"])
                    for changed in case["changed"]
                )
                for row in rows[:3]
            ]
            first[method] += any(hits[:1])
            among_three[method] += any(hits)
    print(f"{cases}: {len(files)} fixes")
    for method, count in first.items():
        print(f"  {method}: first in {count}, among the first three in {among_three[method]}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        main(Path(argument))
