"""The Python package gives what the command gives."""

import copy
import cProfile
import gc
import html.parser
import os
import pickle
import pstats
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from command import RECORDINGS, run, run_json

import hotpickle

BEFORE, AFTER = RECORDINGS / "dispatcher.prof", RECORDINGS / "dispatcher_fixed.prof"


def copy_rows():
    return copy.deepcopy([{"id": number, "tags": ["a", "b"]} for number in range(2000)])


def test_a_report_has_the_commands_json_text_and_typed_rows(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")  # readline may have set it, unknown to os.environ
    report = hotpickle.report(BEFORE, limit=0)
    assert report.data == run_json(BEFORE)
    assert repr(report) == run(BEFORE, "--limit", "0").stdout.rstrip("\n")
    assert report.categories[0] is report.category("deepcopy")
    assert report.category("deepcopy").blame[0].name == "normalize_catalog"
    assert report.category("no such thing") is None
    assert report.findings[0].name == "normalize_catalog" and "normalize_catalog" in report.verdict
    assert report.findings[0].your_code.name == "endpoint"


def test_keywords_become_options():
    top = hotpickle.top(BEFORE, sort="calls", ignore=["_keep_alive", "len"], skip_bad=False)
    flags = ["--sort", "calls", "--ignore", "_keep_alive", "--ignore", "len"]
    assert top.data == run_json("top", BEFORE, *flags)


def test_tables_come_as_data_frames():
    pytest.importorskip("pandas")
    top = hotpickle.top(BEFORE)
    assert top.to_pandas()["self"].sum() == pytest.approx(top.profiles[0].total)
    assert hotpickle.report(BEFORE).to_pandas().loc[0, "name"] == "deepcopy"
    assert hotpickle.diff(BEFORE, AFTER).to_pandas().set_index("name").delta["deepcopy"] < 0
    anatomy = hotpickle.inspect_pickle([1.5, "x"], limit=0)
    assert anatomy.to_pandas().self_bytes.sum() == anatomy.pickles[0].bytes
    with pytest.raises(ValueError, match="functions"):
        top.to_pandas("nothing")


def test_the_package_imports_nothing_optional():
    check = "import hotpickle.distributed, sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert not {"pandas", "IPython", "dask", "distributed"} & set(modules)


def test_a_profiler_its_stats_and_a_run_are_inputs(tmp_path):
    profiler = cProfile.Profile()
    profiler.runcall(copy_rows)
    with hotpickle.profile() as recorded:
        copy_rows()
    recorded.save(tmp_path / "saved.prof")
    for source in (profiler, pstats.Stats(profiler), recorded, tmp_path / "saved.prof"):
        assert hotpickle.report(source).category("deepcopy").blame[0].name == "copy_rows"
    package = os.path.dirname(hotpickle.__file__) + os.sep
    assert not any((row.file or "").startswith(package) for row in recorded.top().functions)


def test_cprofile_sees_one_deepcopy_after_a_run():
    with hotpickle.profile():
        copy.deepcopy([[1]])
    profiler = cProfile.Profile()
    profiler.runcall(copy.deepcopy, [[1]])
    entries = [e for e in profiler.getstats() if getattr(e.code, "co_name", "") == "deepcopy"]
    assert len(entries) == 1 and entries[0].reccallcount > 0


def test_a_run_survives_an_exception_but_cannot_be_read_early():
    with pytest.raises(RuntimeError, match="not finished"), hotpickle.profile() as recorded:
        copy_rows()
        recorded.report()
    assert recorded.report().category("deepcopy")


def test_reports_can_be_compared_and_exported(tmp_path):
    twice = hotpickle.report(BEFORE, shutil.copy(BEFORE, tmp_path))
    change = hotpickle.diff(twice, hotpickle.report(BEFORE))
    assert (change.unit, change.before) == ("seconds", pytest.approx(2 * change.after))
    assert change.categories[0].delta < 0
    twice.export("pstats", tmp_path / "merged")
    assert pstats.Stats(str(tmp_path / "merged")).total_tt == pytest.approx(change.before)


def test_explain_gives_the_commands_answer():
    assert "normalize_catalog" in repr(hotpickle.explain("deepcopy", BEFORE))


def test_a_pickle_is_a_path_bytes_or_a_live_object(tmp_path):
    value = {"rows": list(range(500))}
    data = pickle.dumps(value, 2)
    (tmp_path / "a.pkl").write_bytes(data)
    for subject in (str(tmp_path / "a.pkl"), tmp_path / "a.pkl", data, bytearray(data), value):
        (found,) = hotpickle.inspect_pickle(subject, protocol=2).pickles
        assert (found.bytes, found.protocol) == (len(data), 2)


def test_failures_carry_the_message_and_status():
    with pytest.raises(hotpickle.HotpickleError, match=r"^absent\.prof: No such file") as caught:
        hotpickle.report("absent.prof")
    assert pickle.loads(pickle.dumps(caught.value)).status == 3
    with pytest.raises(hotpickle.HotpickleError, match="--no-such") as caught:
        hotpickle.report(BEFORE, no_such=1)
    assert caught.value.status == 2
    with pytest.raises(TypeError, match="not int"):
        hotpickle.report(3)


def test_warnings_become_python_warnings_at_the_callers_line():
    with pytest.warns(hotpickle.HotpickleWarning, match=r"^skipped-file: .*absent") as caught:
        hotpickle.report(BEFORE, "absent.prof", skip_bad=True)
    assert (__file__, "skipped-file") in {(one.filename, one.message.id) for one in caught}


def test_odd_names_reach_the_command_as_they_are(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("--json", "top", "a b; $HOME 'é'*"):
        shutil.copy(BEFORE, name)
        assert hotpickle.report(name).data["inputs"][0]["path"] == name


def test_a_result_follows_its_directory_but_never_shows_a_changed_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(BEFORE, "run.prof")
    moved, stale = hotpickle.report("run.prof"), hotpickle.report("run.prof")
    monkeypatch.chdir("/")
    assert "deepcopy" in repr(moved)
    shutil.copy(AFTER, tmp_path / "run.prof")
    assert "has changed" in repr(stale) and stale._repr_html_() is None


def test_temporary_files_go_with_their_result():
    result = hotpickle.inspect_pickle([1])
    path = Path(result.pickles[0].path)
    assert path.exists()
    del result
    gc.collect()
    assert not path.parent.exists()


def test_the_notebook_view_is_plain_html_and_the_page_in_a_sandboxed_frame():
    frames, words, report = [], [], hotpickle.report(BEFORE)
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, pairs: tag == "iframe" and frames.append(dict(pairs))
    parser.handle_data = words.append
    parser.feed(report._repr_html_())
    (frame,) = frames
    assert "allow-same-origin" not in frame["sandbox"]
    assert frame["srcdoc"] == run(BEFORE, "--format", "html").stdout != ""
    assert report.verdict.replace("`", "") in "".join(words)


def test_no_view_shows_a_temporary_path():
    with hotpickle.profile() as recorded:
        copy_rows()
    for result in (recorded.report(), hotpickle.inspect_pickle([1], recorded)):
        assert tempfile.gettempdir() + "/hotpickle-" not in repr(result) + result._repr_html_()
    assert "<title>test_no_view_shows_a_temporary_path()" in recorded.report().render("html")


@pytest.mark.filterwarnings("ignore:skipped-file")
def test_a_report_that_skipped_a_file_can_be_exported_and_compared(tmp_path):
    (directory := tmp_path / "profiles").mkdir()
    shutil.copy(BEFORE, directory)
    (directory / "cut.prof").write_bytes(BEFORE.read_bytes()[:100])
    report = hotpickle.report(directory, skip_bad=True)
    report.export("pstats", tmp_path / "merged")
    total = pytest.approx(report.profiles[0].total)
    assert pstats.Stats(str(tmp_path / "merged")).total_tt == total
    assert hotpickle.diff(report, AFTER).before == total


def test_an_interrupt_stops_the_command(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    caller = subprocess.Popen(
        [sys.executable, "-c", "import hotpickle; hotpickle.report('pipe')"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open(tmp_path / "pipe", "wb", buffering=0) as pipe:  # opens once the command reads it
        while ") S " not in Path(f"/proc/{caller.pid}/stat").read_text():  # not yet waiting for it
            time.sleep(0.01)
        caller.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in caller.communicate(timeout=60)[1]
        with pytest.raises(BrokenPipeError):
            pipe.write(b"x")


def test_python_m_is_the_command():
    done = subprocess.run([sys.executable, "-m", "hotpickle", "absent"], capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (3, run("absent", status=3).stderr)
