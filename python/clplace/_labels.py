"""Reads how a DataArray stores its values, and labels results like it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

NODATA_ATTRIBUTES = ("_FillValue", "missing_value", "nodata", "nodatavals")
PLACE_ATTRIBUTES = ("grid_mapping", "crs", "transform", "AREA_OR_POINT")
_STATISTICS = ("STATISTICS_", "actual_range")  # The names of such attributes start with these.


class Storage(NamedTuple):
    """How elements stand for values."""

    nodata: float | None = None
    scale: float = 1
    offset: float = 0
    is_decoded: bool = False  # Holes in a result are NaN then, even if the input has a nodata.

    @property
    def written_nodata(self) -> float | None:
        return None if self.is_decoded else self.nodata


def can_hold(dtype: np.dtype[Any], value: float) -> bool:
    if dtype.kind not in "iu":
        return True
    return np.iinfo(dtype).min <= value <= np.iinfo(dtype).max and value == int(value)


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
        for name in NODATA_ATTRIBUTES
        for value in np.ravel(labels.get(name, ())).tolist()
        if value is not None
    )
    return {value for value in values if not math.isnan(value)}


def _own_nodata(array: Any) -> float | None:
    """Where xarray has decoded the nodata to NaN, it is no longer among the attributes."""
    values = _nodata_among(array.attrs, array.dtype)
    if len(values) > 1:
        raise ValueError(f"the attributes name several nodata, {sorted(values)}; give nodata")
    return values.pop() if values else None


def _encoded_nodata(array: Any) -> float | None:
    """A cell that has this value would be a hole in the array's file, so it is one here too."""
    encoding = array.encoding
    if encoding.get("scale_factor", 1) != 1 or encoding.get("add_offset", 0) != 0:
        return None
    values = _nodata_among({"_FillValue": encoding.get("_FillValue")}, array.dtype)
    return next((value for value in values if can_hold(array.dtype, value)), None)


def _own_factor(array: Any, name: str, name_of_list: str, usual: float) -> float:
    """rioxarray gives a list if a file's bands differ."""
    values = np.unique(array.attrs.get(name, array.attrs.get(name_of_list, usual)))
    if len(values) != 1:
        raise ValueError(f"the input's bands have different {name_of_list}; apply them first")
    return float(values[0])


def storage_of(array: Any, nodata: float | None) -> Storage:
    if array.dtype.kind == "i" and str(array.attrs.get("_Unsigned")).lower() == "true":
        raise ValueError("the input's signed cells are _Unsigned; apply xarray.decode_cf() first")
    named = _own_nodata(array) if nodata is None else nodata
    return Storage(
        _encoded_nodata(array) if named is None else named,
        _own_factor(array, "scale_factor", "scales", 1),
        _own_factor(array, "add_offset", "offsets", 0),
        is_decoded=named is None and array.dtype.kind == "f",
    )


def without_statistics(array: Any) -> dict[str, Any]:
    return {name: v for name, v in array.attrs.items() if not str(name).startswith(_STATISTICS)}


def pick_attributes(array: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: array.attrs[name] for name in names if name in array.attrs}


def label_like(array: Any, result: Any, attrs: dict[str, Any], **axes: list[str]) -> Any:
    """The result with the coordinates and the name of `array`, after any new `axes`."""
    import xarray  # It is optional, and loaded already.

    coords = array.coords.assign(axes) if axes else array.coords
    labelled = xarray.DataArray(result, coords, (*axes, *array.dims), attrs=attrs)
    labelled.name = array.name
    labelled.encoding = {k: v for k, v in array.encoding.items() if k == "grid_mapping"}
    return labelled
