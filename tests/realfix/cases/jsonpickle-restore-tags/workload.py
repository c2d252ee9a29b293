import jsonpickle


class Reading:
    def __init__(self, number):
        self.station = f"station{number}"
        self.values = [number / 7 + hour for hour in range(24)]


TEXT = jsonpickle.encode([Reading(n) for n in range(2000)])


def run():
    return jsonpickle.decode(TEXT)
