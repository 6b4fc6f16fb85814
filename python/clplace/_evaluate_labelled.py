"""Formulas on DataArrays, whose attributes say what their elements stand for."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._formula import Formula, bind
from ._graph import Graph
from ._kinds import is_labelled
from ._labels import NODATA_ATTRIBUTES, can_hold, storage_of, without_statistics
from ._units import UNKNOWN_UNIT, metres_in

_HEIGHTS, _NONE, _UNKNOWN = range(3)  # These are the values of clplace_unit.
_STALE = {
    *NODATA_ATTRIBUTES,
    *("scale_factor", "scales", "add_offset", "offsets"),
    *("valid_range", "valid_min", "valid_max", "units"),
}


def _decode(run: Callable[..., Any], array: Any) -> Any:
    """The DataArray with NaN for its nodata and its scale applied, as xarray would open it."""
    if array.dtype.kind == "b":  # xarray keeps the attributes of what was compared.
        return array
    storage = storage_of(array, None)
    nodata = storage.written_nodata
    value = f"{np.result_type(array.dtype, np.float32).name}(a) * scale + offset"
    operands = {"a": array.data, "scale": storage.scale, "offset": storage.offset}
    if nodata is not None and can_hold(array.dtype, nodata):
        hole = array.dtype.type(nodata)
        return array.copy(data=run(f"where(a == hole, nan, {value})", hole=hole, **operands))
    is_scaled = storage.scale != 1 or storage.offset != 0
    return array.copy(data=run(value, **operands)) if is_scaled else array


def _unit_of(formula: Formula, units: Mapping[str, int]) -> int:
    graph = Graph(1)
    inputs = {
        name: graph.input(dtype, unit=units.get(name, _NONE)) for name, dtype in formula.types
    }
    return int(graph.describe(graph.add("expression", expr=formula.text, **inputs)).unit)


def _result_units(formula: Formula, arrays: Mapping[str, Any]) -> str | None:
    """Only a length is kept, since adding a constant may turn kelvins into degrees Celsius."""
    named = {name: str(array.attrs.get("units", "")) for name, array in arrays.items()}
    lengths = {
        name: unit for name, unit in named.items() if metres_in(unit) or unit == UNKNOWN_UNIT
    }
    for unit in dict.fromkeys(lengths.values()):
        units = {
            name: _HEIGHTS if metres_in(own) == metres_in(unit) else _UNKNOWN
            for name, own in lengths.items()
        }
        found = _unit_of(formula, units)
        if found != _UNKNOWN:
            return unit if found == _HEIGHTS else None
    return UNKNOWN_UNIT if lengths else None


def evaluate_labelled(run: Callable[..., Any], expression: str, operands: Mapping[str, Any]) -> Any:
    """`run` is evaluate() for arrays without labels."""
    arrays = {name: _decode(run, value) for name, value in operands.items() if is_labelled(value)}
    decoded = {**operands, **arrays}

    def on_data(*parts: Any) -> Any:
        return run(expression, **dict(zip(decoded, parts, strict=True)))

    try:
        result = sys.modules["xarray"].apply_ufunc(on_data, *decoded.values(), dask="allowed")
    except ValueError as error:
        widened = [name for name, array in arrays.items() if array.dtype != operands[name].dtype]
        if not widened:
            raise
        raise ValueError(
            f"{error}; {widened[0]} has a nodata or a scale, and so counts as floats; pass its "
            ".data for the integers"
        ) from None
    result.attrs = {name: v for name, v in without_statistics(result).items() if name not in _STALE}
    if units := _result_units(bind(expression, decoded), arrays):
        result.attrs["units"] = units
    if result.dtype.kind == "f" and any(a is not operands[name] for name, a in arrays.items()):
        result.attrs["_FillValue"] = result.dtype.type("nan")
    return result
