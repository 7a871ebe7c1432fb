"""Arrow's types as the values that users know them by."""

import json
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, starts_of, strings, to_arrow, to_numpy, whole
from termsift.reading.labels import is_missing


def plain_values(values: pa.Array) -> list[Any]:
    """Like `to_pylist`, but a map is a dict, and a 32-bit float keeps its own digits."""
    if not re.search(r"map<|\bfloat\b", str(values.type)):
        return list(values.to_pylist())
    return [_plain(value, values.type) for value in values.to_pylist()]


def _plain(value: Any, kind: pa.DataType) -> object:
    if value is None:
        return None
    if pa.types.is_map(kind):
        return {str(key): _plain(item, kind.item_type) for key, item in value}
    if pa.types.is_struct(kind):
        return {field.name: _plain(value[field.name], field.type) for field in kind}
    if isinstance(value, list):
        return [_plain(item, kind.value_type) for item in value]
    return np.float32(value) if kind == pa.float32() else value


def row_sizes(values: pa.Array) -> Array:
    """About how many bytes of text each row has."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return _without_nulls(to_arrow(row_sizes(values.dictionary)).take(values.indices))
    if pa.types.is_struct(kind):
        return sum(map(row_sizes, values.flatten()), np.zeros(len(values), np.int64))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        starts = starts_of(_without_nulls(pc.list_value_length(values)))
        return np.diff(starts_of(row_sizes(values.flatten()))[starts])
    if kind == pa.string_view():  # each starts with its length
        views = np.frombuffer(values.buffers()[1] or b"", np.int32)[4 * values.offset :: 4]
        return views[: len(values)].clip(0).astype(np.int64)
    if kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        return _without_nulls(pc.binary_length(values))
    return np.full(len(values), values.get_total_buffer_size() // max(1, len(values)))


def _without_nulls(numbers: pa.Array) -> Array:
    return to_numpy(numbers.cast(pa.int64()).fill_null(to_arrow(np.zeros(1, np.int64))[0]))


def spelled_out(table: pa.Table) -> pa.Table:
    """Names what Arrow keeps as bare numbers: Hugging Face's class labels, and pandas' periods and intervals."""
    features = _features(table.schema)
    for index, column in enumerate(table.schema):
        if re.search(r"pandas\.(period|interval)", f"{column.type} {column.metadata}"):
            table = table.set_column(index, column.name, _named_by_pandas(table[index], column))
        elif "ClassLabel" in str(feature := features.get(column.name)):
            table = table.set_column(index, column.name, _named_classes(whole(table[index]), feature))
    return table


def _features(schema: pa.Schema) -> dict[str, Any]:
    try:
        return dict(json.loads(schema.metadata[b"huggingface"])["info"]["features"])
    except (TypeError, KeyError, ValueError):
        return {}


def _named_classes(values: pa.Array, feature: Any) -> pa.Array:
    if isinstance(feature, list):
        feature = {"feature": feature[0]}
    if pa.types.is_integer(values.type) and feature.get("_type") == "ClassLabel":
        return _names_of(values, feature.get("names") or [])
    if pa.types.is_struct(values.type):
        names, inner = [field.name for field in values.type], feature.get("feature", feature)
        columns = map(_named_classes, values.flatten(), (inner.get(name, {}) for name in names))
        return pa.StructArray.from_arrays(list(columns), names, mask=values.is_null())
    if pa.types.is_nested(values.type) and "ClassLabel" in str(feature):
        lists = values.cast(pa.large_list(values.type.value_type))
        items = _named_classes(lists.values, feature.get("feature", feature))
        return pa.LargeListArray.from_arrays(pa.concat_arrays([lists.offsets]), items, mask=lists.is_null())
    return values


def _names_of(numbers: pa.Array, names: Sequence[str]) -> pa.Array:
    """-1 marks a record without a label."""
    return strings(
        "" if number is None or number < 0 else str(names[number] if number < len(names) else number)
        for number in numbers.to_pylist()
    )


def _named_by_pandas(values: pa.ChunkedArray, column: pa.Field) -> pa.Array:
    import_module("pandas.core.arrays.arrow.extension_types")
    if pa.types.is_dictionary(column.type):
        series = whole(values).dictionary_decode().to_pandas()
    else:
        schema = pa.ipc.read_schema(pa.schema([column]).serialize())  # now with pandas' own type
        series = pa.Table.from_arrays([values], schema=schema).to_pandas().iloc[:, 0]
    return pa.array([None if is_missing(each) else str(each) for each in series], pa.string())
