"""Reads how a DataArray stores its heights, and labels its results."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._recipe import MSTP_BANDS, Product, Storage, describe

_NODATA_ATTRIBUTES = ("_FillValue", "missing_value", "nodata", "nodatavals")
_STATISTICS = ("STATISTICS_", "actual_range")  # The names of such attributes start with these.
_PLACE_ATTRIBUTES = ("grid_mapping", "crs", "transform", "AREA_OR_POINT")
_HEIGHT, _DIFFERENCE = 0, 1  # These are values of clplace_meaning.
_BAND_DIMENSION = "scale"  # rioxarray's arrays already have a "band".


def _read_nodata(name: str, value: Any, dtype: np.dtype[Any]) -> Any:
    """A file's tags arrive as text, and a number may be more precise than the cells."""
    try:
        number = float(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError(f"the input's {name}, {value!r}, is no number; give nodata") from None
    with np.errstate(over="ignore"):
        return dtype.type(number).item() if dtype.kind == "f" else number


def _nodata_among(labels: Mapping[str, Any], dtype: np.dtype[Any]) -> set[float]:
    values = (
        _read_nodata(name, value, dtype)
        for name in _NODATA_ATTRIBUTES
        for value in np.ravel(labels.get(name, ())).tolist()
        if value is not None
    )
    return {value for value in values if not math.isnan(value)}


def _own_nodata(dem: Any) -> float | None:
    """Where xarray has decoded the nodata to NaN, it is no longer among the attributes."""
    values = _nodata_among(dem.attrs, dem.dtype)
    if len(values) > 1:
        raise ValueError(f"the attributes name several nodata, {sorted(values)}; give nodata")
    return values.pop() if values else None


def _encoded_nodata(dem: Any) -> float | None:
    """A cell that has this value would be a hole in the array's file, so it is one here too."""
    encoding = dem.encoding
    if encoding.get("scale_factor", 1) != 1 or encoding.get("add_offset", 0) != 0:
        return None
    values = _nodata_among({"_FillValue": encoding.get("_FillValue")}, dem.dtype)
    if dem.dtype.kind in "iu":
        limits = np.iinfo(dem.dtype)
        values = {v for v in values if limits.min <= v <= limits.max and v == int(v)}
    return values.pop() if values else None


def _own_factor(dem: Any, name: str, name_of_list: str, usual: float) -> float:
    """rioxarray gives a list if a file's bands differ."""
    values = np.unique(dem.attrs.get(name, dem.attrs.get(name_of_list, usual)))
    if len(values) != 1:
        raise ValueError(f"the input's bands have different {name_of_list}; apply them first")
    return float(values[0])


def storage_of(dem: Any, nodata: float | None) -> Storage:
    named = _own_nodata(dem) if nodata is None else nodata
    return Storage(
        _encoded_nodata(dem) if named is None else named,
        _own_factor(dem, "scale_factor", "scales", 1),
        _own_factor(dem, "add_offset", "offsets", 0),
        is_decoded=named is None and dem.dtype.kind == "f",
    )


def _attributes(dem: Any, product: Product, storage: Storage) -> dict[str, Any]:
    """The input's other attributes describe heights, and would be untrue of the result."""
    if product.keeps_cells:
        kept = {name: v for name, v in dem.attrs.items() if not str(name).startswith(_STATISTICS)}
        if storage.written_nodata is None:
            return kept
        kept = {name: v for name, v in kept.items() if name not in _NODATA_ATTRIBUTES}
        return kept | {"_FillValue": dem.dtype.type(storage.nodata)}
    has_unit = describe(product).meaning in (_HEIGHT, _DIFFERENCE)
    names = (*_PLACE_ATTRIBUTES, "units") if has_unit else _PLACE_ATTRIBUTES
    kept = {name: dem.attrs[name] for name in names if name in dem.attrs}
    return kept | {"_FillValue": np.float32("nan")}


def label(dem: Any, product: Product, result: Any, storage: Storage) -> Any:
    """The result as a DataArray with the coordinates of `dem`."""
    import xarray  # It is optional, and loaded already.

    dims, coords = dem.dims, dem.coords
    if product.has_bands:
        if _BAND_DIMENSION in (*dims, *coords):
            raise ValueError(f"mstp adds the dimension {_BAND_DIMENSION!r}, which the input has")
        dims, coords = (_BAND_DIMENSION, *dims), coords.assign({_BAND_DIMENSION: list(MSTP_BANDS)})
    labelled = xarray.DataArray(result, coords, dims, attrs=_attributes(dem, product, storage))
    labelled.name = dem.name if product.keeps_cells else product.operation.replace("-", "_")
    # An encoding describes decoded heights, whose holes are NaN.
    is_decoded = product.keeps_cells and storage.written_nodata is None
    labelled.encoding = {k: v for k, v in dem.encoding.items() if is_decoded or k == "grid_mapping"}
    return labelled
