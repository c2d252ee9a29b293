import django
import tablib
from django.conf import settings
from django.db import connection, models

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
)
django.setup()

from import_export.resources import ModelResource  # noqa: E402


class Book(models.Model):
    title = models.CharField(max_length=50)

    class Meta:
        app_label = "library"


class BookResource(ModelResource):
    class Meta:
        model = Book
        use_bulk = skip_diff = force_init_instance = True


with connection.schema_editor() as editor:
    editor.create_model(Book)
ROWS = tablib.Dataset(*[(None, f"book {n}") for n in range(4000)], headers=["id", "title"])


def run():
    return BookResource().import_data(ROWS, raise_errors=True, use_transactions=True)
