import io
import zipfile

import zipp

NAMES = [f"data/set{n % 10}/file{n}.txt" for n in range(130)]
DATA = io.BytesIO()
with zipfile.ZipFile(DATA, "w") as archive:
    for name in NAMES:
        archive.writestr(name, "x")


def run():
    root = zipp.Path(zipfile.ZipFile(DATA))
    return [(root / name).exists() for name in NAMES]
