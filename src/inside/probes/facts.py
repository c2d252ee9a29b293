"""What watching has shown about one site. The facts of several processes can be added up."""

from __future__ import annotations

from typing import Any, Callable

MOST_DISTINCT = 50_000


class Facts:
    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self.notes: dict[str, str] = {}
        self.sets: dict[str, set[Any]] = {}

    def add(self, name: str, amount: int = 1) -> None:
        self.counts[name] = self.counts.get(name, 0) + amount

    def note(self, name: str, text: str) -> None:
        """The first text is kept. A note named after an edit is the reason to reject it."""
        if text:
            self.notes.setdefault(name, text)

    def collect(self, name: str, item: object) -> None:
        found = self.sets.setdefault(name, set())
        if len(found) < MOST_DISTINCT:
            found.add(item)

    def count(self, name: str) -> int:
        return self.counts.get(name, 0)

    def all(self, name: str) -> set[Any]:
        return self.sets.get(name, set())

    def merge(self, counts: dict[str, int], notes: dict[str, str], sets: dict[str, Any]) -> None:
        for name, amount in counts.items():
            self.add(name, amount)
        self.notes = {**notes, **self.notes}
        for name, found in sets.items():
            self.sets.setdefault(name, set()).update(found)

    def summary(self) -> str:
        """As in "called 200 times with one distinct argument"."""
        calls, identified = self.count("calls"), self.count("identified")
        if calls < 2:
            return "called once" if identified else ""
        text = f"called {calls:,} times"
        if identified < 2 or self.count("unseen"):
            return text
        text += f", the first {identified:,} of them" if identified < calls else ""
        inputs, results = len(self.all("inputs")), len(self.all("results"))
        if inputs >= MOST_DISTINCT:
            return f"{text} with at least {inputs:,} distinct arguments"
        text += f" with {counted(inputs, 'distinct argument')}"
        return f"{text} and {counted(results, 'distinct result')}" if results else text


def counted(number: int, noun: str) -> str:
    return f"one {noun}" if number == 1 else f"{number:,} {noun}s"


class Call:
    """One call at a site, as an edit's `before` and `after` get it in the running program."""

    def __init__(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        self.function, self.args, self.kwargs = function, args, kwargs
        self.stand_in = function  # what is really called
        self.first = args[0] if args else None  # for a file, what is left to read in it
        self.from_file = False
        self.result: Any = None
        self.error: BaseException | None = None
        self.fingerprint = 0  # of the result
        self.kept: dict[str, Any] = {}  # from `before` for `after`
