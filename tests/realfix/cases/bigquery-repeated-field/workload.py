import requests
from google.auth.credentials import AnonymousCredentials
from google.cloud.bigquery import Client, SchemaField, Table


class Accepting(requests.Session):
    def request(self, *args, **kwargs):
        response = requests.Response()
        response.status_code, response._content = 200, b"{}"
        return response


PARTS = [
    SchemaField("sku", "STRING"),
    SchemaField("count", "INTEGER"),
    SchemaField("price", "FLOAT"),
]
TABLE = Table(
    "shop.sales.orders",
    [SchemaField("id", "INTEGER"), SchemaField("items", "RECORD", "REPEATED", fields=PARTS)],
)
ROWS = [{"id": n, "items": [{"sku": "a", "count": 2, "price": 1.5}] * 2} for n in range(2500)]
CLIENT = Client(
    "shop",
    AnonymousCredentials(),
    _http=Accepting(),
    client_options={"api_endpoint": "http://127.0.0.1"},
)


def run():
    return CLIENT.insert_rows(TABLE, ROWS)
