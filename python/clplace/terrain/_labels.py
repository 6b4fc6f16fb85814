"""Reads how a DataArray stores its heights, and labels its results."""

import math
from typing import Any

import numpy as np

from ._recipe import MSTP_BANDS, Product, Storage, describe

_NODATA_ATTRIBUTES = ("_FillValue", "missing_value", "nodata", "nodatavals")
_PLACE_ATTRIBUTES = ("grid_mapping", "crs", "transform", "AREA_OR_POINT")
_HEIGHT, _DIFFERENCE = 0, 1  # These are values of clplace_meaning.
_BAND_DIMENSION = "scale"  # rioxarray's arrays already have a "band".


def _own_nodata(dem: Any) -> float | None:
    """Where xarray has decoded the nodata to NaN, it is no longer among the attributes."""
    named = [np.ravel(dem.attrs[name]).tolist() for name in _NODATA_ATTRIBUTES if name in dem.attrs]
    values = {v for row in named for v in row if v is not None and not math.isnan(v)}
    if dem.dtype.kind == "f":
        values = {dem.dtype.type(value).item() for value in values}
    if len(values) > 1:
        raise ValueError(f"the attributes name several nodata, {sorted(values)}; give nodata")
    return values.pop() if values else None


def _own_factor(dem: Any, name: str, name_of_list: str, usual: float) -> float:
    """rioxarray gives a list if a file's bands differ."""
    values = np.unique(dem.attrs.get(name, dem.attrs.get(name_of_list, usual)))
    if len(values) != 1:
        raise ValueError(f"the input's bands have different {name_of_list}; apply them first")
    return float(values[0])


def storage_of(dem: Any, nodata: float | None) -> Storage:
    return Storage(
        _own_nodata(dem) if nodata is None else nodata,
        _own_factor(dem, "scale_factor", "scales", 1),
        _own_factor(dem, "add_offset", "offsets", 0),
    )


def _attributes(dem: Any, product: Product, storage: Storage) -> dict[str, Any]:
    """The input's other attributes describe heights, and would be untrue of the result."""
    if product.keeps_cells:
        if storage.nodata is None:
            return dict(dem.attrs)
        kept = {name: v for name, v in dem.attrs.items() if name not in _NODATA_ATTRIBUTES}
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
    is_decoded = product.keeps_cells and storage.nodata is None
    labelled.encoding = {k: v for k, v in dem.encoding.items() if is_decoded or k == "grid_mapping"}
    return labelled
