"""The command line."""

import gc
import os

import termsift
from termsift.cli.exits import plain_exits
from termsift.cli.parser import parse_arguments
from termsift.config import configured


def main() -> None:
    # termsift runs its own threads, and starting those of BLAS would only slow a short run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with plain_exits():
        command, arguments = parse_arguments()
        # Imports make many objects and no garbage.
        gc.disable()
        from termsift.cli import commands

        run = getattr(commands, command, getattr(termsift, command))
        gc.freeze()
        gc.enable()
        run(**configured(command, arguments))
