import sqlite3
from contextlib import suppress


class Cursor(sqlite3.Cursor):
    pass


database = sqlite3.connect(":memory:")
database.executescript("create table t(a unique); select 1;")  # => query 1
database.executemany("insert into t values(?)", [[1], [2]])  # => query 1
run = database.execute
for _ in range(3):
    run("select 1")  # => query 3
    with suppress(sqlite3.IntegrityError):
        database.execute("insert into t values(1)")  # => query 3
database.cursor().execute("select 1").fetchall()  # => query 1
database.cursor(Cursor).executescript("select 1;")  # => query 1
