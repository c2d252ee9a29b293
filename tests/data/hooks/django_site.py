# needs: django
import asyncio
import copy

from django.conf import settings
from django.core.signals import request_started
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, StreamingHttpResponse
from django.test import AsyncClient, Client, RequestFactory
from django.urls import converters, include, path, re_path, register_converter


class Odd(converters.IntConverter):
    def to_python(self, value):
        return ["odd"].index("odd" * (int(value) % 2))


def guard(get_response):
    return lambda request: HttpResponse() if request.GET else get_response(request)


def page(request, *words, **named):
    return HttpResponse()


async def slow(request):
    await asyncio.sleep(0.2)
    return HttpResponse()


def rows():
    for _ in range(2):
        yield copy.deepcopy(b"row")  # => deepcopy 4 in GET /rows/


def started(environ=(), **_):
    if "SERVED" in environ:
        copy.deepcopy(1)  # => deepcopy 1 in GET /rows/


settings.configure(
    ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="x", MIDDLEWARE=["__main__.guard"]
)
application = get_wsgi_application()
request_started.connect(started)
register_converter(Odd, "odd")
urlpatterns = [
    path("shop/<int:shop>/", include([re_path(r"^old/(?P<sku>[^/(]+)\.json$", page)])),
    path("rows/", lambda request: StreamingHttpResponse(rows())),
    path("slow/", slow),
    path("<odd:number>/", page),
    path("<int:even>/", page),
    re_path(r"^pages/((?:[\w-]+/)*)$", page),
]
client = Client()
client.get("/shop/1/old/a.json?answered=early")  # => 2 requests GET /shop/<int:shop>/old/<sku>.json
client.get("/shop/2/old/b.json")
client.get("/pages/blog/post-7/")  # => 1 request GET /pages/blog/post-<id>/
client.get("/2/")  # => 1 request GET /<int:even>/
client.post("/absent")  # => 1 request POST (no route)
asyncio.run(AsyncClient().get("/slow/"))  # => 1 request GET /slow/

client.get("/rows/")  # => 3 requests GET /rows/
response = client.get("/rows/")
copy.deepcopy(1)  # => deepcopy 1
list(response.streaming_content)
body = application(RequestFactory().get("/rows/", SERVED="1").environ, lambda *_: None)
list(body)
body.close()
copy.deepcopy(1)  # => deepcopy 1
