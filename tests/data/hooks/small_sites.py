# needs: apsw bottle falcon quart
# oldest: apsw==3.44.2.0 bottle==0.12.25 falcon==3.1.3 flask==3.0.0 quart==0.19.4
import asyncio
from contextlib import suppress

import apsw
import bottle
import falcon.asgi
import falcon.testing
import quart

database = apsw.Connection(":memory:")

app = quart.Quart(__name__)


@app.get("/q/<name>")
async def user(name):
    await asyncio.sleep(0.1)  # => await
    database.execute("select 1")  # => query 2 in GET /q/<name>
    return "ok"


async def answer_early(scope, receive, send, inner=app.asgi_app):
    if not scope["query_string"]:
        return await inner(scope, receive, send)
    await send({"type": "http.response.start", "status": 200, "headers": []})
    await send({"type": "http.response.body", "body": b"", "more_body": False})


async def ask_quart():
    app.asgi_app = answer_early
    for page in ("/q/ann", "/q/bob", "/q/cy?early"):  # => 3 requests GET /q/<name>
        await app.test_client().get(page)
    for page in ("/absent", "/gone"):  # => 2 requests GET (no route)
        await app.test_client().get(page)


asyncio.run(ask_quart())
asyncio.set_event_loop(asyncio.new_event_loop())  # which Falcon 3 expects


class User:
    def on_get(self, request, response, name):
        database.execute("select 1")  # => query 2 in GET /f/{name}

    async def on_post_later(self, request, response, name):
        await asyncio.sleep(0.1)  # => await
        database.execute("select 1")  # => query 2 in POST /f/{name}


wsgi, asgi = falcon.App(), falcon.asgi.App()
wsgi.add_route("/f/{name}", User())
asgi.add_route("/f/{name}", User(), suffix="later")
for name in ("ann", "bob"):
    falcon.testing.simulate_get(wsgi, f"/f/{name}")  # => 2 requests GET /f/{name}
    falcon.testing.simulate_post(asgi, f"/f/{name}")  # => 2 requests POST /f/{name}
    falcon.testing.simulate_put(wsgi, f"/{name}")  # => 2 requests PUT (no route)
    falcon.testing.simulate_patch(asgi, f"/{name}")  # => 2 requests PATCH (no route)


@bottle.get("/b/<name>")
def member(name):
    database.execute("select 1")  # => query 2 in GET /b/<name>


for name in ("ann", "bob"):
    falcon.testing.simulate_get(bottle.app(), f"/b/{name}")  # => 2 requests GET /b/<name>
    falcon.testing.simulate_delete(bottle.app(), f"/{name}")  # => 2 requests DELETE (no route)

database.execute("create table t(a unique); select 1;")  # => query 1
database.executemany("insert into t values(?)", [[1], [2]])  # => query 1
database.cursor().executemany("insert into t values(?)", [[3], [4]])  # => query 1
database.pragma("user_version")  # => query 1
with suppress(apsw.ConstraintError):
    database.cursor().execute("insert into t values(1)")  # => query 1
