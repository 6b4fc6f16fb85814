"""The products of a cell's eight neighbours."""

from typing import Any, Literal

from numpy.typing import ArrayLike

from .._runtime import Selector
from ._compute import forward
from ._types import CellSize, Length, Method, public


@public
def slope(
    dem: ArrayLike,
    *,
    units: Literal["degrees", "percent", "radians"] | None = None,
    method: Method | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The steepness of the ground, in degrees by default.

    `method` is "horn" (default), as in gdaldem, or "zevenbergen-thorne", as in RVT.
    """
    shared = cell_size, z_factor, device, nodata
    return forward("slope", dem, shared, units=units, method=method)


@public
def aspect(
    dem: ArrayLike,
    *,
    method: Method | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The direction downhill, in degrees clockwise from north. It is missing on flat ground.

    `method` is that of slope().
    """
    return forward("aspect", dem, (cell_size, z_factor, device, nodata), method=method)


@public
def hillshade(
    dem: ArrayLike,
    *,
    azimuth: float | None = None,
    altitude: float | None = None,
    multidirectional: bool = False,
    method: Method | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The light on the ground, from 0 to 1.

    The sun stands at `azimuth` (315) degrees clockwise from north, and `altitude` (45) degrees
    high. `multidirectional` blends four suns between 225 and 360 instead. `method` is that of
    slope().
    """
    shared = cell_size, z_factor, device, nodata
    return forward(
        "hillshade",
        dem,
        shared,
        azimuth=azimuth,
        altitude=altitude,
        multidirectional=multidirectional,
        method=method,
    )


@public
def curvature(
    dem: ArrayLike,
    *,
    sigma: Length | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The negated Laplacian, per metre, so that a ridge is positive.

    With `sigma`, it is that of the Gaussian mean.
    """
    return forward("curvature", dem, (cell_size, z_factor, device, nodata), sigma=sigma)


@public
def tri(
    dem: ArrayLike,
    *,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """Riley's terrain ruggedness index: the root of the summed squares of the eight rises."""
    return forward("tri", dem, (cell_size, z_factor, device, nodata))


@public
def roughness(
    dem: ArrayLike,
    *,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The highest of the nine cells minus the lowest."""
    return forward("roughness", dem, (cell_size, z_factor, device, nodata))
