"""Away from holes and borders, real terrain gives what RVT_py and gdaldem give.

Each bound is the filters' 1e-5 of a product's span, plus what the peer loses by rounding heights.
"""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import Mock, patch

import numpy as np
import pytest
import rasterio
import rioxarray
import rvt.vis
import scipy.ndimage
from support import Array

from clplace import terrain

DATA = os.environ.get("CLPLACE_TEST_DATA")
pytestmark = [
    pytest.mark.skipif(not DATA, reason="CLPLACE_TEST_DATA names no folder of rasters"),
    pytest.mark.filterwarnings("ignore::PendingDeprecationWarning"),
]

# RVT is slow, so these are parts of the files. The first has scattered holes, and the last an edge.
PARTS = {
    "slovenia_1m_holes": np.s_[0, 400:560, 300:490],
    "utm15_1m": np.s_[0, 100:230, 150:290],
    "mt_hood_30m_int16": np.s_[0, :150, 400:560],
}
DEGREES = 180 / np.pi


class Ground(NamedTuple):
    dem: Any  # This is the DataArray that clplace gets.
    path: Path
    heights: Array  # These are float32, with NaN in the holes.
    cell: float

    @property
    def rounding(self) -> float:
        """The spacing of float32 at the greatest height."""
        return float(np.spacing(np.nanmax(self.heights)))

    @property
    def tilt(self) -> float:
        """What that rounding can do to a gradient, in radians."""
        return 2 * self.rounding / self.cell

    def assert_agree(self, ours: Any, theirs: Array, reach: int, bound: Any) -> None:
        is_clear = scipy.ndimage.minimum_filter(
            ~np.isnan(self.heights), 2 * reach + 1, mode="constant"
        )
        assert is_clear.sum() > 2000
        errors = np.abs(np.asarray(ours, np.float64) - theirs)
        assert np.max((errors / bound)[..., is_clear]) <= 1

    def gdaldem(self, product: str, *options: str) -> Array:
        output = self.path.with_name("gdaldem.tif")
        subprocess.run(["gdaldem", product, "-q", self.path, output, *options], check=True)
        with rasterio.open(output) as file:
            return np.asarray(file.read(1, masked=True).astype(np.float64).filled(np.nan))


@pytest.fixture(scope="module", params=PARTS)
def ground(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Ground:
    with rioxarray.open_rasterio(f"{DATA}/dem/{request.param}.tif") as whole:
        dem = whole[PARTS[request.param]].load()
    path = tmp_path_factory.mktemp("peers") / "dem.tif"
    dem.rio.to_raster(path)
    heights = np.where(dem.data == dem.rio.nodata, np.nan, dem.data).astype(np.float32)
    return Ground(dem, path, heights, dem.rio.resolution()[0])


def assert_aspects_agree(ground: Ground, method: Any, theirs: Array) -> None:
    """The flatter the ground, the further rounding turns it. Level ground has no aspect."""
    ours = terrain.aspect(ground.dem, method=method).data
    tangents = terrain.slope(ground.dem, units="percent", method=method).data / 100
    turns = np.where(tangents > ground.tilt, (ours - theirs + 180) % 360 - 180, 0)
    bounds = 360e-5 + DEGREES * np.arcsin(ground.tilt / np.fmax(tangents, ground.tilt))
    ground.assert_agree(turns, np.zeros(turns.shape), 1, bounds)
    assert np.array_equal(np.isnan(ours), ~(tangents > 0))


@pytest.mark.parametrize("method", ["horn", "zevenbergen-thorne"])
def test_gradients_agree_with_gdaldem(ground: Ground, method: Any) -> None:
    algorithm = "-alg", method.title().replace("-", "")
    theirs = ground.gdaldem("slope", *algorithm)
    ours = terrain.slope(ground.dem, method=method)
    ground.assert_agree(ours, theirs, 1, 90e-5 + DEGREES * ground.tilt)
    theirs = ground.gdaldem("slope", "-p", *algorithm)
    ours = terrain.slope(ground.dem, method=method, units="percent")
    ground.assert_agree(ours, theirs, 1, 1e-5 * (100 + theirs) + 100 * ground.tilt)
    assert_aspects_agree(ground, method, ground.gdaldem("aspect", *algorithm))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, ""),
        ({"azimuth": 100, "altitude": 20, "z_factor": 2}, "-az 100 -alt 20 -z 2"),
        ({"method": "zevenbergen-thorne"}, "-alg ZevenbergenThorne"),
        ({"multidirectional": True}, "-multidirectional"),
    ],
)
def test_hillshade_rounds_to_gdaldems(ground: Ground, options: dict[str, Any], words: str) -> None:
    ours = 1 + 254 * terrain.hillshade(ground.dem, **options)
    theirs = ground.gdaldem("hillshade", *words.split())
    ground.assert_agree(ours, theirs, 1, 0.5 + 254 * (1e-5 + 2 * ground.tilt))


