"""The work that bench_cost.py times. Each case prepares, and returns a loop of so many calls."""

import asyncio
import copy
import datetime
import io
import json
import pickle
import queue
import sqlite3
from wsgiref.util import setup_testing_defaults

import django
import flask
import starlette.applications
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from starlette.responses import Response
from starlette.routing import Route

SMALL = {"id": 7, "name": "walnut", "tags": ["nut", "raw"], "price": 2.5}
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = {
    "base.html": """<html><title>{% block title %}{% endblock %}</title>
        <nav>{% for shelf in shelves %}
          <a href="{% url 'shelf' shelf.pk %}">{{ shelf.name|title }}</a>
        {% endfor %}</nav>{% block main %}{% endblock %}</html>""",
    "shelf.html": """{% extends "base.html" %}{% block title %}{{ shelf.name }}{% endblock %}
        {% block main %}<p>{{ count }} product{{ count|pluralize }}</p>
        {% for product in products %}
          <h2>{{ product.name }}</h2><p>{{ product.text|truncatewords:8 }}</p>
          <p>{{ product.price }}, since {{ product.added|date:"j M Y" }}</p>
          <p>{{ product.review_set.all|length }} reviews</p>
        {% endfor %}{% endblock %}""",
}

settings.configure(
    SECRET_KEY="for a benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")],
    MIDDLEWARE=MIDDLEWARE,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {
                "loaders": [
                    (
                        "django.template.loaders.cached.Loader",
                        [("django.template.loaders.locmem.Loader", TEMPLATES)],
                    )
                ]
            },
        }
    ],
)
django.setup()


class InShop(models.Model):
    class Meta:
        abstract, app_label = True, "shop"


class Shelf(InShop):
    name = models.CharField(max_length=40)


class Product(InShop):
    shelf = models.ForeignKey(Shelf, models.CASCADE)
    name = models.CharField(max_length=40)
    text = models.TextField()
    price = models.DecimalField(max_digits=8, decimal_places=2)
    added = models.DateField()


class Review(InShop):
    product = models.ForeignKey(Product, models.CASCADE)
    stars = models.IntegerField()


def show_shelf(request, number):
    shelf = Shelf.objects.get(pk=number)
    products = Product.objects.filter(shelf=shelf).order_by("name")
    context = {"shelf": shelf, "shelves": Shelf.objects.all(), "count": products.count()}
    context["products"] = products.prefetch_related("review_set")[:10]
    return render(request, "shelf.html", context)


urlpatterns = [
    path("shelf/<int:number>/", show_shelf, name="shelf"),
    path("django", lambda request: HttpResponse()),
]


def wsgi_loop(app, address):
    request = {"PATH_INFO": address, "QUERY_STRING": ""}
    setup_testing_defaults(request)

    def start_response(status, headers, error=None):
        assert status == "200 OK", status

    def loop(calls):
        for _ in range(calls):
            body = app({**request, "wsgi.input": io.BytesIO()}, start_response)
            b"".join(body)
            body.close()

    return loop


def django_page():
    with connection.schema_editor() as editor:
        for model in Shelf, Product, Review:
            editor.create_model(model)
    shelves = Shelf.objects.bulk_create(Shelf(name=f"shelf {n}") for n in range(6))
    alike = {"text": "a word " * 20, "added": datetime.date(2020, 1, 2)}
    products = Product.objects.bulk_create(
        Product(shelf=shelves[n % 6], name=f"product {n}", price=n, **alike) for n in range(180)
    )
    Review.objects.bulk_create(Review(product=products[n % 180], stars=n % 5) for n in range(360))
    return wsgi_loop(get_wsgi_application(), "/shelf/2/")


def django_route():
    """Without the middleware of a new project, but with any that a tool has added."""
    added = [name for name in settings.MIDDLEWARE if not name.startswith("django.")]
    before, settings.MIDDLEWARE = settings.MIDDLEWARE, added
    app, settings.MIDDLEWARE = get_wsgi_application(), before
    return wsgi_loop(app, "/django")


def flask_route():
    app = flask.Flask(__name__)
    app.add_url_rule("/flask", "empty", lambda: "")
    return wsgi_loop(app, "/flask")


def starlette_route():
    async def empty(request):
        return Response()

    app = starlette.applications.Starlette(routes=[Route("/starlette", empty)])
    scope = {"type": "http", "method": "GET", "path": "/starlette", "query_string": b""}
    scope.update(scheme="http", http_version="1.1", headers=[], server=("127.0.0.1", 80))

    async def receive():
        return {"type": "http.request"}

    async def send(message):
        assert message.get("status", 200) == 200

    async def loop(calls):
        for _ in range(calls):
            await app(dict(scope), receive, send)

    events = asyncio.new_event_loop()
    return lambda calls: events.run_until_complete(loop(calls))


def pickle_dump():
    def loop(calls):
        with open("dumped", "wb") as file:
            for _ in range(calls):
                pickle.dump(SMALL, file)

    return loop


def pickle_dumps():
    def loop(calls):
        for _ in range(calls):
            pickle.dumps(SMALL)

    return loop


def pickle_loads():
    data = pickle.dumps(SMALL)

    def loop(calls):
        for _ in range(calls):
            pickle.loads(data)

    return loop


def json_dumps():
    def loop(calls):
        for _ in range(calls):
            json.dumps(SMALL)

    return loop


def json_loads():
    text = json.dumps(SMALL)

    def loop(calls):
        for _ in range(calls):
            json.loads(text)

    return loop


def deepcopy():
    def loop(calls):
        for _ in range(calls):
            copy.deepcopy(SMALL)

    return loop


def sqlite_query():
    cursor = sqlite3.connect(":memory:").cursor()
    cursor.execute("create table nuts (id integer primary key, name text)")
    cursor.execute("insert into nuts values (7, 'walnut')")

    def loop(calls):
        for _ in range(calls):
            cursor.execute("select name from nuts where id = ?", (7,))
            cursor.fetchone()

    return loop


def queue_put_get():
    waiting = queue.Queue()

    def loop(calls):
        for _ in range(calls):
            waiting.put(SMALL)
            waiting.get()

    return loop


def arithmetic():
    def loop(calls):
        total = 0
        for number in range(calls):
            total += number * number % 7

    return loop
