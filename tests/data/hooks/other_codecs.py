# needs: msgpack orjson simplejson ujson
import msgpack
import orjson
import simplejson
import ujson

orjson.dumps([1, 2])  # => serialize 1 of 5 bytes
orjson.loads(b"[1]")  # => deserialize 1 of 3 bytes
ujson.encode([1]), ujson.dumps([1])  # => serialize 2 of 6 bytes
ujson.loads("[1]")  # => deserialize 1 of 3 bytes
simplejson.loads(simplejson.dumps([1]))  # => serialize 1 of 3 bytes; deserialize 1 of 3 bytes
msgpack.dumps(1), msgpack.packb(1), msgpack.Packer().pack(1)  # => serialize 3 of 3 bytes
msgpack.loads(b"\1"), msgpack.unpackb(packed=b"\1")  # => deserialize 2 of 2 bytes
