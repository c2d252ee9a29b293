# needs: aiohttp httpx litestar tornado
# oldest: aiohttp==3.9.1 yarl==1.9.4 httpx==0.26.0 litestar==2.4.5 tornado==6.4
import asyncio
import pickle

import aiohttp.test_utils
import aiohttp.web
import litestar.testing
import tornado.httpserver
import tornado.netutil
import tornado.web


async def user(request):
    await asyncio.sleep(0.1)  # => await
    pickle.dumps(1)  # => pickle 2 in GET /a/users/{name}
    return aiohttp.web.Response()


async def home(request):
    return aiohttp.web.Response()


async def ask_aiohttp():
    app, inner = aiohttp.web.Application(), aiohttp.web.Application()
    inner.router.add_get("/users/{name}", user)
    app.add_subapp("/a", inner)
    app.router.add_post("/home", home)
    app.router.add_static("/files", ".")
    async with aiohttp.test_utils.TestClient(aiohttp.test_utils.TestServer(app)) as client:
        for page in ("/a/users/ann", "/a/users/bob"):  # => 2 requests GET /a/users/{name}
            await client.get(page)
        await client.post("/home")  # => 1 request POST /home
        await client.get("/files/serving.py")  # => 1 request GET /files
        for page in ("/absent", "/a/absent", "/home"):  # => 3 requests GET (no route)
            await client.get(page)


class User(tornado.web.RequestHandler):
    def initialize(self):
        pickle.dumps(1)  # => pickle 2 in GET /t/users/(\w+)$

    async def get(self, name):
        await asyncio.sleep(0.1)  # => await
        await asyncio.to_thread(pickle.dumps, 1)  # => pickle 2 in GET /t/users/(\w+)$


@tornado.web.stream_request_body
class Upload(tornado.web.RequestHandler):
    def data_received(self, chunk):
        pickle.dumps(1)  # => pickle 1 in PUT /upload$

    def put(self):
        pickle.dumps(1)  # => pickle 1 in PUT /upload$


async def ask_tornado():
    app = tornado.web.Application([("/t/.*", [(r"/t/users/(\w+)", User)]), ("/upload", Upload)])
    server, sockets = (
        tornado.httpserver.HTTPServer(app),
        tornado.netutil.bind_sockets(0, "127.0.0.1"),
    )
    server.add_sockets(sockets)
    async with aiohttp.ClientSession(f"http://127.0.0.1:{sockets[0].getsockname()[1]}") as client:
        for page in ("/t/users/ann", "/t/users/bob"):  # => 2 requests GET /t/users/(\w+)$
            await client.get(page)
        await client.put("/upload", data=b"a")  # => 1 request PUT /upload$
        for page in ("/absent", "/t/absent"):  # => 2 requests DELETE (no route)
            await client.delete(page)
    server.stop()


@litestar.get("/users/{name:str}")
async def member(name: str) -> None:
    await asyncio.sleep(0.1)  # => await
    pickle.dumps(1)  # => pickle 2 in GET /l/users/{name}


@litestar.get("/report", sync_to_thread=True)
def report() -> None:
    pickle.dumps(1)  # => pickle 1 in GET /report


@litestar.asgi("/mounted", is_mount=True)
async def mounted(scope: dict, receive: object, send: object) -> None:
    await litestar.response.base.ASGIResponse()(scope, receive, send)


def ask_litestar():
    app = litestar.Litestar([litestar.Router("/l", route_handlers=[member]), report, mounted])
    with litestar.testing.TestClient(app) as client:
        for page in ("/l/users/ann", "/l/users/bob"):  # => 2 requests GET /l/users/{name}
            client.get(page)
        client.get("/report")  # => 1 request GET /report
        client.get("/mounted/a")  # => 1 request GET /mounted
        for page in ("/absent", "/l/absent"):  # => 2 requests PATCH (no route)
            client.patch(page)


asyncio.run(ask_aiohttp())
asyncio.run(ask_tornado())
ask_litestar()