def test_ruggedness_and_position_agree_with_gdaldem(ground: Ground) -> None:
    span = float(terrain.roughness(ground.dem).max())
    ground.assert_agree(terrain.roughness(ground.dem), ground.gdaldem("roughness"), 1, 1e-5 * span)
    ground.assert_agree(terrain.tri(ground.dem), ground.gdaldem("TRI"), 1, 1e-5 * span)
    # gdaldem adds eight heights in float32.
    ours = terrain.tpi(ground.dem, radius=1.5)
    ground.assert_agree(ours, ground.gdaldem("TPI"), 1, 1e-5 * span + 3 * ground.rounding)


def test_gradients_agree_with_rvt(ground: Ground) -> None:
    method: Any = "zevenbergen-thorne"
    theirs = rvt.vis.slope_aspect(ground.heights, ground.cell, ground.cell, "degree")
    ground.assert_agree(terrain.slope(ground.dem, method=method), theirs["slope"], 1, 90e-5)
    assert_aspects_agree(ground, method, theirs["aspect"])
    ours = terrain.hillshade(ground.dem, azimuth=70, altitude=35, method=method)
    shade = rvt.vis.hillshade(ground.heights, ground.cell, ground.cell, 70, 35)
    ground.assert_agree(ours, shade, 1, 1e-5)


@pytest.mark.parametrize(
    ("rays", "theirs"),
    [
        ({}, {}),
        (
            {"radius": 15, "inner": 3, "directions": 8},
            {"svf_r_max": 15, "svf_noise": 2, "svf_n_dir": 8},
        ),
    ],
)
def test_horizons_agree_with_rvt(
    ground: Ground, rays: dict[str, Any], theirs: dict[str, Any]
) -> None:
    wanted = {
        "svf": ("sky_view", rays),
        "asvf": ("sky_view", rays | {"azimuth": 70}),
        "opns": ("openness", rays),
        "negative": ("openness", rays | {"negative": True}),
    }
    # RVT's azimuth runs anticlockwise.
    theirs = theirs | {"compute_opns": True, "compute_asvf": True, "asvf_dir": 360 - 70}
    expected = rvt.vis.sky_view_factor(ground.heights, ground.cell, **theirs)
    expected["negative"] = rvt.vis.sky_view_factor(-ground.heights, ground.cell, **theirs)["opns"]
    # RVT first divides the heights by the cell's size, which is exact only for cells of 1 m.
    tilt = 0 if ground.cell == 1 else ground.tilt
    for name, ours in terrain.compute(ground.dem, wanted).items():
        bound = 1e-5 + tilt if name.endswith("svf") else 90e-5 + DEGREES * tilt
        ground.assert_agree(ours, expected[name], rays.get("radius", 10), bound)


def test_local_dominance_agrees_with_rvt_but_for_its_ties(ground: Ground) -> None:
    def round_without_noise(offset: float) -> int:
        return round(round(offset, 9))

    with patch("rvt.vis.round", round_without_noise, create=True):
        theirs = rvt.vis.local_dominance(ground.heights, 5, 12, observer_height=2.5)
    ours = terrain.local_dominance(ground.dem, inner=5, radius=12, height=2.5)
    ground.assert_agree(ours, theirs, 12, 1e-5 * np.fmax(theirs, 1) + ground.rounding / 2.5)


