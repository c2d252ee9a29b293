import io

from rich.console import Console

CONSOLE = Console(file=io.StringIO(), width=100)


def handle(number, depth):
    # A web framework or a task runner is this deep when it reaches the user's code.
    if depth:
        return handle(number, depth - 1)
    CONSOLE.log(f"handled request {number}")


def run():
    for number in range(200):
        handle(number, 25)
