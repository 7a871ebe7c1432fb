"""Unpacks files of one or more compressed streams, which may have zeros between and after them.

Python's own readers stop in silence at a later stream that they cannot decode.
"""

import io
import sys
from collections.abc import Callable
from typing import IO, Any

SUFFIXES = {".gz": "gzip", ".tgz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}
READ_SIZE = 1 << 18
LARGEST_WINDOW_LOG = 31  # `zstd --long=31`, as large dumps are packed


class Damaged(ValueError):
    """The data is cut off, or is not of its compression."""


def unpacked(file: IO[bytes], compression: str) -> IO[bytes]:
    if compression == "gzip":
        return io.BufferedReader(_Members(file), READ_SIZE)
    return io.BufferedReader(_Streams(file, _decompressors(compression)), READ_SIZE)


def _decompressors(compression: str) -> Callable[[], Any]:
    if compression == "bz2":
        import bz2

        return bz2.BZ2Decompressor
    if compression == "xz":
        import lzma

        return lzma.LZMADecompressor
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return lambda: zstd.ZstdDecompressor(
        options={zstd.DecompressionParameter.window_log_max: LARGEST_WINDOW_LOG}
    )


class _Members(io.RawIOBase):
    """ISA-L goes from one gzip stream to the next without the interpreter lock, and a crawl has one for each page."""

    def __init__(self, file: IO[bytes]) -> None:
        from isal import isal_zlib

        self._unpacked = isal_zlib._GzipReader(file, READ_SIZE)  # igzip.open would copy each block again

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        from gzip import BadGzipFile

        from isal.igzip_lib import IsalError

        try:
            return int(self._unpacked.readinto(buffer))
        except (EOFError, BadGzipFile, IsalError) as error:
            raise Damaged(error) from None


class _Streams(io.RawIOBase):
    def __init__(self, file: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._file, self._new_decompressor = file, new_decompressor
        self._decompressor: Any = None  # None between streams
        self._packed = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while self._decompressor or self._next_stream():
            if plain := self._decompress(len(buffer)):
                buffer[: len(plain)] = plain
                return len(plain)
        return 0

    def _next_stream(self) -> bool:
        while not (packed := self._packed.lstrip(b"\0")):
            self._packed = self._file.read(READ_SIZE)
            if not self._packed:
                return False
        self._packed, self._decompressor = packed, self._new_decompressor()
        return True

    def _decompress(self, most: int) -> bytes:
        decompressor, packed, self._packed = self._decompressor, self._packed, b""
        if decompressor.needs_input and not packed and not (packed := self._file.read(READ_SIZE)):
            raise Damaged("it ends within a stream")
        try:
            plain: bytes = decompressor.decompress(packed, most)
        except MemoryError:
            raise
        except Exception as error:  # each library has an error of its own
            raise Damaged(error) from None
        if decompressor.eof:
            self._decompressor, self._packed = None, decompressor.unused_data
        return plain
