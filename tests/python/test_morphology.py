"""Binary and grey morphology against scipy, on every kind of array, and with missing cells."""

import tracemalloc
from typing import Any

import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import (
    BINARY,
    DIFFERENCES,
    MODES,
    ON_DEVICE,
    Array,
    Call,
    RunScript,
    chunkings,
    heights,
)

import clplace
from clplace import ndimage

GREY = [name for name in ON_DEVICE if name.startswith("grey")] + DIFFERENCES
KINDS = ["host", "fortran", "masked", "device", "lazy"]


def on_kind(call: Call, data: st.DataObject) -> Array:
    """The result, with the input and any mask as one of the kinds of array."""
    kind = data.draw(st.sampled_from(KINDS))

    def convert(array: Array) -> Any:
        if kind == "lazy":
            return da.from_array(array, data.draw(st.tuples(*map(chunkings, array.shape))))
        ways: dict[str, Any] = {
            "host": np.asarray,
            "fortran": np.asfortranarray,
            "masked": lambda cells: np.ma.MaskedArray(cells, False),
            "device": clplace.to_device,
        }
        return ways[kind](array)

    source = convert(call.source)
    has_mask = "mask" in call.options and data.draw(st.booleans())
    result = call.on(ndimage, source, **{"mask": convert(call.options["mask"])} if has_mask else {})
    assert type(result) is type(source)
    return np.asarray(result.compute(scheduler="sync") if kind == "lazy" else result)


