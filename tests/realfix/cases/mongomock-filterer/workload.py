import mongomock

USERS = mongomock.MongoClient().shop.users
USERS.insert_many([{"name": f"user{n}", "age": n % 80} for n in range(500)])


def run():
    return [list(USERS.find({"name": f"user{n}"})) for n in range(50)]
