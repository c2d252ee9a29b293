import httpx
from openai import OpenAI

REPLY = {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": []}
TRANSPORT = httpx.MockTransport(lambda request: httpx.Response(200, json=REPLY))
CLIENT = OpenAI(
    api_key="unused", base_url="http://127.0.0.1/v1", http_client=httpx.Client(transport=TRANSPORT)
)
HISTORY = [{"role": ("user", "assistant")[n % 2], "content": f"turn {n}"} for n in range(60)]


def run():
    for _ in range(5):
        CLIENT.chat.completions.create(model="m", messages=HISTORY)
