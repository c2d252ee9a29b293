# needs: psycopg[binary] psycopg2-binary asyncpg pg8000
# oldest: psycopg[binary]==3.1.12 psycopg2-binary==2.9.9 asyncpg==0.28.0 pg8000==1.30.2
# server: postgresql
import asyncio
import io
import os
from contextlib import suppress

import asyncpg
import pg8000.dbapi
import pg8000.native
import psycopg
import psycopg2.extras

PLACE = {"host": "127.0.0.1", "port": int(os.environ["PORT"]), "user": "test"}
URL = "postgresql://{user}@{host}:{port}/postgres".format(**PLACE)
TABLE, INSERT = "create temporary table t(a int)", "insert into t values(%s)"
MANY, WRONG, ROWS = "select generate_series(1, 500)", "select absent", [(1,), (2,), (3,)]


def with_psycopg():
    with psycopg.connect(URL) as connection:
        cursor = connection.execute(TABLE)  # => query 1
        cursor.executemany(INSERT, ROWS)  # => query 1
        for _ in range(7):  # it prepares the sixth
            cursor.execute(INSERT, [1])  # => query 7
        psycopg.ClientCursor(connection).execute(INSERT, [1])  # => query 1
        assert len(list(cursor.stream(MANY))) == 500  # => query 1
        with cursor.copy("copy t from stdin") as copy:  # => query 1
            copy.write_row([1])
        with connection.cursor("named") as named:
            assert len(list(named.execute(MANY))) == 500  # => query 1
        with connection.pipeline():
            cursor.execute(INSERT, [1])  # => query 1
            cursor.executemany(INSERT, ROWS)  # => query 1
        with suppress(psycopg.ProgrammingError), connection.transaction():
            cursor.execute(WRONG)  # => query 1


async def with_async_psycopg():
    async with await psycopg.AsyncConnection.connect(URL) as connection:
        cursor = await connection.execute(TABLE)  # => query 1
        await cursor.executemany(INSERT, ROWS)  # => query 1
        assert len([row async for row in cursor.stream(MANY)]) == 500  # => query 1
        async with cursor.copy("copy t from stdin") as copy:  # => query 1
            await copy.write_row([1])
        async with connection.cursor("named") as named:
            await named.execute(MANY)  # => query 1
            assert len([row async for row in named]) == 500
        async with connection.pipeline():
            await cursor.execute(INSERT, [1])  # => query 1
        with suppress(psycopg.ProgrammingError):
            await cursor.execute(WRONG)  # => query 1


def with_psycopg2():
    connection = psycopg2.connect(URL)
    cursor = connection.cursor()
    cursor.execute(TABLE)  # => query 1
    cursor.executemany(INSERT, ROWS)  # => query 1
    cursor.callproc("abs", [1])  # => query 1
    cursor.copy_from(io.StringIO("1\n"), "t")  # => query 1
    cursor.copy_to(io.StringIO(), "t")  # => query 1
    cursor.copy_expert("copy t to stdout", io.StringIO())  # => query 1
    psycopg2.extras.execute_batch(cursor, INSERT, ROWS, page_size=1)  # => query 1
    psycopg2.extras.execute_values(cursor, "insert into t values %s", ROWS)  # => query 1
    connection.commit()
    named = connection.cursor("named", psycopg2.extras.RealDictCursor)
    named.execute(MANY)  # => query 1
    assert len(list(named)) == 500
    with suppress(psycopg2.ProgrammingError):
        cursor.execute(WRONG)  # => query 1
    connection.close()


async def with_asyncpg():
    connection, insert = await asyncpg.connect(URL), "insert into t values($1)"
    await connection.execute(TABLE)  # => query 1
    await connection.execute(insert, 1)  # => query 1
    await connection.executemany(insert, ROWS)  # => query 1
    for fetch in (connection.fetch, connection.fetchrow, connection.fetchval):
        await fetch("select int4range(1, 2)")  # => query 3
    await connection.copy_records_to_table("t", records=ROWS)  # => query 1
    await connection.copy_to_table("t", source=io.BytesIO(b"1\n"))  # => query 1
    await connection.copy_from_table("t", output=io.BytesIO())  # => query 1
    await connection.copy_from_query("select $1::int", 1, output=io.BytesIO())  # => query 1
    prepared = await connection.prepare(MANY)
    for run in (prepared.fetch, prepared.fetchrow, prepared.fetchval, prepared.explain):
        await run()  # => query 4
    await (await connection.prepare(insert)).executemany(ROWS)  # => query 1
    async with connection.transaction(), connection.transaction():
        assert len([row async for row in connection.cursor(MANY)]) == 500  # => query 1
        cursor = await prepared.cursor()  # => query 1
        await cursor.fetch(3)
    for refused in (connection.fetch, connection.prepare):
        with suppress(asyncpg.UndefinedColumnError):
            await refused(WRONG)  # => query 2
    await connection.close()
    async with asyncpg.create_pool(URL, min_size=1) as pool:
        await pool.fetch(MANY)  # => query 1
        await asyncio.gather(pool.fetch(MANY), pool.fetch(MANY))  # => query 2
        async with pool.acquire() as connection:
            await connection.fetch(MANY)  # => query 1
            await asyncio.create_task(connection.fetch(MANY))  # => query 1


def with_pg8000():
    for module in (pg8000, pg8000.dbapi):
        connection = module.connect(database="postgres", **PLACE)
        cursor = connection.cursor()
        cursor.execute(TABLE)  # => query 2
        cursor.executemany(INSERT, ROWS)  # => query 2
        with suppress(pg8000.DatabaseError):
            cursor.execute(WRONG)  # => query 2
        connection.rollback()
    with suppress(pg8000.DatabaseError):
        cursor.callproc("absent")  # => query 1
    for connect in (pg8000.connect, pg8000.native.Connection):
        connection = connect(database="postgres", **PLACE)
        connection.run("select :a", a=1)  # => query 2
        prepared = connection.prepare(MANY)
        prepared.run()  # => query 2


with_psycopg()
with_psycopg2()
with_pg8000()
asyncio.run(with_async_psycopg())
asyncio.run(with_asyncpg())
