"""Replays Singer archives through a pipeline: to a file, to tables, or into Arrow."""

import importlib
from typing import TYPE_CHECKING

from distributary import _arrow_libraries
from distributary._api import batches, run, tables
from distributary._errors import ConfigurationError, DataError, Error, Problem
from distributary._native import Table
from distributary._native import version as __version__
from distributary._summary import Progress, Summary

__all__ = [
    "ConfigurationError",
    "DataError",
    "Error",
    "Problem",
    "Progress",
    "Summary",
    "Table",
    "__version__",
    "batches",
    "run",
    "tables",
]

_arrow_libraries.load_if_elsewhere()

if TYPE_CHECKING:
    from distributary import spark as spark
else:

    def __getattr__(name):
        if name == "spark":  # It needs pyspark, which is optional.
            return importlib.import_module("distributary.spark")
        raise AttributeError(f"module 'distributary' has no attribute {name!r}")
