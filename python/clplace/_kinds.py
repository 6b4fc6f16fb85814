"""Tells the kinds of arrays apart, without loading the optional packages that define them."""

import sys
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ._array import DeviceArray
from ._native import MAX_RANK


class Lazy(Protocol):
    def __dask_graph__(self) -> Any: ...


def _is_instance(value: object, module: str, name: str) -> bool:
    # Nobody has such a value before its module is loaded.
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_lazy(value: object) -> bool:
    return _is_instance(value, "dask.array", "Array")


def is_labelled(value: object) -> bool:
    return _is_instance(value, "xarray", "DataArray")


def as_source(value: ArrayLike) -> Any:
    """A NumPy array, a masked array, a device array or a Dask array."""
    source: Any = value
    if type(value) is not np.ndarray:
        is_kept = isinstance(value, DeviceArray | np.ma.MaskedArray) or is_lazy(value)
        source = value if is_kept else np.asarray(value)
    if source.ndim > MAX_RANK:
        raise ValueError(f"the input has rank {source.ndim}; the most is {MAX_RANK}")
    return source
