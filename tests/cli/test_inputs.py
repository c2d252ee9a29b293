"""Any format is found by its content, through any compression and encoding."""

import bz2
import codecs
import gzip
import json
import lzma
import os
import re
import subprocess
import tarfile
import zlib

import pytest
from command import BINARY, RECORDINGS, profile, run, run_json, warning_ids
from stacks import DATA, refusal

# A fixture is named after its format.
FIXTURES = [path for path in sorted(DATA.iterdir()) if len(path.suffixes) == 1]
FOLDED = (DATA / "folded.txt").read_bytes()


def zstd_frame(blocks):
    """Each block is bytes to store, or a byte and how often to repeat it."""
    frame = b"\x28\xb5\x2f\xfd\x00\x50"
    for number, block in enumerate(blocks, 1):
        data, size, kind = (block, len(block), 0) if isinstance(block, bytes) else (*block, 2)
        frame += (size << 3 | kind | (number == len(blocks))).to_bytes(3, "little") + data
    return frame


def lz4_frame(data):
    size = (len(data) | 1 << 31).to_bytes(4, "little")
    return b"\x04\x22\x4d\x18\x60\x40\x82" + size + data + bytes(4)


CODECS = {
    "gzip": gzip.compress,
    "zlib": lambda data: zlib.compress(data, 3),
    "joblib": lambda data: b"ZF" + hex(len(data)).ljust(19).encode() + zlib.compress(data),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "lzma": lambda data: lzma.compress(data, lzma.FORMAT_ALONE),
    "zstd": lambda data: zstd_frame([data]),
    "lz4": lz4_frame,
}

SAVED_AS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "fenced": lambda text: f"```text\n{text}```\n".encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "all at once": lambda text: gzip.compress(text.replace("\n", "\r\n").encode("utf-16")),
}


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_a_format_gives_one_answer_however_it_was_saved(path):
    clean = run_json(path)
    assert clean["inputs"][0]["format"] == path.stem
    for name, save in SAVED_AS.items():
        saved = run_json("-", input=save(path.read_text()))
        assert saved["profiles"] == clean["profiles"], name
        assert warning_ids(saved) == warning_ids(clean), name


@pytest.mark.parametrize("codec", CODECS)
def test_compressed_text_and_binary_data_read_like_plain(codec):
    for data in (FOLDED, (RECORDINGS / "blame.prof").read_bytes()):
        assert profile("-", input=CODECS[codec](data)) == profile("-", input=data)


@pytest.mark.parametrize("suffix", ["zst", "lz4"])
def test_output_of_the_real_compressors_is_read(suffix):
    assert profile(DATA / f"folded.txt.{suffix}") == profile(DATA / "folded.txt")


@pytest.mark.parametrize("codec", CODECS)
def test_joined_members_are_all_read(codec):
    assert profile("-", input=CODECS[codec](FOLDED) * 3 + bytes(512))["total"] == 6000


@pytest.mark.parametrize("codec", CODECS)
def test_a_cut_or_extended_stream_is_refused(codec):
    data = CODECS[codec](FOLDED)
    assert "ends early" in refusal(data[:-3])
    assert "follows its end" in refusal(data + b"more")


def test_a_failed_checksum_is_refused():
    data = bytearray(gzip.compress(FOLDED))
    data[-6] ^= 1
    assert "gzip" in refusal(data)


def test_characters_and_line_endings_survive_buffer_boundaries():
    text = "a;\U0001f952é 1\r\n" * 100_003
    result = profile("-", input=text.encode("utf-16"))
    assert result["total"] == 100_003
    assert {row["name"] for row in result["functions"]} == {"a", "\U0001f952é"}


def test_a_bomb_is_refused():
    bomb = zstd_frame([FOLDED, *[(b"\n", 1 << 17)] * 80_000])
    assert "--raise-limit decompressed" in refusal(bomb)


def test_only_what_is_held_in_memory_must_fit_the_limit():
    limit = ("--raise-limit", "decompressed=1M")
    lines = "".join(f"main;f{n % 997} 1\n" for n in range(200_000)).encode()
    assert profile("-", *limit, input=gzip.compress(lines, 1))["total"] == 200_000
    svg = (DATA / "svg.svg").read_bytes() + b"<!--" + lines + b"-->"
    assert "--raise-limit decompressed" in refusal(gzip.compress(svg, 1), *limit)


