"""Loops that walk or copy a whole list at each step."""

from __future__ import annotations

from fixes.case import Pair, case


@case
def search_a_set() -> Pair:
    names = [f"user{number * 7 % 4000}" for number in range(6000)]

    def slow() -> list[str]:
        unique: list[str] = []
        for name in names:
            if name not in unique:
                unique.append(name)
        return unique

    def fixed() -> list[str]:
        unique, seen = [], set()
        for name in names:
            if name not in seen:
                unique.append(name)
                seen.add(name)
        return unique

    return slow, fixed


@case
def extend_in_place() -> Pair:
    pages = [[number] * 10 for number in range(3000)]

    def slow() -> list[int]:
        rows: list[int] = []
        for page in pages:
            rows = rows + page
        return rows

    def fixed() -> list[int]:
        rows: list[int] = []
        for page in pages:
            rows += page
        return rows

    return slow, fixed


@case
def keep_a_position() -> Pair:
    received = bytes(range(64)) * 12_000

    def slow() -> list[bytes]:
        frames, rest = [], received
        while rest:
            frames.append(rest[:64])
            rest = rest[64:]
        return frames

    def fixed() -> list[bytes]:
        frames, start = [], 0
        while start < len(received):
            frames.append(received[start : start + 64])
            start += 64
        return frames

    return slow, fixed
