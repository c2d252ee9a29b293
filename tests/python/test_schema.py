"""The shipped JSON Schema describes all that the commands print."""

import json
import pickle

import pytest
from command import PROGRAMS, RECORDINGS, ROOT, run

import hotpickle

jsonschema = pytest.importorskip("jsonschema")

BEFORE, AFTER = RECORDINGS / "dispatcher.prof", RECORDINGS / "dispatcher_fixed.prof"
MATCHED = [RECORDINGS / "cachejob.prof", RECORDINGS / "cachejob.perf.txt.gz"]
SOURCE = ["--source-root", PROGRAMS]


class Order:
    def __setstate__(self, state):
        vars(self).update(state)


def closed(node):
    """The shipped schema allows new fields. Here a field that it does not describe is an error."""
    if not isinstance(node, dict):
        return node
    copy = {key: closed(value) for key, value in node.items()}
    return {**copy, "unevaluatedProperties": False} if node.get("type") == "object" else copy


def validate(command, *arguments):
    output = json.loads(run(command, "--json", "--limit", "3", *arguments, status=None).stdout)
    jsonschema.Draft202012Validator(closed(hotpickle.schema(command))).validate(output)
    return output


def test_the_schema_is_valid_and_refuses_wrong_output():
    output = validate("report", BEFORE)
    output["profiles"][0]["categories"][0]["share"] = 1.5
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(output, hotpickle.schema("report"))
    with pytest.raises(ValueError, match="export"):
        hotpickle.schema("export")


@pytest.mark.parametrize("recording", sorted(RECORDINGS.iterdir()), ids=lambda path: path.name)
def test_the_report_of_every_recording(recording):
    assert validate("report", recording, *SOURCE)["profiles"]


def test_stacks_are_listed_where_they_were_recorded():
    traced, sampled = validate("report", "--stacks", *MATCHED)["profiles"]
    assert "stacks" not in traced
    assert sum(row["value"] for row in sampled["stacks"]) == pytest.approx(sampled["total"])
    used = {index for row in sampled["stacks"] for index in row["frames"]}
    assert used == set(range(len(sampled["frames"])))


def test_a_combined_report_and_its_views():
    assert validate("top", *MATCHED)["combined"]
    assert validate("explain", "unpickle", *MATCHED, *SOURCE)["paths"]
    assert validate("explain", "normalize_catalog", BEFORE)["callees"]


def test_diff_and_check():
    assert validate("diff", BEFORE, AFTER, "--normalize")["functions"]
    assert validate("diff", MATCHED[1], MATCHED[1])["unit"] == "seconds"
    budgets = ["--max", "deepcopy=1%", "--max", "total=+5%", "--max", "regex=9s"]
    assert not validate("check", *budgets, "--baseline", AFTER, BEFORE)["ok"]


def test_pickle_and_measure(tmp_path):
    orders = [Order() for _ in range(300)]
    for number, order in enumerate(orders):
        order.state = f"{number % 2} is a repeated string"
    (tmp_path / "orders.pkl").write_bytes(pickle.dumps(orders, 2))
    with hotpickle.profile(trace=True) as loading:
        pickle.loads((tmp_path / "orders.pkl").read_bytes())
    loading.save(tmp_path / "loading.prof")
    (anatomy,) = validate("pickle", tmp_path / "orders.pkl", tmp_path / "loading.prof")["pickles"]
    assert anatomy["findings"] and anatomy["links"]
    assert validate("pickle", ROOT / "tests" / "data" / "pickles" / "seeds")["stores"]
    (tmp_path / "plain.pkl").write_bytes(pickle.dumps([{"id": n} for n in range(300)]))
    assert validate("measure", "--trust", tmp_path / "plain.pkl")


def test_fix(tmp_path):
    slow = "def total(limit):\n    return sum(range(limit))\n[total(99_000) for _ in range(150)]\n"
    (tmp_path / "job.py").write_text(slow)
    assert validate("fix", "--", tmp_path / "job.py")["patches"]


def test_record(tmp_path):
    assert validate("record", "-o", tmp_path, "--", "-c", "import json")["profiles"]


def test_requests_and_sites():
    shop = ROOT / "tests/data/samples/shop.samples"
    assert validate("report", shop)["sites"]
    assert validate("diff", shop, shop)["requests"]
    assert validate("check", "--max", "queries=5", shop)["budgets"][0]["site"]
    missed = shop.with_name("missed.samples")
    assert validate("report", missed)["profiles"][0]["operations"]
    assert validate("check", "--max", "calls@cache=4", missed)["budgets"][0]["why"]
