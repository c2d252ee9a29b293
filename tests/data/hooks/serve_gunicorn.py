# needs: gevent gunicorn packaging
# newest only
import asyncio
import copy

from serving import serve


def wsgi(environ, start_response):
    start_response("200 OK", [("Content-Length", "2")])
    copy.deepcopy(1)  # => deepcopy 3 in GET /v1/a/<id>
    yield b"ok"


async def asgi(scope, receive, send):
    if scope["type"] == "http":
        await asyncio.sleep(0.1)  # => await
        copy.deepcopy(1)  # => deepcopy 1 in GET /b
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": b"ok"})


if __name__ == "__main__":
    for worker in ("sync", "gthread", "gevent"):  # => 3 requests GET /v1/a/<id>
        serve(f"gunicorn -k {worker} -b 127.0.0.1:{{}} serve_gunicorn:wsgi", "/v1/a/17?x=1")
    serve("gunicorn -k asgi -b 127.0.0.1:{} serve_gunicorn:asgi", "/b")  # => 1 request GET /b
