"""What each command does with the library's answer. A command that is not here has none to show."""

import sys
from functools import partial
from json import dumps
from typing import IO, Any

import pyarrow as pa

import termsift
from termsift.errors import TermsiftError
from termsift.output.figures import figure_tables
from termsift.output.formats import write_results, write_tsv
from termsift.output.terminal import write_readable


def score(inputs: list[str], output: str | None = None, **options: Any) -> None:
    from termsift.api.terms import stream_scores

    if results := stream_scores(inputs, output, options):
        _deliver(results, output)


def _shown(command: str, output: str | None = None, **options: Any) -> None:
    results = getattr(termsift, command)(output=output, **options)
    if output is None:
        _deliver(results.to_reader(), None)


select, reduce, sweep = (partial(_shown, command) for command in ("select", "reduce", "sweep"))


def matrix(inputs: list[str], output: str | None = None, **options: Any) -> None:
    result = termsift.matrix(inputs, output=output, **options)
    if output is None:
        with _standard_output() as pipe:
            result.write_svmlight(pipe)


def train(inputs: list[str], output: str | None = None, **options: Any) -> None:
    if output is None:
        raise TermsiftError("name the model to write with -o")
    model = termsift.train(inputs, output, **options)
    if model.name != "knn":
        _deliver(model.heaviest_terms().to_reader(), None)


def predict(model: str, inputs: list[str], output: str | None = None, **options: Any) -> None:
    from termsift.api.models import stream_predictions

    if results := stream_predictions(model, inputs, output, **options):
        _deliver(results, output)


def evaluate(inputs: list[str], json: bool = False, **options: Any) -> None:
    model = None if "predicted_field" in options else inputs.pop(0)
    if not inputs:
        raise TermsiftError("name a model and then the labelled documents, or give --predicted-field")
    figures = termsift.evaluate(model, inputs, **options)
    if json:
        print(dumps(figures), flush=True)
        return
    for number, table in enumerate(figure_tables(figures)):
        print("\n" * bool(number), end="", flush=True)
        _deliver(table.to_reader(), None)


def pagerank(
    edges: list[str],
    output: str | None = None,
    nodes: list[str] | None = None,
    teleport: list[str] | None = None,
    **options: Any,
) -> None:
    from termsift.api.graphs import stream_ranks

    if results := stream_ranks(edges, output, options, nodes, teleport):
        _deliver(results, output)


def simulate(output: str | None = None, **options: Any) -> None:
    simulation = termsift.simulate(output=output, **options)
    if output is None:
        with _standard_output() as pipe:
            pipe.writelines(simulation.parts)


def _standard_output() -> IO[bytes]:
    """Buffered whatever PYTHONUNBUFFERED says: an unbuffered write may take only part of its bytes."""
    return open(sys.stdout.fileno(), "wb", closefd=False)


def _deliver(results: pa.RecordBatchReader, output: str | None) -> None:
    if output is not None:
        write_results(results, output)
    elif sys.stdout.isatty():
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        write_readable(results, sys.stdout)
    else:
        with _standard_output() as pipe:
            write_tsv(results, pipe)
