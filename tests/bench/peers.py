"""The contenders beside clplace. Each writes into an array that already exists."""

import os
from collections.abc import Callable
from functools import partial

import bottleneck
import cv2
import numpy as np
from further_peers import FURTHER_PEERS
from rows import Array, Call, Row
from scipy import fft, ndimage

cv2.ocl.setUseOpenCL(False)


# Below this sigma no one would reach for an FFT.
LEAST_FFT_SIGMA = 50
# Beyond this radius, scipy needs minutes for a median or a correlation in two dimensions.
LONGEST_SCIPY_RADIUS = 10


def _deviation(mean: Callable[[Array], Array], source: Array, output: Array) -> None:
    """Neither peer has a std filter. This is the usual recipe, in doubles against cancellation."""
    wide = source.astype(np.float64)
    np.sqrt(np.maximum(mean(wide * wide) - mean(wide) ** 2, 0), out=output)


def opencv(row: Row, source: Array, output: Array) -> Call | None:
    if row.rank != 2:
        return None
    side = (2 * row.radius + 1,) * 2
    border = cv2.BORDER_REFLECT
    if row.op == "gaussian":
        return lambda: cv2.GaussianBlur(source, side, row.value, dst=output, borderType=border)
    if row.op == "uniform" and row.parameter == "size":
        return lambda: cv2.blur(source, side, dst=output, borderType=border)
    if row.op == "median":
        is_offered = row.parameter == "size" and (row.dtype == "uint8" or row.value in (3, 5))
        return partial(cv2.medianBlur, source, row.value, dst=output) if is_offered else None
    if row.op == "std":
        return partial(_deviation, partial(cv2.blur, ksize=side, borderType=border), source, output)
    if row.parameter == "sobel":
        return lambda: cv2.Sobel(source, -1, 1, 0, dst=output, borderType=border)
    weights = row.weights()
    if row.op in ("uniform", "correlate"):
        weights /= weights.sum() if row.op == "uniform" else 1
        return lambda: cv2.filter2D(source, -1, weights, dst=output, borderType=border)
    footprint = weights.astype(np.uint8)
    morphology = cv2.erode if row.op == "minimum" else cv2.dilate
    return lambda: morphology(source, footprint, dst=output, borderType=border)


def scipy(row: Row, source: Array, output: Array) -> Call | None:
    if row.op in ("median", "correlate") and row.rank > 1 and row.radius > LONGEST_SCIPY_RADIUS:
        return None
    if row.op == "std":
        return partial(_deviation, partial(ndimage.uniform_filter, size=row.value), source, output)
    if row.op == "correlate":
        return partial(ndimage.correlate, source, row.weights(), output=output)
    function = getattr(ndimage, f"{row.op}_filter")
    if row.parameter != "disk":
        return partial(function, source, row.value, output=output, axes=range(row.rank))
    weights = row.weights()
    if row.op == "uniform":
        return partial(ndimage.correlate, source, weights / weights.sum(), output=output)
    return partial(function, source, footprint=weights > 0, output=output)


def moving_median(row: Row, source: Array, output: Array) -> Call | None:
    """Bottleneck's window ends at its cell, so its results are moved to the window's middle."""
    if row.op != "median" or source.ndim != 1:
        return None
    return lambda: np.copyto(
        output[: -row.radius], bottleneck.move_median(source, row.value)[row.radius :]
    )


def fourier(row: Row, source: Array, output: Array) -> Call | None:
    """scipy.fft on every core, with the window's spectrum made beforehand."""
    if row.op != "gaussian" or row.value < LEAST_FFT_SIGMA:
        return None
    workers = len(os.sched_getaffinity(0))
    shape = [fft.next_fast_len(length + 2 * row.radius, real=True) for length in source.shape]
    weights = row.weights()
    window = fft.rfftn(weights / weights.sum(), shape).astype(np.result_type(source, np.complex64))
    inside = tuple(slice(2 * row.radius, 2 * row.radius + length) for length in source.shape)

    def call() -> None:
        spectrum = fft.rfftn(np.pad(source, row.radius, "symmetric"), shape, workers=workers)
        spectrum *= window
        output[...] = fft.irfftn(spectrum, shape, overwrite_x=True, workers=workers)[inside]

    return call


def copy(_row: Row, source: Array, output: Array) -> Call | None:
    return lambda: np.copyto(output, source)


PEERS: dict[str, Callable[[Row, Array, Array], Call | None]] = {
    "opencv": opencv,
    "scipy": scipy,
    "bottleneck": moving_median,
    "fft": fourier,
    "copy": copy,
    **FURTHER_PEERS,
}
