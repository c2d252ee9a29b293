import django
from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.http import HttpResponse
from django.test import Client
from django.urls import include, path

settings.configure(
    SECRET_KEY="x",
    ALLOWED_HOSTS=["testserver"],
    ROOT_URLCONF=__name__,
    USE_TZ=True,
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "silk"],
    MIDDLEWARE=["silk.middleware.SilkyMiddleware"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
)
django.setup()
call_command("migrate", verbosity=0)


def users(request):
    return HttpResponse(sum(get_user_model().objects.filter(pk=n).exists() for n in range(50)))


urlpatterns = [path("users", users), path("silk/", include("silk.urls", namespace="silk"))]
Client().get("/users")


def run():
    return [Client().get("/users") for _ in range(5)]
