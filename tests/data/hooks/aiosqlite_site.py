# needs: starlette aiosqlite
# oldest: starlette aiosqlite==0.19.0
"""Requests that overlap share one connection, whose thread runs the statements of them all."""

import asyncio
import sqlite3
from contextlib import suppress

import aiosqlite
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route


async def read(request):
    for _ in range(3):
        async with app.state.database.execute("select * from t") as rows:  # => query 60 in GET /r
            await rows.fetchall()
    await app.state.database.execute_fetchall("select 1")  # => query 20 in GET /r
    return Response()


async def write(request):
    cursor = await app.state.database.cursor()
    await cursor.executemany("insert into t values(?)", [[1], [2]])  # => query 20 in GET /w
    with suppress(sqlite3.OperationalError):
        await cursor.execute("select absent")  # => query 20 in GET /w
    await app.state.database.commit()
    return Response()


async def get(path):  # => 20 requests GET /r; 20 requests GET /w
    scope = {"type": "http", "method": "GET", "path": path, "headers": []}
    await app(scope, None, asyncio.Queue().put)


async def main():
    async with aiosqlite.connect(":memory:") as app.state.database:
        await app.state.database.execute("create table t(a)")  # start-up is left out
        await asyncio.gather(*map(get, ["/r", "/w"] * 20))
        await app.state.database.executescript("select 1; select 2;")  # => query 1


app = Starlette(routes=[Route("/r", read), Route("/w", write)])
asyncio.run(main())
