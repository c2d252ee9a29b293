# needs: pymysql mysqlclient aiomysql mysql-connector-python
# oldest: pymysql==1.1.0 mysqlclient==2.2.0 aiomysql==0.2.0 mysql-connector-python==8.1.0
# up to: 3.14
# server: mysql
import asyncio
import os
from contextlib import suppress

import aiomysql
import mysql.connector
import MySQLdb.cursors
import pymysql

PLACE = {"host": "127.0.0.1", "port": int(os.environ["PORT"]), "user": "root", "db": "test"}
PLACE["init_command"] = "set @a = 1"
TABLE, UPDATE = "create temporary table t(a int)", "update t set a = %s"
WRONG, ROWS = "select absent", [(1,), (2,), (3,)]

for driver in (pymysql, MySQLdb):
    connection = driver.connect(sql_mode="ANSI", **PLACE)
    connection.begin()
    cursor = connection.cursor()
    cursor.execute(TABLE)  # => query 2
    cursor.execute("create procedure if not exists p(a int) set @a = a")  # => query 2
    cursor.executemany(UPDATE, ROWS)  # => query 2
    cursor.callproc("p", [1])  # => query 2
    with connection.cursor(driver.cursors.SSDictCursor) as unbuffered:
        unbuffered.execute("select 1")  # => query 2
    connection.query("delete from t")  # => query 2
    with suppress(driver.OperationalError):
        cursor.execute(WRONG)  # => query 2
    connection.commit()
    connection.close()

for pure in (True, False):
    connection = mysql.connector.connect(use_pure=pure, pool_name=str(pure), pool_size=1, **PLACE)
    connection.start_transaction()
    connection.cmd_query(TABLE)  # => query 2
    for kind in ({}, {"prepared": True}, {"buffered": True, "dictionary": True}):
        cursor = connection.cursor(**kind)
        cursor.execute(UPDATE, [1])  # => query 6
        cursor.executemany(UPDATE, ROWS)  # => query 6
        with suppress(mysql.connector.Error):
            cursor.execute(WRONG)  # => query 6
    connection.cursor().callproc("p", [1])  # => query 2
    connection.commit()
    connection.rollback()
    connection.close()
    with mysql.connector.connect(use_pure=pure, **PLACE) as connection:
        connection.autocommit = not connection.autocommit


async def use(connection, cursor):
    await cursor.execute(TABLE)  # => query 2
    await cursor.executemany(UPDATE, ROWS)  # => query 2
    await cursor.callproc("p", [1])  # => query 2
    with suppress(pymysql.OperationalError, mysql.connector.ProgrammingError):
        await cursor.execute(WRONG)  # => query 2
    await connection.commit()


async def with_aiomysql():
    async with aiomysql.create_pool(**PLACE) as pool, pool.acquire() as connection:
        await use(connection, await connection.cursor())


async def with_async_connector():
    from mysql.connector.aio import connect

    place = {key.replace("db", "database"): value for key, value in PLACE.items()}
    async with await connect(**place) as connection:
        await connection.set_autocommit(False)
        await connection.start_transaction()
        await use(connection, await connection.cursor())


asyncio.run(with_aiomysql())
has_aio = mysql.connector.__version_info__ >= (9, 4)
asyncio.run(with_async_connector() if has_aio else with_aiomysql())
