"""Labels the results for a DataArray."""

from typing import Any

import numpy as np

from .._labels import (
    NODATA_ATTRIBUTES,
    PLACE_ATTRIBUTES,
    Storage,
    label_like,
    pick_attributes,
    without_statistics,
)
from ._recipe import MSTP_BANDS, Product, describe

_HEIGHT, _DIFFERENCE = 0, 1  # These are values of clplace_meaning.
_BAND_DIMENSION = "scale"  # rioxarray's arrays already have a "band".


def _attributes(dem: Any, product: Product, storage: Storage) -> dict[str, Any]:
    """The input's other attributes describe heights, and would be untrue of the result."""
    if product.keeps_cells:
        kept = without_statistics(dem)
        if storage.written_nodata is None:
            return kept
        kept = {name: v for name, v in kept.items() if name not in NODATA_ATTRIBUTES}
        return kept | {"_FillValue": dem.dtype.type(storage.nodata)}
    has_unit = describe(product).meaning in (_HEIGHT, _DIFFERENCE)
    names = (*PLACE_ATTRIBUTES, "units") if has_unit else PLACE_ATTRIBUTES
    return pick_attributes(dem, names) | {"_FillValue": np.float32("nan")}


def label(dem: Any, product: Product, result: Any, storage: Storage) -> Any:
    """The result as a DataArray with the coordinates of `dem`."""
    if product.has_bands and _BAND_DIMENSION in (*dem.dims, *dem.coords):
        raise ValueError(f"mstp adds the dimension {_BAND_DIMENSION!r}, which the input has")
    bands = {_BAND_DIMENSION: list(MSTP_BANDS)} if product.has_bands else {}
    labelled = label_like(dem, result, _attributes(dem, product, storage), **bands)
    if not product.keeps_cells:
        labelled.name = product.operation.replace("-", "_")
    elif storage.written_nodata is None:
        labelled.encoding = dict(dem.encoding)  # It describes decoded heights, whose holes are NaN.
    return labelled
