import django
from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.core.management import call_command
from django.test import RequestFactory
from django.urls import path

CONTRIB = [f"django.contrib.{name}" for name in ("admin", "auth", "contenttypes", "sites")]
settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    INSTALLED_APPS=[*CONTRIB, "reversion"],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
)
django.setup()
call_command("migrate", verbosity=0)

from reversion import create_revision  # noqa: E402
from reversion.admin import VersionAdmin  # noqa: E402

Site = apps.get_model("sites.Site")
admin.site.unregister(Site)
admin.site.register(Site, VersionAdmin)
urlpatterns = [path("admin/", admin.site.urls)]
for number in range(500):
    with create_revision():
        Site.objects.create(domain=f"shop{number}.example")
Site.objects.all().delete()
REQUEST = RequestFactory().get("/admin/sites/site/recover/")
REQUEST.user = apps.get_model("auth.User").objects.create_superuser("admin")


def run():
    return VersionAdmin(Site, admin.site).recoverlist_view(REQUEST)
