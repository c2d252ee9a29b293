"""Write the C file that defines hp_builtin_rules: rules.py OUT FILE...

The files are read by the scripts that read a user's rules.
"""

from __future__ import annotations

import importlib.util
import sys
from pathlib import Path
from typing import Any

SCRIPTS = Path(__file__).resolve().parents[1] / "src" / "python" / "scripts"

# For each kind of section: the field of struct hp_rules that lists them, and their struct.
LISTS = {
    "rule": ("list", "hp_rule"),
    "category": ("traits", "hp_traits"),
    "advice": ("advice", "hp_advice_rule"),
    "hook": ("hooks", "hp_hook_rule"),
}


def load(script: str) -> Any:
    spec = importlib.util.spec_from_file_location(f"hotpickle_{script}", SCRIPTS / f"{script}.py")
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


values, _, syntax, settings = map(load, ("rule_values", "hook_syntax", "rule_syntax", "settings"))


def sections(path: Path) -> list[tuple[str, str, dict[str, str]]]:
    """Each one's kind, name and text by key."""
    return [section[1:] for section in settings.ini_sections(settings.decode(path.read_bytes()))]


def in_c(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f".{key} = {in_c(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"{{(const struct hp_pattern[]){{{', '.join(map(in_c, value))}}}, {len(value)}}}"
    if isinstance(value, str):
        letters = (
            chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}"
            for byte in value.encode()
        )
        return f'"{"".join(letters)}"'
    return str(value).lower()


def main(out: str, *files: str) -> None:
    rows: dict[str, list[str]] = {kind: [] for kind in LISTS}
    for file in files:
        where = file
        try:
            for kind, name, table in sections(Path(file)):
                where = f"{file}: {kind} {name}"
                rows[kind].append(f"    {in_c(syntax.fields_of(kind, name, table))},\n")
        except (ValueError, values.Mistake, settings.Misplaced) as mistake:
            sys.exit(f"{where}: {mistake.args[-1]}")
    text = '#include "rules/rules.h"\n'
    for kind, (field, struct) in LISTS.items():
        text += f"static struct {struct} {field}[] = {{\n{''.join(rows[kind])}}};\n"
    lists = (f".{field} = {{{field}, HP_COUNT({field}), 0}}" for field, _ in LISTS.values())
    text += f"const struct hp_rules hp_builtin_rules = {{{', '.join(lists)}}};\n"
    Path(out).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
