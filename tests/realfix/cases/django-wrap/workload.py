from django.utils.text import wrap

TEXT = "several ordinary words in one very long line " * 20000


def run():
    return wrap(TEXT, 30)
