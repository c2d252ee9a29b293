"""Run the `console` blocks of the manual and rewrite their output: refresh_docs.py [PAGE...]

tests/cli/test_docs.py holds the manual to the same comparison.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PLACES = (
    "README.md",
    "docs/**/*.md",
    "src/**/README.md",
    "pyfixtures/README.md",
    "tests/*/README.md",
)
PAGES = sorted(page for place in PLACES for page in ROOT.glob(place))

# These time a program, so their figures differ by run, as do those of what reads their files.
TIMES_A_PROGRAM = re.compile(r"\bhotpickle (record|measure|fix)\b")
FIGURE = re.compile(r"[<>~]?\d[\d,.]*(%|x\b| ?([mnµu]?s|min|[kMG]?B)\b)?")
CUT = re.compile(r" \| (?:sed -n|head)[^|]*$")
BAR = re.compile("[\u2580-\u259f]")


def run(
    command: str, folder: Path, binary: Path, given: str = ""
) -> subprocess.CompletedProcess[str]:
    """Runs in a folder that looks like the repository's root, so that no output lands there."""
    if not (folder / "build").exists():
        for name in ("docs", "examples", "pyfixtures", "src", "tests"):
            (folder / name).symlink_to(ROOT / name)
        (folder / "build").mkdir()
        (folder / "build" / "hotpickle").symlink_to(binary.resolve())
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env={**os.environ, "COLUMNS": "100", "PATH": f"{folder / 'build'}:{os.environ['PATH']}"},
        input=given,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=120,
    )


def wording(output: str) -> list[str]:
    """Without figures, and the bars, padding and line breaks that follow from them."""
    return FIGURE.sub("N", BAR.sub("", output)).split()


class Example(NamedTuple):
    command: str
    shown: str
    start: int  # of `shown` in the page
    varies: bool
    cut: str  # the end of a timed command that keeps only some lines; not part of `command`

    def agrees_with(self, output: str) -> bool:
        """Rows near a threshold come and go, so a timed program may print more than is shown."""
        if not self.varies:
            return output == self.shown
        printed = iter(wording(output))
        return all(word in printed for word in wording(self.shown))


def examples(text: str) -> Iterator[Example]:
    for block in BLOCK.finditer(text):
        varies = False
        for found in EXAMPLE.finditer(text, *block.span(1)):
            varies = varies or bool(TIMES_A_PROGRAM.search(found[1]))
            cut = "".join(CUT.findall(found[1])) if varies else ""
            yield Example(found[1].removesuffix(cut), found[2], found.start(2), varies, cut)


def refresh(page: Path, folder: Path) -> None:
    """Leaves an example alone while it agrees, so that timings do not change with every commit."""
    text, shift = page.read_text(encoding="utf-8"), 0
    binary = ROOT / "build" / "hotpickle"
    for example in examples(text):
        done = run(example.command, folder, binary)
        if done.returncode:
            sys.exit(f"{page}: `{example.command}` failed:\n{done.stderr}")
        if not example.agrees_with(done.stdout):
            print(f"{page.name}: renewed `{example.command}`")
            output = run(f"cat{example.cut}", folder, binary, done.stdout).stdout
            start = example.start + shift
            text = text[:start] + output + text[start + len(example.shown) :]
            shift += len(output) - len(example.shown)
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:] or PAGES):
        with tempfile.TemporaryDirectory() as scratch:
            refresh(page, Path(scratch))
