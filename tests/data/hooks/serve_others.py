# needs: gevent hypercorn waitress werkzeug
import asyncio
import copy
import sys

from serving import serve


def wsgi(environ, start_response):
    start_response("200 OK", [("Content-Length", "2")])
    copy.deepcopy(1)  # => deepcopy 4 in GET /a
    yield b"ok"


async def asgi(scope, receive, send):
    if scope["type"] == "http":
        await asyncio.sleep(0.1)  # => await
        copy.deepcopy(1)  # => deepcopy 1 in GET /b
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": b"ok"})


if __name__ == "__main__":
    if sys.argv[1:] == []:  # => 4 requests GET /a; 1 request GET /b
        for server in ("wsgiref", "werkzeug", "gevent"):
            serve(f"python serve_others.py {server} {{}}", "/a")
        serve("waitress-serve --listen 127.0.0.1:{} serve_others:wsgi", "/a")
        serve("hypercorn -b 127.0.0.1:{} serve_others:asgi", "/b")
    elif sys.argv[1] == "gevent":
        from gevent.pywsgi import WSGIServer

        WSGIServer(("127.0.0.1", int(sys.argv[2])), wsgi).serve_forever()
    else:
        from wsgiref import simple_server

        from werkzeug import serving

        module = {"wsgiref": simple_server, "werkzeug": serving}[sys.argv[1]]
        module.make_server("127.0.0.1", int(sys.argv[2]), wsgi).serve_forever()
