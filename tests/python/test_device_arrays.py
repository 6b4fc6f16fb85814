"""Device arrays and matmul, against NumPy."""

import copy
import operator
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import RunScript, heights

import clplace
from clplace import DeviceArray, ndimage, to_device

A, B = heights((5, 7)), heights((5, 7), seed=2)

EXPRESSIONS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "divide": operator.truediv,
    "scalars": lambda a, b: (2 - a) * 0.5 + 3 / b,
    "signs": lambda a, b: -a * +b,
    "ufuncs": lambda a, b: np.maximum(np.sqrt(abs(a)), np.minimum(b, 3)),
    "host on the left": lambda a, _: B - a,
    "host row": lambda a, _: a * B[0],
    "views": lambda a, b: a[::-1, 1:3].T - b[..., 5:].transpose((1, 0)),
}


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_arithmetic_stays_on_the_device(name: str) -> None:
    result, expected = EXPRESSIONS[name](to_device(A), to_device(B)), EXPRESSIONS[name](A, B)
    assert isinstance(result, DeviceArray)
    assert_allclose(np.asarray(result), expected, rtol=1e-6, strict=True)


def test_integers_wrap_and_divide_as_reals() -> None:
    small = to_device(np.array([0, 7, 200], np.uint8))
    assert (small + 100).get().tolist() == [100, 107, 44]
    assert (7 / small).get().tolist() == [np.inf, 1, 0.035]
    assert (to_device([2**62]) + 1).get().tolist() == [2**62 + 1]


def test_scalars_follow_numpy_2_whichever_is_installed() -> None:
    array = to_device(A)
    assert (array * 1e300).dtype == np.float32
    assert (array * np.float64(2)).dtype == (array * np.array(2.0)).dtype == np.float64
    assert (array.astype(np.uint8) + np.int16(1)).dtype == np.int16
    with pytest.raises(OverflowError, match=r"^300 is no value of uint8"):
        array.astype(np.uint8) + 300


def test_casts_cut_toward_zero() -> None:
    values = [2.9, -2.9, 0.5]
    for array in (to_device(values).astype(int), to_device(values, dtype=int)):
        assert array.get().tolist() == [2, -2, 0]
    assert to_device(to_device(values), dtype=bool).get().tolist() == [True] * 3


def test_booleans_pass_through_filters_and_bundles() -> None:
    mask = to_device(A) > 0
    grown = ndimage.correlate(mask, np.ones((3, 3)))
    assert_array_equal(grown.get().view("u1"), ndimage.maximum_filter(A > 0, 3).view("u1"))
    bundle = clplace.Bundle({"mask": A > 0})
    bundle.consolidate("cpu")
    assert_array_equal((~bundle["mask"]).get(), A <= 0, strict=True)


def test_true_may_be_any_byte_on_the_host() -> None:
    mask = np.array([0, 255, 2], np.uint8).view(bool)
    assigned = to_device([False] * 3)
    assigned[:] = mask
    assert to_device(mask).sum() == assigned.sum() == to_device(mask, dtype="f4").sum() == 2


def test_an_out_of_reals_widens_a_sum() -> None:
    great = np.full((4, 2), 2**62)
    assert to_device(great).sum(0, out=to_device([0.0, 0.0])).get().tolist() == [2.0**64] * 2


def test_membership_and_the_forms_of_transpose() -> None:
    array = to_device(A)
    assert A[2, 3] in array and 1e9 not in array
    for view in (array.transpose(1, 0), array.transpose([1, 0]), array.transpose(axes=(1, 0))):
        assert_array_equal(view.get(), A.T)


def test_a_filter_takes_an_array_without_axes() -> None:
    assert ndimage.gaussian_filter(to_device(2.5), 1).get()[()] == 2.5


