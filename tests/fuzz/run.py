"""Fuzz the readers, exports and stores: run.py BUILD_DIR [--seconds N] [--parallel N] [NAME...]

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
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import scripts
import store_seeds

ROOT = Path(__file__).resolve().parents[2]
FOUND = ROOT / "tests" / "fuzz" / "found"
SEED_FOLDERS = [ROOT / "tests" / "data", ROOT / "pyfixtures" / "recordings", FOUND]
MAX_BYTES = 8192
DETECTION = "any"  # no format forced: covers the probes, the codecs and the encodings
EXPORTS = "exports"  # any input, written in each format and read back
NOT_PARSERS = {"perf-data"}  # it runs perf
STORES = {
    "wrappings": store_seeds.wrappings,
    "messages": store_seeds.messages,
    "rows": store_seeds.rows,
    "archives": store_seeds.archives,
    "folders": store_seeds.folders,
}


def formats(binary):
    refusal = subprocess.run([binary, "--input-format", "?", "-"], capture_output=True, text=True)
    names = re.search(r"takes (\S+),", refusal.stderr)[1].split("|")
    readers = [name for name in names if name not in NOT_PARSERS]
    return [*readers, DETECTION, EXPORTS, *STORES, *scripts.TARGETS]


def format_of(binary, path):
    done = subprocess.run([binary, "--json", "--no-source", path], capture_output=True)
    return json.loads(done.stdout)["inputs"][0]["format"] if done.returncode == 0 else None


def plant_seeds(binary, corpus, names, extra):
    for name in names:
        (corpus / name).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(STORES.get(name, list)()):
            (corpus / name / f"seed-{number}").write_bytes(seed)
    if all(name in STORES or name in scripts.TARGETS for name in names):
        return
    for path in (p for folder in SEED_FOLDERS + extra for p in folder.rglob("*") if p.is_file()):
        data, read_as = path.read_bytes(), format_of(binary, path)
        for name in {DETECTION, EXPORTS}.intersection(names):
            (corpus / name / path.name).write_bytes(data[:MAX_BYTES])
        plain = gzip.decompress(data) if read_as and data[:2] == b"\x1f\x8b" else data
        for name in names:
            if read_as == name or (name == "pickle" and plain[:1] == b"\x80"):
                (corpus / name / path.name).write_bytes(plain[:MAX_BYTES])


def command_of(build, name, seconds):
    prefix = f"{FOUND}/{name}."
    if name in scripts.TARGETS:
        binary = (build / "hotpickle").resolve()
        return [sys.executable, scripts.__file__, name, binary, str(seconds), prefix]
    target = build / "fuzz" / ("stores" if name in STORES else "target")
    command = [target, build / "fuzz" / "corpus" / name, f"-max_total_time={seconds}"]
    command += [f"-max_len={MAX_BYTES}", "-timeout=20", "-print_final_stats=1"]
    # Searching after every run is slow once Python holds memory; leaks still show at the end.
    return [*command, f"-artifact_prefix={prefix}", "-detect_leaks=0"]


def fuzz(build, name, seconds):
    log = build / "fuzz" / "corpus" / f"{name}.log"
    with log.open("w") as output, tempfile.TemporaryDirectory() as folder:
        choices = {
            DETECTION: {},
            EXPORTS: {"FUZZ_EXPORTS": "1"},
            "folders": {"FUZZ_FOLDER": folder},
        }
        environment = {**os.environ, **choices.get(name, {"FUZZ_FORMAT": name})}
        command = command_of(build, name, seconds)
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
        runs = [pool.submit(fuzz, options.build, name, options.seconds) for name in names]
    sys.exit(any(run.result() for run in runs))


if __name__ == "__main__":
    main()
