"""The kinds of value that every section of a rule file has."""

from __future__ import annotations

MAX_NAME_BYTES = 32
NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")


class Mistake(Exception):
    """`key` is empty when the section as a whole is wrong."""

    key = ""


def name(value: str) -> str:
    """Names go into budgets such as "render=10%" and "deserialize/json=1s", so they stay plain."""
    value = value.replace("\n", " ")
    if not NAME_CHARACTERS.issuperset(value) or len(value) > MAX_NAME_BYTES:
        raise Mistake(
            f"'{value}' is not a name: use up to {MAX_NAME_BYTES} letters, digits, _ and -"
        )
    if value in ("total", "size"):
        raise Mistake(f"'{value}' already has a meaning in budgets; choose another name")
    return value


def flag(value: str) -> bool:
    if value not in ("true", "True", "false", "False"):
        raise Mistake(f"'{value}' is not true or false")
    return value[0] in "tT"


def items(value: str) -> list[str]:
    """One to a line. A line that ends in |, a comma, a semicolon or "or" goes on in the next."""
    for ending, joint in (("|", "|"), (",", ", "), (";", ";"), (" or", " or ")):
        value = value.replace(f"{ending}\n", joint)
    return [line for line in value.split("\n") if line]


def listing(words: tuple[str, ...], last: str) -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}"
