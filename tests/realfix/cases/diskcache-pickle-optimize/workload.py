from diskcache import Cache

CACHE = Cache("cache")
PROFILE = [{"item": f"sku{n}", "count": n, "tags": ["new", f"shelf{n}"]} for n in range(300)]


def run():
    for number in range(50):
        CACHE.set(f"basket:{number}", PROFILE)
