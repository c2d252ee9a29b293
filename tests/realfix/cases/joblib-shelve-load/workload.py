from joblib import Memory

MEMORY = Memory("cache", verbose=0)


@MEMORY.cache
def readings(station):
    return [{"station": station, "hour": n, "value": n / 7} for n in range(3000)]


for station in range(4):
    readings(station)


def run():
    return [readings.call_and_shelve(n % 4) for n in range(12)]
