import django
from django.conf import settings
from django.db import connection, models

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
)
django.setup()

from treebeard.forms import movenodeform_factory  # noqa: E402
from treebeard.mp_tree import MP_Node  # noqa: E402


class Category(MP_Node):
    name = models.CharField(max_length=30)

    class Meta:
        app_label = "shop"


with connection.schema_editor() as editor:
    editor.create_model(Category)


def branch(depth):
    return {
        "data": {"name": "shelf"},
        "children": [branch(depth - 1) for _ in range(3 if depth else 0)],
    }


Category.load_bulk([branch(5)])


def run():
    form = movenodeform_factory(Category)
    return [form() for _ in range(5)]
