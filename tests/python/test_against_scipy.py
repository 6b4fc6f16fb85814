"""Every filter gives what scipy gives, apart from the differences in docs/guides/porting.md."""

import inspect
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st
from support import EXACT, NAMES, ON_DEVICE, Array, Call, calls, heights

from clplace import ndimage

IN_SCIPY = [name for name in NAMES if name != "std_filter"]
WEIGHTED = [name for name in IN_SCIPY if not name.startswith(EXACT)]
LARGEST_CELL = 100


def without_scipys_faults(call: Call) -> Call:
    options = dict(call.options)
    if call.name.startswith("gaussian") and np.any(options.get("order", 1)):
        options["cval"] = 0  # scipy pads the derivative with it too
    return call._replace(options=options)


def scipy_result(call: Call, source: Array) -> Any:
    if source.ndim > 1 or not call.name.startswith(("median", "rank", "percentile")):
        return call.on(scipy.ndimage, source)
    # On one axis, scipy takes a footprint for a box.
    return call.on(scipy.ndimage, source[np.newaxis], axes=[1])[0]


def weights_magnitude(call: Call) -> float:
    """The sum of the absolute weights, or for a total that of its terms."""
    if "weights" in call.options:
        return float(np.abs(call.options["weights"]).sum())
    ndim = call.source.ndim
    if "sigma" not in call.options:
        sums = {"sobel": 2 * 4 ** (ndim - 1), "prewitt": 2 * 3 ** (ndim - 1), "laplace": 4 * ndim}
        return float(sums.get(call.name, 1))
    impulse = np.zeros((23,) * ndim)
    impulse[(11,) * ndim] = 1
    response = np.abs(call.on(scipy.ndimage, impulse, mode="constant", cval=0)).sum()
    return float(response if "order" in call.options else ndim * response)


@pytest.mark.parametrize("name", [name for name in IN_SCIPY if name.startswith(EXACT)])
@given(data=st.data())
def test_ranks_are_equal(name: str, data: st.DataObject) -> None:
    call = data.draw(calls(name))
    result = call.on(ndimage, call.source)
    np.testing.assert_array_equal(result, scipy_result(call, call.source), strict=True)


@pytest.mark.parametrize("name", WEIGHTED)
@given(data=st.data())
def test_weighted_filters_are_within_their_bound(name: str, data: st.DataObject) -> None:
    call = without_scipys_faults(data.draw(calls(name)))
    dtype = call.source.dtype
    expected = scipy_result(call, call.source.astype(np.float64))
    precision = 1e-5 if dtype in ("float32", "uint8", "int16") else 1e-12
    bound = precision * LARGEST_CELL * weights_magnitude(call)
    if dtype.kind != "f":
        expected = np.clip(expected, np.iinfo(dtype).min, np.iinfo(dtype).max)
        bound += 0.5
    result = call.on(ndimage, call.source)
    assert result.dtype == dtype
    np.testing.assert_allclose(result, expected, rtol=0, atol=bound)


@given(calls("std_filter"))
def test_std_is_the_deviation_from_scipys_means(call: Call) -> None:
    source = call.source.astype(np.float64)
    options = dict(call.options)
    if "footprint" in options:
        cells = options.pop("footprint")
        mean = Call("correlate", source, options | {"weights": cells / cells.sum()})
    else:
        mean = Call("uniform_filter", source, options)
    squares = mean.on(scipy.ndimage, source**2, cval=options["cval"] ** 2)
    variance = squares - mean.on(scipy.ndimage, source) ** 2
    result = call.on(ndimage, call.source, output=np.float64)
    np.testing.assert_allclose(result**2, variance, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", [name for name in ON_DEVICE if name != "std_filter"])
def test_the_signature_is_scipys_with_three_more_keywords(name: str) -> None:
    def describe(module: Any) -> list[tuple[str, Any, Any]]:
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.kind, p.default) for p in parameters]

    ours = describe(ndimage)
    ours.remove(("device", inspect.Parameter.KEYWORD_ONLY, None))
    ours.remove(("nan_policy", inspect.Parameter.KEYWORD_ONLY, "propagate"))
    ours.remove(("nodata", inspect.Parameter.KEYWORD_ONLY, None))
    theirs = describe(scipy.ndimage)
    if theirs[-1][0] == "kwargs":  # the two that it can pass on to gaussian_filter
        keyword = inspect.Parameter.KEYWORD_ONLY
        theirs[-1:] = [("truncate", keyword, 4.0), ("radius", keyword, None)]
    assert ours == theirs


