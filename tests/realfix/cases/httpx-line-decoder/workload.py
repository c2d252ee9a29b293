import httpx

BODY = "".join(f'{{"id": {n}, "state": "done"}}\n' for n in range(20000)).encode()
CLIENT = httpx.Client(
    transport=httpx.MockTransport(lambda request: httpx.Response(200, content=BODY))
)


def run():
    with CLIENT.stream("GET", "http://127.0.0.1/events") as response:
        return sum(1 for _ in response.iter_lines())
