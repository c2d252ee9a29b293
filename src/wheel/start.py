"""What the wheel's command runs: start.py COMMAND LC_CTYPE ARGUMENT...

LC_CTYPE is "=VALUE" as the command got it, or empty. Every run pays for this file's imports.
"""

import posix
import sys

CANNOT_RUN = 127


def as_given(word: str) -> bytes:
    return word.encode("utf-8", "surrogateescape")


def main(command: str, locale: str, *arguments: str) -> None:
    # Python sets this where the locale is "C", and a recorded program must not inherit that.
    if locale:
        posix.putenv("LC_CTYPE", locale[1:])
    else:
        posix.unsetenv("LC_CTYPE")
    sys.path.insert(0, __file__.rpartition("/")[0])
    version = "{}.{}".format(*sys.version_info)
    try:
        if sys.hexversion < 0x03090000:
            raise ImportError("it needs 3.9 or later")
        from hotpickle_core import run  # type: ignore[import-not-found]
    except ImportError as error:
        sys.stderr.write(
            f"hotpickle: cannot start in {sys.executable} (Python {version}): {error}; "
            "reinstall it, or set HOTPICKLE_PYTHON to another Python\n"
        )
        sys.exit(CANNOT_RUN)
    run(version, as_given(sys.executable), [as_given(word) for word in (command, *arguments)])


if __name__ == "__main__":
    main(*sys.argv[1:])
