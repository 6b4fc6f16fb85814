"""What NumPy 2 has moved. The package works from NumPy 1.24."""

from importlib import import_module

import numpy as np

_IS_OLD = np.__version__.startswith("1.")
_home = import_module("numpy.core.numeric" if _IS_OLD else "numpy.lib.array_utils")

normalize_axis_index = _home.normalize_axis_index
