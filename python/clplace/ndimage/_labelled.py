"""Runs a filter on a DataArray."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._kinds import is_labelled
from .._labels import (
    NODATA_ATTRIBUTES,
    PLACE_ATTRIBUTES,
    Storage,
    can_hold,
    label_like,
    pick_attributes,
    storage_of,
    without_statistics,
)

# These describe the input's elements, and would be untrue of a result's.
_STORAGE_ATTRIBUTES = (
    *NODATA_ATTRIBUTES,
    *("scale_factor", "scales", "add_offset", "offsets", "valid_range", "valid_min", "valid_max"),
)

# Beside an offset of more steps of the scale than this, float32 would round a step noticeably.
_MOST_SINGLE_STEPS = 1 << 16


class Decoded(float):
    """A nodata that marks only the input. The result's holes are NaN."""


def _storage(array: Any, nodata: float | None) -> Storage:
    """A comparison or astype() keeps attributes that no longer fit the cells."""
    if array.dtype.kind == "b":
        return Storage(nodata)
    storage = storage_of(array, nodata)
    has_fill_value = "_FillValue" in {**array.attrs, **array.encoding}
    if storage.nodata is None and array.dtype.kind == "f" and has_fill_value:
        return storage._replace(nodata=math.nan)
    is_stale = nodata is None and not can_hold(array.dtype, storage.nodata or 0)
    return storage._replace(nodata=None) if is_stale else storage


def _unpack(cells: Any, storage: Storage) -> Any:
    """Derivatives, ranks and `cval` are about the values that packed cells stand for."""
    is_fine = abs(storage.offset) > _MOST_SINGLE_STEPS * abs(storage.scale)
    real = np.promote_types(cells.dtype, np.float64 if is_fine else np.float32).type
    values = cells.astype(real) * real(storage.scale) + real(storage.offset)
    if storage.nodata is None:
        return values
    return np.where(cells == storage.nodata, real("nan"), values)


def _cells_like(array: Any, name: str, other: Any) -> Any:
    """The cells of another DataArray on the same grid, in the order of the input's axes."""
    import xarray  # It is optional, and loaded already.

    xarray.align(array, other, join="exact", copy=False)
    if name == "mask":
        nodata = _storage(other, None).nodata
        is_marked = nodata is not None and nodata == nodata
        other = (other.where(other != nodata, 0) if is_marked else other).broadcast_like(array)
    return other.transpose(*array.dims).data


def _attributes(array: Any, is_binary: bool, dtype: Any, storage: Storage) -> dict[str, Any]:
    kept = pick_attributes(array, PLACE_ATTRIBUTES) if is_binary else without_statistics(array)
    kept = {name: value for name, value in kept.items() if name not in _STORAGE_ATTRIBUTES}
    fill_value = math.nan if storage.is_decoded else storage.nodata or 0
    is_marked = storage.nodata is not None and dtype.kind != "b" and can_hold(dtype, fill_value)
    return kept | {"_FillValue": dtype.type(fill_value)} if is_marked else kept


def call(function: Callable[..., Any], array: Any, args: Any, kwargs: Any) -> Any:
    given = inspect.signature(function).bind(array.data, *args, **kwargs).arguments
    for name in ("mask", "output"):
        if is_labelled(given.get(name)):
            given[name] = _cells_like(array, name, given[name])
    storage = _storage(array, given.get("nodata"))
    if (storage.scale, storage.offset) != (1, 0):
        given["input"] = _unpack(array.data, storage)
        storage = Storage(None if storage.nodata is None else math.nan)
    nodata = storage.nodata
    given["nodata"] = Decoded(nodata) if storage.is_decoded and nodata is not None else nodata
    result = function(**given)
    is_binary = function.__name__.startswith("binary_")
    attrs = _attributes(array, is_binary, result.dtype, storage)
    return label_like(array, result, attrs)


def label_scipys(array: Any, result: Any) -> Any:
    """Labels each array of the input's shape in the result of one of scipy's own functions."""
    if isinstance(result, tuple):
        return tuple(label_scipys(array, part) for part in result)
    if not isinstance(result, np.ndarray) or result.shape != array.shape:
        return result
    return label_like(array, result, pick_attributes(array, PLACE_ATTRIBUTES))