def draw_window(draw: st.DrawFn) -> tuple[tuple[int, ...], list[int], Array, tuple[int, ...]]:
    """A shape, some of its axes, and a footprint and an origin for those."""
    shape = (*draw(st.lists(st.integers(3, 9), max_size=2)), draw(st.integers(3, 150)))
    axes = sorted(draw(st.sets(st.integers(0, len(shape) - 1), min_size=1)))
    extents = draw(st.tuples(*[st.integers(1, 4)] * len(axes)))
    footprint = heights(extents, seed=draw(st.integers(0, 1000))) > 0
    origin = tuple(draw(st.integers(-(n // 2), (n - 1) // 2)) for n in extents)
    return shape, axes, footprint, origin


@st.composite
def binary_calls(draw: st.DrawFn, name: str) -> Call:
    shape, axes, structure, origin = draw_window(draw)
    cells = heights(shape, seed=draw(st.integers(0, 1000)))
    source = np.where(cells > draw(st.sampled_from([-95, 0, 95])), cells + 200, 0)
    source = source.astype(draw(st.sampled_from(["bool", "i2", "f4", "i8"])))
    if name == "binary_hit_or_miss":
        options: dict[str, Any] = {"structure1": structure, "origin1": origin}
        if draw(st.booleans()):
            options |= {"structure2": np.ones((1,) * len(axes)), "origin2": 0}
        return Call(name, source, options | {"axes": axes})
    iterations = draw(st.sampled_from([1, 2, 7, 1027, 0]))
    if iterations == 0:  # Without its own cell, a structure may never come to rest.
        structure[tuple(np.array(structure.shape) // 2 + origin)] = True
    # scipy's other method can crash on a structure that is longer than an axis.
    options = {"iterations": iterations, "axes": axes, "brute_force": True}
    options["border_value"] = draw(st.integers(0, 1))
    if draw(st.integers(0, 3)):
        options |= {"structure": structure, "origin": origin}
    if draw(st.booleans()):
        options["mask"] = heights(shape, seed=7) > -50
    return Call(name, source, options)


@pytest.mark.parametrize("name", BINARY)
@given(data=st.data())
def test_binary_results_are_scipys(name: str, data: st.DataObject) -> None:
    call = data.draw(binary_calls(name))
    assert_array_equal(on_kind(call, data), call.on(scipy.ndimage, call.source))


@st.composite
def grey_calls(draw: st.DrawFn, name: str) -> Call:
    """Its numbers are whole, so that no sum is rounded."""
    shape, axes, footprint, origin = draw_window(draw)
    footprint.flat[0] = True
    source = heights(shape, "i2").astype(draw(st.sampled_from(["f4", "f8", "i2"])))
    options = {"axes": axes, "origin": origin, "mode": draw(st.sampled_from(MODES)), "cval": 7}
    for key in draw(st.sets(st.sampled_from(["footprint", "structure"]), min_size=1)):
        options[key] = footprint if key == "footprint" else heights(footprint.shape, "i1", 3)
    return Call(name, source, options)


@pytest.mark.parametrize("name", GREY)
@given(data=st.data())
def test_grey_results_are_scipys(name: str, data: st.DataObject) -> None:
    call = data.draw(grey_calls(name))
    assert_array_equal(on_kind(call, data), call.on(scipy.ndimage, call.source), strict=True)


def snake(side: int) -> Array:
    """One path through every other row."""
    path = np.ones((side, side), bool)
    path[1::2] = False
    path[1::4, -1] = path[3::4, 0] = True
    return path


@pytest.mark.parametrize("iterations", [0, 1500, 10**9])
@pytest.mark.parametrize("mask", [snake(301), heights((700, 650)) > -25], ids=["snake", "noise"])
def test_long_paths(mask: Array, iterations: int) -> None:
    seed = np.zeros_like(mask)
    seed[-1] = True
    expected = scipy.ndimage.binary_dilation(seed, None, iterations, mask)
    assert_array_equal(ndimage.binary_dilation(seed, None, iterations, mask), expected, strict=True)


def test_steps_that_several_groups_share() -> None:
    source, disk = heights((1300, 1400)) > 99.995, np.hypot(*np.ogrid[-4:5, -4:5]) <= 4
    expected = scipy.ndimage.binary_dilation(source, disk, 11)
    assert_array_equal(ndimage.binary_dilation(source, disk, 11), expected)


def test_rounds_shrink_to_fit_a_memory_limit(run_script: RunScript) -> None:
    assert run_script("""
        clplace.set_worker(0, memory_limit="2M")
        seed = np.zeros((500, 500), bool)
        seed[0, 0] = True
        print(ndimage.binary_dilation(seed, iterations=0).all())
    """) == ["True"]


def test_many_iterations_take_rounds_under_a_memory_limit(run_script: RunScript) -> None:
    assert run_script("""
        clplace.set_worker(0, memory_limit="2M")
        seed = np.zeros((900, 900), bool)
        seed[0, 0] = True
        grown = ndimage.binary_dilation(seed, iterations=400)
        print(np.array_equal(grown, np.indices(seed.shape).sum(axis=0) <= 400))
    """) == ["True"]


def test_an_output_that_cannot_be_written_is_refused() -> None:
    with pytest.raises(TypeError, match="output must be"):
        ndimage.binary_erosion(np.ones(4), output=da.zeros(4))


@pytest.mark.parametrize("policy", ["propagate", "omit", "fill"])
@pytest.mark.parametrize("iterations", [2, 0])
def test_binary_holes_follow_the_policy_in_each_step(policy: Any, iterations: int) -> None:
    source: Any = np.ma.MaskedArray(heights((9, 70)) > 90, heights((9, 70), seed=2) > 70)
    mask = heights((9, 70), seed=3) > -10
    cross = scipy.ndimage.generate_binary_structure(2, 1)
    expected = source.astype("f4").filled(np.nan)
    for _ in range(iterations or source.size // 4):
        step = ndimage.maximum_filter(expected, None, cross, mode="constant", nan_policy=policy)
        expected = np.where(mask, step, expected)
    result = ndimage.binary_dilation(source, None, iterations, mask, nan_policy=policy)
    assert result.dtype == bool
    assert_array_equal(result.astype("f4").filled(np.nan), expected)
    marked = source.astype("u1").filled(255)
    result = ndimage.binary_dilation(marked, None, iterations, mask, nan_policy=policy, nodata=255)
    assert_array_equal(result, np.nan_to_num(expected, nan=255).astype("u1"), strict=True)


def test_differences_of_64_bit_integers_are_exact() -> None:
    source = np.array([3, 9, 2, 2, 4], np.int64) + 2**62
    for name in ("white_tophat", "black_tophat", "morphological_gradient"):
        expected = getattr(scipy.ndimage, name)(source - 2**62, 3)
        assert_array_equal(getattr(ndimage, name)(source, 3), expected, strict=True)


def test_heights_saturate_only_at_the_end() -> None:
    source, structure = np.array([0, 5, 250], np.uint8), [10]
    assert ndimage.grey_erosion(source, structure=structure).tolist() == [0, 0, 240]
    assert ndimage.grey_dilation(source, 1, structure=structure).tolist() == [10, 15, 255]
    assert ndimage.grey_opening(source, structure=structure).tolist() == [0, 5, 250]


@pytest.mark.parametrize("source", [np.float32(5), np.zeros((0, 3), "f4"), heights((4, 5)) > 0])
@pytest.mark.parametrize("name", BINARY + DIFFERENCES[:3])
def test_scalars_empty_arrays_and_booleans(name: str, source: Any) -> None:
    arguments = [] if name in BINARY else [3]
    if name.startswith("morphological") and source.dtype == bool:
        source = source.astype("i1")  # scipy cannot subtract booleans.
    expected = getattr(scipy.ndimage, name)(source, *arguments)
    assert_array_equal(getattr(ndimage, name)(source, *arguments), expected, strict=True)


@pytest.mark.parametrize(
    ("name", "argument"),
    [("binary_opening", None), ("binary_hit_or_miss", None), *((name, 3) for name in DIFFERENCES)],
)
def test_composites_hold_no_array_on_the_host(name: str, argument: Any) -> None:
    source = heights((512, 512)) > 0
    output = np.empty_like(source)
    tracemalloc.start()
    getattr(ndimage, name)(source, argument, output=output)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < source.nbytes / 4
