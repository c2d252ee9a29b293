"""How a script answers the C code that called it; python/call.h describes the other side.

A script's function takes a `Records` and then keyword arguments, and adds any number of records.
A record is a kind and some fields. A field is text, a number (None is "not a number"), or bytes,
and an array of numbers goes as its bytes.

Every report may load this, so it imports only what is built in.
"""

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable
    from typing import Any, Union

    Field = Union[str, float, None, bytes, bytearray, array[Any]]

BATCH_BYTES = 256 * 1024  # each delivery gives up the interpreter's lock
PLAIN_MARSHAL = 2  # the last version without references between objects
NAN = float("nan")


def plain(field: "Field") -> "Any":
    if isinstance(field, str):
        return field.encode("utf-8", "replace")
    if isinstance(field, int):
        return float(field)
    return NAN if field is None else field


class Records:
    def __init__(self, deliver: "Callable[[bytes], object]") -> None:
        self.deliver = deliver
        self.batch = bytearray()

    def add(self, kind: str, *fields: "Field") -> None:
        """If the C code refuses a record, this raises a BaseException that must not be caught."""
        self.batch += marshal.dumps((kind.encode(), *map(plain, fields)), PLAIN_MARSHAL)
        if len(self.batch) >= BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        batch = bytes(self.batch)
        self.batch.clear()
        self.deliver(batch)


def run(
    function: "Callable[..., None]",
    deliver: "Callable[[bytes], object]",
    arguments: "dict[str, Any]",
) -> None:
    out = Records(deliver)
    function(out, **arguments)
    out.flush()
