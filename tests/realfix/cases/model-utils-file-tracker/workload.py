import django
from django.conf import settings
from django.db import connection, models

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    INSTALLED_APPS=["model_utils"],
)
django.setup()

from model_utils import FieldTracker  # noqa: E402


class Report(models.Model):
    attachment = models.FileField()
    figures = models.JSONField()
    tracker = FieldTracker(fields=["attachment"])

    class Meta:
        app_label = "model_utils"


with connection.schema_editor() as editor:
    editor.create_model(Report)
FIGURES = [{"month": n, "total": n * 10} for n in range(24)]
Report.objects.bulk_create(Report(attachment=f"r{n}.pdf", figures=FIGURES) for n in range(1000))


def run():
    return list(Report.objects.all())
