import json

import cloudpickle


def run():
    return [cloudpickle.dumps(json, -1) for _ in range(3000)]
