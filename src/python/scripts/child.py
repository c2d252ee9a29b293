"""Runs a function of a script for python/child.c, as the -c command of another Python."""

import sys

# -c puts the current directory first, and nothing in a store's folder may be imported.
sys.path[:] = [entry for entry in sys.path if entry]

import os  # noqa: E402
import signal  # noqa: E402
import types  # noqa: E402


def load(name: str, source: bytes) -> types.ModuleType:
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, name, "exec"), vars(module))
    return module


def deliver(batch: bytes) -> None:
    rest = memoryview(batch)
    while rest:
        rest = rest[os.write(0, rest) :]


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    records, script, *words = sys.stdin.buffer.read().split(b"\0")
    function, *texts = map(os.fsdecode, words)
    out = load("hotpickle_records", records).Records(deliver)
    problem = ""
    try:
        getattr(load("hotpickle_script", script), function)(
            out, **dict(zip(texts[::2], texts[1::2]))
        )
    except ValueError as error:
        problem = str(error)
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
    out.add("end", problem)
    out.flush()


if __name__ == "__main__":
    main()
