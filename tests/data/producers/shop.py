"""What each profiler records: mostly copying, then parsing, then sleep. shop.py [ROUNDS]"""

import copy
import json
import sys
import time

TEMPLATE = {"tags": [{"id": 1}, {"id": 2}]}
TEXT = json.dumps([{"price": n / 7} for n in range(400)])


class Cart:
    def refresh(self, times):
        for _ in range(times):
            self.items = copy.deepcopy(TEMPLATE)


def read_prices():
    return json.loads(TEXT)


def serve(rounds, copies):
    for _ in range(rounds):
        Cart().refresh(copies)
        read_prices()
    time.sleep(rounds / 10_000)


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
