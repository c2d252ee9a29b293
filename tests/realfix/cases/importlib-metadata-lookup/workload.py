import sys
from pathlib import Path

from importlib_metadata import distribution

NAMES = [f"package{n}" for n in range(300)]
for name in NAMES:
    Path(f"site/{name}").mkdir(parents=True)
    Path(f"site/{name}-1.0.dist-info").mkdir()
    Path(f"site/{name}-1.0.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
sys.path.append("site")


def run():
    return [distribution(NAMES[n % 300]).version for n in range(300)]
