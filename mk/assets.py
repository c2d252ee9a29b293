"""Write the C file that defines a function of base/asset.h: assets.py FUNCTION OUT FILE..."""

import marshal
import sys
from pathlib import Path

BYTES_PER_LINE = 32


def array(index: int, data: bytes) -> str:
    data += b"\0"
    lines = (
        ",".join(map(str, data[start : start + BYTES_PER_LINE]))
        for start in range(0, len(data), BYTES_PER_LINE)
    )
    return f"static const unsigned char asset{index}[] = {{\n" + ",\n".join(lines) + "};\n"


def lookup(index: int, name: str) -> str:
    return (
        f'    if (strcmp(path, "{name}") == 0)\n'
        f"        return (struct hp_str){{(const char *)asset{index}, sizeof asset{index} - 1}};\n"
    )


def with_listings(files: dict[str, bytes]) -> dict[str, bytes]:
    listings: dict[str, bytes] = {}
    for name in files:
        folder, _, file = name.rpartition("/")
        if file.endswith(".py"):
            listings[f"{folder}/"] = listings.get(f"{folder}/", b"") + f"{file}\n".encode()
    return files | listings


def compiled(files: dict[str, bytes]) -> dict[str, bytes]:
    """This runs on the Python that is being embedded."""
    return {name: marshal.dumps(compile(files[name], name, "exec", optimize=0)) for name in files}


def main(function: str, out: str, *paths: str) -> None:
    files = {path.rpartition("src/")[2]: Path(path).read_bytes() for path in paths}
    assets = {"hp_asset": with_listings, "hp_bytecode": compiled}[function](files)
    Path(out).write_text(
        '#include "base/asset.h"\n'
        + "".join(array(*asset) for asset in enumerate(assets.values()))
        + f"struct hp_str {function}(const char *path) {{\n"
        + "".join(lookup(*asset) for asset in enumerate(assets))
        + '    return (struct hp_str){"", 0};\n}\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