def test_relief_agrees_with_rvt(ground: Ground) -> None:
    theirs = rvt.vis.slrm(ground.heights, 12)
    # RVT rounds each mean to float32.
    bound = 1e-5 * np.nanmax(np.abs(theirs)) + ground.rounding
    ground.assert_agree(terrain.local_relief(ground.dem, radius=12), theirs, 12, bound)
    for smallest, largest, power, reach in (0, 18, 2, 9), (6, 20, 1, 10):
        lengths = smallest * ground.cell, largest * ground.cell
        theirs = rvt.vis.msrm(ground.heights, ground.cell, *lengths, power)
        ours = terrain.msrm(
            ground.dem, smallest=f"{lengths[0]}m", largest=f"{lengths[1]}m", power=power
        )
        ground.assert_agree(ours, theirs, reach, bound)


def rvts_deviation(ground: Ground, radius: int) -> Array:
    """In float64, and with 1 mm added to the standard deviation in place of RVT's 0.001 mm."""
    heights = ground.heights.astype(np.float64) - np.nanmean(ground.heights)
    means = [
        scipy.ndimage.uniform_filter(np.nan_to_num(heights) ** n, 2 * radius + 1) for n in (1, 2)
    ]
    spread = np.sqrt(np.abs(means[1] - means[0] ** 2))
    theirs = rvt.vis.max_elevation_deviation(heights, radius, radius, 1)
    return np.asarray(theirs * (spread + 1e-6) / (spread + 1e-3))


def test_deviation_and_mstp_agree_with_rvt(ground: Ground) -> None:
    ground.assert_agree(terrain.deviation(ground.dem), rvts_deviation(ground, 10), 10, 10e-5)
    ours = terrain.mstp(ground.dem, broad=(8, 12, 4), meso=(3, 7, 2), local=(1, 2, 1))
    for band, radii in zip(ours, [(8, 12), (3, 5, 7), (1, 2)], strict=True):
        largest = np.max([np.abs(rvts_deviation(ground, radius)) for radius in radii], axis=0)
        ground.assert_agree(band, 1 - np.exp(-1.2 * largest), radii[-1], 10e-5)


@pytest.fixture(scope="module")
def blending() -> Any:
    """RVT's blending imports Matplotlib, which only its colour ramps use."""
    with patch.dict(sys.modules, {f"matplotlib{part}": Mock() for part in ("", ".cm", ".colors")}):
        return import_module("rvt.blend_func")


# Each has the sun's altitude, the limits of slope, openness and sky-view, and RVT's rays.
PRESETS = {
    "general": (35, (0, 50), (68, 93), (0.7, 1), {}),
    "flat": (15, (0, 15), (85, 93), (0.9, 1), {"svf_r_max": 20, "svf_noise": 3}),
    "steep": (55, (0, 60), (55, 95), (0.55, 1), {}),
}


def rvts_vat(blending: Any, ground: Ground, preset: str) -> Array:
    altitude, *limits, rays = PRESETS[preset]
    heights, cell = ground.heights, ground.cell
    horizons = rvt.vis.sky_view_factor(heights, cell, compute_opns=True, **rays)
    layers = [
        ("slp", rvt.vis.slope_aspect(heights, cell, cell, "degree")["slope"], "luminosity", 50),
        ("opns", horizons["opns"], "overlay", 50),
        ("svf", horizons["svf"], "multiply", 25),
    ]
    picture = rvt.vis.hillshade(heights, cell, cell, 315, altitude).astype(np.float32)
    for (name, values, mode, opacity), (low, high) in zip(layers, limits, strict=True):
        layer = blending.normalize_image(name, values, low, high, "value")
        picture = blending.render_images(
            blending.blend_images(mode, layer, picture), picture, opacity
        )
    return np.asarray(picture)


def test_vat_with_a_full_overlay_agrees_with_rvt(blending: Any, ground: Ground) -> None:
    theirs = {preset: rvts_vat(blending, ground, preset) for preset in PRESETS}
    theirs["combined"] = (theirs["general"] + theirs["flat"]) / 2
    wanted = {preset: ("vat", {"preset": preset, "overlay": 1}) for preset in theirs}
    # The narrow limits of `flat` make a radian of openness 15 times the picture's range.
    bound = 15 * (1e-5 + (0 if ground.cell == 1 else ground.tilt))
    for preset, ours in terrain.compute(ground.dem, wanted).items():
        ground.assert_agree(
            ours, theirs[preset], 20 if preset in ("flat", "combined") else 10, bound
        )
