"""Every built-in hook has an example in tests/data/hooks, which goes wrong without it.

An example is a program. Its comments say exactly what a recording of it has:

    # needs: flask httpx                     for its environment, which has their newest releases
    # oldest: flask==2.3.3 httpx             instead of those on the oldest Python; may be repeated
    # up to: 3.14                            the newest Python that its libraries have wheels for
    # server: postgresql                     is running at the port in $PORT
    # run: -m pytest                         what comes before its path
    # newest only                            it is not tried on the oldest Python too
    run(SQL)  # => query 3 in GET /a; pickle 1 of 14 bytes; unpickle 2 of unknown size
    await x   # => await                     the line is seen waiting; or `blocking`, for a finding
    # => 2 requests GET /a
    close()   # signals, which vary          its calls are not compared
"""

import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from command import ROOT, SANITIZED, named, run, run_json
from database_servers import port_of
from interpreters import NEWEST, OLDEST, RUNNING, VERSIONS, environment, python_of
from recordings import in_scratch, record, sample, site, write
from rule_files import sections

__all__ = ["in_scratch", "port_of"]

EXAMPLES = ROOT / "tests/data/hooks"
HOOKS = sections("hook")


def header(example, key):
    found = re.findall(rf"(?m)^# {key}(?::|$)(.*)", (EXAMPLES / f"{example}.py").read_text())
    return " ".join(found).split() if found else None


def versions_for(example):
    """Up to 3.11 functions are watched in another way, and the libraries' releases are older."""
    if header(example, "newest only") is not None:
        return [NEWEST]
    if header(example, "oldest"):
        newest = header(example, "up to") or [NEWEST]
        return newest if SANITIZED else [OLDEST, *newest]
    few = [RUNNING, NEWEST] if SANITIZED else [OLDEST, RUNNING, NEWEST]
    return list(dict.fromkeys(few if header(example, "needs") or SANITIZED else VERSIONS))


def expected(path):
    facts = Counter()
    for line, text in enumerate(path.read_text().splitlines(), 1):
        for claim in filter(None, text.partition("# => ")[2].split("; ")):
            if found := re.fullmatch(r"(\d+) requests? (.*)", claim):
                facts["request", found[2]] += int(found[1])
            elif found := re.fullmatch(
                r"(\S+) (\d+)(?: of (\d+|unknown) \w+)?(?: in (.*))?", claim
            ):
                facts[found[1], line, found[4]] += int(found[2])
                if found[3]:
                    facts["bytes", found[1], line, found[3]] = 1
            else:
                facts[claim, line] = 1
    return facts


def observed(path, result, wanted):
    """Of operations, sizes, waits and findings, only those that the example speaks of."""
    lines = path.read_text().splitlines()
    kinds = {None, *(fact[0] for fact in wanted)}

    def here(rows):
        ours = [row for row in rows if Path(row["file"] or "").name == path.name]
        steady = [row for row in ours if "which vary" not in lines[row["line"] - 1]]
        return [row for row in steady if row.get("operation") in kinds]

    facts, seen, (profile,) = Counter(), [], result["profiles"]
    for row in here(result["sites"]):
        facts[row["operation"], row["line"], None] += row["calls"]
        size = "unknown" if row["bytes"] is None else str(row["bytes"])
        seen.append(("bytes", row["operation"], row["line"], size))
    for request in profile.get("requests", []):
        facts["request", request["name"]] += request["count"]
        for row in here(request["sites"]):
            if request["name"] != "start-up":  # a report has it only if no request was sampled
                facts[row["operation"], row["line"], request["name"]] += row["calls"]
            facts[row["operation"], row["line"], None] -= row["calls"]
    for stack in run("export", "--to", "folded", "out").stdout.splitlines():
        if "<await>" in stack:
            seen += [("await", int(line)) for line in re.findall(rf"{path.name}:(\d+)", stack)]
    blocking = here(row for row in profile["findings"] if row["kind"] == "blocking")
    seen += [("blocking", row["site"]["line"]) for row in blocking]
    return +facts + Counter({fact: 1 for fact in seen if fact in wanted})


def outcome(example, version, port_of, flags=()):
    """What the recording lacks, what it has besides, and what it says that it has missed."""
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    needs = (version == OLDEST and header(example, "oldest")) or header(example, "needs")
    path = Path(f"{example}.py")
    python = environment(version, *needs) if needs else python_of(version)
    options = {"env": {**os.environ, "PYTHONPATH": str(ROOT / "src")}, "timeout": 120}
    for server in header(example, "server") or ():
        options["env"]["PORT"] = str(port_of(server))
    result = sample(*header(example, "run") or (), path, python=python, flags=flags, **options)
    missed = [row["message"] for row in result["warnings"] if row["id"] == "missed-calls"]
    said = expected(path)
    recorded = observed(path, result, said)
    # A server's main process has no requests, and may start after another server's.
    strays = [text for text in missed if text.startswith("requests may lack some")]
    spoken = [text for text in strays if any(f" {fact[0]} calls:" in text for fact in said)]
    missed = [text for text in missed if text not in strays or text in spoken]
    assert said
    return said - recorded, recorded - said, missed


@pytest.mark.parametrize(
    ("example", "version"),
    [
        (example, version)
        for example in sorted(p.stem for p in EXAMPLES.glob("*.py") if "# => " in p.read_text())
        for version in versions_for(example)
    ],
)
def test_an_example_is_recorded_as_its_comments_say(example, version, port_of):
    lacking, besides, missed = outcome(example, version, port_of)
    assert not (lacking or besides or missed), f"{lacking=} {besides=} {missed=}"
    if "query" in (EXAMPLES / f"{example}.py").read_text().split():
        (budget,) = run_json("check", "--max", "queries=1000", "out")["budgets"]
        assert budget["result"] == "holds"


