"""Two rules for every test: in CI a skip is a failure, and so is any report of a sanitizer."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

SANITIZER_REPORTS = Path(tempfile.mkdtemp(prefix="sanitizers-"))
SUPPRESSIONS = Path(__file__).resolve().parent / "data" / "sanitizer.supp"


def pytest_configure():
    """Reports go to files, since a test may expect a failure, or look at no status at all."""
    os.environ.setdefault("ASAN_OPTIONS", f"suppressions='{SUPPRESSIONS}'")
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        os.environ[name] = f"{os.environ.get(name, '')}:log_path={SANITIZER_REPORTS}/report"


def pytest_unconfigure():
    shutil.rmtree(SANITIZER_REPORTS)


def fail_on_sanitizer_reports(report):
    texts = []
    for path in SANITIZER_REPORTS.iterdir():
        texts.append(path.read_text(errors="replace"))
        path.unlink()
    if texts:
        report.outcome, report.longrepr = "failed", "\n".join(texts)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    fail_needless_skip(report)
    fail_on_sanitizer_reports(report)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    report = (yield).get_result()
    fail_needless_skip(report)
    fail_on_sanitizer_reports(report)


def fail_needless_skip(report):
    """The kernel may forbid perf. What a sanitizer rules out is tested in the ordinary build."""
    excuse = r"\bperf\b|sanitizer" if os.environ.get("HOTPICKLE_SANITIZED") else r"\bperf\b"
    if os.environ.get("HOTPICKLE_REQUIRE_TOOLS") and report.skipped:
        reason = str(report.longrepr[-1] if isinstance(report.longrepr, tuple) else report.longrepr)
        if not hasattr(report, "wasxfail") and not re.search(excuse, reason):
            report.outcome, report.longrepr = "failed", f"nothing may be skipped in CI: {reason}"
