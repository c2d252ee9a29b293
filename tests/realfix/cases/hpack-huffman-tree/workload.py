from hpack import Decoder, Encoder

ENCODER = Encoder()
BLOCKS = [
    ENCODER.encode(
        [
            (":method", "GET"),
            (":path", f"/api/orders/{n}?fields=id,total,state"),
            ("cookie", f"session={n:032x}; theme=dark"),
        ]
    )
    for n in range(1500)
]


def run():
    decoder = Decoder()
    return [decoder.decode(block) for block in BLOCKS]
