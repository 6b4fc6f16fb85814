"""Measures how a projection stretches the ground, with the command line's rules for files."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._warnings import warn

_STEP_METRES = 100
# A projection that suits the ground stretches it by less, and its lengths count as they are.
_MOST_STRETCH = 0.05
_MOST_SHEAR = 2 * _MOST_STRETCH


def _to_space(crs: Any, transformer: Any, metres: NDArray[Any]) -> NDArray[Any]:
    """Lengths in space need no special case at a pole, or where longitudes jump."""
    angles = transformer.transform(*(metres / crs.axis_info[0].unit_conversion_factor).T)
    longitude, latitude = np.array(angles) * crs.geodetic_crs.axis_info[0].unit_conversion_factor
    major, minor = crs.ellipsoid.semi_major_metre, crs.ellipsoid.semi_minor_metre
    normal = major**2 / np.hypot(major * np.cos(latitude), minor * np.sin(latitude))
    across, up = normal * np.cos(latitude), normal * (minor / major) ** 2 * np.sin(latitude)
    return np.stack([across * np.cos(longitude), across * np.sin(longitude), up], -1)


def _ways_at(crs: Any, points: NDArray[Any]) -> NDArray[Any]:
    """The ways on the ground for a metre of the map going north, and going east, at each point."""
    import pyproj  # It is optional, and loaded already.

    try:
        transformer = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
    except pyproj.exceptions.ProjError:
        return np.full((2, len(points), 3), np.nan)
    halves = np.array([[0, 1], [1, 0]]) * _STEP_METRES / 2
    ends = [[_to_space(crs, transformer, points + way) for way in (half, -half)] for half in halves]
    return np.array([(to - start) / _STEP_METRES for to, start in ends])


@lru_cache(maxsize=16)
def _measure(crs: Any, y: tuple[float, float], x: tuple[float, float]) -> tuple[float, ...]:
    """The stretch going north and east and the shear, at the centre, and how the stretch varies."""
    points = [(across, down) for across in (sum(x) / 2, *x) for down in (sum(y) / 2, *y)]
    with np.errstate(all="ignore"):  # PROJ gives infinities beyond a projection's reach.
        ways = _ways_at(crs, np.array(points))
        lengths = np.linalg.norm(ways, axis=-1)
        shears = abs((ways[0] * ways[1]).sum(-1)) / lengths.prod(0)
        # A shear changes the diagonals by half as much.
        variation = np.fmax.reduce([*abs(lengths / lengths[:, :1] - 1), shears / 2], axis=None)
    return *lengths[:, 0], shears[0], variation


def find_stretch(crs: Any, y: tuple[float, float], x: tuple[float, float]) -> tuple[float, float]:
    """The metres on the ground in one of the map, going north and going east.

    `y` and `x` are the first and the last coordinates, in metres.
    """
    north, east, shear, variation = _measure(crs, y, x)
    if not math.isfinite(shear):
        return 1, 1
    if shear > _MOST_SHEAR:
        angle = math.degrees(math.asin(min(shear, 1)))
        raise ValueError(
            f"the input's projection shears the ground by {angle:.0f} degrees; warp it to one that "
            "suits the place, or give cell_size"
        )
    if variation > _MOST_STRETCH:
        warn(
            f"the size of a cell on the ground varies by {variation:.0%} under this projection, "
            "and that at the centre is used"
        )
    if max(abs(north - 1), abs(east - 1)) <= _MOST_STRETCH:
        return 1, 1
    return math.exp(round(math.log(north), 3)), math.exp(round(math.log(east), 3))