FOREIGN = [
    (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "git lfs install"),
    (b'[{"pid": 7, "thread_id": 9, "owns_gil": true, "frames": []}]', "py-spy record"),
    (b"<!doctype html>\n<head><title>Tachyon Profiler - Flamegraph Report", "--collapsed"),
    (b"# Baseline  Delta Abs  Shared Object  Symbol\n 9.1%  +1.0%  libc.so.6  [.] free\n", "diff"),
    (b"MOJ\x03\x01austin\x004.0.0\x00", "mojo2austin"),
    (b"HCAT\x01\x00\x00\x00" + bytes(56), "replay --collapsed"),
    (lz4_frame(b"memray\x00\x0b\x00\x00\x00"), "memray"),
    (b'{"meta":{"interval":1.2,"startTime":9.1},"threads":[]}', "Gecko"),
    (b'{"type":"meta","v":0,"run_id":"8c","sample_interval_usec":1000}\n', "jsonl"),
    (b"PK\x05\x06" + bytes(18), "unzip"),
    (b"\x7fELF\x02\x01\x01" + bytes(57), "perf record"),
    (b"import copy\n\nLIMIT = 5\n", "hotpickle record"),
    ("a;b 1\n".encode("utf-32"), "iconv"),
]


@pytest.mark.parametrize(("data", "advice"), FOREIGN, ids=[advice for _, advice in FOREIGN])
def test_an_unsupported_file_is_named_with_a_way_forward(data, advice):
    assert advice in refusal(data)


@pytest.mark.parametrize("kind", ["tar", "utf-32", "source"])
def test_a_remedy_works_as_it_is_written(kind, tmp_path):
    (tmp_path / "FILE").write_bytes(FOLDED.decode().encode("utf-32"))
    if kind == "source":
        (tmp_path / "FILE").write_text("import copy\n\ncopy.deepcopy([[]] * 99)\n")
    if kind == "tar":
        with tarfile.open(tmp_path / "FILE", "w") as archive:
            archive.add(DATA / "folded.txt", "stacks")
    (remedy,) = re.findall("`(.*?)`", run("FILE", cwd=tmp_path, status=3).stderr)
    environment = {**os.environ, "PATH": f"{os.path.dirname(BINARY)}:{os.environ['PATH']}"}
    subprocess.run(remedy, shell=True, cwd=tmp_path, env=environment, check=True)
    assert kind == "utf-32" or profile(tmp_path / "DIR")["total"] > 0


def test_a_lone_frame_in_brackets_is_a_stack():
    assert profile("-", input=b"a;b 1\n[not listed] 2\n[my app] (my app) 4\n")["total"] == 7


def test_samples_without_a_frame_have_a_row():
    stacks = b"main (a.py:1);work (a.py:2) 3\n 4\nthread (7) 1\n"
    assert profile("-", input=stacks)["no_frame"] == 5
    assert re.search(r"62\.5% .*\(no frame\)", run("top", "-", input=stacks).stdout)


def test_only_formats_that_are_read_can_be_named():
    listed = run("--input-format", "unsupported", "-", status=2).stderr.partition(", not")[0]
    assert "|folded" in listed and "unsupported" not in listed + run("manual", "bash").stdout


def test_a_report_is_not_mistaken_for_a_profile():
    assert "own JSON report" in refusal(json.dumps(run_json(DATA / "speedscope.json")))


@pytest.mark.parametrize(
    "prose", ["Chapter 1\n", "It was slow; see page 12\nWe tried version 3\n", "total 48\n"]
)
def test_prose_that_ends_in_a_number_is_not_a_profile(prose):
    assert "any known format" in refusal(prose)


def test_one_bad_file_stops_a_directory_unless_skipped(tmp_path):
    (tmp_path / "good").write_bytes(FOLDED)
    (tmp_path / "pointer").write_bytes(FOREIGN[0][0])
    assert "pointer: byte 0: this is a Git LFS" in run(tmp_path, status=3).stderr
    result = run_json(tmp_path, "--skip-bad")
    assert result["profiles"][0]["total"] == 2000
    assert "skipped-file" in warning_ids(result)


@pytest.mark.parametrize("form", ["folded", "svg", "speedscope"])
def test_exported_estimates_are_still_estimates_when_read_back(form, tmp_path):
    source, exported = RECORDINGS / "blame.prof", tmp_path / "exported"
    run("export", "--to", form, "-o", exported, source)
    before, after = (profile(path)["categories"][0] for path in (source, exported))
    assert after["name"] == before["name"]
    assert after["share"] == pytest.approx(before["share"], abs=0.01)
    assert after["certainty"] == "estimate"


@pytest.mark.parametrize(
    ("target", "words"), [("../.git/annex/objects/Kx/a", "git annex get"), ("gone", "link to gone")]
)
def test_a_link_to_nothing_is_called_that(target, words, tmp_path):
    (tmp_path / "api.prof").symlink_to(target)
    for path in tmp_path, tmp_path / "api.prof":
        error = run(path, status=3).stderr
        assert "api.prof: this is" in error and words in error
