"""Times its own phases, and prints their shares as JSON: phases.py SECONDS | --rounds N

The phases differ in every way that misleads a profiler: many small calls, one long C call, C that
calls Python back, an operator that makes no call, and sleep.
"""

import copy
import json
import pickle
import sys
import time


class Order:
    def __init__(self, number):
        self.number, self.tags = number, [str(number)]

    def __setstate__(self, state):
        self.__dict__.update(state)


CONFIG = {f"key{i}": {"values": [1, 2, 3], "name": str(i)} for i in range(500)}
ROWS = [{"id": i, "name": f"row {i}", "tags": ["a", "b"]} for i in range(3000)]
PICKLED = pickle.dumps((ROWS, [Order(number) for number in range(1500)]))
TEXT = json.dumps(ROWS)
LARGE = 7**15000


def copying():
    return copy.deepcopy(CONFIG)


def unpickling(load=pickle.loads):
    return load(PICKLED)


def decoding():
    return json.loads(TEXT)


def multiplying():
    return LARGE * LARGE


def sleeping():
    time.sleep(0.001)


def main():
    phases = {
        "deepcopy": copying,
        "other": multiplying,
        "unpickle": unpickling,
        "deserialize": decoding,
        "wait": sleeping,
    }
    spent = dict.fromkeys(phases, 0.0)
    rounds = int(sys.argv[2]) if sys.argv[1] == "--rounds" else sys.maxsize
    seconds = float("inf") if sys.argv[1] == "--rounds" else float(sys.argv[1])
    began, began_cpu = time.perf_counter(), time.process_time()
    while rounds and time.perf_counter() - began < seconds:
        rounds -= 1
        for name, phase in phases.items():
            start = time.perf_counter()
            result = phase()
            spent[name] += time.perf_counter() - start
            del result
    total, cpu = time.perf_counter() - began, time.process_time() - began_cpu
    shares = {name: time / total for name, time in spent.items() if name != "other"}
    print(json.dumps({"seconds": total, "cpu": cpu, "shares": shares}), flush=True)


if __name__ == "__main__":
    main()
