import json

from websocket import ABNF

MESSAGE = json.dumps([{"sensor": n, "value": n / 3} for n in range(1000)])


def run():
    return [ABNF.create_frame(MESSAGE, ABNF.OPCODE_TEXT).format() for _ in range(200)]
