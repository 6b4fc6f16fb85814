"""Holes, borders, altitude and the layout of an array make no false features."""

from typing import Any

import numpy as np
import pytest
from grounds import (
    AVERAGING,
    PLANE_ASPECT,
    PLANE_SLOPE,
    PRODUCTS,
    SAMPLING,
    hills,
    on_map,
    plane,
)
from numpy.testing import assert_allclose, assert_array_equal
from support import Array

from clplace import terrain

SHAPE = (75, 110)
REACH = 10  # No sampling product looks further.


def holed_plane(cell_size: tuple[float, float]) -> Array:
    rows, columns = np.indices(SHAPE)
    dem = plane(-cell_size[0] * rows[:, 0], cell_size[1] * columns[0]).astype(np.float32)
    dem[np.hypot(rows - 45, columns - 70) < 8] = dem[25, 25] = dem[:4, 50:60] = np.nan
    return dem


def lacks_opposite_samples(dem: Array, reach: int) -> Array:
    """Whether a cell is missing, or two opposite ones within its reach are."""
    missing = np.pad(np.isnan(dem), reach, constant_values=True)
    windows = np.lib.stride_tricks.sliding_window_view(missing, (2 * reach + 1,) * 2)
    return np.asarray((windows & windows[..., ::-1, ::-1]).any(axis=(2, 3)))


@pytest.mark.parametrize("cell_size", [(1, 1), (2, 1)])
@pytest.mark.parametrize("name", SAMPLING)
def test_samples_of_a_plane_give_one_value(name: str, cell_size: tuple[float, float]) -> None:
    product, dem = SAMPLING[name], holed_plane(cell_size)
    result = product.of(dem, cell_size=cell_size)
    assert_array_equal(np.isnan(result), np.isnan(dem))
    is_ray = product.function in ("sky_view", "openness", "local_dominance", "vat")
    counts = ~lacks_opposite_samples(dem, REACH) if is_ray else ~np.isnan(dem)
    assert counts[-1, 30] & counts[40, 0] & counts[45, 62] & counts[25, 26] & counts[4, 55]
    product.assert_close(result[counts], np.full(counts.sum(), result[55, 30]))


@pytest.mark.parametrize("name", AVERAGING)
def test_a_plane_has_no_relief(name: str) -> None:
    dem = holed_plane((1, 1))
    result = AVERAGING[name].of(dem, cell_size=1)
    # The fit adds 1e-3 to each variance, which flattens its plane a little. In float64, that moves
    # a mean by up to 0.93 mm here, where five cells of nine are valid. The heights in a window
    # deviate by at least 0.15 m at radius 1, and by 0.9 m at radius 10.
    bound = 1e-3 * {"deviation": 1 / 0.9, "mstp": 1.2 / 0.15}.get(name, 1)
    assert_allclose(result, np.broadcast_to(0 * dem, result.shape), rtol=0, atol=bound)


def test_the_holes_of_a_plane_are_filled_with_it() -> None:
    dem = holed_plane((1, 1))
    expected = plane(-np.arange(SHAPE[0]), np.arange(SHAPE[1]))
    filled = terrain.fill_holes(dem)
    assert_allclose(filled[4:], expected[4:], rtol=0, atol=np.spacing(np.float32(4000)))


def test_a_lake_among_hills_has_no_deviation() -> None:
    dem = hills((90, 120)) + np.float32(4000)
    dem[10:80, 20:110] = np.where(np.isnan(dem[10:80, 20:110]), np.nan, 3987.654)
    lake = np.s_[..., 30:60, 40:90]
    assert np.isnan(dem[lake]).any()
    for name in ("deviation", "mstp"):
        result = PRODUCTS[name].of(dem)[lake]
        assert_array_equal(result, np.broadcast_to(0 * dem[lake], result.shape))


@pytest.mark.parametrize("name", [*SAMPLING, *AVERAGING])
def test_altitude_costs_no_accuracy(name: str) -> None:
    product = PRODUCTS[name]
    high = product.of(hills() + np.float32(4000), cell_size=1)
    product.assert_close(high, product.of(hills(), cell_size=1))


@pytest.mark.parametrize("name", PRODUCTS)
def test_the_layout_of_an_array_changes_nothing(name: str) -> None:
    product, upright = PRODUCTS[name], on_map(hills(), (1, 0.75))
    expected = product.of(upright.data, cell_size=(1, 0.75))
    product.assert_close(product.of(np.asfortranarray(hills()), cell_size=(1, 0.75)), expected)
    for turned in upright, upright[::-1], upright[:, ::-1], upright.T, upright[::-1].T:
        result = product.of(turned.copy(data=np.ascontiguousarray(turned)))
        assert result.dims[-2:] == turned.dims
        product.assert_close(result.reindex_like(upright).transpose(..., "y", "x").data, expected)


@pytest.mark.parametrize("method", ["horn", "zevenbergen-thorne"])
def test_oblong_cells_give_the_true_slope_and_azimuths(method: Any) -> None:
    dem, options = holed_plane((2, 0.5)), {"method": method}
    sun = {"azimuth": PLANE_ASPECT, "altitude": 90 - PLANE_SLOPE}  # It is the plane's normal.
    wanted = {"slope": options, "aspect": options, "hillshade": options | sun}
    results = terrain.compute(dem, {k: (k, v) for k, v in wanted.items()}, cell_size=(2, 0.5))
    for name, value in ("slope", PLANE_SLOPE), ("aspect", PLANE_ASPECT), ("hillshade", 1):
        PRODUCTS[name].assert_close(results[name], 0 * dem + np.float32(value))


def test_oblong_cells_give_the_true_horizon_and_curvature() -> None:
    north, east = np.mgrid[40:-41:-2, -20:20.5:0.5]
    distance, centre = np.hypot(north, east), (20, 40)
    cone = distance * np.tan(np.radians(30))
    assert terrain.sky_view(cone, cell_size=(2, 0.5))[centre] == pytest.approx(0.5, abs=1e-5)
    assert terrain.openness(cone, cell_size=(2, 0.5))[centre] == pytest.approx(60, abs=1e-3)
    assert terrain.curvature(-(distance**2), cell_size=(2, 0.5))[centre] == pytest.approx(4)
    # The more of the brightest sky a wall hides, the darker it is.
    wall = np.where(east + north > 4, 100, 0)
    views = [
        terrain.sky_view(wall, azimuth=azimuth, radius="10m", cell_size=(2, 0.5))[centre]
        for azimuth in range(0, 360, 45)
    ]
    assert np.argmin(views) == 1
