"""Sorts out the input of the terrain functions, and the ground that it lies on."""

import inspect
import math
import numbers
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .. import _runtime
from .._graph import Geometry
from .._handle import stored_type
from .._kinds import as_source, is_labelled
from .._labels import Storage, storage_of
from .._runtime import Selector
from .._warnings import warn
from . import _coordinates, _labels
from ._recipe import Product, Recipe, describe
from ._run import run
from ._types import OPERATIONS, CellSize

Key = TypeVar("Key", bound=Hashable)
Request = str | tuple[str, Mapping[str, Any]]

_SHARED_KEYWORDS = ("dem", "cell_size", "z_factor", "device", "nodata")


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _read_cell_size(cell_size: Any) -> tuple[float, float] | None:
    """The library takes signed steps, so it cannot refuse a negative size."""
    if cell_size is None:
        return None
    given = np.asarray(cell_size).tolist()
    sizes = given if isinstance(given, list) else [given, given]
    if len(sizes) != 2 or not all(_is_number(size) and 0 < size < math.inf for size in sizes):
        raise ValueError(f"cell_size is {cell_size!r}; expected a number or (dy, dx), above 0")
    return float(sizes[0]), float(sizes[1])


def _read_number(name: str, value: Any) -> float | None:
    if value is not None and not _is_number(value):
        raise TypeError(f"{name} is {value!r}; expected a number")
    return value.item() if isinstance(value, np.generic) else value  # type: ignore[no-any-return]


def _find_geometry(
    dem: Any, products: Sequence[Product], sizes: tuple[float, float] | None, z_factor: float | None
) -> Geometry:
    """Looks only for what the products need, so that nothing else is refused or warned of."""
    infos = [describe(product) for product in products]
    uses_z_factor = any(info.uses_z_factor for info in infos)
    if z_factor is not None and not uses_z_factor:
        raise ValueError("z_factor would have no effect: no product sets heights against lengths")
    geometry = Geometry(*_coordinates.find_axes(dem)) if is_labelled(dem) else Geometry()
    if any(info.uses_geometry for info in infos):
        steps = _coordinates.find_steps(dem, geometry, sizes) if is_labelled(dem) else None
        if steps is None and sizes is None:
            warn("the input has no georeferencing, so a cell counts as 1 m; give cell_size")
        north, east = steps or ((-sizes[0], sizes[1]) if sizes else (-1, 1))
        geometry = geometry._replace(row_step=north, column_step=east)
    metres = 1.0
    if uses_z_factor and is_labelled(dem):
        metres = _coordinates.find_height_unit(dem, geometry, z_factor is not None)
    return geometry._replace(z_factor=metres * (1 if z_factor is None else z_factor))


def _results(
    dem: Any,
    products: tuple[Product, ...],
    cell_size: CellSize,
    z_factor: float | None,
    device: Selector,
    nodata: float | None,
) -> list[Any]:
    source = as_source(dem.data if is_labelled(dem) else dem)
    stored_type(source.dtype)  # This refuses a type that the library lacks.
    if source.ndim < 2:
        raise ValueError(f"terrain has rows and columns, but the input's shape is {source.shape}")
    nodata = _read_number("nodata", nodata)
    storage = storage_of(dem, nodata) if is_labelled(dem) else Storage(nodata)
    if storage.nodata is not None and math.isnan(storage.nodata):
        storage = storage._replace(nodata=None)  # NaN is always missing, and equals no key.
    sizes, z_factor = _read_cell_size(cell_size), _read_number("z_factor", z_factor)
    recipe = Recipe(products, _find_geometry(dem, products, sizes, z_factor), storage)
    results = run(recipe, _runtime.effective(device), source)
    if not is_labelled(dem):
        return results
    return [_labels.label(dem, *pair, storage) for pair in zip(products, results, strict=True)]


def forward(
    function: str,
    dem: ArrayLike,
    shared: tuple[CellSize, float | None, Selector, float | None],
    **options: object,
) -> Any:
    """The result of one function. `shared` has its cell_size, z_factor, device and nodata."""
    return _results(dem, (Product.of(function, options),), *shared)[0]


def _read_request(key: object, request: Any) -> Product:
    is_pair = isinstance(request, tuple | list) and len(request) == 2
    name, options = request if is_pair else (request, {})
    if not isinstance(name, str) or not isinstance(options, Mapping):
        raise TypeError(f"{key!r} is {request!r}; expected a name, or a name and a dictionary")
    if name not in OPERATIONS:
        raise ValueError(f"{key!r} is {name!r}; expected one of {', '.join(sorted(OPERATIONS))}")
    keywords = inspect.signature(OPERATIONS[name]).parameters
    for option in options:
        if option in _SHARED_KEYWORDS:
            raise TypeError(f"{option} holds for all products, so give it to compute() itself")
        if option not in keywords:
            raise TypeError(f"{name} has no option {option!r}")
    return Product.of(name, options)


def compute(
    dem: ArrayLike,
    products: Mapping[Key, Request],
    *,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> dict[Key, Any]:
    """Several products from one pass over `dem`, under the keys of `products`.

    Each value there is the name of a function, or that name and a dictionary of its options:

        compute(dem, {"svf": "sky_view", "low": ("openness", {"negative": True})}, cell_size=1)

    Products with the same rays share one scan. Give Dask arrays to one dask.compute(), which then
    runs each block once for all of them.
    """
    if not isinstance(products, Mapping):
        raise TypeError('products must be a dictionary, such as {"svf": "sky_view"}')
    if not products:
        return {}
    wanted = tuple(_read_request(key, request) for key, request in products.items())
    results = _results(dem, wanted, cell_size, z_factor, device, nodata)
    return dict(zip(products, results, strict=True))


compute.__module__ = "clplace.terrain"
