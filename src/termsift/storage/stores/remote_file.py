"""Reads one version of a remote file in blocks, several of them ahead of the reader."""

import io
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import IO, Any

from termsift.storage.file_system import Seekable, Span
from termsift.storage.names import changed
from termsift.storage.stores.client import Client, Handle, retried
from termsift.threads import Background

BLOCK = 8 << 20  # a request for less would spend more time waiting than receiving
BLOCKS_AHEAD = 3
SMALL_READ = 1 << 16


class RemoteFile(Seekable):
    def __init__(self, client: Client, uri: str, background: Background) -> None:
        self._client, self._uri, self._background = client, uri, background
        self._handle = self._opened()
        self.size = self._handle.size

    def open(self, spans: Sequence[Span] = (), later: Sequence[Span] = ()) -> IO[bytes]:
        """The `later` spans are fetched ahead only once the reader has come to them."""
        return io.BufferedReader(_Reader(self, spans, later), SMALL_READ)

    def fetch(self, start: int, end: int) -> Future[bytes]:
        return self._background.start(partial(self.read, start, end))

    def read(self, start: int, end: int) -> bytes:
        return retried("read", self._uri, partial(self._read, start, end))

    def _read(self, start: int, end: int) -> bytes:
        """Arrow cannot ask for a range of one version only, so the version is looked at after each."""
        try:
            block = self._handle.read(start, end)
        except Exception:
            self._require_unchanged()
            raise
        self._require_unchanged()
        if len(block) != end - start:
            raise ConnectionError(f"{len(block):,} bytes came of the {end - start:,} that were asked for")
        return block

    def _opened(self) -> Handle:
        return retried("read", self._uri, partial(self._client.open, self._uri))

    def _require_unchanged(self) -> None:
        try:
            if self._opened()[:2] != self._handle[:2]:
                raise changed(self._uri)
        except FileNotFoundError:
            raise changed(self._uri) from None


class _Reader(io.RawIOBase):
    """Within a span it reads from blocks that were fetched ahead. Elsewhere it fetches what is asked for."""

    def __init__(self, file: RemoteFile, spans: Sequence[Span], later: Sequence[Span]) -> None:
        self._file, self._position = file, 0
        self._blocks: dict[Span, dict[int, Future[bytes]]] = {span: {} for span in (*spans, *later)}
        for span in spans:
            self._fetch_from(span[0], span)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._file.size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        at, wanted = self._position, min(len(buffer), self._file.size - self._position)
        if wanted <= 0:
            return 0
        if span := next((span for span in self._blocks if span[0] <= at < span[1]), None):
            start = at - (at - span[0]) % BLOCK
            piece = memoryview(self._fetch_from(start, span)[start].result())[at - start :][:wanted]
        else:
            piece = memoryview(self._file.read(at, at + wanted))
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def close(self) -> None:
        for blocks in self._blocks.values():
            for block in blocks.values():
                block.cancel()
        self._blocks = {}
        super().close()

    def _fetch_from(self, first: int, span: Span) -> dict[int, Future[bytes]]:
        known, end = self._blocks[span], min(span[1], self._file.size)
        self._blocks[span] = {
            start: known.get(start) or self._file.fetch(start, min(end, start + BLOCK))
            for start in range(first, end, BLOCK)[:BLOCKS_AHEAD]
        }
        return self._blocks[span]
