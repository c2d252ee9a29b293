from dataclasses import dataclass

from reaktiv import Signal


@dataclass
class Task:
    title: str
    done: bool


TASKS = Signal({n: Task(f"task {n}", False) for n in range(100)})


def run():
    for number in range(700):
        TASKS.set({**TASKS(), number % 100: Task("changed", True)})
