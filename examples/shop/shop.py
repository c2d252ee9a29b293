"""A Django shop in one file, with two common mistakes: gunicorn shop:application"""

from __future__ import annotations

import django
from django.conf import settings
from django.core.cache import cache
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.http import HttpRequest, JsonResponse
from django.urls import path

settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["127.0.0.1"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
)
django.setup()


class Customer(models.Model):
    name = models.TextField()

    class Meta:
        app_label = "shop"


class Order(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)
    total = models.IntegerField()

    class Meta:
        app_label = "shop"


def order_row(order: Order) -> dict[str, object]:
    return {"id": order.pk, "total": order.total, "customer": order.customer.name}


def orders(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"orders": [order_row(order) for order in Order.objects.all()]})


def price(request: HttpRequest, sku: str) -> JsonResponse:
    return JsonResponse(cache.get("catalog")[sku])


def fill() -> None:
    with connection.schema_editor() as editor:
        editor.create_model(Customer)
        editor.create_model(Order)
    customers = Customer.objects.bulk_create(Customer(name=f"customer {n}") for n in range(50))
    Order.objects.bulk_create(Order(customer=customers[n % 50], total=n) for n in range(200))
    catalog = {f"sku{n}": {"cents": n, "title": f"item {n}"} for n in range(10_000)}
    cache.set("catalog", catalog, timeout=None)


fill()
urlpatterns = [path("orders/", orders), path("price/<sku>/", price)]
application = get_wsgi_application()
