import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "guardian"],
)
django.setup()
call_command("migrate", verbosity=0)

from guardian.shortcuts import assign_perm, get_groups_with_perms  # noqa: E402

ACCOUNT = apps.get_model("auth.User").objects.create(username="shared")
for number in range(100):
    assign_perm(
        "change_user", apps.get_model("auth.Group").objects.create(name=f"team{number}"), ACCOUNT
    )


def run():
    return [get_groups_with_perms(ACCOUNT, attach_perms=True) for _ in range(3)]
