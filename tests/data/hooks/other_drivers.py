# needs: pyodbc duckdb oracledb
# oldest: pyodbc==5.0.1 duckdb==1.0.0 oracledb==2.0.1 cx_Oracle
import asyncio
from contextlib import suppress
from types import SimpleNamespace

import duckdb
import oracledb
import pyodbc
from oracledb.thin_impl import ThinConnImpl

try:
    import cx_Oracle
except ImportError:  # it builds on no recent Python
    cx_Oracle = None

ROWS = [(1,), (2,), (3,)]

connection = pyodbc.connect("driver=SQLite3;database=:memory:")
cursor = connection.execute("create table t(a int)")  # => query 1
cursor.executemany("insert into t values(?)", ROWS)  # => query 1
assert len(cursor.execute("select * from t").fetchall()) == 3  # => query 1
with suppress(pyodbc.Error):
    cursor.execute("select absent")  # => query 1
connection.commit()

for duck in (duckdb, duckdb.connect()):
    duck.execute("create table t(a int)")  # => query 2
    duck.executemany("insert into t values(?)", ROWS)  # => query 2
    duck.sql("insert into t values(4)")  # => query 2
    for relation_of in (duck.sql, duck.query, duck.from_query):
        assert len(relation_of("select * from t").fetchall()) == 4  # => query 6
    with suppress(duckdb.BinderException):
        duck.cursor().execute("select absent")  # => query 2


def unconnected(kind):
    """No Oracle server is to be had, so each call fails. Release 26 must get past its checks."""
    cursor = kind.__new__(kind)
    cursor._impl, cursor._verify_open = None, lambda: None
    cursor._connection = SimpleNamespace(_impl=ThinConnImpl.__new__(ThinConnImpl))
    return cursor


async def with_oracle(cursor):
    for call in (cursor.execute, cursor.executemany, cursor.callproc):
        with suppress(AttributeError, oracledb.Error, (cx_Oracle or oracledb).Error):
            await call("p", ROWS)  # => query 9


older = cx_Oracle and cx_Oracle.Cursor.__new__(cx_Oracle.Cursor)
asyncio.run(with_oracle(older or unconnected(oracledb.Cursor)))
asyncio.run(with_oracle(unconnected(oracledb.Cursor)))
asyncio.run(with_oracle(unconnected(oracledb.AsyncCursor)))
