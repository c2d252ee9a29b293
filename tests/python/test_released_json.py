"""Every field of the released JSON is still there, with its type.

tests/data/released/schema1.json is the schema as it was released, without its prose and its lists
of names, which may grow. It is never regenerated.
"""

import json
import pickle

import pytest
from command import PROGRAMS, RECORDINGS, ROOT, run

jsonschema = pytest.importorskip("jsonschema")

RELEASED = json.loads((ROOT / "tests/data/released/schema1.json").read_text())
BEFORE, AFTER = RECORDINGS / "dispatcher.prof", RECORDINGS / "dispatcher_fixed.prof"
MATCHED = [RECORDINGS / "cachejob.prof", RECORDINGS / "cachejob.perf.txt.gz"]
PICKLES = ROOT / "tests" / "data" / "pickles"


def fields_of(schema):
    """Each field, known by the identity of its description."""
    if isinstance(schema, dict):
        yield from ((id(inner), name) for name, inner in schema.get("properties", {}).items())
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else []:
        yield from fields_of(inner)


def test_each_field_is_printed_with_its_type(tmp_path):
    unseen = dict(fields_of(RELEASED))
    base = jsonschema.Draft202012Validator

    def properties(validator, described, instance, schema):
        for name in described.keys() & instance if isinstance(instance, dict) else ():
            unseen.pop(id(described[name]), None)
        return base.VALIDATORS["properties"](validator, described, instance, schema)

    validator = jsonschema.validators.extend(base, {"properties": properties})
    (tmp_path / "plain.pkl").write_bytes(pickle.dumps([{"id": n} for n in range(50)]))
    for definition, *arguments in [
        ("report", "report", BEFORE, "--source-root", PROGRAMS),
        ("report", "report", RECORDINGS / "podwatch.prof"),
        ("report", "top", *MATCHED),
        ("explain", "explain", "unpickle", *MATCHED, "--source-root", PROGRAMS),
        ("explain", "explain", "normalize_catalog", BEFORE),
        ("diff", "diff", BEFORE, AFTER),
        ("diff", "diff", MATCHED[1], MATCHED[1]),
        ("check", "check", "--max=deepcopy=1%", "--max=total=+5%", "--baseline", AFTER, BEFORE),
        ("pickle", "pickle", PICKLES / "orders.pkl", PICKLES / "orders.prof"),
        ("measure", "measure", "--trust", tmp_path / "plain.pkl"),
    ]:
        output = json.loads(run(*arguments, "--json", "--limit=3", status=None).stdout)
        validator({**RELEASED, "$ref": f"#/$defs/{definition}"}).validate(output)
    assert sorted(unseen.values()) == []
