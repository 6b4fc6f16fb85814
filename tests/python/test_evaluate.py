"""clplace.evaluate on each kind of array. test_expression.py covers the notation."""

from typing import Any

import dask.array as da
import numpy as np
import pytest
import xarray
from numpy.testing import assert_array_equal
from support import RunScript, heights

from clplace import DeviceArray, evaluate, to_device

TEXT = "where(a > limit, sqrt(abs(a)), -b)"
UNKNOWN = "unknown after a formula"
A, B = heights((40, 50)), heights((50,), "int16")
WANTED = np.where(A > 0.5, np.sqrt(abs(A)), -B)


@pytest.mark.parametrize("place", [np.asarray, np.asfortranarray, to_device])
def test_arrays_broadcast_and_keep_their_kind(place: Any) -> None:
    result = evaluate(TEXT, a=place(A), b=B, limit=0.5, unused=object())
    assert type(result) is type(place(A))
    assert isinstance(result, DeviceArray) or result.strides == place(A).strides
    assert_array_equal(np.asarray(result), WANTED, strict=True)


@pytest.mark.parametrize(
    ("scalar", "dtype"),
    [(0.1, "f4"), (np.float64(0.1), "f8"), (np.array(0.1), "f8"), (-3, "f4"), (np.int32(3), "f8")],
)
def test_only_numpys_scalars_have_types(scalar: Any, dtype: str) -> None:
    wanted = A.astype(dtype) * np.array(float(scalar) ** 2, dtype)
    assert_array_equal(evaluate("a * e**2", a=A, e=scalar), wanted, strict=True)


def test_names_are_told_from_functions_numbers_and_constants() -> None:
    result = evaluate("abs(abs) + 1e1 + 1.e1 + e1 + np.pi * pi + np", abs=-1, e1=2, pi=0, np=4)
    assert (type(result), result) == (np.float64, 27)
    assert np.isnan(evaluate("x + nan", x=np.nan, nan=A)).all()
    assert np.signbit(evaluate("x", x=-0.0))


def test_booleans() -> None:
    assert_array_equal(evaluate("~m & t", m=A > 0, t=True), A <= 0, strict=True)


@pytest.mark.parametrize("place", [np.array, to_device])
def test_out_may_be_an_operand(place: Any) -> None:
    array = place(A)
    assert evaluate("a + b", a=array, b=array[::-1], out=array) is array
    assert_array_equal(np.asarray(array), A + A[::-1])


def test_a_result_is_masked_wherever_an_operand_is() -> None:
    a, b = np.ma.masked_less(A, -50), np.ma.masked_greater(B, 50)
    for given in (a, da.from_array(a, 16, asarray=False)):
        result = evaluate(TEXT, a=given, b=b, limit=0.5)
        result = result.compute() if isinstance(given, da.Array) else result
        assert_array_equal(result.mask, a.mask | b.mask)
        assert_array_equal(result.compressed(), WANTED[~result.mask])


@pytest.mark.parametrize("b", [B, B[None], da.from_array(B, 7)])
def test_dask_arrays_stay_lazy(b: Any) -> None:
    a = da.from_array(A, (16, 14))
    result = evaluate(TEXT, a=a, b=b, limit=0.5)
    assert (result.dtype, result.chunks[0]) == (np.float32, a.chunks[0])
    assert result.name != evaluate(TEXT, a=a, b=b, limit=1).name
    assert_array_equal(result.compute(), WANTED, strict=True)


def test_data_arrays_broadcast_by_name() -> None:
    a, b = xarray.DataArray(A.T, dims=("x", "y")), xarray.DataArray(B, dims="x")
    assert evaluate(TEXT, a=a, b=b, limit=0.5).equals(a.copy(data=WANTED.T))


