"""Every command in a `console` block of the docs works, and prints what the page shows."""

import difflib
import re
import runpy
from pathlib import Path

import pytest
from command import BINARY, ROOT, named, profile
from refresh_docs import PAGES, examples, run

LINK = re.compile(r"\]\(([^):#]*)(?:#([^)]*))?\)")
WITH_EXAMPLES = [page for page in PAGES if any(examples(page.read_text()))]
ATTEMPTS = 3  # on a busy machine, a timed program's rows can change places


def first_difference(page, folder):
    """A command that is meant to fail shows its status, with `; echo $?`."""
    folder.mkdir()
    for example in examples(page.read_text()):
        done = run(example.command, folder, Path(BINARY))
        assert done.returncode == 0, f"{example.command}\n{done.stderr}"
        if not example.agrees_with(done.stdout):
            return example, done.stdout
    return None, ""


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_print_what_is_shown(page, tmp_path):
    for attempt in range(ATTEMPTS):
        example, output = first_difference(page, tmp_path / str(attempt))
        if not example:
            return
        if not example.varies:
            break
    changes = difflib.ndiff(example.shown.splitlines(), output.splitlines())
    remedy = f"If this is right, run: python3 mk/refresh_docs.py {page.relative_to(ROOT)}"
    pytest.fail("\n".join([example.command, *changes, remedy]), pytrace=False)


def test_only_the_figures_of_a_timed_program_may_differ():
    shown = "copy takes 9.5% (950 ms)  ██\n"
    page = f"```console\n$ hotpickle a.prof\n{shown}$ hotpickle record -- a.py\n{shown}```\n"
    fixed, timed = examples(page)
    slower = "copy takes 11.0%\n(1.10 s) ███▏\n"
    assert fixed.agrees_with(shown) and not fixed.agrees_with(slower)
    assert timed.agrees_with(slower) and not timed.agrees_with(slower.replace("takes", "costs"))


def leads_somewhere(page, path, anchor):
    target = page.parent / path if path else page
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    assert [link for link in LINK.findall(prose) if not leads_somewhere(page, *link)] == []


def test_the_middleware_writes_a_profile_for_each_request_of_its_share(tmp_path):
    profiled = runpy.run_path(str(ROOT / "docs/examples/profiled.py"))["profiled"]

    def shop(environ, start_response):
        return [environ["PATH_INFO"].encode()]

    for share in 0, 1, 1:
        assert profiled(shop, str(tmp_path), share)({"PATH_INFO": "/"}, None) == [b"/"]
    assert named(profile(tmp_path)["functions"], "shop")["calls"] == 2
