from pytimeparse import parse

TEXTS = ["32m", "2h32m", "4:13", "1 day, 4:13:02", "1.2 seconds", ":22", "300"]


def run():
    return [parse(text) for _ in range(3000) for text in TEXTS]
