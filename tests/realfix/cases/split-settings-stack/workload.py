from pathlib import Path

from split_settings.tools import include

PARTS = [Path(f"part{n}.py").resolve() for n in range(200)]
for part in PARTS:
    part.write_text("DEBUG = False\n")


def load_settings(depth):
    # Django reaches its settings through a few dozen frames of imports.
    if depth:
        return load_settings(depth - 1)
    for part in PARTS:
        include(str(part))


def run():
    load_settings(40)
