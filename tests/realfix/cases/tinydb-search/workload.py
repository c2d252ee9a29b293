from tinydb import Query, TinyDB
from tinydb.storages import MemoryStorage

USERS = TinyDB(storage=MemoryStorage)
USERS.insert_multiple({"name": f"user{n}", "age": n % 80} for n in range(2000))


def run():
    for number in range(100):
        USERS.search(Query().name == f"user{number}")
        USERS.get(Query().name == f"user{number * 17}")
