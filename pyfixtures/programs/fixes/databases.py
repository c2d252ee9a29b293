"""Cases that query SQLite."""

# mypy: allow-subclassing-any

from __future__ import annotations

import contextlib
import sqlite3
import tempfile
from typing import Any

from fixes.case import Pair, case
from fixes.libraries import django_product


def on_disk() -> tuple[Any, sqlite3.Connection]:
    """The file lasts as long as the first of the two."""
    file = tempfile.NamedTemporaryFile()  # noqa: SIM115
    connection = sqlite3.connect(file.name)
    connection.execute("create table prices (id integer primary key, cents)")
    connection.executemany("insert into prices values (?, ?)", [(n, n * 3) for n in range(900)])
    connection.commit()
    return file, connection


@case
def one_transaction() -> Pair:
    file, connection = on_disk()

    def write(commit_each: bool) -> object:
        for number in range(200):
            connection.execute("update prices set cents = -cents where id = ?", (number,))
            if commit_each:
                connection.commit()
        connection.commit()
        return file.name, connection.execute("select sum(abs(cents)) from prices").fetchone()

    return lambda: write(commit_each=True), lambda: write(commit_each=False)


@case
def batch_queries() -> Pair:
    file, connection = on_disk()
    wanted = list(range(900))

    def slow() -> object:
        query = "select cents from prices where id = ?"
        return file.name, [connection.execute(query, (key,)).fetchone()[0] for key in wanted]

    def fixed() -> object:
        query = f"select id, cents from prices where id in ({','.join('?' * len(wanted))})"
        cents = dict(connection.execute(query, wanted))
        return file.name, [cents[key] for key in wanted]

    return slow, fixed


@case
def keep_connection() -> Pair:
    file, kept = on_disk()

    def price(connection: sqlite3.Connection, key: int) -> object:
        return connection.execute("select cents from prices where id = ?", (key,)).fetchone()

    def slow(key: int) -> object:
        with contextlib.closing(sqlite3.connect(file.name)) as connection:
            return price(connection, key)

    return lambda: list(map(slow, range(500))), lambda: [price(kept, key) for key in range(500)]


@case
def django_related() -> Pair:
    product = django_product(300)
    from django.db import connection, models

    class Review(models.Model):
        about = models.ForeignKey(product, models.CASCADE)

        class Meta:
            app_label = "shop"

    with connection.schema_editor() as editor:
        editor.create_model(Review)
    Review.objects.bulk_create(Review(about=each) for each in product.objects.all())
    return (
        lambda: [review.about.name for review in Review.objects.all()],
        lambda: [review.about.name for review in Review.objects.select_related("about")],
    )


@case
def django_bulk() -> Pair:
    product = django_product(0)

    def saved(one_by_one: bool) -> object:
        product.objects.all().delete()
        new = [product(name=f"item {number}", price=number) for number in range(1000)]
        for each in new if one_by_one else ():
            each.save()
        product.objects.bulk_create([] if one_by_one else new)
        return list(product.objects.values_list("name", "price"))

    return lambda: saved(one_by_one=True), lambda: saved(one_by_one=False)


@case
def sqlalchemy_eager() -> Pair:
    from sqlalchemy import Column, ForeignKey, Integer, create_engine, orm, select

    base = orm.declarative_base()

    class Line(base):  # type: ignore[valid-type]
        __tablename__ = "lines"
        id = Column(Integer, primary_key=True)
        order = Column(ForeignKey("orders.id"), index=True)

    class Order(base):  # type: ignore[valid-type]
        __tablename__ = "orders"
        id = Column(Integer, primary_key=True)
        lines = orm.relationship(Line)

    engine = create_engine("sqlite://")
    base.metadata.create_all(engine)
    with orm.Session(engine) as session, session.begin():
        session.add_all(Order(lines=[Line(), Line()]) for _ in range(300))

    def sizes(*options: Any) -> object:
        with orm.Session(engine) as session:
            return [len(order.lines) for order in session.scalars(select(Order).options(*options))]

    return sizes, lambda: sizes(orm.selectinload(Order.lines))
