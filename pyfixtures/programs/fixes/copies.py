"""Cases whose advice depends on what the source says about the call."""

from __future__ import annotations

import copy
import json
import re
from typing import Any

from fixes.case import Pair, case, records

DEFAULTS: dict[str, Any] = {"retries": 3, "items": records(40)}


@case
def copy_nothing() -> Pair:
    text = json.dumps(records(5000))

    def slow() -> object:
        items = json.loads(text)
        return copy.deepcopy(items)

    return slow, lambda: json.loads(text)


@case
def share_global() -> Pair:
    def slow(number: int) -> object:
        settings = copy.deepcopy(DEFAULTS)
        return float(settings["items"][number % 40]["price"] * settings["retries"])

    def fixed(number: int) -> object:
        settings = DEFAULTS
        return float(settings["items"][number % 40]["price"] * settings["retries"])

    return lambda: list(map(slow, range(300))), lambda: list(map(fixed, range(300)))


@case
def copy_top() -> Pair:
    def slow(number: int) -> object:
        settings = copy.deepcopy(DEFAULTS)
        settings["retries"] = number
        return int(settings["retries"])

    def fixed(number: int) -> object:
        settings = copy.copy(DEFAULTS)
        settings["retries"] = number
        return int(settings["retries"])

    return lambda: list(map(slow, range(300))), lambda: list(map(fixed, range(300)))


class Query:
    def __init__(self) -> None:
        self.conditions: list[tuple[str, list[int]]] = []

    def where(self, column: str, values: list[int]) -> Query:
        other = copy.deepcopy(self)
        other.conditions.append((column, values))
        return other


class SharingQuery(Query):
    def __copy__(self) -> SharingQuery:
        other = SharingQuery()
        other.conditions = self.conditions.copy()
        return other

    def where(self, column: str, values: list[int]) -> Query:
        other = copy.copy(self)
        other.conditions.append((column, values))
        return other


@case
def copy_self() -> Pair:
    def build(query: Query) -> object:
        steps = [query]
        for number in range(150):
            steps.append(steps[-1].where(f"c{number}", [number, 1, 2]))
        return [step.conditions for step in steps]

    return lambda: build(Query()), lambda: build(SharingQuery())


class Game:
    def __init__(self) -> None:
        self.rules = records(40)
        self.moves: list[int] = []


class SharingGame(Game):
    def __deepcopy__(self, memo: dict[int, Any]) -> Game:
        other = copy.copy(self)
        other.moves = self.moves.copy()
        return other


@case
def copy_objects() -> Pair:
    def try_move(game: Game, move: int) -> object:
        trial = copy.deepcopy(game)
        trial.moves.append(move)
        return trial.moves, len(trial.rules)

    plain, sharing = Game(), SharingGame()
    return (
        lambda: [try_move(plain, move) for move in range(300)],
        lambda: [try_move(sharing, move) for move in range(300)],
    )


@case
def constant_pattern() -> Pair:
    lines = {number: f"order {number} shipped" for number in range(2000)}
    order = re.compile(r"order (\d+) (\w+)")

    def slow(number: int) -> object:
        found = re.match(rf"order {number} (\w+)", lines[number])
        return found and found[1]

    def fixed(number: int) -> object:
        found = order.match(lines[number])
        return found[2] if found and found[1] == str(number) else None

    return lambda: list(map(slow, lines)), lambda: list(map(fixed, lines))


@case
def backtracking() -> Pair:
    texts = ["plain words", "word " * 6 + "!", "a" * 18 + "!"] * 3
    slow, fixed = re.compile(r"(\w+ ?)+$"), re.compile(r"\w+( \w+)* ?$")
    return (
        lambda: [bool(slow.match(text)) for text in texts],
        lambda: [bool(fixed.match(text)) for text in texts],
    )


PRICES = json.dumps(records(200))


@case
def load_once() -> Pair:
    def slow(number: int) -> object:
        return float(json.loads(PRICES)[number % 200]["price"])

    def fixed() -> object:
        prices = json.loads(PRICES)
        return [float(prices[number % 200]["price"]) for number in range(300)]

    return lambda: list(map(slow, range(300))), fixed
