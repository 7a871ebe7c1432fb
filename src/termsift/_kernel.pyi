from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]
_Texts = tuple[_Array, _Array]
_Counts = tuple[_Texts, _Array, _Array, _Array, _Array]
_NumberedCounts = tuple[_Texts, _Array, list[int], _Array, _Array]

def instruction_sets() -> list[str]: ...
def count_newlines(block: bytes, /) -> int: ...
def scan_quotes(block: bytes, delimiter: str, quote: str, /) -> tuple[int, bool]: ...
def scan_lines(
    block: bytes, paths: Sequence[str], text_count: int, /
) -> tuple[list[_Texts], list[bytes], _Array, int, _Array]: ...
def add_narrow(tables: Sequence[_NumberedCounts], class_count: int, /) -> _Counts: ...
def add_wide(tables: Sequence[_NumberedCounts], class_count: int, /) -> _Counts: ...

class Encoder:
    def __init__(
        self,
        classify: Callable[[int, int], bytes],
        normalise: Callable[[str], str],
        longest: int,
        instructions: str,
        ngrams: tuple[int, int],
        prefixes: list[str],
        ask_about_ascii: bool,
        count_spellings: bool,
        /,
    ) -> None: ...
    def encode(self, fields: Sequence[_Texts], /) -> tuple[_Array, _Array]: ...
    def bytes(self) -> int: ...
    def words_of(self, fields: Sequence[_Texts], /) -> tuple[_Array, _Array]: ...
    def texts(self, first: int, prefixed: bool, /) -> _Texts: ...
    def spelling_counts(self) -> tuple[_Array, _Array]: ...

class Tally:
    def bytes(self) -> int: ...
    def add(
        self,
        encoder: Encoder,
        ids: _Array,
        offsets: _Array,
        label_codes: _Array,
        classes: list[list[int]],
        /,
    ) -> None: ...
    def flush(self, encoder: Encoder, bucket_count: int, /) -> list[_Counts]: ...

_InLinks = tuple[_Array, _Array, _Array | None]

def scan_links(
    block: bytes, delimiter: str, comment: str, width: int, source: int, target: int, weight: int, /
) -> tuple[_Texts, _Texts, _Array, _Texts, int, _Array]: ...
def buckets_of(texts: _Texts, count: int, /) -> _Array: ...
def group_by_target(
    links: Sequence[tuple[_Array, _Array, _Array | None]], first: int, count: int, weighted: bool, /
) -> _InLinks: ...
def add_outgoing(links: _InLinks, weights: _Array, /) -> None: ...
def gather(links: _InLinks, shares: _Array, /) -> _Array: ...
def sweep(
    links: _InLinks,
    first: int,
    damping: float,
    restart: _Array | None,
    restart_mass: float,
    share_per_rank: _Array,
    old_shares: _Array,
    new_shares: _Array,
    ranks: _Array,
    moves: _Array,
    /,
) -> tuple[float, float, float]: ...

class Numbering:
    def find(self, texts: _Texts, /) -> _Array: ...
    def number(self, texts: _Texts, /) -> _Array: ...
    def release(self) -> _Texts: ...
