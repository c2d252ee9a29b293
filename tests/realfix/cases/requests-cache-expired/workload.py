from datetime import datetime, timedelta

from requests_cache import CachedRequest, CachedResponse, CachedSession

SESSION = CachedSession("cache", backend="sqlite", fast_save=True)
with SESSION.cache.responses.bulk_commit():
    for number in range(4100):
        url = f"http://127.0.0.1/items/{number}"
        expires = datetime.utcnow() + timedelta(days=2 if number % 20 else -2)
        response = CachedResponse(
            status_code=200, url=url, expires=expires, request=CachedRequest(method="GET", url=url)
        )
        SESSION.cache.responses[str(number)] = response


def run():
    SESSION.cache.delete(expired=True)
