"""Defaults and rules from files."""

import pytest
from command import PROGRAMS, RECORDINGS, named, profile, run

BLAME = RECORDINGS / "blame.prof"
TOML_TRIAL = run(BLAME, "--config", "/dev/stdin", input=b"[tool.hotpickle]", status=None)
needs_toml = pytest.mark.skipif("needs tomli" in TOML_TRIAL.stderr, reason=TOML_TRIAL.stderr)

INI_RULE = """\
[hotpickle.rule.arithmetic]
function = crunch
    unknown_*
file = app/blame.py
advice = Use the formula,
    100% exact.
"""
TOML_RULE = """\
[tool.hotpickle.rule.arithmetic]
function = ["crunch", "unknown_*"]
file = "app/blame.py"
advice = "Use the formula, 100% exact."
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "src").mkdir()
    return tmp_path


def is_json(*arguments, cwd):
    return run(BLAME, *arguments, cwd=cwd).stdout.startswith("{")


def category_names(result):
    return {category["name"] for category in result["categories"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [("setup.cfg", INI_RULE), pytest.param("pyproject.toml", TOML_RULE, marks=needs_toml)],
)
def test_a_rule_adds_a_category_with_its_advice(project, name, text):
    (project / name).write_text(text)
    for result in (
        profile(BLAME, cwd=project / "src"),
        profile(BLAME, "--no-config", "--rules", project / name),
    ):
        category = named(result["categories"], "arithmetic")
        assert category["value"] == named(result["functions"], "crunch")["total"]
        assert [row["text"] for row in category["advice"]] == ["Use the formula, 100% exact."]


def test_a_rule_can_add_a_part_to_a_built_in_category(project):
    rule = "[hotpickle.rule.mine]\ncategory = serialize\npart = sums\nfunction = builtins.sum\n"
    (project / "setup.cfg").write_text(rule)
    category = named(profile(BLAME, cwd=project)["categories"], "serialize")
    assert [part["name"] for part in category["parts"]] == ["sums"]


def test_a_user_can_describe_a_category_and_advise_on_evidence(project):
    (project / "setup.cfg").write_text(
        "[hotpickle.rule.sums]\nmatch = app/blame.py:crunch\n"
        "[hotpickle.category.sums]\nactivity = adding up\ncolor = #123456\n"
        "[hotpickle.advice.formula]\ncategory = sums\nsigns = builtins.sum\n"
        "text = Use the formula.\navoid = if it overflows\n"
        "[hotpickle.advice.never]\ncategory = sums\nsigns = builtins.max\ntext = No.\n"
    )
    (advice,) = named(profile(BLAME, cwd=project)["categories"], "sums")["advice"]
    assert (advice["id"], advice["unsafe"]) == ("formula", "if it overflows")
    assert "#123456" in run("export", "--to", "svg", "-o", "-", BLAME, cwd=project).stdout


def test_a_rule_can_match_a_shared_object(project):
    (project / "setup.cfg").write_text("[hotpickle.rule.profiler]\nmodule = _lsprof*\n")
    result = profile(RECORDINGS / "cachejob.perf-report.txt", cwd=project)
    assert "profiler" in category_names(result)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.cfg", "[other]\nx = 1\nx = 2\nnonsense\n[hotpickle]\nformat = json\n"),
        ("setup.cfg", "\ufeff[hotpickle]\r\nformat = json\r\nskip_bad = True\r\n"),
        pytest.param(
            "pyproject.toml",
            '[tool.hotpickle]\nformat = "json"\nlimit = 3\nskip-bad = true\n',
            marks=needs_toml,
        ),
    ],
)
def test_the_nearest_file_gives_defaults_and_flags_win(project, name, text):
    (project / name).write_bytes(text.encode())
    assert is_json(cwd=project / "src")
    assert not is_json("--format", "text", cwd=project)
    assert not is_json("--no-config", cwd=project)


def test_the_search_passes_other_files_and_ends_with_the_repository(project):
    (project / "setup.cfg").write_text("[hotpickle]\nformat = json\n")
    (project / "src" / "pyproject.toml").write_text("not even TOML, and not ours")
    assert is_json(cwd=project / "src")
    (project / "src" / ".git").mkdir()
    assert not is_json(cwd=project / "src")
    assert is_json("--config", "../setup.cfg", cwd=project / "src")


def test_paths_start_from_the_file(project):
    (project / "code").symlink_to(PROGRAMS)
    (project / "more.cfg").write_text(INI_RULE)
    (project / "setup.cfg").write_text("[hotpickle]\nrules = more.cfg\nsource-root = /srv/app=code")
    result = profile(BLAME, cwd=project / "src")
    assert "arithmetic" in category_names(result)
    assert named(result["categories"], "deepcopy")["blame"][0]["site"]["path"] == "../code/blame.py"


def test_budgets_can_be_kept_and_can_name_a_users_category(project):
    budgets = "[hotpickle]\nmax =\n    deepcopy=99%\n    arithmetic=1%\n"
    (project / "setup.cfg").write_text(budgets + INI_RULE)
    assert "arithmetic" in run("check", BLAME, cwd=project, status=1).stdout


def test_settings_in_two_files_of_one_directory_are_refused(project):
    (project / "setup.cfg").write_text("[hotpickle]\n")
    (project / "pyproject.toml").write_text("[hotpickle]\n")
    assert "keep them in one file" in run(BLAME, cwd=project, status=2).stderr


RULE = "[hotpickle.rule.a]\n"
TOML = "[tool.hotpickle]\n"
MISTAKES = [
    ("[hotpickle]\n\nlimt = 3", 2, 3, "there is no option 'limt'"),
    ("[hotpickle]\nlimit = many", 2, 2, "takes a whole number"),
    ("[hotpickle]\nlimit = 1\n  2", 2, 2, "takes one value"),
    ("[hotpickle]\nmax = deepcopy", 2, 2, "--max"),
    ("[hotpickle]\ntrust = true", 2, 2, "only on the command line"),
    ("[hotpickle]\n[hotpickle.rules.a]", 2, 2, "[hotpickle.rule.NAME]"),
    ("[hotpickle]\nlimit", 3, 2, "expected 'key = value'"),
    ("[hotpickle]\nlimit = 1\nlimit = 2", 3, 3, "set twice"),
    ("[hotpickle]\napp = \udcff", 3, 2, "not UTF-8"),
    ("[hotpickle]\napp = \0", 3, 2, "NUL"),
    ("\n[hotpickle", 3, 2, "no closing ]"),
    (RULE + "advice = none", 2, 1, "needs a function, a file or a module"),
    (RULE + "file = a.py\nmodule = a.so", 2, 1, "write two rules"),
    (RULE + "function = f\nfuntion = g", 2, 3, "not 'funtion'"),
    (RULE + "function = ^load$", 2, 2, "only * and | are special"),
    (RULE + "function =", 2, 2, "is empty"),
    (RULE + "function = f\ncategory = a=b", 2, 3, "is not a name"),
    (RULE + "function = f\n[hotpickle.rule.total]\nfunction = g", 2, 3, "meaning in budgets"),
    (RULE + "match = shop/a.py", 2, 2, "names no function"),
    (RULE + "match = f, striped", 2, 2, "comes 'in OBJECT'"),
    (RULE + "match = f\nwhen = raining", 2, 3, "no test 'raining'"),
    ("[hotpickle.category.a]\ncolor = red", 2, 2, "not a colour"),
    ("[hotpickle.category.a]\nidle = yes", 2, 2, "not true or false"),
    ("[hotpickle.advice.a]\ncategory = gc", 2, 1, "needs a category, and a text"),
    ("[hotpickle.advice.a]\ncategory = gc\ntext = T\nwhen = not so", 2, 4, "no test 'not so'"),
    pytest.param(TOML + "limit = \n", 3, 2, "not valid TOML", marks=needs_toml),
    pytest.param(TOML + "\nlimit = 1.5", 2, 3, "a whole number", marks=needs_toml),
    pytest.param(TOML + "[[tool.hotpickle.rule]]", 2, 2, "rule.NAME", marks=needs_toml),
    pytest.param(TOML + '\nrule.a = {name = "f"}', 2, 3, "not 'name'", marks=needs_toml),
]


@pytest.mark.parametrize(("text", "status", "line", "cause"), MISTAKES)
def test_a_mistake_gets_its_file_line_and_cause(tmp_path, text, status, line, cause):
    (tmp_path / "mine").write_bytes(text.encode(errors="surrogateescape"))
    (message,) = run(BLAME, "--config", "mine", cwd=tmp_path, status=status).stderr.splitlines()
    assert f"mine: line {line}: " in message
    assert cause in message


def test_a_file_of_rules_must_exist_and_hold_only_rules(tmp_path):
    path = tmp_path / "rules.cfg"
    assert "No such file" in run(BLAME, "--rules", path, status=3).stderr
    assert "Is a directory" in run(BLAME, "--rules", tmp_path, status=3).stderr
    path.write_text("[rules]\n")
    assert "[hotpickle.rule.NAME]" in run(BLAME, "--rules", path, status=2).stderr
    path.write_text("[hotpickle]\nlimit = 3\n")
    assert "line 2: 'limit' is not part of a rule" in run(BLAME, "--rules", path, status=2).stderr
