"""Complex cells and weights."""

from typing import Any

import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import EXACT, NAMES, calls, chunkings, heights

import clplace
from clplace import ndimage

LINEAR = [name for name in NAMES if not name.startswith((*EXACT, "std", "gaussian_gradient"))]
SOURCE = (heights((9, 20)) + 1j * heights((9, 20), seed=2)).astype(np.complex64)
WEIGHTS = np.array([[1, 2j, 1 - 1j]])


@pytest.mark.parametrize("name", LINEAR)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_results_are_scipys(name: str, data: st.DataObject) -> None:
    call = data.draw(calls(name))
    source, options = call.source.astype(np.float64), call.options
    has_complex_weights = "weights" in options and data.draw(st.booleans())
    if has_complex_weights:
        options["weights"] = options["weights"] + 1j * np.flip(options["weights"]) ** 2
    if not has_complex_weights or data.draw(st.booleans()):
        source = source + 1j * np.flip(source)
        options["cval"] *= data.draw(st.sampled_from([1, 1 - 2j]))
    if name.startswith("gaussian") and np.any(options.get("order", 1)):
        options["cval"] = 0  # scipy pads the derivative with it too.
    expected = call.on(scipy.ndimage, source)
    lazy = da.from_array(source, data.draw(st.tuples(*map(chunkings, source.shape))))
    for result in call.on(ndimage, source), call.on(ndimage, lazy).compute(scheduler="sync"):
        assert_allclose(result, expected, rtol=0, atol=1e-8, strict=True)


def test_the_output_may_be_the_input() -> None:
    both = SOURCE.copy()
    assert ndimage.correlate(both, WEIGHTS, both) is both
    assert_array_equal(both, ndimage.correlate(SOURCE, WEIGHTS), strict=True)


def test_a_real_output_type_is_promoted() -> None:
    with pytest.warns(UserWarning, match="promoting"):
        assert ndimage.convolve(SOURCE, WEIGHTS, np.float64).dtype == np.complex128


@pytest.mark.parametrize("is_lazy", [False, True])
def test_a_mask_covers_both_planes(is_lazy: bool) -> None:
    masked: Any = np.ma.masked_where(SOURCE.real > 90, SOURCE)
    expected = ndimage.convolve(masked.filled(complex(np.nan, np.nan)), WEIGHTS)
    result = ndimage.convolve(da.from_array(masked, 4) if is_lazy else masked, WEIGHTS)
    result = result.compute(scheduler="sync") if is_lazy else result
    assert_array_equal(result.mask, np.isnan(expected))
    assert_array_equal(result.compressed(), expected[~result.mask])
    assert_array_equal(masked.mask, SOURCE.real > 90)


@pytest.mark.parametrize("policy", ["omit", "fill"])
@pytest.mark.parametrize("is_lazy", [False, True])
def test_a_nan_in_one_plane_makes_the_cell_missing(is_lazy: bool, policy: Any) -> None:
    source = np.full((5, 6), 2 + 3j)
    source[1, 1], source[3, 4] = np.nan, complex(9, np.nan)
    given: Any = da.from_array(source, 3) if is_lazy else source
    result = np.asarray(ndimage.uniform_filter(given, nan_policy=policy))
    assert_array_equal(np.isnan(result), np.isnan(source) & (policy == "omit"))
    assert_allclose(result[~np.isnan(result)], 2 + 3j)
    assert source[3, 4].real == 9


def test_a_device_array_cannot_become_complex() -> None:
    with pytest.raises(TypeError, match="asarray"):
        ndimage.convolve(clplace.to_device(SOURCE.real), WEIGHTS)
