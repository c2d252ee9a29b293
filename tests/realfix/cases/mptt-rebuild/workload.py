import django
from django.conf import settings
from django.db import connection, models

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
)
django.setup()


def make_tree():
    from mptt.models import MPTTModel, TreeForeignKey

    class Category(MPTTModel):
        parent = TreeForeignKey("self", models.CASCADE, null=True)

        class Meta:
            app_label = "shop"

    with connection.schema_editor() as editor:
        editor.create_model(Category)
    Category.objects.bulk_create(
        Category(id=n, parent_id=n // 5 or None, lft=0, rght=0, tree_id=0, level=0)
        for n in range(1, 300)
    )
    return Category


CATEGORY = make_tree()


def run():
    CATEGORY.objects.rebuild()
