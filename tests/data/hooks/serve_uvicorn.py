# needs: httptools uvicorn uvloop zttp
# newest only
import asyncio
import copy

from serving import serve


def wsgi(environ, start_response):
    start_response("200 OK", [("Content-Length", "2")])
    copy.deepcopy(1)  # => deepcopy 1 in GET /a
    yield b"ok"


async def asgi(scope, receive, send):
    if scope["type"] == "http":
        await asyncio.sleep(0.1)  # => await
        copy.deepcopy(1)  # => deepcopy 3 in GET /b
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": b"ok"})


if __name__ == "__main__":
    for parser in ("h11", "httptools", "zttp"):  # => 3 requests GET /b
        serve(f"uvicorn --port {{}} --http {parser} serve_uvicorn:asgi", "/b")
    serve("uvicorn --port {} --interface wsgi serve_uvicorn:wsgi", "/a")  # => 1 request GET /a
