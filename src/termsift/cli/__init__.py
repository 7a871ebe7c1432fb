"""The command line."""

import gc
import os
import sys
from typing import Any

from termsift.cli.exits import plain_exits
from termsift.cli.parser import parse_arguments
from termsift.errors import TermsiftError
from termsift.options.checking import checked
from termsift.options.spelling import keep_flags


def main() -> None:
    # termsift runs its own threads, and starting those of BLAS would only slow a short run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    keep_flags(sys.argv[1:])
    with plain_exits():
        name, operands, options = parse_arguments()
        try:
            _run(name, operands, checked(name, options))
        except TermsiftError as error:
            if options.get("summary") and not (error.is_recorded or options.get("dry_run")):
                from termsift.output.record import record_refusal

                record_refusal(error, name, options)
            raise


def _run(name: str, operands: list[Any], options: dict[str, Any]) -> None:
    # Imports make many objects and no garbage.
    gc.disable()
    from termsift.cli.commands import runner_of

    run = runner_of(name, options.pop("dry_run", False))
    gc.freeze()
    gc.enable()
    run(*operands, **options)
