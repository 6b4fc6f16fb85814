"""The differences from scipy that docs/guides/porting.md lists, and that page's scripts."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal
from support import heights

from clplace import ndimage

NAN = np.nan


def test_integers_are_rounded_once_and_saturate() -> None:
    assert_array_equal(ndimage.gaussian_filter(np.full((9, 9), 255, np.uint8), 2), 255)
    ramp = np.array([1, 3, 5, 200], np.uint8)
    assert ndimage.correlate1d(ramp, [0.5]).tolist() == [0, 2, 2, 100]
    assert ndimage.correlate1d(ramp, [2]).tolist() == [2, 6, 10, 255]
    assert ndimage.correlate1d(ramp, [-1]).tolist() == [0, 0, 0, 0]


def test_64_bit_ranks_are_exact() -> None:
    large = np.array([3, 1, 2], np.int64) + 2**62
    assert (ndimage.maximum_filter1d(large, 2) - 2**62).tolist() == [3, 3, 2]


@pytest.mark.parametrize(
    ("dtype", "cval"),
    [("i8", 2**53 + 1), ("i8", 2**63 - 1), ("u8", 2**64 - 1), ("u8", np.uint64(2**63 + 1))],
)
def test_a_cval_keeps_all_64_bits(dtype: str, cval: Any) -> None:
    result = ndimage.maximum_filter(np.zeros(3, dtype), 3, mode="constant", cval=cval)
    assert result.tolist() == [int(cval), 0, int(cval)]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("propagate", [1, NAN, NAN, NAN, 6, 8]),
        ("omit", [1, 1, NAN, 4.5, 6, 8]),
        ("fill", [1, 1, 2, 4.5, 6, 8]),
    ],
)
def test_nan_policies(policy: Any, expected: list[float]) -> None:
    holed = np.array([1, 1, NAN, 3, 6, 9], np.float32)
    assert_allclose(ndimage.uniform_filter(holed, 3, nan_policy=policy), expected, rtol=1e-5)


@pytest.mark.parametrize("name", ["sobel", "laplace", "gaussian_gradient_magnitude"])
def test_derivatives_of_a_plane_are_the_same_beside_a_hole(name: str) -> None:
    plane = np.add.outer(2.0 * np.arange(20), 3.0 * np.arange(20))
    holed = plane.copy()
    holed[8:11, 9:12] = NAN
    function, arguments = getattr(ndimage, name), [1] * name.startswith("gaussian")
    expected = np.where(np.isnan(holed), NAN, function(plane, *arguments))
    assert_allclose(function(holed, *arguments, nan_policy="omit"), expected, atol=1e-9)
    assert np.isnan(function(holed, *arguments)[9, 12])


@pytest.mark.parametrize("shape", [(30,), (20, 21), (5, 6, 17)])
@pytest.mark.parametrize(("dtype", "power"), [("f4", 100), ("f4", -90), ("f8", 900), ("f8", -900)])
def test_a_gradient_is_right_where_its_square_is_out_of_range(
    shape: tuple[int, ...], dtype: str, power: int
) -> None:
    source = np.random.default_rng(1).uniform(-1, 1, shape).astype(dtype)
    expected = scipy.ndimage.gaussian_gradient_magnitude(source.astype("f8"), 1)
    result = ndimage.gaussian_gradient_magnitude(np.ldexp(source, power), 1)
    assert_allclose(np.ldexp(result, -power), expected, atol=1e-5 if dtype == "f4" else 1e-12)


@pytest.mark.parametrize("name", ["sobel", "prewitt"])
@pytest.mark.parametrize(("dtype", "power"), [("f4", 127), ("f8", 1023)])
def test_edges_are_right_where_a_difference_overflows(name: str, dtype: str, power: int) -> None:
    source = np.random.default_rng(1).uniform(-1.9, 1.9, (6, 7, 17)).astype(dtype)
    expected = getattr(scipy.ndimage, name)(source.astype("f8"))
    result = np.ldexp(getattr(ndimage, name)(np.ldexp(source, power)), -power)
    fits = abs(expected) < 1.99
    assert fits.sum() > 50
    assert_allclose(result[fits], expected[fits], atol=1e-4)


@pytest.mark.parametrize("shape", [(40, 41), (9, 10, 17)])
@pytest.mark.parametrize("sigma", [0.4, 0.6])
@pytest.mark.parametrize(("dtype", "power"), [("f4", 127), ("f8", 1023)])
def test_a_laplacian_is_right_where_its_terms_overflow(
    shape: tuple[int, ...], sigma: float, dtype: str, power: int
) -> None:
    source = np.random.default_rng(1).uniform(-1.9, 1.9, shape).astype(dtype)
    expected = scipy.ndimage.gaussian_laplace(source.astype("f8"), sigma)
    result = np.ldexp(ndimage.gaussian_laplace(np.ldexp(source, power), sigma), -power)
    fits = abs(expected) < 1.99
    assert fits.sum() > 50
    assert_allclose(result[fits], expected[fits], atol=1e-4)


def test_a_gaussian_derivative_pads_the_input_once() -> None:
    source = heights((9, 9), "float64")
    padded = scipy.ndimage.gaussian_filter(np.pad(source, 4, constant_values=50), 1, (1, 0))
    result = ndimage.gaussian_filter(source, 1, (1, 0), mode="constant", cval=50)
    assert_allclose(result, padded[4:-4, 4:-4], rtol=0, atol=1e-10)


def test_a_footprint_takes_a_mode_for_each_axis_and_follows_the_order_of_axes() -> None:
    source = heights((6, 7))
    padded = np.pad(np.pad(source, [(2, 2), (0, 0)], "wrap"), [(0, 0), (1, 1)], "edge")
    expected = scipy.ndimage.median_filter(padded, (5, 3))[2:-2, 1:-1]
    result = ndimage.median_filter(source, (3, 5), mode=["nearest", "wrap"], axes=(1, 0))
    assert_array_equal(result, expected)


def test_a_footprint_on_one_axis_keeps_its_gaps() -> None:
    result = ndimage.median_filter(np.array([9, 8, 1, 2, 7], "f4"), footprint=[1, 1, 0, 0, 1])
    assert result.tolist() == [8, 9, 8, 7, 2]


def test_a_structure_of_zeros_is_flat() -> None:
    source, structure = heights((6, 7)), np.zeros((2, 3))
    expected = scipy.ndimage.grey_dilation(source, structure=structure)
    assert_array_equal(ndimage.grey_dilation(source, structure=structure), expected)


@pytest.mark.parametrize(
    ("name", "options", "kind", "words"),
    [
        ("gaussian_filter", {"sigma": -1}, ValueError, "sigma"),
        ("gaussian_filter", {"sigma": NAN}, ValueError, "sigma"),
        ("gaussian_filter", {"sigma": 1e308}, ValueError, "reaches"),
        ("gaussian_filter", {"sigma": 1, "nan_policy": "raise"}, ValueError, "nan_policy"),
        ("sobel", {"nan_policy": "raise"}, ValueError, "nan_policy"),
        ("uniform_filter", {"size": 0}, RuntimeError, "size"),
        ("uniform_filter", {"size": 2**64 + 3}, ValueError, "reaches"),
        ("uniform_filter", {"device": "tpu"}, ValueError, "tpu"),
        ("uniform_filter", {"device": "cpu\0x"}, ValueError, "names no device"),
        ("std_filter", {"input": np.zeros(3, complex), "size": 3}, TypeError, "complex"),
        ("gaussian_gradient_magnitude", {"input": [1j], "sigma": 1}, TypeError, "complex"),
        ("gaussian_filter", {"sigma": "2m"}, TypeError, "takes metres"),
        ("uniform_filter", {"input": "dem.tif"}, RuntimeError, "a file's path"),
        ("uniform_filter", {"input": [1j], "nodata": 0}, ValueError, "nodata"),
        ("uniform_filter", {"nodata": -1}, ValueError, "nodata"),
        ("uniform_filter", {"nodata": "1"}, TypeError, "nodata"),
        ("binary_erosion", {"nodata": 0}, ValueError, "nodata"),
        ("binary_erosion", {"input": [1, NAN]}, ValueError, "missing"),
        ("uniform_filter", {"input": np.zeros((1,) * 9)}, ValueError, "rank 9"),
        ("uniform_filter", {"input": [1.0, NAN], "output": int}, ValueError, "missing"),
        ("uniform_filter", {"input": [1.0], "output": [0.0]}, TypeError, "output"),
        ("median_filter", {"size": 5000}, ValueError, "the most is"),
        ("minimum_filter", {"size": 3, "footprint": np.ones((3, 3))}, ValueError, "both"),
        ("minimum_filter", {"size": 3, "mode": "constant", "cval": -1}, ValueError, "cval"),
        ("correlate1d", {"weights": [1, NAN]}, ValueError, "finite"),
        ("grey_erosion", {"structure": np.full((3, 3), NAN)}, ValueError, "finite"),
        ("grey_erosion", {"structure": np.ones((3, 3)), "size": 5}, ValueError, "size"),
    ],
)
def test_refusals(name: str, options: dict[str, Any], kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=words):
        getattr(ndimage, name)(**{"input": heights((6, 7), "uint8"), **options})


def test_the_scripts_before_and_after_agree() -> None:
    page = (Path(__file__).parents[2] / "docs/guides/porting.md").read_text()
    dem = heights((60, 50)) + 1000
    dem[20:30, 5:9] = NAN
    results = []
    for script in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        if "def local_relief" in script:
            names: dict[str, Any] = {"__name__": "pipeline"}
            exec(script, names)
            results.append(names["local_relief"](dem, 3))
    before, after = results
    assert_array_equal(np.isnan(after), np.isnan(dem))
    assert_allclose(after, before, rtol=0, atol=1e-5 * 1100)
