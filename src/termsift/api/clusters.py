"""`simulate` and `pack`."""

import os
import shutil
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from termsift.errors import needing_extra, require_whole
from termsift.output.atomic import check_output, new_file
from termsift.output.messages import tell
from termsift.settings import PathLike, properties

if TYPE_CHECKING:
    from termsift.local_sim.simulation import Simulation


def simulate(
    job: PathLike,
    inputs: PathLike | Sequence[PathLike],
    *,
    job_args: Sequence[str] = (),
    output: PathLike | None = None,
    reducers: int | None = None,
    trace: bool = False,
    check: bool = False,
    runs: int = 8,
    seed: int | None = None,
    conf: Mapping[str, object] | Sequence[str] = (),
    quiet: bool = False,
) -> "Simulation":
    """Runs the mrjob job in the file `job` as Hadoop would, and returns its part files and its report.

    With `check`, raises `TermsiftError` if any of `runs` other conditions changes the answer.
    """
    with needing_extra("hadoop", "simulate"):
        from termsift.local_sim.simulation import Simulator
    settings = properties(conf)
    require_whole("--runs", runs, 1)
    if reducers is not None:
        require_whole("--reducers", reducers, 1)
        settings["mapreduce.job.reduces"] = str(reducers)
    paths = [os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    with Simulator(
        os.fspath(job), paths, job_args, settings, None if output is None else os.fspath(output)
    ) as simulator:
        simulation = simulator.run(seed, tell if trace else None)
        if not quiet:
            for line in simulation.report():
                tell(line)
        if check:
            simulator.check(runs)
            if not quiet:
                tell(f"the answer is the same under {runs} varied conditions")
        simulator.keep(simulation)
    return simulation


def pack(output: PathLike) -> str:
    """Zips termsift and its libraries, for nodes with a bare Python of this version and platform."""
    from termsift.cluster.packing import packed

    check_output(os.fspath(output), [])
    with new_file(os.fspath(output)) as draft:
        shutil.copyfile(packed(for_spark=find_spec("pyspark") is not None), draft)
    return os.fspath(output)