READ_ONLY = np.broadcast_to(np.float32(0), (6, 7))
MISTAKES: list[tuple[str, dict[str, Any]]] = [
    ("gaussian_filter", {"sigma": (1, 2, 3)}),
    ("gaussian_filter", {"sigma": 1, "order": -1}),
    ("gaussian_filter", {"sigma": 1, "radius": -1}),
    ("gaussian_filter", {"sigma": 1, "radius": 1.5}),
    ("gaussian_filter", {"sigma": 1, "mode": "edge"}),
    ("gaussian_filter", {"sigma": 1, "mode": ["wrap"]}),
    ("gaussian_filter", {"sigma": 1, "axes": (0, -2)}),
    ("gaussian_filter", {"sigma": 1, "axes": 2}),
    ("gaussian_filter", {"sigma": 1, "axes": [2]}),
    ("gaussian_filter", {"sigma": "1"}),
    ("gaussian_filter", {"sigma": 1, "cval": "1"}),
    ("gaussian_filter", {"sigma": 1, "output": np.zeros((7, 6))}),
    ("gaussian_filter", {"sigma": 1, "output": READ_ONLY}),
    ("gaussian_filter", {"sigma": 1, "output": np.float16}),
    ("gaussian_filter", {"sigma": 1, "output": "U3"}),
    ("gaussian_filter", {"sigma": 1, "input": np.zeros(3, np.float16)}),
    ("gaussian_filter1d", {"sigma": 1, "axis": 2}),
    ("gaussian_laplace", {"sigma": 1, "size": 2}),
    ("uniform_filter", {"origin": 2}),
    ("uniform_filter", {"origin": 0.5}),
    ("uniform_filter1d", {"size": 0}),
    ("minimum_filter", {}),
    ("minimum_filter", {"footprint": np.zeros((3, 3))}),
    ("minimum_filter", {"footprint": [1, 0, 1]}),
    ("minimum_filter", {"size": 3, "input": np.zeros(3, complex)}),
    ("maximum_filter1d", {"size": 4, "origin": 2}),
    ("median_filter", {}),
    ("median_filter", {"footprint": np.zeros((3, 3))}),
    ("rank_filter", {"size": 3, "rank": 9}),
    ("rank_filter", {"size": 3, "rank": -10}),
    ("rank_filter", {"size": 3, "rank": 1.0}),
    ("percentile_filter", {"size": 3, "percentile": 101}),
    ("percentile_filter", {"size": 3, "percentile": np.nan}),
    ("correlate", {"weights": [1, 2]}),
    ("convolve", {"weights": np.ones((2, 2)), "origin": 1}),
    ("correlate1d", {"weights": []}),
    ("correlate1d", {"weights": [[1, 2]]}),
    ("grey_opening", {}),
    ("grey_erosion", {"structure": np.ones(3)}),
    ("white_tophat", {"size": 3, "input": np.zeros(3, complex)}),
    ("binary_erosion", {"iterations": 0.5}),
    ("binary_erosion", {"structure": [1, 1]}),
    ("binary_erosion", {"structure": [[]]}),
    ("binary_erosion", {"input": np.zeros(3, complex)}),
    ("binary_erosion", {"output": np.zeros((6, 7), complex)}),
    ("gaussian_filter", {"sigma": 1, "output": complex}),
    ("minimum_filter", {"size": 3, "output": complex}),
    ("binary_dilation", {"mask": np.ones((7, 6))}),
    ("binary_hit_or_miss", {"origin1": (0, 0, 0)}),
    ("correlate1d", {"weights": [1j], "cval": 1j}),
    ("correlate1d", {"weights": [1], "cval": 1j}),
    ("correlate1d", {"weights": [1j], "output": np.zeros((6, 7))}),
    ("correlate1d", {"weights": [1j], "output": "f8"}),
    ("sobel", {"axis": -3}),
]


@pytest.mark.parametrize(("name", "options"), MISTAKES)
def test_a_mistake_raises_scipys_exception(name: str, options: dict[str, Any]) -> None:
    arguments = {"input": heights((6, 7)), **options}
    with pytest.raises((RuntimeError, TypeError, ValueError)) as theirs:
        getattr(scipy.ndimage, name)(**arguments)
    with pytest.raises(theirs.type) as ours:
        getattr(ndimage, name)(**arguments)
    assert ours.type is theirs.type
