"""The rows of the terrain benchmark that run from memory to memory, through clplace.terrain.

Every contender allocates its result, since the peers cannot do otherwise.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import rvt.vis
import xarray
import xrspatial
from checks import WrongResultError
from rows import Array
from scipy import ndimage
from targets import Target
from terrain_turns import DEGREES, Setting, check_close, ground, take_turns, tilt_of_rounding

from clplace import terrain

CHECKED_CELLS = 20
# How far each product looks. Of mstp, the local band is checked.
REACHES = {
    **dict.fromkeys(("slope", "aspect", "hillshade", "curvature", "tri", "roughness"), 1),
    **dict.fromkeys(("sky_view", "openness", "tpi", "deviation", "vat"), 10),
    **dict.fromkeys(("local_relief", "msrm", "local_dominance"), 20),
    "mstp": 5,
    "fill_holes": 0,
}


def bind(
    setting: Setting, name: str, dem: Array, *arguments: object, **options: object
) -> partial[Any]:
    function = getattr(terrain, name)
    return partial(function, dem, *arguments, cell_size=1, device=setting.device, **options)


def sky_view(setting: Setting) -> Iterator[Target]:
    dem = ground(setting.side, setting.side)
    calls = {
        "clplace": bind(setting, "sky_view", dem),
        "RVT_py": partial(rvt.vis.sky_view_factor, dem, 1),
    }
    seconds, results = take_turns(f"sky-view, {len(dem)}²", calls, setting.repeats)
    check_close("sky-view", results["clplace"], results["RVT_py"]["svf"], 1e-5, 10)
    yield Target("sky-view against RVT_py", seconds["RVT_py"] / seconds["clplace"], 70)


def local_dominance(setting: Setting) -> Iterator[Target]:
    dem = ground(setting.side // 2, setting.side // 2)
    calls = {
        "clplace": bind(setting, "local_dominance", dem),
        "RVT_py": partial(rvt.vis.local_dominance, dem),
    }
    # RVT breaks the ties among its offsets by rounding error, unless they are rounded first.
    with patch("rvt.vis.round", lambda offset: round(round(offset, 9)), create=True):
        seconds, results = take_turns(f"local dominance, {len(dem)}²", calls, setting.repeats)
    bound = 1e-5 * results["RVT_py"].max() + tilt_of_rounding(dem)
    check_close("local dominance", results["clplace"], results["RVT_py"], bound, 20)
    yield Target("local dominance against RVT_py", seconds["RVT_py"] / seconds["clplace"], 70)


def rays(radius: int) -> list[Array]:
    """The offsets of each of the 16 rays, in rows and columns."""
    distances = np.arange(3, 3 * radius + 1) / 3
    ways = np.round([(np.cos(t), np.sin(t)) for t in np.arange(16) * np.pi / 8], 12)
    return [np.unique(-np.rint(np.outer(distances, way)).astype(int), axis=0) for way in ways]


def check_horizons(name: str, result: Array, dem: Array, radius: int) -> None:
    """Holds some cells to the formula. Beyond a border, a sample is the negated opposite one."""
    padded = np.pad(dem.astype(np.float64), radius, constant_values=np.nan)
    for cell in np.random.default_rng(3).integers(0, len(dem), (CHECKED_CELLS, 2)):
        tangents = []
        for ray in rays(radius):
            ahead, behind = (
                padded[tuple((cell + radius + o).T)] - dem[tuple(cell)] for o in (ray, -ray)
            )
            samples = np.where(np.isnan(ahead), -behind, ahead) / np.hypot(*ray.T)
            tangents.append(0 if np.isnan(samples).all() else np.nanmax(samples))
        angles = np.arctan(tangents)
        if name == "sky-view":
            check_close(name, result[tuple(cell)], 1 - np.sin(angles.clip(0)).mean(), 1e-5)
        else:
            check_close(name, result[tuple(cell)], 90 - DEGREES * angles.mean(), 90e-5)


def shared_scan(setting: Setting) -> Iterator[Target]:
    dem = ground(setting.side, setting.side)
    products = {"view": "sky_view", "up": "openness", "down": ("openness", {"negative": True})}
    calls = {
        "alone": bind(setting, "sky_view", dem),
        "all three": bind(setting, "compute", dem, products),
    }
    seconds, results = take_turns(f"sky-view and opennesses, {len(dem)}²", calls, setting.repeats)
    three = results["all three"]
    check_close("sky-view", three["view"], results["alone"], 1e-5)
    check_horizons("sky-view", three["view"], dem, 10)
    check_horizons("openness", three["up"], dem, 10)
    check_horizons("negative openness", three["down"], -dem, 10)
    ratio = seconds["all three"] / seconds["alone"]
    yield Target("sky-view with both opennesses over sky-view", ratio, 2.5, is_ceiling=True)


def long_rays(setting: Setting) -> Iterator[Target]:
    dem = ground(setting.side, setting.side)
    radii = {"radius 10": 10, "radius 200": 200}
    calls = {name: bind(setting, "sky_view", dem, radius=radius) for name, radius in radii.items()}
    seconds, results = take_turns(f"sky-view, {len(dem)}²", calls, setting.repeats)
    for name, radius in radii.items():
        check_horizons("sky-view", results[name], dem, radius)
    short, long = (seconds[name] / sum(map(len, rays(radius))) for name, radius in radii.items())
    yield Target("a sample at radius 200 over one at radius 10", long / short, 2, is_ceiling=True)


def gradients(setting: Setting) -> Iterator[Target]:
    dem = ground(2 * setting.side, 2 * setting.side)
    steps = np.arange(len(dem), dtype=float)
    labelled = xarray.DataArray(dem, {"y": -steps, "x": steps}, ("y", "x"), attrs={"res": (1, 1)})
    tilt = tilt_of_rounding(dem)
    # Each has both contenders' options, what makes the peer's result into ours, and the bound.
    rows: dict[str, Any] = {
        "slope": ({}, (), lambda slope: slope, 90e-5 + DEGREES * tilt),
        "hillshade": (
            {"method": "zevenbergen-thorne"},
            (315, 45),
            lambda v: (2 * v - 1).clip(0),
            1e-5,
        ),
        "curvature": ({}, (), lambda curvature: curvature / 100, 1e-5 + 2 * tilt),
    }
    for name, (options, arguments, convert, bound) in rows.items():
        calls = {
            "clplace": bind(setting, name, dem, **options),
            "xarray-spatial": partial(getattr(xrspatial, name), labelled, *arguments),
        }
        seconds, results = take_turns(f"{name}, {len(dem)}²", calls, setting.repeats)
        check_close(name, results["clplace"], convert(results["xarray-spatial"].data), bound, 1)
        ratio = seconds["xarray-spatial"] / seconds["clplace"]
        yield Target(f"{name} against xarray-spatial", ratio, 4)
        # A virtual machine takes back the pages that lie free during a slow peer's turn, and the
        # next contender alone pays for that. So the copy has turns of its own.
        calls = {"clplace": calls["clplace"], "copy": partial(np.copy, dem)}
        seconds, _ = take_turns(f"{name}, {len(dem)}²", calls, setting.repeats)
        ratio = seconds["clplace"] / seconds["copy"]
        yield Target(f"{name} over a copy", ratio, 3, is_ceiling=True)


def patches(side: int) -> Array:
    """Disks of radius 2 to 20 that cover 1% of a raster."""
    random, missing = np.random.default_rng(2), np.zeros((side, side), bool)
    while missing.mean() < 0.01:
        radius = int(random.integers(2, 21))
        row, column = random.integers(0, side - 2 * radius, 2)
        disk = np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius
        missing[row : row + len(disk), column : column + len(disk)] |= disk
    return missing


def check_holes(name: str, holed: Array, whole: Array, missing: Array) -> None:
    """The holes must stay as they are or be filled, and must change no cell beyond their reach."""
    is_far = ~ndimage.maximum_filter(missing, 2 * REACHES[name] + 1) & ~np.isnan(whole)
    check_close(name, holed[is_far], whole[is_far], 1e-5 * np.nanmax(np.abs(whole)))
    if name == "fill_holes":
        is_right = np.isnan(holed).sum() < missing.sum() / 10
    else:  # Level ground has no aspect.
        is_right = np.isnan(holed[missing]).all() and (
            name == "aspect" or not np.isnan(holed[~missing]).any()
        )
    if not is_right:
        raise WrongResultError(f"{name} has the wrong cells missing")


def holes(setting: Setting) -> Iterator[Target]:
    dem, missing = ground(setting.side, setting.side), patches(setting.side)
    sources = {"without": dem, "with holes": np.where(missing, np.nan, dem)}
    for name in REACHES:
        calls = {key: bind(setting, name, source) for key, source in sources.items()}
        title = name.replace("_", "-")
        seconds, results = take_turns(f"{title}, {len(dem)}²", calls, setting.repeats)
        whole, holed = (results[key][-1] if name == "mstp" else results[key] for key in sources)
        check_holes(name, holed, whole, missing)
        ratio = seconds["with holes"] / seconds["without"]
        yield Target(f"{title} with 1% of holes over none", ratio, 2, is_ceiling=True)
