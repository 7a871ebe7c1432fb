from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]
_Texts = tuple[_Array, _Array]
_Counts = tuple[_Texts, _Array, _Array, _Array]
_NumberedCounts = tuple[_Texts, _Array, list[int], _Array, _Array]

def instruction_sets() -> list[str]: ...
def count_newlines(block: bytes, /) -> int: ...
def scan_lines(
    block: bytes, paths: Sequence[str], text_count: int, /
) -> tuple[list[_Texts], list[bytes], _Array, int, _Array]: ...
def add_narrow(tables: list[_NumberedCounts], class_count: int, /) -> _Counts: ...
def add_wide(tables: list[_NumberedCounts], class_count: int, /) -> _Counts: ...

class Encoder:
    def __init__(
        self,
        classify: Callable[[int, int], bytes],
        normalise: Callable[[str], str],
        longest: int,
        instructions: str,
        /,
    ) -> None: ...
    def encode(self, fields: Sequence[_Texts], /) -> tuple[_Array, _Array]: ...
    def bytes(self) -> int: ...
    def release(self) -> _Texts: ...

class Tally:
    def bytes(self) -> int: ...
    def add(
        self,
        encoder: Encoder,
        ids: _Array,
        offsets: _Array,
        label_codes: _Array,
        classes: list[list[int] | None],
        /,
    ) -> None: ...
    def flush(self, encoder: Encoder, bucket_count: int, /) -> list[_Counts]: ...
