import copy
import io
import json
from contextlib import suppress
from json import dumps as alias


class Deep:
    def __deepcopy__(self, memo):
        return copy.deepcopy([[1]], memo)


class Fresh:
    def __deepcopy__(self, memo):
        return copy.deepcopy([1])  # => deepcopy 2


shared = [1]
copy.deepcopy({"a": [Deep(), (Deep(), Fresh())], "b": Fresh()})  # => deepcopy 1
copy.deepcopy([1], {})  # => deepcopy 1
copy.deepcopy([shared], {id(shared): shared})  # => deepcopy 1
with suppress(TypeError):
    copy.deepcopy(n for n in ())  # => deepcopy 1

alias([1, 2])  # => serialize 1 of 6 bytes
json.dumps([1], indent=1)  # => serialize 1 of 6 bytes
json.JSONEncoder().encode("text")  # => serialize 1 of 6 bytes
json.dump([1], io.StringIO())  # => serialize 1
with suppress(TypeError):
    json.dumps(object())  # => serialize 1
json.loads(s="[1]")  # => deserialize 1 of 3 bytes
json.load(io.BytesIO(b"[1, 2]"))  # => deserialize 1 of 6 bytes
json.JSONDecoder().raw_decode("1 2 3")  # => deserialize 1
with suppress(ValueError):
    json.loads("{")  # => deserialize 1 of 1 bytes
