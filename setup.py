"""Builds the compiled kernel. The metadata is in pyproject.toml."""

import sys
from glob import glob

from pybind11.setup_helpers import Pybind11Extension
from setuptools import find_packages, setup

kernel = Pybind11Extension(
    "termsift._kernel",
    sources=["native/module.cpp"],
    depends=sorted(glob("native/*.hpp")),
    cxx_std=17,
    extra_compile_args=[] if sys.platform == "win32" else ["-O3"],
)

setup(
    packages=find_packages("src"),
    package_dir={"": "src"},
    package_data={"termsift": ["py.typed", "*.pyi"]},
    ext_modules=[kernel],
)
