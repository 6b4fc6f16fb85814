"""Casts, and assignment to a device array."""

from typing import Any

import numpy as np

from .._array import Array, DeviceArray, as_elements, as_target, handle_of, runtime_of
from .._errors import check
from .._formula import Scalar, as_number_or_array
from .._handle import refuse_storage_type
from .._indexing import parts_of, select
from .._interrupt import interruptible
from .._native import lib
from ._base import compute, not_offered


def convert(array: DeviceArray, dtype: np.dtype[Any]) -> DeviceArray:
    converted: DeviceArray = compute("a", dtype, a=array)
    return converted


@interruptible(output="target")
def _copy(target: Array, source: Array) -> None:
    """Keeps every bit, also in the types for storage. The two may overlap."""
    arrays = as_elements(source), as_elements(as_target(target))
    handles = [handle_of(array) for array in arrays]
    check(lib.clplace_convert(runtime_of(*arrays).start().pointer, *handles, None, None))


def store(target: Array, value: Any) -> None:
    """target[...] = value"""
    source = as_number_or_array(value)
    if isinstance(source, Scalar):
        refuse_storage_type(target.dtype)
        compute(f"{target.dtype.name}(a)", target, a=source)
        return
    spare = source.ndim - target.ndim
    if spare > 0 and source.shape[:spare] == (1,) * spare:
        source = source.reshape(source.shape[spare:])
    # On the host, True may be any byte but 0. On a device it must be 1.
    is_host_mask = isinstance(source, np.ndarray) and source.dtype.kind == "b"
    if (source.dtype, source.shape) == (target.dtype, target.shape) and not is_host_mask:
        _copy(target, source)
    else:
        compute("a", target, "unsafe", a=source)


def _store_where(target: DeviceArray, mask: Array, value: Any) -> None:
    if mask.shape != target.shape[: mask.ndim]:
        raise IndexError(f"a mask of shape {mask.shape} does not fit the shape {target.shape}")
    source = as_number_or_array(value)
    if not isinstance(source, Scalar):
        if source.size != 1:
            raise not_offered("assigning an array through a mask (but see numpy.where)")
        source = source.reshape(())
    mask = mask.reshape(mask.shape + (1,) * (target.ndim - mask.ndim))
    compute(f"where(m, {target.dtype.name}(b), a)", target, m=mask, a=target, b=source)


def assign(array: DeviceArray, key: object, value: Any) -> None:
    """array[key] = value"""
    parts = parts_of(key)
    is_array = len(parts) == 1 and isinstance(parts[0], np.ndarray | DeviceArray)
    if is_array and parts[0].dtype.kind == "b":
        _store_where(array, parts[0], value)
        return
    selection = select(key, array.shape)
    # `array[key] += 1` ends by assigning the view that it has just changed.
    if not (isinstance(value, DeviceArray) and value._is_view(array, selection)):
        store(array._view(selection), value)
