"""Each command calls the public function of its name, and shows what that returns."""

from collections.abc import Callable
from functools import partial
from json import dumps
from typing import Any

import numpy as np
import pyarrow as pa

import termsift
from termsift.arrays import to_arrow
from termsift.errors import TermsiftError
from termsift.output.figures import figure_tables
from termsift.output.formats import print_results
from termsift.storage.disk import open_stream
from termsift.storage.names import STANDARD_STREAM

# What a command must be told to write, as the shell keeps nothing in memory.
WRITTEN = {"count": "table", "merge": "table", "train": "model", "pack": "archive"}


def runner_of(name: str, is_dry_run: bool = False) -> Callable[..., object]:
    if is_dry_run:
        return partial(dry_run, name)
    function = getattr(termsift, name)
    if name in ("score", "context", "predict", "pagerank"):
        return partial(function, stream=True)
    if name in ("select", "trend", "reduce", "sweep", "matrix"):
        return partial(function, output=STANDARD_STREAM)
    showing: dict[str, Callable[..., object]] = {
        "report": report,
        "train": train,
        "evaluate": evaluate,
        "simulate": simulate,
    }
    shown = showing.get(name, function)
    return partial(_with_output, shown, WRITTEN[name]) if name in WRITTEN else shown


def _with_output(run: Callable[..., object], what: str, *operands: Any, **options: Any) -> None:
    if "output" not in options:
        raise TermsiftError(f"name the {what} to write with -o")
    run(*operands, **options)


def dry_run(name: str, inputs: list[str], **options: Any) -> None:
    from termsift.api.planning import planned

    facts = planned(name, inputs, options)
    print_results(
        pa.Table.from_arrays(
            [to_arrow(np.array([value])) for value in facts.values()], list(facts)
        ).to_reader()
    )


def report(inputs: list[str], **options: Any) -> None:
    if not options.keys() & {"output", "giveaways"}:
        raise TermsiftError("name the page to write with -o, and end its name in .html")
    termsift.report(inputs, **options)


def train(inputs: list[str], **options: Any) -> None:
    model = termsift.train(inputs, **options)
    if model.is_linear:
        print_results(model.heaviest_terms().to_reader())


def evaluate(inputs: list[str], json: bool = False, **options: Any) -> None:
    model = None if "predicted_field" in options or not inputs else inputs.pop(0)
    if not (inputs or "files_from" in options):
        raise TermsiftError("name a model and then the labelled documents, or give --predicted-field")
    figures = termsift.evaluate(model, inputs, **options)
    if json:
        print(dumps(figures), flush=True)
        return
    for number, table in enumerate(figure_tables(figures)):
        if number:
            print(flush=True)
        print_results(table.to_reader())


def simulate(job: str, inputs: list[str], **options: Any) -> None:
    simulation = termsift.simulate(job, inputs, **options)
    if "output" not in options:
        with open_stream(STANDARD_STREAM) as pipe:
            pipe.writelines(simulation.parts)
