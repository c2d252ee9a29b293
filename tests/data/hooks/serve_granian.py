# needs: granian
# newest only
import asyncio
import copy

from serving import serve


def wsgi(environ, start_response):
    start_response("200 OK", [("Content-Length", "2")])
    copy.deepcopy(1)  # => deepcopy 2 in GET /a
    yield b"ok"


async def asgi(scope, receive, send):
    if scope["type"] == "http":
        await asyncio.sleep(0.1)  # => await
        copy.deepcopy(1)  # => deepcopy 2 in GET /b
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": b"ok"})


if __name__ == "__main__":
    for log in ("--access-log", "--no-access-log"):  # => 2 requests GET /a; 2 requests GET /b
        serve(f"granian --port {{}} {log} --interface wsgi serve_granian:wsgi", "/a")
        serve(f"granian --port {{}} {log} --interface asginl serve_granian:asgi", "/b")
