"""Data, and random calls of every filter."""

import inspect
import itertools
from typing import Any, NamedTuple, Protocol

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

import clplace

Array = NDArray[Any]

# A function that goes to scipy has no `device`.
ON_DEVICE = [
    name
    for name in clplace.ndimage.__all__
    if "device" in inspect.signature(getattr(clplace.ndimage, name)).parameters
]
BINARY = [name for name in ON_DEVICE if name.startswith("binary")]
DIFFERENCES = [name for name in ON_DEVICE if "tophat" in name or name.startswith("morphological")]
NAMES = [name for name in ON_DEVICE if name not in BINARY + DIFFERENCES]  # calls() draws these.
MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]
ALIASES = ["grid-mirror", "grid-wrap", "grid-constant"]
TYPES = ["float32", "float64", "uint8", "int16", "int32"]
EXACT = ("minimum", "maximum", "median", "rank", "percentile", "grey")


class RunScript(Protocol):
    def __call__(self, script: str, gpus: str = "") -> list[str]: ...


def heights(shape: tuple[int, ...], dtype: str = "float32", seed: int = 1) -> Array:
    """Random numbers below 100 in magnitude."""
    lowest = 0 if np.dtype(dtype).kind == "u" else -100
    return np.random.default_rng(seed).uniform(lowest, 100, shape).astype(dtype)


def chunkings(extent: int) -> st.SearchStrategy[tuple[int, ...]]:
    """Uneven chunks, and some empty ones."""
    cuts = st.lists(st.integers(0, extent), max_size=3).map(sorted)
    return cuts.map(lambda at: tuple(b - a for a, b in itertools.pairwise([0, *at, extent])))


class Call(NamedTuple):
    name: str
    source: Array
    options: dict[str, Any]

    def on(self, module: Any, source: Any, **more: Any) -> Any:
        return getattr(module, self.name)(source, **{**self.options, **more})


def _each(values: st.SearchStrategy[Any], count: int | None) -> st.SearchStrategy[Any]:
    """One value, or one for each of `count` axes."""
    return values if count is None else values | st.tuples(*[values] * count)


def _window(draw: st.DrawFn, name: str, count: int | None) -> dict[str, Any]:
    extents = draw(st.tuples(*[st.integers(1, 6)] * (count or 1)))
    origins = tuple(draw(st.integers(-(n // 2), (n - 1) // 2)) for n in extents)
    options: dict[str, Any] = {"origin": origins if count else origins[0]}
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    cells = np.ones(extents, bool)
    if name.startswith(("correlate", "convolve")):
        options["weights"] = random.integers(-4, 5, extents) / 4
    elif count and not name.startswith("uniform") and draw(st.booleans()):
        cells = options["footprint"] = random.random(extents) < 0.6
        cells.flat[random.integers(cells.size)] = True
    else:
        options["size"] = extents if count else extents[0]
    if name == "rank_filter":
        options["rank"] = draw(st.integers(-int(cells.sum()), int(cells.sum()) - 1))
    if name == "percentile_filter":
        options["percentile"] = draw(st.sampled_from([0, 100, -100]) | st.floats(-100, 100))
    return options


def _gaussian(draw: st.DrawFn, name: str, count: int | None) -> dict[str, Any]:
    sigmas = st.sampled_from([0.5, 0.8, 1, 1.7, 2.5] + ([] if count is None else [0]))
    options = {"sigma": draw(_each(sigmas, count)), "truncate": draw(st.floats(1, 4))}
    if name.startswith("gaussian_filter"):
        options["order"] = draw(_each(st.sampled_from([0, 0, 1, 2, 3]), count))
        options["radius"] = draw(_each(st.none() | st.integers(0, 7), count))
    return options


@st.composite
def calls(draw: st.DrawFn, name: str, shortest: int = 3, longest: int = 20) -> Call:
    """A call that scipy takes and gets right, if no axis is shorter than 3."""
    shape = tuple(draw(st.lists(st.integers(shortest, longest), min_size=1, max_size=3)))
    source = heights(shape, draw(st.sampled_from(TYPES)), draw(st.integers(0, 1000)))
    ndim = len(shape)
    options: dict[str, Any] = {"cval": draw(st.sampled_from([0, 7, 99]))}
    count: int | None = ndim
    if name.endswith("1d") or name in ("sobel", "prewitt"):
        options["axis"] = draw(st.integers(-ndim, ndim - 1))
        count = None if name.endswith("1d") else ndim
    elif draw(st.booleans()):
        axes = sorted(draw(st.sets(st.integers(0, ndim - 1), min_size=1)))
        options["axes"] = [axis - ndim * draw(st.integers(0, 1)) for axis in axes]
        count = len(axes)

    if name.startswith("gaussian"):
        options |= _gaussian(draw, name, ndim if name.endswith("magnitude") else count)
    elif name not in ("sobel", "prewitt", "laplace"):
        options |= _window(draw, name, count)
    needs_one_mode = "footprint" in options or name.startswith(("co", "median", "rank", "perc"))
    modes = st.sampled_from(MODES + ALIASES)
    options["mode"] = draw(_each(modes, None if needs_one_mode else count))
    return Call(name, source, options)
