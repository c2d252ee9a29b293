from cachetools import LFUCache, cached


@cached(LFUCache(maxsize=2000))
def label(number):
    return f"item {number}"


def run():
    return [label(number) for number in range(2000 + 5000)]
