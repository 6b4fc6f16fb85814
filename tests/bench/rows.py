"""The jobs that the benchmark times."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Call = Callable[[], object]

CORE_SHAPE = (4096, 4096)
CLIFF_SHAPE = (2000, 2100)
RGB_SHAPE = (*CLIFF_SHAPE, 3)
SERIES_SHAPE = (4_000_000,)
NODATA = -9999


@dataclass(frozen=True)
class Row:
    op: str
    # sigma, size or disk; or the side of a square of weights: random ones, a flat ring or sobel
    parameter: str
    value: int
    shape: tuple[int, ...] = CORE_SHAPE
    dtype: str = "float32"
    # scattered, gap, or nodata: both, marked by a value. clplace omits the missing cells. The peers
    # cannot, and get the array without any.
    holes: str = ""
    is_terrain: bool = False  # Otherwise the cells are noise.

    @property
    def name(self) -> str:
        words = [self.op, f"{self.parameter}{self.value}"]
        if self.dtype != "float32":
            words.append(self.dtype)
        if self.shape != CORE_SHAPE:
            words.append("x".join(map(str, self.shape)))
        if self.holes:
            words.append(self.holes)
        if self.is_terrain:
            words.append("terrain")
        return "-".join(words)

    @property
    def has_colours(self) -> bool:
        """Whether the last axis holds colours, and is not filtered."""
        return len(self.shape) == 3 and self.shape[2] == 3

    @property
    def rank(self) -> int:
        """The number of filtered axes, which are the first."""
        return len(self.shape) - self.has_colours

    @property
    def radius(self) -> int:
        if self.parameter == "sigma":
            return 4 * self.value
        return self.value if self.parameter == "disk" else self.value // 2

    def clean_source(self) -> Array:
        """What the peers filter."""
        return (terrain if self.is_terrain else heights)(self.shape, self.dtype)

    def source(self) -> Array:
        """What clplace filters."""
        clean = self.clean_source()
        if not self.holes:
            return clean
        missing = np.zeros(self.shape, bool)
        if self.holes != "gap":
            missing |= np.random.default_rng(2).random(self.shape, np.float32) < 0.01
        if self.holes != "scattered":
            missing[tuple(slice(length // 2, length * 3 // 4) for length in self.shape)] = True
        return np.where(missing, NODATA if self.holes == "nodata" else np.nan, clean)

    def weights(self) -> Array:
        """The whole window, not normalised, with zeros outside it."""
        offsets = np.indices((2 * self.radius + 1,) * self.rank) - self.radius
        squares: Array = (offsets**2).sum(axis=0)
        if self.parameter == "sigma":
            return np.asarray(np.exp(-squares / (2 * self.value**2)))
        if self.parameter == "disk":
            return (squares <= self.value**2).astype(np.float64)
        if self.parameter == "weights":
            return np.random.default_rng(4).uniform(-1, 1, squares.shape)
        if self.parameter == "ring":
            ring = (squares <= self.radius**2) & (4 * squares > self.radius**2)
            return np.asarray(ring / ring.sum())
        if self.parameter == "sobel":
            return np.outer([1.0, 2, 1], [-1, 0, 1])
        return np.ones(squares.shape)


Results = dict[Row, dict[str, float]]  # each contender's seconds
Costs = dict[tuple[Row, Row], float]  # the second row's time over the first's

CORE_ROWS = [
    *(Row("gaussian", "sigma", sigma) for sigma in (1, 5, 15, 50)),
    *(Row("uniform", "size", size) for size in (3, 15, 101)),
    *(Row("minimum", "size", size) for size in (3, 15, 101)),
    *(Row("minimum", "disk", radius) for radius in (3, 10, 25)),
]

_TYPICAL = [Row("gaussian", "sigma", 5), Row("uniform", "size", 15), Row("minimum", "size", 15)]
_NARROW = [Row("gaussian", "sigma", 2), *_TYPICAL[1:]]
_DISK = Row("minimum", "disk", 10)

# Each is compared with the first row of its pair.
LONG_WINDOWS = [
    (Row("gaussian", "sigma", 15), Row("gaussian", "sigma", 200)),
    (Row("uniform", "size", 101), Row("uniform", "size", 1001)),
    (Row("minimum", "size", 101), Row("minimum", "size", 1001)),
]
WITH_HOLES = [
    *((row, replace(row, holes="scattered")) for row in CORE_ROWS),
    *((row, replace(row, holes="gap")) for row in [*_TYPICAL, _DISK, Row("gaussian", "sigma", 15)]),
]
MEDIANS = [Row("median", "size", size) for size in (3, 5, 15)]
OTHER_ARRAYS = [
    *(replace(row, dtype=dtype) for dtype in ("uint8", "int16", "float64") for row in _NARROW),
    *(
        replace(row, shape=shape)
        for shape in ((256, 256, 256), (4096, 4095), (4096, 4097))
        for row in _NARROW
    ),
]


def _cliff(op: str, parameter: str, value: int, dtype: str = "float32") -> Row:
    return Row(op, parameter, value, CLIFF_SHAPE, dtype)


BYTE_MEDIANS = [_cliff("median", "size", size, "uint8") for size in (3, 5, 9, 15, 31, 61)]
SERIES_MEDIANS = [Row("median", "size", size, SERIES_SHAPE) for size in (1001, 2001, 10001)]
CORRELATIONS = [
    *(_cliff("correlate", "weights", side) for side in (3, 7, 15, 31)),
    *(_cliff("correlate", "ring", side) for side in (21, 101)),
    _cliff("correlate", "sobel", 3),
]
NARROW_CELLS = [
    _cliff(op, parameter, value, dtype)
    for dtype in ("uint8", "int16")
    for op, parameter, value in (
        ("gaussian", "sigma", 1),
        ("gaussian", "sigma", 4),
        ("minimum", "size", 3),
        ("minimum", "size", 15),
    )
]
COLOURS = [
    Row(op, parameter, value, RGB_SHAPE, dtype)
    for dtype in ("uint8", "float32")
    for op, parameter, value in (("gaussian", "sigma", 2), ("uniform", "size", 7))
]
# These are ordinary rows on which the fastest peer is hard to beat.
CLIFFS = [
    *(row for row in BYTE_MEDIANS if row.value != 9),
    _cliff("median", "size", 3),
    *SERIES_MEDIANS[::2],
    *(row for row in CORRELATIONS if row.value in (21, 31) or row.parameter == "sobel"),
    *COLOURS[:2],
    *(row for row in NARROW_CELLS[:4] if row.value != 4),
    _cliff("std", "size", 15),
]

# Each is compared with OpenCV's time for the first row of its pair.
FLOAT_MEDIANS = [(row, replace(row, dtype="float32")) for row in BYTE_MEDIANS[2:]]
_MEDIAN = _cliff("median", "size", 15)
_ROUND_MEDIAN = _cliff("median", "disk", 7)
LARGE_RANKS = [
    (row, replace(row, value=101 if row.parameter == "size" else 50))
    for row in (
        *(
            replace(_MEDIAN, dtype=dtype)
            for dtype in ("float32", "uint8", "int16", "int64", "float64")
        ),
        replace(_MEDIAN, holes="scattered"),
        _ROUND_MEDIAN,
        replace(_ROUND_MEDIAN, holes="gap"),
        *([replace(_MEDIAN, is_terrain=True)] if "CLPLACE_TEST_DATA" in os.environ else []),
    )
]
UNIT_AXES = [
    (row, replace(row, shape=(*row.shape[:place], 1, *row.shape[place:])))
    for row in (
        _cliff("median", "size", 5),
        _cliff("std", "size", 5),
        _cliff("gaussian", "sigma", 2),
    )
    for place in range(3)
]
PAIRS = LONG_WINDOWS + WITH_HOLES + LARGE_RANKS + UNIT_AXES

TARGET_ROWS = list(
    dict.fromkeys(
        [
            *CORE_ROWS,
            *CLIFFS,
            *MEDIANS,
            *SERIES_MEDIANS,
            *CORRELATIONS,
            *NARROW_CELLS,
            *COLOURS,
            *(row for pair in PAIRS + FLOAT_MEDIANS for row in pair),
            *OTHER_ARRAYS,
        ]
    )
)

EXTRA_ROWS = [
    *TARGET_ROWS[len(CORE_ROWS) :],
    Row("maximum", "size", 15),
    Row("maximum", "disk", 10),
    Row("uniform", "disk", 10),
    Row("std", "size", 15),
    Row("correlate", "weights", 5),
    *(replace(row, holes="nodata") for row in _TYPICAL),
    *(replace(_DISK, dtype=dtype) for dtype in ("uint8", "int16", "float64")),
    *(replace(row, shape=(64, 64)) for row in _NARROW),
]


@lru_cache(maxsize=1)
def heights(shape: tuple[int, ...], dtype: str) -> Array:
    """Random heights. Rows share the array, so it must not be changed."""
    highest = 256 if dtype == "uint8" else 3000
    return (np.random.default_rng(1).random(shape, np.float32) * highest).astype(dtype)


@lru_cache(maxsize=1)
def terrain(shape: tuple[int, ...], dtype: str) -> Array:
    """Real heights from the folder that CLPLACE_TEST_DATA names, mirrored to the shape."""
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # It knows no GeoTIFF tags.
    path = Path(os.environ["CLPLACE_TEST_DATA"], "dem/slovenia_1m.tif")
    ground = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED), dtype)
    padded = np.pad(ground, [(0, length) for length in shape], "symmetric")
    return np.ascontiguousarray(padded[: shape[0], : shape[1]])