def test_a_result_without_axes_is_a_numpy_scalar() -> None:
    array = to_device(A)
    assert (type(array.max()), array.max(), array[1, -1]) == (np.float32, A.max(), A[1, -1])
    assert np.allclose(array, A) and np.array_equal(array, A) and not np.array_equal(array, A[0])
    assert float(to_device(2.5) * 2) == 5 and np.allclose(array * 0 - 1e-6, -1.000001e-6, atol=0)
    assert (np.shape(array), np.result_type(array, np.int8)) == (A.shape, A.dtype)


@pytest.mark.parametrize(
    "call",
    [
        np.median,
        np.linalg.norm,
        np.cumsum,
        np.where,
        np.add.accumulate,
        np.modf,
        lambda a: np.sum(a, initial=1),
        lambda a: np.pad(a, 1, "mean"),
        lambda a: np.add(a, a, casting="no"),
        lambda a: a.argmax(),
        lambda a: a[a > 0],
        lambda a: a[[0, 1]],
        lambda a: operator.setitem(a, a > 0, A[A > 0]),
    ],
)
def test_what_is_not_offered_names_the_way_to_the_host(call: Callable[[Any], Any]) -> None:
    with pytest.raises((TypeError, IndexError, AttributeError), match=r"numpy\.asarray"):
        call(to_device(A))


def test_in_place_arithmetic_writes_through_a_view_and_spares_a_copy() -> None:
    array = to_device(A)
    spared = copy.copy(array)
    view = array[1:3]
    view += 1
    array[2:4] *= 2
    array[:, 0].ravel().fill(0)  # This is a copy, as in NumPy.
    raised = A + np.array([[0], [1], [1], [0], [0]], "f4")
    assert_array_equal(array, raised * np.array([[1], [1], [2], [2], [1]], "f4"))
    assert_array_equal(spared, A)


def test_a_wider_scalar_widens_the_result_whatever_numpys_release() -> None:
    result = to_device(A) * np.float64(0.1)
    assert_allclose(result.get(), A.astype("f8") * 0.1, rtol=1e-6, strict=True)


@given(st.slices(5), st.slices(7))
def test_slices(rows: slice, columns: slice) -> None:
    assert_array_equal(to_device(A)[rows, columns].get(), A[rows, columns], strict=True)


def test_description_conversion_and_pickling() -> None:
    array = to_device(A.astype(">f8")[::-1], "cpu", dtype=np.float32)
    assert repr(array) == "DeviceArray(shape=(5, 7), dtype=float32, device='cpu')"
    assert (len(array), array.size, array.nbytes) == (5, 35, 140)
    assert_array_equal(array.astype(np.int16).get(), A[::-1].astype("i2"), strict=True)
    assert_array_equal(pickle.loads(pickle.dumps(array)), A[::-1])


@pytest.mark.parametrize("name", ["gaussian_filter", "gaussian_gradient_magnitude"])
def test_filters_stay_on_the_device(name: str) -> None:
    function, array = getattr(ndimage, name), to_device(A)
    relief = array - function(array, 1)
    assert isinstance(relief, DeviceArray)
    assert_array_equal(relief, A - function(A, 1))
    assert_array_equal(function(array, 1, output=np.empty_like(A)), function(A, 1))
    assert_array_equal(function(A, 1, output=to_device(B)), function(A, 1))


