"""How objects travel between the tasks of one job. Nothing here is ever stored or read from a user's file."""

import pickle
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from termsift.table.counts import Counts

CODEC = pa.Codec("zstd", 1)


def pack(message: object) -> bytes:
    if isinstance(message, Counts):
        # Most high bytes of the cells are zero, and compress far better side by side.
        planes = message.cells.view(np.uint8).T.copy()
        message = replace(message, cells=planes)
    plain = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(plain).to_bytes(8) + bytes(CODEC.compress(plain, asbytes=True))


def unpack(packed: bytes) -> Any:
    message = pickle.loads(CODEC.decompress(packed[8:], int.from_bytes(packed[:8])))
    if isinstance(message, Counts):
        return replace(message, cells=message.cells.T.copy().view(message.corpus.dtype))
    return message
