"""`simulate` and `pack`."""

import os
import re
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Unpack

from termsift.errors import needing_extra
from termsift.options.declaring import PathLike, defaults_of
from termsift.options.functions import command
from termsift.options.own import SimulateOptions
from termsift.output.messages import tell
from termsift.output.replacing import check_file
from termsift.settings import properties
from termsift.storage.storage import Storage
from termsift.storage.uris import plain_path

if TYPE_CHECKING:
    from termsift.local_sim.simulation import Simulation


@command
def simulate(
    job: PathLike,
    inputs: PathLike | Sequence[PathLike],
    *,
    output: PathLike | None = None,
    **options: Unpack[SimulateOptions],
) -> "Simulation":
    """Runs the mrjob job in the file `job` as Hadoop would, and returns its part files and its report.

        termsift.simulate("word_count.py", "notes.txt", reducers=2, trace=True)

    With `check`, raises `TermsiftError` if any of `runs` other conditions changes the answer.
    """
    with needing_extra("hadoop", "simulate"):
        from termsift.local_sim.simulation import Simulator
    asked: dict[str, Any] = defaults_of(SimulateOptions) | dict(options)
    settings = properties(asked["conf"] or ())
    if asked["reducers"]:
        settings["mapreduce.job.reduces"] = str(asked["reducers"])
    paths = [os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    folder = None if output is None else os.fspath(output)
    with Simulator(_script_of(os.fspath(job)), paths, asked["job_args"] or (), settings, folder) as simulator:
        simulation = simulator.run(asked["seed"], tell if asked["trace"] else None)
        if not asked["quiet"]:
            for line in simulation.report():
                tell(line)
        if asked["check"]:
            simulator.check(asked["runs"])
            if not asked["quiet"]:
                tell(f"the answer is the same under {asked['runs']} varied conditions")
        simulator.keep(simulation)
    return simulation


def _script_of(job: str) -> str:
    """One of termsift's own jobs may be named as a module, for those who have no checkout."""
    module = find_spec(job) if re.fullmatch(r"termsift\.jobs\.\w+", job) else None
    return module.origin if module and module.origin else job


@command
def pack(output: PathLike) -> str:
    """Zips termsift and its libraries, for nodes with a bare Python of this version and platform.

    termsift.pack("termsift.zip")
    """
    from termsift.mapreduce.packing import packed

    storage, path = Storage(), plain_path(output)
    storage.check_output(path)
    check_file(path, "pack", storage, overwrite=False)
    with storage.publish(path) as draft:
        shutil.copyfile(packed(for_spark=find_spec("pyspark") is not None), draft.file())
    return path
