"""The products that look out from a cell along rays."""

from typing import Any, Literal

from numpy.typing import ArrayLike

from .._runtime import Selector
from ._compute import forward
from ._types import CellSize, Length, public


@public
def sky_view(
    dem: ArrayLike,
    *,
    radius: Length | None = None,
    inner: Length | None = None,
    directions: int | None = None,
    azimuth: float | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The share of the sky that a cell sees, which is 1 on flat ground.

    The horizon is searched along `directions` (16) rays, from `inner` (1) to `radius` (10). With
    an `azimuth`, in degrees clockwise from north, the sky is brightest there.
    """
    shared = cell_size, z_factor, device, nodata
    return forward(
        "sky_view", dem, shared, radius=radius, inner=inner, directions=directions, azimuth=azimuth
    )


@public
def openness(
    dem: ArrayLike,
    *,
    radius: Length | None = None,
    inner: Length | None = None,
    directions: int | None = None,
    negative: bool = False,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The mean angle from the zenith to the horizon, in degrees, which is 90 on flat ground.

    The rays are those of sky_view(). `negative` gives the openness of the inverted ground.
    """
    shared = cell_size, z_factor, device, nodata
    return forward(
        "openness",
        dem,
        shared,
        radius=radius,
        inner=inner,
        directions=directions,
        negative=negative,
    )


@public
def local_dominance(
    dem: ArrayLike,
    *,
    inner: Length | None = None,
    radius: Length | None = None,
    height: float | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """How far an observer looks down on the ground around, which is 1 on flat ground.

    The observer is `height` (1.7) metres tall, and looks from `inner` (10) to `radius` (20).
    """
    shared = cell_size, z_factor, device, nodata
    return forward("local_dominance", dem, shared, inner=inner, radius=radius, height=height)


@public
def vat(
    dem: ArrayLike,
    *,
    preset: Literal["general", "flat", "steep", "combined"] | None = None,
    overlay: float | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """The visualisation for archaeological topography, from 0 to 1.

    It blends hillshade, slope, openness and sky-view, by default with the preset "general".
    `overlay` (0.5) is the weight of openness, and 1 gives the pictures of RVT_py.
    """
    shared = cell_size, z_factor, device, nodata
    return forward("vat", dem, shared, preset=preset, overlay=overlay)
