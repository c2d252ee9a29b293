import gzip
import io
import os
import pickle
import tempfile
from contextlib import suppress


class Sink:
    def write(self, data):
        return len(data)


class Nested:
    def __reduce__(self):
        return bytes, (pickle.dumps(1, 2),)  # => pickle 1 of 5 bytes


blob = pickle.dumps(1, protocol=2)  # => pickle 1 of 5 bytes
pickle.dumps(Nested())  # => pickle 1
pickle.loads(memoryview(blob))  # => unpickle 1 of 5 bytes
with suppress(EOFError):
    pickle.loads(b"")  # => unpickle 1

large = [bytes(100_000), "text"]
for opened in (open, gzip.open):
    with opened("data", "wb") as file:
        pickle.dump(large, file, 4)  # => pickle 2 of 200058 bytes
        pickle.dump(obj=1, file=file, protocol=0)  # => pickle 2 of 8 bytes
    with opened("data", "rb") as file:
        pickle.load(file)  # => unpickle 2 of 200058 bytes
        pickle.Unpickler(file).load()  # => unpickle 2 of 8 bytes
reading, writing = os.pipe()
with open(writing, "wb", buffering=0) as file:
    pickle.Pickler(file, 2).dump(1)  # => pickle 1 of 5 bytes
with open(reading, "rb") as file:
    pickle.load(file)  # => unpickle 1 of 5 bytes
with tempfile.NamedTemporaryFile() as file:
    pickle.dump(1, file, 2)  # => pickle 1 of 5 bytes
    file.seek(0)
    pickle.load(file)  # => unpickle 1 of 5 bytes
pickle.dump(1, Sink())  # => pickle 1 of unknown size

pickle._Pickler(io.BytesIO()).dump(1)  # => pickle 1
pickle._loads(blob)  # => unpickle 1
