"""Runs `hotpickle fix` on slow releases, and puts its gain beside that of the real fix.

    patches.py --into DIR CASE...

A case has case.json and workload.py. The gain is that of its run(), or else of its import.
Each release is installed under DIR, and patched there.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("HOTPICKLE", str(ROOT / "build" / "hotpickle"))
ROUNDS = 3
TIMED = """\
import time
start = time.process_time()
import workload
if hasattr(workload, "run"):
    start = time.process_time()
    workload.run()
print(time.process_time() - start)
"""


def install(case, folder, python):
    shutil.rmtree(folder, ignore_errors=True)
    wanted = [f"{case['package']}=={case['slow_version']}", *case.get("requirements", ())]
    command = [python, "-m", "pip", "install", "-q", "--target", folder / "site-packages", *wanted]
    subprocess.run(command, check=True, capture_output=True)


def seconds(python, place):
    runs = (subprocess.check_output([python, "timed.py"], **place) for _ in range(ROUNDS))
    return min(float(output.split()[-1]) for output in runs)


def attempt(source, folder, python):
    case = json.loads((source / "case.json").read_text())
    install(case, folder, python)
    shutil.copy(source / "workload.py", folder)
    (folder / "timed.py").write_text(TIMED)
    place = {"cwd": folder, "env": {**os.environ, "PYTHONPATH": str(folder / "site-packages")}}
    app = [f"--app={package}" for package in case["app"]]
    command = [BINARY, "fix", "--json", "--python", python, *app, "--", "timed.py"]
    output = subprocess.check_output(command, stdin=subprocess.DEVNULL, **place)
    (folder / "result.json").write_bytes(output)
    result = json.loads(output)
    if not result["diff"]:
        return f"no patch, {len(result['rejected'])} rejected; the real fix: {case['speedup']}x"
    before = seconds(python, place)
    subprocess.run(["patch", "-sp1"], input=result["diff"].encode(), check=True, cwd=folder)
    edits = ", ".join(patch["id"] for patch in result["patches"])
    return f"{edits}: {before / seconds(python, place):.1f}x; the real fix: {case['speedup']}x"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, required=True)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("cases", type=Path, nargs="+")
    args = parser.parse_args()
    for source in args.cases:
        try:
            outcome = attempt(source, args.into.resolve() / source.name, args.python)
        except subprocess.CalledProcessError as error:
            outcome = f"failed with status {error.returncode}"
        print(f"{source.name}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