@pytest.mark.parametrize("name", HOOKS)
def test_a_hook_is_needed_for_its_example(name, port_of):
    """A user's hook of the same name replaces it."""
    write(f"[hotpickle.hook.{name}]\ntarget = absent:function\ncounts = nothing\n", "hooks.cfg")
    example, flags = HOOKS[name]["example"], ["--rules", "hooks.cfg"]
    lacking, besides, _ = outcome(example, versions_for(example)[-1], port_of, flags)
    assert lacking or besides


MAIL = """
    import functools
    def logged(function):
        @functools.wraps(function)
        def wrapper(*arguments, **keywords): return function(*arguments, **keywords)
        return wrapper
    class Base:
        @logged
        def send(self, text): return len(text)
    class Client(Base):
        @staticmethod
        async def deliver(job): Client().send(job["text"])
"""


def with_hooks(hooks, program, python, mail=MAIL):
    Path("site-packages/mail").mkdir(parents=True, exist_ok=True)
    write(mail, "site-packages/mail/__init__.py")
    write(hooks, "setup.cfg")
    return sample(write(program), python=python_of(python), env={"PYTHONPATH": "site-packages"})


@pytest.mark.parametrize("python", [OLDEST, NEWEST])
def test_a_user_can_add_an_operation_and_a_kind_of_task(python):
    hooks = """
        [hotpickle.hook.mail]
        target = mail:Client.send
        counts = mail
        payload = text
        [hotpickle.hook.deliveries]
        target = mail:Client.deliver
        request = task
        name = job['queue']
    """
    program = """
        import asyncio, mail
        asyncio.run(mail.Client.deliver({"queue": "urgent", "text": "hi"}))
        for _ in range(3): mail.Client().send(text="hello")  # direct
    """
    result = with_hooks(hooks, program, python)
    task = named(result["profiles"][0]["requests"], "urgent")
    assert (task["kind"], task["count"]) == ("task", 1)
    assert [(row["calls"], row["bytes"]) for row in task["sites"]] == [(1, 2)]
    row = site(result, "mail", "# direct")
    assert (row["calls"], row["bytes"]) == (3, 15)
    run("check", "--max", "calls@mail=0", "out", status=1)


def test_a_payload_that_is_not_found_has_an_unknown_size():
    hooks = "[hotpickle.hook.mail]\ntarget = mail:Client.send\ncounts = pickle\npayload = text[0]"
    program = """
        import mail
        for text in ["found"], "not in a list": mail.Client().send(text)
    """
    with_hooks(hooks + "\nrequest = task\nname = 'send'", program, RUNNING)
    (budget,) = run_json("check", "--max", "bytes=1kB", "out")["budgets"]
    assert budget["result"] == "undecided"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("target = mail:Client.post\ncounts = query", "finds no mail:Client.post"),
        ("target = mail.smtp:send\ncounts = query", "finds no mail.smtp:send"),
        ("target = mail:Client.send\ncounts = query\npayload = body", "finds no `body` in mail:"),
        ("target = mail:Client\ncounts = query", "cannot watch mail:Client"),
        ("target = mail:Client.send\nrequest = task\nname = self.queue", "finds no name"),
        ("target = mail:Client.send\nrequest = task\nname = self", "finds no name"),
    ],
)
def test_a_hook_whose_target_has_moved_is_reported_and_no_budget_holds(keys, said):
    program = "import mail; mail.Client().send('x')"
    result = with_hooks(f"[hotpickle.hook.mail]\n{keys}", program, RUNNING)
    (warning,) = (row for row in result["warnings"] if row["id"] == "missed-calls")
    assert f"the hook mail {said}" in warning["message"]
    (budget,) = run_json("check", "--max", "queries=5", "out")["budgets"]
    assert budget["result"] == "undecided"


@pytest.mark.parametrize(
    ("limit", "reported"), [("from 3", 0), ("from 2.1", 1), ("before 2.1", 0), ("before 3", 1)]
)
def test_a_target_need_only_be_in_the_releases_that_it_is_for(limit, reported):
    hooks = f"[hotpickle.hook.mail]\ntarget = mail:post, {limit}\ncounts = mail"
    result = with_hooks(hooks, "import mail", RUNNING, "__version__ = '2.1.0'")
    assert sum(row["id"] == "missed-calls" for row in result["warnings"]) == reported


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("counts = mail", "it needs 'target'"),
        ("target = mail.send\ncounts = mail", "is not a target such as"),
        ("target = __main__:send\ncounts = mail", "a module that is imported"),
        ("target = mail:send", "something to do"),
        ("target = mail:send\ncounts = mail\npayload = open('x').read()", "is not a path"),
        ("target = mail:send\ncounts = mail\npayload = job[key]", "single quotes"),
        ("target = mail:send\nrequest = route\npath = url", "it needs 'method'"),
        ("target = mail:send\npayload = text\nmoves = result", "'payload' goes with 'counts'"),
    ],
)
def test_a_wrong_hook_is_refused_before_the_program_runs(keys, said):
    write(f"[hotpickle.hook.mail]\n{keys}", "setup.cfg")
    done = record("-c", "print('ran')", status=2)
    assert said in done.stderr and "setup.cfg: line" in done.stderr and not done.stdout
