from werkzeug.routing import Map, Rule

URLS = Map([Rule(f"/api/resource{n}/<int:key>", endpoint=f"view{n}") for n in range(300)]).bind(
    "localhost"
)


def run():
    return [URLS.match(f"/api/resource{n % 300}/{n}") for n in range(3800)]
