"""Fuzz each reader, then the exports: run.py BUILD_DIR [--seconds N] [--parallel N] [FORMAT...]

Every fixture in the repository seeds the reader that reads it. An input that fails is saved in
tests/fuzz/found/, where `make test` replays it from then on.
"""

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOUND = ROOT / "tests" / "fuzz" / "found"
SEED_FOLDERS = [ROOT / "tests" / "data", ROOT / "pyfixtures" / "recordings", FOUND]
MAX_BYTES = 8192
DETECTION = "any"  # no format forced: covers the probes, the codecs and the encodings
EXPORTS = "exports"  # any input, written in each format and read back
NOT_PARSERS = {"perf-data"}  # it runs perf


def formats(binary):
    refusal = subprocess.run([binary, "--input-format", "?", "-"], capture_output=True, text=True)
    names = re.search(r"takes (\S+),", refusal.stderr)[1].split("|")
    return [name for name in names if name not in NOT_PARSERS] + [DETECTION, EXPORTS]


def format_of(binary, path):
    done = subprocess.run([binary, "--json", "--no-source", path], capture_output=True)
    return json.loads(done.stdout)["inputs"][0]["format"] if done.returncode == 0 else None


def plant_seeds(binary, corpus, names, extra):
    for name in names:
        (corpus / name).mkdir(parents=True, exist_ok=True)
    for path in (p for folder in SEED_FOLDERS + extra for p in folder.rglob("*") if p.is_file()):
        data, read_as = path.read_bytes(), format_of(binary, path)
        for name in {DETECTION, EXPORTS}.intersection(names):
            (corpus / name / path.name).write_bytes(data[:MAX_BYTES])
        plain = gzip.decompress(data) if read_as and data[:2] == b"\x1f\x8b" else data
        for name in names:
            if read_as == name or (name == "pickle" and plain[:1] == b"\x80"):
                (corpus / name / path.name).write_bytes(plain[:MAX_BYTES])


def fuzz(target, corpus, name, seconds):
    choice = {DETECTION: {}, EXPORTS: {"FUZZ_EXPORTS": "1"}}.get(name, {"FUZZ_FORMAT": name})
    environment = {**os.environ, **choice}
    log = corpus / f"{name}.log"
    command = [target, corpus / name, f"-max_total_time={seconds}", f"-max_len={MAX_BYTES}"]
    command += ["-timeout=20", "-print_final_stats=1", f"-artifact_prefix={FOUND}/{name}."]
    # Searching after every run is slow once Python holds memory; leaks still show at the end.
    command += ["-detect_leaks=0"]
    with log.open("w") as output:
        status = subprocess.run(command, env=environment, stderr=output).returncode
    runs = re.findall(r"executed_units: (\d+)", log.read_text(errors="replace"))
    print(f"{name}: {''.join(runs)} runs, {f'FAILED, see {log}' if status else 'ok'}", flush=True)
    return status


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("formats", nargs="*")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--parallel", type=int, default=os.cpu_count())
    parser.add_argument("--seeds", type=Path, action="append", default=[], help="more seed files")
    options = parser.parse_intermixed_args()
    binary, folder = options.build / "hotpickle", options.build / "fuzz"
    names = options.formats or formats(binary)
    plant_seeds(binary, folder / "corpus", names, options.seeds)
    with ThreadPoolExecutor(options.parallel) as pool:
        runs = [
            pool.submit(fuzz, folder / "target", folder / "corpus", name, options.seconds)
            for name in names
        ]
    sys.exit(any(run.result() for run in runs))


if __name__ == "__main__":
    main()
