"""Times `evaluate` beside numexpr, and NumPy code on device arrays beside host arrays.

Every contender makes a new result, and every result is checked against NumPy's.
"""

import argparse
import math
import os
import statistics
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from typing import Any

import numexpr
import numpy as np
from bench import Contender
from options import positive
from rows import CORE_SHAPE, Array, heights

import clplace

FORMULAS = [
    "a + b",
    "2 * a + 3 * b",
    "a * b - 4.1 * a > 2.5 * b",
    "where(a > 0.5, sqrt(a), -b)",
    "(a - b) / (a + b)",
    "sqrt(a**2 + b**2)",
    "0.25 * a**3 + 0.75 * a**2 - 1.5 * a - 2",
    "a**1.5 + b**-2",
    "a**2.2",
    "a % 0.3",
    "sin(a)**2 + cos(b)**2",
    "exp(-a) * log(b)",
    "arctan2(a, b)",
]
NUMEXPR_TARGET, SKY_VIEW_TARGET = 1.0, 1.5
DIRECTIONS, RADIUS = 8, 10

Shift = Callable[[Array, int, int], Array]


def sliced(padded: Array, down: int, across: int) -> Array:
    rows, columns = (extent - 2 * RADIUS for extent in padded.shape)
    return padded[RADIUS + down :, RADIUS + across :][:rows, :columns]


def rolled(padded: Array, down: int, across: int) -> Array:
    return np.roll(padded, (-down, -across), axis=(0, 1))[RADIUS:-RADIUS, RADIUS:-RADIUS]


def sky_view(dem: Array, shift: Shift) -> Array:
    """It is plain NumPy, and knows nothing of devices."""
    padded = np.pad(dem, RADIUS, mode="reflect")
    hidden = np.zeros_like(dem)
    for direction in range(DIRECTIONS):
        azimuth = 2 * math.pi * direction / DIRECTIONS
        steepest = np.zeros_like(dem)
        for reach in range(1, RADIUS + 1):
            down, across = round(reach * math.cos(azimuth)), round(reach * math.sin(azimuth))
            rise = (shift(padded, down, across) - dem) / math.hypot(down, across)
            steepest = np.maximum(steepest, rise)
        hidden += np.sin(np.arctan(steepest))
    return 1 - hidden / DIRECTIONS


def compare(name: str, calls: list[Callable[[], Any]], wanted: Array, repeats: int) -> float:
    """Prints the times of clplace and its peer, and gives the peer's as a multiple of clplace's."""
    contenders = [Contender(name, call, wanted, wanted) for call in calls]
    for call in calls:
        np.testing.assert_allclose(call(), wanted, rtol=1e-4, atol=1e-4)
    for _ in range(repeats):
        for contender in contenders:
            contender.take_turn()
    ours, theirs = (statistics.median(contender.turns) for contender in contenders)
    print(f"{name:50}{1e3 * ours:12.1f}{1e3 * theirs:12.1f}{theirs / ours:8.2f}", flush=True)
    return theirs / ours


def time_formula(name: str, text: str, dtype: str, options: argparse.Namespace) -> float:
    random = np.random.default_rng(1)
    a, b = (random.uniform(0.1, 1, (options.side, options.side)).astype(dtype) for _ in "ab")
    ours = partial(clplace.evaluate, text, a=a, b=b, device=options.device)
    theirs = partial(numexpr.evaluate, text, {"a": a, "b": b})
    wanted = eval(text, vars(np) | {"a": a, "b": b})
    return compare(name, [ours, theirs], wanted, options.repeats)


def time_sky_view(name: str, shift: Shift, dtype: str, options: argparse.Namespace) -> float:
    """The time on the device includes both transfers."""
    dem = heights((options.side, options.side), dtype)

    def on_device() -> Array:
        there: Any = clplace.to_device(dem, options.device)
        return np.asarray(sky_view(there, shift))

    on_host = partial(sky_view, dem, shift)
    return compare(name, [on_device, on_host], on_host(), options.repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="*", help="the rows to time (default all)")
    parser.add_argument("--repeats", type=positive, default=7, help="turns each (default 7)")
    parser.add_argument("--side", type=positive, default=CORE_SHAPE[0], help="of each array")
    parser.add_argument("--device", default="cpu", help="clplace's device selector (default cpu)")
    options = parser.parse_args()
    numexpr.set_num_threads(len(os.sched_getaffinity(0)))
    shifts = {"sky-view by slices": sliced, "sky-view by roll": rolled}
    groups: list[tuple[str, float, Callable[..., float], dict[str, Any]]] = [
        ("numexpr", NUMEXPR_TARGET, time_formula, {text: text for text in FORMULAS}),
        ("NumPy", SKY_VIEW_TARGET, time_sky_view, shifts),
    ]
    for peer, target, time_row, rows in groups:
        print(f"{'row':50}{'clplace ms':>12}{peer + ' ms':>12}{'ratio':>8}")
        ratios = [
            time_row(name, row, dtype, options)
            for dtype in ("float32", "float64")
            for title, row in rows.items()
            if fnmatch(name := f"{dtype} {title}", options.pattern)
        ]
        if ratios:
            verdict = "met" if min(ratios) >= target else "MISSED"
            print(f"the least ratio is {min(ratios):.2f}; the target of {target} is {verdict}\n")


if __name__ == "__main__":
    main()
