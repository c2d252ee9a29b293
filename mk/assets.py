"""Write the C file that defines hp_asset: assets.py OUT FILE..."""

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


def contents(files: tuple[str, ...]) -> dict[str, bytes]:
    """This runs on the Python that is being embedded, so scripts can be compiled now."""
    assets = {file.rpartition("src/")[2]: Path(file).read_bytes() for file in files}
    scripts = [name for name in assets if name.endswith(".py")]
    for name in scripts:
        folder, _, file = name.rpartition("/")
        assets[f"{folder}/"] = assets.get(f"{folder}/", b"") + f"{file}\n".encode()
    return assets | {
        f"{name}c": marshal.dumps(compile(assets[name], name, "exec", optimize=0))
        for name in scripts
    }


def main(out: str, *files: str) -> None:
    assets = contents(files)
    Path(out).write_text(
        '#include "base/asset.h"\n'
        + "".join(array(*asset) for asset in enumerate(assets.values()))
        + "struct hp_str hp_asset(const char *path) {\n"
        + "".join(lookup(*asset) for asset in enumerate(assets))
        + '    (void)path;\n    return (struct hp_str){"", 0};\n}\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
