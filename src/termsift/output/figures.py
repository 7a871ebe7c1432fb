"""The figures of `evaluate` as tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

MOST_CONFUSIONS = 20


def figure_tables(figures: Mapping[str, Any]) -> Iterator[pa.Table]:
    """The overall figures, each class's, the commonest confusions, and any periods."""
    overall = [{"figure": name, "value": str(value)} for name, value in _numbers(figures).items()]
    classes = [{"class": name, **_numbers(own)} for name, own in figures["classes"].items()]
    periods = [
        {"by": name, **_numbers({key: own[key] for key in ("documents", "accuracy", "micro_f1", "macro_f1")})}
        for name, own in figures.get("by", {}).items()
    ]
    return (
        pa.Table.from_pylist(rows)
        for rows in (overall, classes, ranked_confusions(figures)[:MOST_CONFUSIONS], periods)
        if rows
    )


def ranked_confusions(figures: Mapping[str, Any]) -> list[dict[str, Any]]:
    confusions = [
        {"truth": truth, "predicted": predicted, "documents": count}
        for truth, row in figures["confusion"].items()
        for predicted, count in row.items()
        if truth != predicted
    ]
    return sorted(confusions, key=lambda row: -row["documents"])


def _numbers(figures: Mapping[str, Any]) -> dict[str, float]:
    return {name: round(value, 4) for name, value in figures.items() if isinstance(value, int | float)}
