# needs: pymongo
# oldest: pymongo==4.5.0 motor==3.3.1
# server: mongodb
import asyncio
import os
from contextlib import suppress

import pymongo
from pymongo import DeleteOne, InsertOne, WriteConcern
from pymongo.errors import DuplicateKeyError, OperationFailure, ServerSelectionTimeoutError

try:
    from pymongo import AsyncMongoClient
except ImportError:
    from motor.motor_asyncio import AsyncIOMotorClient as AsyncMongoClient

HOST = f"127.0.0.1:{os.environ['PORT']}"
URL = f"mongodb://{HOST}/?directConnection=true&heartbeatFrequencyMS=500"
with pymongo.MongoClient(URL) as client, suppress(OperationFailure):  # for transactions
    members = [{"_id": 0, "host": HOST}]
    client.admin.command("replSetInitiate", {"_id": "test", "members": members})  # => query 1
with pymongo.MongoClient(HOST, replicaSet="test") as client:  # it waits for the primary
    client.admin.command("ping")  # => query 1
client = pymongo.MongoClient(URL)
items = client.test.items
items.drop()  # => query 1
items.insert_many([{"_id": n} for n in range(10)])  # => query 1
items.create_index("a")  # => query 1
items.find_one()  # => query 1
items.update_one({}, {"$set": {"a": 1}})  # => query 1
assert items.count_documents({}) == 10  # => query 1
assert len(list(items.find(batch_size=4))) == 10  # => query 3
assert len(list(items.aggregate([], batchSize=4))) == 10  # => query 3
items.bulk_write([InsertOne({"_id": 10}), DeleteOne({"_id": 10})])  # => query 1
with items.find(batch_size=4) as abandoned:
    next(abandoned)  # => query 1
with suppress(DuplicateKeyError):
    items.insert_one({"_id": 1})  # => query 1
with client.start_session() as session, session.start_transaction():
    items.find_one(session=session)  # => query 1
unheard = client.test.get_collection("log", write_concern=WriteConcern(w=0))
unheard.insert_many([{}, {}], ordered=False)  # => query 1
client.close()
client = pymongo.MongoClient(HOST, replicaSet="test", readPreference="secondary")
client.admin.command("ping")  # => query 1
with suppress(ServerSelectionTimeoutError), pymongo.timeout(0.05):
    client.test.items.find_one()  # => query 1
client.close()


async def main():
    client = AsyncMongoClient(URL)
    items = client.test.items
    await client.admin.command("ping")  # => query 1
    await items.find_one()  # => query 1
    assert len([row async for row in items.find(batch_size=4)]) == 10  # => query 3
    with suppress(DuplicateKeyError):
        await items.insert_one({"_id": 1})  # => query 1
    await asyncio.sleep(0.6)  # for a heartbeat
    await (client.close() or asyncio.sleep(0))


asyncio.run(main())
