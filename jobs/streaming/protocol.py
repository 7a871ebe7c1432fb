"""How keys and values are written between the steps of a job."""

import base64
import json
from importlib import import_module
from typing import Any

ZERO = ord("0")


class WireProtocol:
    """Lists and tuples are readable JSON. Other values are packed, in base64, since CR or LF ends a record.

    A bucket's key is its number in base 31. Hadoop hashes a key by powers of 31, so buckets go to the
    reducers in turn.
    """

    def write(self, key: Any, value: Any) -> bytes:
        if isinstance(key, int):
            written = b"b" + bytes(ZERO + key // 31**place % 31 for place in (3, 2, 1, 0))
        else:
            written = json.dumps(key).encode()
        if isinstance(value, list | tuple):
            return b"%s\t%s" % (written, json.dumps(value).encode())
        return b"%s\t%s" % (written, base64.b64encode(_wire().pack(value)))

    def read(self, line: bytes) -> tuple[Any, Any]:
        key, value = line.split(b"\t", 1)
        return (
            sum((digit - ZERO) * 31**place for place, digit in enumerate(key[:0:-1]))
            if key[:1] == b"b"
            else json.loads(key),
            json.loads(value) if value[:1] == b"[" else _wire().unpack(base64.b64decode(value)),
        )


def _wire() -> Any:
    """Imported late, since it brings NumPy and Arrow."""
    return import_module("termsift.mapreduce.wire")