@pytest.mark.parametrize("place", [np.asarray, da.from_array])
def test_a_data_array_is_decoded_first(place: Any) -> None:
    attrs = {"_FillValue": 32767, "scale_factor": 0.5, "add_offset": 100, "STATISTICS_MEAN": 1}
    dem = xarray.DataArray(place(np.array([2, 32767, 6], "int16")), attrs=attrs)
    with xarray.set_options(keep_attrs=True):
        result = evaluate("a * 2", a=dem)
    assert_array_equal(result.values, np.array([202, np.nan, 206], "f4"), strict=True)
    assert (list(result.attrs), dem.attrs) == (["_FillValue"], attrs)
    assert np.isnan(result.attrs["_FillValue"])


def test_truth_values_are_not_decoded_and_bits_name_their_remedy() -> None:
    flags = xarray.DataArray(np.array([0, 8, 9], "uint8"), attrs={"_FillValue": 255})
    is_set = (flags > 0).assign_attrs(flags.attrs)
    assert evaluate("where(~m, 0, 1)", m=is_set).values.tolist() == [0, 1, 1]
    with pytest.raises(ValueError, match=r"pass its \.data"):
        evaluate("q & 8", q=flags)


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("where(a > 2 * b, a, nan)", "ft"),
        ("where(slope < 30, a, nan)", "ft"),
        ("where(a > 0, metres, 0)", "m"),
        ("clip(-a, 0, 9) + 5", "ft"),
        ("int16(a * (b > 0))", "ft"),
        ("(a + b + a) / 3", "ft"),
        ("rint(a * 100) / 100", "ft"),
        ("a + 2 * (a - b)", "ft"),
        ("maximum(a, (a + b) / 2)", "ft"),
        ("a * 0.3048", UNKNOWN),
        ("(a - b) * 0.3048", UNKNOWN),
        ("maximum(a, b / 3)", UNKNOWN),
        ("a + metres", UNKNOWN),
        ("a * b", UNKNOWN),
        ("1 / a", UNKNOWN),
        ("sqrt(a)", UNKNOWN),
        ("a > b", None),
        ("where(a > b, 1, 2)", None),
        ("where(a > 0, slope, nan)", None),
        ("kelvins - 273.15", None),
    ],
)
def test_a_length_is_kept_only_if_the_formula_cannot_change_it(text: str, units: Any) -> None:
    names = {"slope": "", "a": "ft", "b": "ft", "metres": "m", "kelvins": "K"}
    arrays = {name: xarray.DataArray(abs(A), attrs={"units": unit}) for name, unit in names.items()}
    assert evaluate(text, **arrays).attrs.get("units") == units


@pytest.mark.parametrize(
    ("text", "operands", "kind", "words"),
    [
        ("a +", {"a": da.ones(3)}, ValueError, "at the end of the expression"),
        ("a + c", {"a": A}, ValueError, "unknown name 'c'"),
        ("b + n", {"b": B, "n": 1 << 20}, ValueError, r"it is b \+ \(1048576\)"),
        ("a + b", {"a": A, "b": A.T}, ValueError, "broadcast"),
        ("a", {"a": A, "out": A[:1].copy()}, ValueError, "out has"),
        ("a", {"a": A, "out": A.astype(int)}, TypeError, "cannot be stored"),
        ("a", {"a": A * 1j}, TypeError, "complex"),
        ("a", {"a": da.ones(3), "out": np.ones(3)}, TypeError, "Dask"),
    ],
)
def test_refusals(text: str, operands: Any, kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=words):
        evaluate(text, **operands)


def test_a_formula_is_one_launch_also_on_views(run_script: RunScript) -> None:
    script = """
        import os
        def launches(a):
            for _ in range(2):
                open(os.environ["FAULTS_LOG"], "w").close()
                np.asarray(clplace.evaluate("where(a > t, sqrt(a), -b)", a=a, b=a[:1], t=0.5))
            return sum(line.startswith("launch") for line in open(os.environ["FAULTS_LOG"]))
        print(launches(flat), launches(clplace.to_device(flat)[2:, 3:]))
    """
    assert run_script(script, "type=gpu") == ["1 1"]
