"""A Django shop with a query in a loop, unless FIXED is set, and a cache that is read whole."""

import os

import django
from django.conf import settings
from django.core.cache import cache
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.http import JsonResponse
from django.urls import path, re_path

settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["*"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
)
django.setup()
SLOW = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 500) SELECT sum(i) FROM n"
cache.set("catalog", {f"s{number}": [number] for number in range(5000)})


def units_of(cursor):
    return cursor.execute(SLOW).fetchone()  # the query


def orders(request):
    with connection.cursor() as cursor:
        count = 1 if os.environ.get("FIXED") else 200
        return JsonResponse({"units": [units_of(cursor) for _ in range(count)]})


def price(request, sku):
    return JsonResponse({"price": cache.get("catalog")[sku]})  # the cache


urlpatterns = [
    path("orders/", orders),
    path("price/<sku>/", price),
    re_path(r"^old/(?P<sku>s\d+)/$", price),
]
application = get_wsgi_application()
