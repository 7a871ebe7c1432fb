"""Builds the compiled kernel, and installs the top folders as parts of `termsift`.

The metadata is in pyproject.toml.
"""

import os
import sys
from glob import glob

from pybind11.setup_helpers import Pybind11Extension
from setuptools import find_packages, setup

kernel = Pybind11Extension(
    "termsift._kernel",
    sources=["native/module.cpp"],
    depends=sorted(glob("native/*.hpp")),
    cxx_std=17,
    extra_compile_args=[] if sys.platform == "win32" or "-O" in os.environ.get("CXXFLAGS", "") else ["-O3"],
)

FOLDERS = ["jobs", "spark_jobs", "local_sim", "conf"]
SUBPACKAGES = ["jobs.streaming", "spark_jobs.runtime"]

setup(
    packages=[*find_packages("src"), *(f"termsift.{name}" for name in (*FOLDERS, *SUBPACKAGES))],
    package_dir={"termsift": "src/termsift", **{f"termsift.{folder}": folder for folder in FOLDERS}},
    package_data={
        "termsift": ["py.typed", "*.pyi"],
        "termsift.reporting": ["assets/*"],
        "termsift.conf": ["*.conf"],
        "termsift.spark_jobs": ["submit/*.py"],
    },
    ext_modules=[kernel],
)
