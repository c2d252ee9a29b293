from django.conf import settings
from django.dispatch import Signal

settings.configure(DEBUG=True)
SAVED = Signal()


def notify(sender, instance, created, **kwargs):
    return instance


def run():
    for _ in range(10000):
        SAVED.connect(notify)
        SAVED.send(None, instance=1, created=True)
        SAVED.disconnect(notify)
