from datetime import datetime

from dateutil import tz

ZONES = ["Europe/Paris", "America/Chicago", "Asia/Tokyo"]


def run():
    return [
        datetime(2017, 5, 1 + n % 28, tzinfo=tz.gettz(ZONES[n % 3])).isoformat()
        for n in range(2900)
    ]
