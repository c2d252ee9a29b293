"""Merging on a cluster gives the single machine's answer."""

import shutil

import pytest
from command import RECORDINGS, ROOT, warning_ids

import hotpickle
from hotpickle.distributed import merge

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings("ignore::hotpickle.HotpickleWarning")

RECORDED = ["dispatcher.prof", "podwatch.prof", "stdmix_py39.prof", "stdmix_py313.prof"]
SAMPLED = ["dispatcher.folded.gz", "cachejob.perf.txt.gz"]


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=3, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def fleet(tmp_path):
    for host in ("a", "b"):
        (tmp_path / host).mkdir()
        for name in RECORDED + SAMPLED:
            shutil.copy(RECORDINGS / name, tmp_path / host)
    (tmp_path / ".hidden").write_text("not a profile")
    (tmp_path / "latest").symlink_to(tmp_path / "a" / RECORDED[0])
    return tmp_path


def assert_same(merged, alone):
    assert merged.data["profiles"] == alone.data["profiles"]
    assert warning_ids(merged.data) == warning_ids(alone.data)


@pytest.mark.parametrize("fan_in", [2, 8])
def test_a_tree_of_merges_equals_one_merge(client, fleet, fan_in):
    with distributed.get_task_stream(client) as stream:
        merged = merge([fleet], client, fan_in=fan_in, limit=0)
    assert_same(merged, hotpickle.report(fleet, limit=0))
    assert len({task["worker"] for task in stream.data}) == 2


def test_requests_and_sites_survive_the_merge(client, tmp_path):
    for host in "abc":
        shutil.copy(ROOT / "tests/data/samples/shop.samples", tmp_path / host)
    merged, alone = merge([tmp_path], client, fan_in=2), hotpickle.report(tmp_path)
    assert_same(merged, alone)
    assert merged.data["sites"] == alone.data["sites"]
    assert [row["count"] for row in merged.data["profiles"][0]["requests"]] == [6, 15]


def test_files_on_a_workers_own_disk_are_read_there(client, fleet):
    first, second = client.nthreads()
    with distributed.get_task_stream(client) as stream:
        merge({second: [fleet / "a"]}, client)
    assert {task["worker"] for task in stream.data if "read" in task["key"]} == {second}
    merged = merge({first: [fleet / "a"], second: [fleet / "b"]}, client, focus="deepcopy")
    assert_same(merged, hotpickle.report(fleet, focus="deepcopy"))


def test_a_bad_file_is_named_or_skipped_even_when_it_is_a_whole_batch(client, fleet):
    (fleet / "cut.prof").write_bytes((RECORDINGS / RECORDED[0]).read_bytes()[:500])
    paths = [fleet / "cut.prof", fleet / "a" / RECORDED[0]]
    with pytest.raises(hotpickle.HotpickleError, match=r"cut\.prof") as caught:
        merge(paths, client)
    assert caught.value.status == 3
    assert_same(merge(paths, client, skip_bad=True), hotpickle.report(*paths, skip_bad=True))
    with pytest.raises(hotpickle.HotpickleError, match=r"cut\.prof"):
        merge(paths[:1], client, skip_bad=True)


def test_nothing_to_merge_is_an_error(client, tmp_path):
    for paths, cause in (([], "no paths"), ([tmp_path], "empty")):
        with pytest.raises(hotpickle.HotpickleError, match=cause):
            merge(paths, client)
