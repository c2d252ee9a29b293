import inflect

ENGINE = inflect.engine()
WORDS = ["apple", "table", "hour", "user", "window", "order", "invoice", "year"]


def run():
    return [ENGINE.a(word) for word in WORDS * 1500]
