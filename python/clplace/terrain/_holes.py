"""Filling holes."""

from typing import Any

from numpy.typing import ArrayLike

from .._runtime import Selector
from ._compute import forward
from ._types import CellSize, Length, public


@public
def fill_holes(
    dem: ArrayLike,
    *,
    distance: Length | None = None,
    cell_size: CellSize = None,
    z_factor: float | None = None,
    device: Selector = None,
    nodata: float | None = None,
) -> Any:
    """Fills the missing cells that have valid ones around them within `distance` (100).

    The result has the type and the nodata of the input, and its valid cells bit for bit.
    """
    return forward("fill_holes", dem, (cell_size, z_factor, device, nodata), distance=distance)
