"""The products that compare a cell with the mean around it."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from .._runtime import Selector
from ._compute import forward
from ._types import CellSize, Length, public


@public
def local_relief(
    dem: ArrayLike,
    *,
    radius: Length | None = None,
    sigma: Length | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The height above the mean over a square of `radius` (20), or above a Gaussian mean."""
    shared = cell_size, z_factor, device, nodata
    return forward("local_relief", dem, shared, radius=radius, sigma=sigma)


@public
def tpi(
    dem: ArrayLike,
    *,
    radius: Length | None = None,
    inner: Length | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The topographic position index: the height above the mean over a ring.

    The ring has the cells at distances above `inner` (0), up to `radius` (10).
    """
    shared = cell_size, z_factor, device, nodata
    return forward("tpi", dem, shared, radius=radius, inner=inner)


@public
def msrm(
    dem: ArrayLike,
    *,
    smallest: Length | None = None,
    largest: Length | None = None,
    power: int | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The multi-scale relief model, for features from `smallest` (0m) to `largest` (20m).

    The radii of its means are whole numbers raised to `power` (2).
    """
    shared = cell_size, z_factor, device, nodata
    return forward("msrm", dem, shared, smallest=smallest, largest=largest, power=power)


@public
def deviation(
    dem: ArrayLike,
    *,
    radius: Length | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The height above the mean over a square of `radius` (10), in standard deviations."""
    return forward("deviation", dem, (cell_size, z_factor, device, nodata), radius=radius)


@public
def mstp(
    dem: ArrayLike,
    *,
    local: Sequence[Length] | None = None,
    meso: Sequence[Length] | None = None,
    broad: Sequence[Length] | None = None,
    lightness: float | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The multi-scale topographic position, from 0 to 1, with a new first axis of length 3.

    Its bands are for the radii `broad` (50, 500, 50), `meso` (5, 50, 5) and `local` (1, 5, 1), each
    given as first, last and step. A band is 1 - exp(-lightness d), where d is the largest magnitude
    of deviation() over its radii, and `lightness` is 1.2 by default.
    """
    shared = cell_size, z_factor, device, nodata
    return forward("mstp", dem, shared, local=local, meso=meso, broad=broad, lightness=lightness)
