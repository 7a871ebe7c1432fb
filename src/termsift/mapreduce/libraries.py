"""Which libraries nodes need. They come from termsift's own requirements, so a new one cannot be forgotten."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib.metadata import Distribution, PackageNotFoundError, distribution

EXTRAS = ("hadoop", "web")
# In cluster mode the driver is on a node too, and Spark asks it for pandas. Models need SciPy.
SPARK_LIBRARIES = ("pandas", "scipy")
FOR_TERMINALS = ("rich",)
# Each is compiled against NumPy, so on a node that has its own they must stay together.
ARRAY_LIBRARIES = ("numpy", "pyarrow", "pandas", "scipy")


def libraries_for_nodes(for_spark: bool) -> dict[str, Distribution]:
    """By name, with all that they require. Those that are not installed here are not needed there."""
    waiting = [name for name, _ in _requirements(distribution("termsift"), EXTRAS)]
    waiting += SPARK_LIBRARIES if for_spark else ()
    found: dict[str, Distribution] = {}
    while waiting:
        if (name := waiting.pop()) not in found and name not in FOR_TERMINALS:
            with suppress(PackageNotFoundError):
                found[name] = distribution(name)
                waiting += [required for required, _ in _requirements(found[name])]
    return dict(sorted(found.items()))


def least_versions() -> dict[str, str]:
    """Of the libraries that every task needs and that a Spark executor may bring itself."""
    return {name: least for name, least in _requirements(distribution("termsift")) if name in ARRAY_LIBRARIES}


def _requirements(library: Distribution, extras: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """The name and the lower bound of each."""
    for requirement in library.requires or ():
        wanted, _, condition = requirement.partition(";")
        extra = re.search(r"extra *== *[\"']([\w.-]+)", condition)
        if extra is None or extra[1] in extras:
            name, least = re.split(r"[^\w.-]", wanted)[0], re.search(r">= *([\d.]+)", wanted)
            yield re.sub(r"[_.-]+", "-", name.lower()), least[1] if least else "0"
