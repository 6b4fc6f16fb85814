"""What the rows of the terrain benchmark share: the ground, taking turns, and checking."""

import os
import statistics
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rasterio
from checks import WrongResultError
from numpy.typing import ArrayLike
from rows import Array
from scipy import ndimage

# A contender that has spent this long on a row takes no further turn.
SECONDS_PER_CONTENDER = 15
DEGREES = 180 / np.pi


class Setting(NamedTuple):
    side: int
    repeats: int
    device: str
    program: Path
    folder: Path


def real_terrain() -> Path | None:
    folder = os.environ.get("CLPLACE_TEST_DATA")
    return Path(folder, "dem/slovenia_1m.tif") if folder else None


@cache
def _one_square_kilometre() -> Array:
    if path := real_terrain():
        with rasterio.open(path) as file:
            return np.asarray(file.read(1))
    noises = np.random.default_rng(1).standard_normal((4, 1000, 1000))
    # Each sigma gives slopes of about 0.1.
    hills = (
        ndimage.gaussian_filter(noise, s) * s**2 / 2
        for noise, s in zip(noises, (1, 4, 16, 64), strict=True)
    )
    return np.asarray(300 + sum(hills), np.float32)


def ground(rows: int, columns: int) -> Array:
    """Heights on cells of 1 m, without holes. A smaller raster is a corner of a larger one."""
    tile = _one_square_kilometre()[:rows, :columns]
    return np.pad(tile, [(0, rows - len(tile)), (0, columns - tile.shape[1])], "symmetric")


def tilt_of_rounding(dem: Array) -> float:
    """The error in a gradient, in radians, of a peer that adds heights in float32."""
    return 2 * float(np.spacing(dem.max()))


def take_turns(
    title: str, calls: Mapping[str, Callable[[], Any]], repeats: int
) -> tuple[dict[str, float], dict[str, Any]]:
    """Gives each contender's median seconds, and its last result.

    A first turn builds programs and fills caches. It counts only for RVT_py, which builds nothing
    and is too slow to run once more.
    """
    turns: dict[str, list[float]] = {name: [] for name in calls}
    results = {name: call() for name, call in calls.items() if name != "RVT_py"}
    for _ in range(repeats):
        for name, call in calls.items():
            if sum(turns[name]) < SECONDS_PER_CONTENDER:
                results[name] = None  # Its memory is freed before the clock starts.
                start = time.perf_counter()
                results[name] = call()
                turns[name].append(time.perf_counter() - start)
    seconds = {name: statistics.median(times) for name, times in turns.items()}
    print(
        f"{title:42}",
        ", ".join(f"{name} {1e3 * s:.1f} ms" for name, s in seconds.items()),
        flush=True,
    )
    return seconds, results


def check_close(
    name: str, actual: ArrayLike, expected: ArrayLike, bound: float, margin: int = 0
) -> None:
    """Leaves out a margin, where each contender has its own rule for the border."""
    errors = np.abs(np.asarray(actual, np.float64) - np.asarray(expected))
    error = (errors[margin:-margin, margin:-margin] if margin else errors).max()
    if not error <= bound:
        raise WrongResultError(f"{name} is off by {error:.3g}, where {bound:.3g} is allowed")