@pytest.mark.parametrize(
    ("mistake", "kind"),
    [
        (lambda a: a + a.T, ValueError),
        (lambda a: np.add(a, a, out=a[:1]), ValueError),
        (lambda a: a[5], IndexError),
        (lambda a: a[:, :, :], IndexError),
        (lambda a: a & a, TypeError),
        (lambda a: a + np.ma.MaskedArray(A), TypeError),
        (lambda a: a + 1j, TypeError),
        (lambda a: np.add(a, 0.5, out=a.astype("i2")), TypeError),
        (lambda a: a.__array__(copy=False), ValueError),
        (lambda _: to_device(np.ma.MaskedArray(A)), TypeError),
        (lambda _: to_device(A, "gpu:63"), clplace.DeviceError),
        (lambda a: a @ a, ValueError),
        (lambda _: clplace.matmul([[1]], [[2]]), TypeError),
        (lambda _: clplace.matmul(A, A.T, beta=1), ValueError),
        (lambda _: clplace.matmul(A, A.T, np.zeros((5, 5))), TypeError),
        (lambda _: clplace.matmul(A, A.T, np.broadcast_to(A[:, :5], (5, 5))), ValueError),
    ],
)
def test_refusals(mistake: Callable[[Any], Any], kind: type[Exception]) -> None:
    array = to_device(A)
    with pytest.raises(kind):
        mistake(array)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((33, 17), (17, 65)),
        ((2, 1, 3, 4), (5, 4, 2)),
        ((4,), (4, 3)),
        ((3, 4), (4,)),
        ((4,), (4,)),
        ((3, 0), (0, 2)),
    ],
)
def test_matmul(left: tuple[int, ...], right: tuple[int, ...], dtype: str) -> None:
    a, b = heights(left, "int16").astype(dtype), heights(right, "int16", 2)  # sums are exact
    assert_array_equal(clplace.matmul(a, b), a @ b, strict=True)
    assert_array_equal(np.asarray(to_device(a) @ to_device(b)), a @ b, strict=True)
    assert_array_equal(np.asarray(a @ to_device(b)), a @ b, strict=True)


def test_matmul_accumulates() -> None:
    a = np.rint(A)
    out = np.ones((5, 5), np.float32)
    assert clplace.matmul(a, a.T, out, alpha=2, beta=3) is out
    assert_array_equal(out, 2 * a @ a.T + 3)
    square = to_device(a[:, :5])
    square @= square
    assert_array_equal(square, a[:, :5] @ a[:, :5])


def test_arrays_that_a_fallback_has_separated_meet(
    run_script: RunScript, monkeypatch: pytest.MonkeyPatch
) -> None:
    """The GPU has room for two of these arrays, so a third goes to the CPU."""
    monkeypatch.setenv("CLPLACE_MEMORY_LIMIT", "40M")
    script = """
        dem = np.random.default_rng(1).integers(0, 100, (2000, 2000)).astype(np.float32)
        expected = dem - ndimage.gaussian_filter(dem, 5)

        def relief():
            there = clplace.to_device(dem)
            return np.asarray(there - ndimage.gaussian_filter(there, 5))

        assert np.allclose(relief(), expected, atol=1e-3)
        assert np.allclose(clplace.call_with_fallback(relief), expected, atol=1e-3)

        there, other = clplace.to_device(dem), clplace.to_device(dem)
        left = there * 2
        there += left
        ndimage.maximum_filter(left, 1, output=other)
        assert np.array_equal(there, 3 * dem) and np.array_equal(other, 2 * dem)
        product = clplace.matmul(left[:9, :9], there[:9, :9], backend="native")
        assert np.array_equal(product, 6 * dem[:9, :9] @ dem[:9, :9])
        print(there.device, other.device, left.device, product.device)
    """
    assert run_script(script, "type=gpu")[-1] == "gpu:0 gpu:0 cpu cpu"


def test_a_lost_device_fails_numpys_functions_and_they_run_again(run_script: RunScript) -> None:
    script = """
        given = clplace.to_device(flat)
        def work(array, steps):
            for _ in range(steps):
                array = np.roll(np.pad(array, 1, "edge"), 1, 0)[1:-1, 1:-1]
                array[array > 99] = 0
                array = array + np.ones_like(array) + array.std(0)
            return array.mean()
        def elsewhere():
            if clplace.is_gpu_active():
                raise clplace.DeviceError("transient")
            return work(given, 1)
        print("result", clplace.call_with_fallback(elsewhere), given.device)
        print("result", clplace.call_with_fallback(lambda: work(clplace.to_device(flat), 30)))
    """
    lines = run_script(script, "type=gpu lost-after=100")
    assert [line for line in lines if "result" in line[:6]] == ["result 6.0 gpu:0", "result 35.0"]
    assert lines[-2].startswith("clplace WARNING running <lambda> again on the CPU: ")
