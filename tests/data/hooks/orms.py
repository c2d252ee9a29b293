# needs: django sqlalchemy[asyncio] peewee psycopg[binary] psycopg2-binary asyncpg pg8000 aiosqlite
# oldest: django==4.2.7 sqlalchemy[asyncio]==2.0.23 peewee==3.17.0 psycopg[binary]==3.1.12
# oldest: psycopg2-binary==2.9.9 asyncpg==0.28.0 pg8000==1.30.2 aiosqlite==0.19.0
# server: postgresql
"""The ORMs must say of each line what its comment says."""

import asyncio
import logging
import os
import re
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import django.db
import greenlet
import peewee
import sqlalchemy as sa
from django.conf import settings
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session

PORT, WRONG = int(os.environ["PORT"]), "select abs(-9223372036854775807 - 1)"
PLACE = f"test@127.0.0.1:{PORT}/postgres"
TABLE = "create temporary table t(id integer, a integer)"
reported = Counter()


def report(*_):
    """An asynchronous engine reports from a greenlet, whose parent has the program's frames."""
    parent = greenlet.getcurrent().parent
    stack = traceback.extract_stack(parent.gr_frame) if parent else traceback.extract_stack()
    ours = [row for row in stack if row.filename == __file__ and not row.name.startswith("report")]
    reported[ours[-1].lineno] += 1


# Queries would be counted for a wrapper's line, if it were the program's own code.
WRAPPER = "lambda execute, *arguments: report() or execute(*arguments)"
report_for_django = eval(compile(WRAPPER, "site-packages/wrapper.py", "eval"))


def report_for_peewee(record):
    """Older releases log their BEGIN on SQLite."""
    return record.msg[0] != "BEGIN" and report()


def with_django():
    sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": "django.sqlite"}
    postgresql = {"ENGINE": "django.db.backends.postgresql", "HOST": "127.0.0.1", "PORT": PORT}
    postgresql.update(NAME="postgres", USER="test", TIME_ZONE="Asia/Tokyo")
    settings.configure(DEBUG=True, USE_TZ=True, DATABASES={"default": sqlite, "far": postgresql})
    django.setup()

    class Row(django.db.models.Model):
        a = django.db.models.IntegerField()

        class Meta:
            app_label, db_table = "shop", "t"

    for connection in django.db.connections.all():
        connection.execute_wrappers.append(report_for_django)
        rows = Row.objects.using(connection.alias)
        connection.cursor().execute(TABLE)  # => query 2
        connection.is_usable()
        with django.db.transaction.atomic(connection.alias):  # => query 1
            rows.bulk_create([Row(id=n, a=n) for n in range(5)])  # => query 2
            assert len(list(rows.iterator(chunk_size=2))) == 5  # => query 2
        connection.cursor().executemany("update t set a = %s", [[1], [2]])  # => query 2
        rows.get(id=1)  # => query 2
        with suppress(django.db.Error):
            connection.cursor().execute(WRONG)  # => query 2


table = sa.table("t", sa.column("id"), sa.column("a"))
STREAMED = sa.select(table).execution_options(yield_per=1)


def with_sqlalchemy(url):
    engine = sa.create_engine(url, pool_pre_ping=True)
    sa.event.listen(engine, "before_cursor_execute", report)
    with Session(engine) as session, session.begin():
        session.execute(sa.text(TABLE))  # => query 4
        session.execute(table.update(), [{"a": 1}, {"a": 2}])  # => query 4
        list(session.execute(STREAMED))  # => query 4
    with Session(engine) as session, suppress(sa.exc.DBAPIError):
        session.execute(sa.text(WRONG))  # => query 4


async def with_async_sqlalchemy(url):
    engine = create_async_engine(url)
    await (await engine.connect()).close()  # it has statements of its own, which vary
    sa.event.listen(engine.sync_engine, "before_cursor_execute", report)
    async with AsyncSession(engine) as session, session.begin():
        await session.execute(sa.text(TABLE))  # => query 3
        await session.execute(table.update(), [{"a": 1}, {"a": 2}])  # => query 3
        await (await session.stream(STREAMED)).all()  # => query 3
    async with AsyncSession(engine) as session:
        with suppress(sa.exc.DBAPIError):
            await session.execute(sa.text(WRONG))  # => query 3
    await engine.dispose()


def with_peewee(database):
    class T(database.Model):
        a = peewee.IntegerField()

    database.execute_sql(TABLE)  # => query 2
    with database.atomic():
        T.insert_many([{"id": 1, "a": 1}, {"id": 2, "a": 2}]).execute()  # => query 2
    T.get(a=2)  # => query 2
    with suppress(peewee.PeeweeException), database.atomic():
        database.execute_sql(WRONG)  # => query 2


with_django()
with_sqlalchemy("sqlite:///sync.sqlite")
for driver in ("psycopg", "psycopg2", "pg8000"):
    with_sqlalchemy(f"postgresql+{driver}://{PLACE}")
asyncio.run(with_async_sqlalchemy("sqlite+aiosqlite:///async.sqlite"))
for driver in ("psycopg", "asyncpg"):
    asyncio.run(with_async_sqlalchemy(f"postgresql+{driver}://{PLACE}"))
logging.getLogger("peewee").setLevel(logging.DEBUG)
logging.getLogger("peewee").addFilter(report_for_peewee)
with_peewee(peewee.SqliteDatabase(":memory:", pragmas={"foreign_keys": 1}))
with_peewee(peewee.PostgresqlDatabase(f"postgresql://{PLACE}"))

lines = enumerate(Path(__file__).read_text().splitlines(), 1)
said = {n: int(found[1]) for n, text in lines if (found := re.search(r"> query (\d+)$", text))}
assert reported == said, reported
