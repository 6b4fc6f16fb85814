"""Made-up terrain, and a call of every terrain function."""

from typing import Any, NamedTuple

import numpy as np
import xarray
from numpy.testing import assert_allclose
from support import Array

from clplace import terrain

RELIEF = 30  # The hills span less than this many metres.


class Product(NamedTuple):
    function: str
    options: dict[str, Any]
    span: float  # The size of its results, or of the terms that they are summed from.

    def of(self, dem: Any, **more: Any) -> Any:
        return getattr(terrain, self.function)(dem, **self.options, **more)

    def assert_close(self, actual: Any, expected: Any) -> None:
        """Sums in another order may differ by the filters' bound for float32."""
        assert_allclose(actual, expected, rtol=0, atol=1e-5 * self.span, strict=True)


# The results of these do not depend on where a tile starts.
SAMPLING = {
    "slope": Product("slope", {}, 90),
    "percent": Product("slope", {"units": "percent", "method": "zevenbergen-thorne"}, 100),
    "aspect": Product("aspect", {}, 360),
    "hillshade": Product("hillshade", {"azimuth": 100, "altitude": 30}, 1),
    "multidirectional": Product("hillshade", {"multidirectional": True}, 1),
    "curvature": Product("curvature", {}, 1),
    "tri": Product("tri", {}, 1),
    "roughness": Product("roughness", {}, 1),
    "sky_view": Product("sky_view", {}, 1),
    "anisotropic": Product("sky_view", {"azimuth": 60, "radius": "6m", "directions": 12}, 1),
    "openness": Product("openness", {}, 90),
    "negative": Product("openness", {"negative": True, "inner": 3}, 90),
    "local_dominance": Product("local_dominance", {"inner": 4, "radius": 10}, 1),
    "vat": Product("vat", {}, 1),
}
AVERAGING = {
    "smooth_curvature": Product("curvature", {"sigma": 2}, RELIEF),
    "local_relief": Product("local_relief", {"radius": 9}, RELIEF),
    "gaussian_relief": Product("local_relief", {"sigma": "2m"}, RELIEF),
    "tpi": Product("tpi", {"radius": 7, "inner": 2}, RELIEF),
    "msrm": Product("msrm", {"largest": 15}, RELIEF),
    "deviation": Product("deviation", {}, 10),
    "mstp": Product("mstp", {"local": (1, 3, 1), "meso": (4, 8, 2), "broad": (10, 20, 10)}, 10),
}
PRODUCTS = {**SAMPLING, **AVERAGING, "fill_holes": Product("fill_holes", {"distance": 12}, RELIEF)}
REQUESTS = {name: (product.function, product.options) for name, product in PRODUCTS.items()}


def hills(shape: tuple[int, int] = (61, 83), seed: int = 1) -> Array:
    """Rough hills with holes. They are multiples of 1/256, so adding 4,000 m rounds nothing."""
    random = np.random.default_rng(seed)
    rows, columns = np.indices(shape)
    smooth = 8 * np.sin(rows / 9 + columns / 23) + 5 * np.cos(columns / 7 - rows / 31)
    dem = np.round(256 * (smooth + random.uniform(-0.5, 0.5, shape))) / 256
    dem[20:27, 30:41] = dem[-3:, :5] = dem[random.random(shape) < 0.005] = np.nan
    return np.asarray(dem, np.float32)


def plane(north: Array, east: Array) -> Array:
    """The heights at these metres on the ground. It falls towards the azimuth 126.87 by 5 in 16."""
    return np.asarray(4000 + 0.1875 * north[:, None] - 0.25 * east)


PLANE_SLOPE = np.degrees(np.arctan(5 / 16))
PLANE_ASPECT = np.degrees(np.arctan2(0.25, -0.1875))


def on_map(dem: Any, cell_size: tuple[float, float] = (1, 1)) -> Any:
    """A DataArray with north at the top, and coordinates that can only be metres."""
    rows, columns = dem.shape
    y, x = 5e6 - cell_size[0] * np.arange(rows), 4e5 + cell_size[1] * np.arange(columns)
    return xarray.DataArray(dem, {"y": y, "x": x}, ("y", "x"))
