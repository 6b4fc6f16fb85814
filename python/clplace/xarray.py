"""Importing this gives every DataArray the accessor `clplace`.

    dem.clplace.gaussian_filter(2, dims=("y", "x"), nan_policy="omit")
    dem.clplace.hillshade()

Its methods are the terrain functions, and those of clplace.ndimage that run on a device. A filter
takes `dims`, which names its `axes` or its `axis`, and a `sigma` or a `size` such as "10m".
"""

import inspect
import math
import re
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray

from . import terrain
from ._graph import Geometry
from .ndimage._arguments import per_axis, read_axes
from .ndimage._types import FILTERS
from .terrain import _coordinates

__all__ = ["Accessor"]

_METRES = re.compile(r"(\d+\.?\d*|\.\d+)m")

# scipy applies these to every axis, whatever `axes` says, which would mix an array's bands.
_FOR_EVERY_AXIS = {
    "gaussian_gradient_magnitude": ("sigma", "radius"),
    "gaussian_laplace": ("radius",),
}


@xarray.register_dataarray_accessor("clplace")  # type: ignore[no-untyped-call, unused-ignore]
class Accessor:
    """The filters and the terrain functions, with this array as their input."""

    def __init__(self, array: Any) -> None:
        self._array = array

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]: ...


def _cell_size(array: Any, axis: int) -> float:
    geometry = Geometry(*_coordinates.find_axes(array))
    ground = [number % array.ndim for number in geometry[:2]]
    steps = _coordinates.find_steps(array, geometry, None) if array.ndim > 1 else None
    if steps is None or axis not in ground:
        raise ValueError(f"a cell has no size in metres along {array.dims[axis]!r}; see dims")
    return abs(steps[ground.index(axis)])


def _in_cells(array: Any, name: str, length: Any, axis: int) -> Any:
    """By the command line's rules: a size is the nearest odd count, or the larger of two."""
    if not isinstance(length, str):
        return length
    if not _METRES.fullmatch(length):
        raise ValueError(f'{name} is {length!r}; expected a number of cells, or such as "10m"')
    cells = round(float(length[:-1]) / _cell_size(array, axis), 6)  # Coordinates are rounded.
    return cells if name == "sigma" else 2 * math.floor(cells / 2) + 1


def _read_dims(array: Any, dims: Any, given: dict[str, Any], name: str) -> None:
    if name in given:
        raise TypeError(f"give dims or {name}, not both")
    axes = array.get_axis_num(dims if isinstance(dims, tuple | list) else [dims])
    if name == "axis" and len(axes) != 1:
        raise ValueError(f"dims is {dims!r}, but this filter works along one dimension")
    given[name] = axes[0] if name == "axis" else axes


def _read_metres(array: Any, given: dict[str, Any], axes_name: str) -> None:
    for name in given.keys() & {"sigma", "size"}:
        lengths = given[name] if isinstance(given[name], tuple | list) else [given[name]]
        if not any(isinstance(length, str) for length in lengths):
            continue
        named = given.get(axes_name, -1 if axes_name == "axis" else None)
        axes = range(array.ndim) if named is None else np.arange(array.ndim)[np.ravel(named)]
        if len(lengths) not in (1, len(axes)):
            raise RuntimeError(f"{name} has {len(lengths)} values for {len(axes)} dimensions")
        pairs = zip([*lengths] * len(axes), axes, strict=False)
        cells = [_in_cells(array, name, length, int(axis)) for length, axis in pairs]
        given[name] = cells[0] if axes_name == "axis" else cells


def _spread(array: Any, given: dict[str, Any], name: str) -> None:
    """Gives a parameter a value for every dimension, and 0 for those that are not filtered."""
    if given.get(name) is not None:
        axes = read_axes(given["axes"], array.ndim)
        by_axis = dict(zip(axes, per_axis(name, given[name], len(axes)), strict=True))
        given[name] = [by_axis.get(axis, 0) for axis in range(array.ndim)]


def _filter_method(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)
    axes_name = "axis" if "axis" in signature.parameters else "axes"

    def method(
        self: Accessor, *args: Any, dims: Hashable | Sequence[Hashable] = None, **kwargs: Any
    ) -> Any:
        given = signature.bind(self._array, *args, **kwargs).arguments
        if dims is not None:
            _read_dims(self._array, dims, given, axes_name)
        _read_metres(self._array, given, axes_name)
        if given.get("axes") is not None:
            for name in _FOR_EVERY_AXIS.get(function.__name__, ()):
                _spread(self._array, given, name)
        return function(**given)

    return method


def _terrain_method(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: function(self._array, *args, **kwargs)


def _add(function: Callable[..., Any], method: Any, *keywords: str) -> None:
    """help() shows the function's text and parameters."""
    signature = inspect.signature(function)
    first, *others = signature.parameters.values()
    added = [inspect.Parameter(name, first.KEYWORD_ONLY, default=None) for name in keywords]
    own = first.replace(name="self", annotation=first.empty)
    method.__signature__ = signature.replace(parameters=[own, *others, *added])
    method.__name__, method.__doc__ = function.__name__, function.__doc__
    method.__qualname__ = f"Accessor.{function.__name__}"
    setattr(Accessor, function.__name__, method)


for _function in FILTERS.values():
    _add(_function, _filter_method(_function), "dims")
for _function in (getattr(terrain, name) for name in terrain.__all__):
    _add(_function, _terrain_method(_function))
