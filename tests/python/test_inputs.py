"""The kinds of array that the filters take and write."""

import threading
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal
from support import Array, RunScript, heights

from clplace import ndimage

SOURCE = heights((12, 17))
SOURCE.flags.writeable = False
EXPECTED = scipy.ndimage.minimum_filter(SOURCE, 3)


def unaligned(array: Array) -> Array:
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS: dict[str, Callable[[Array], Any]] = {
    "read-only": lambda array: array,
    "list": lambda array: array.tolist(),
    "booleans": lambda array: array > -60,
    "fortran": np.asfortranarray,
    "reversed and strided": lambda array: array[::-1, ::2],
    "broadcast": lambda array: np.broadcast_to(array[0], array.shape),
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": unaligned,
    "long long": lambda array: array.astype(np.longlong),
    "buffer": lambda array: array.copy().data,
    "empty": lambda array: array[:0],
    "scalar": lambda array: array[0, 0],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_input(layout: str) -> None:
    source = LAYOUTS[layout](SOURCE)
    expected = scipy.ndimage.minimum_filter(source, 3)
    assert_array_equal(ndimage.minimum_filter(source, 3), expected, strict=True)


@pytest.mark.parametrize("dtype", [*"bBhHiIlLfd", ">f4", ">i2", float])
def test_output_type(dtype: Any) -> None:
    source = heights((12, 17), "uint8")
    expected = scipy.ndimage.minimum_filter(source, 3).astype(dtype)
    assert_array_equal(ndimage.minimum_filter(source, 3, output=dtype), expected, strict=True)


def test_boolean_output_holds_only_zeros_and_ones() -> None:
    result = ndimage.maximum_filter(np.array([0, 0, 0, 9], np.uint8), 3, output=bool)
    assert result.view(np.uint8).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_output_is_a_view_or_the_input(dtype: str) -> None:
    whole = np.zeros((12, 34), dtype)
    view = whole[::-1, ::2]
    assert ndimage.minimum_filter(SOURCE, 3, output=view) is view
    assert_array_equal(view, EXPECTED)
    assert not whole[:, 1::2].any()
    both = SOURCE.astype(dtype)
    ndimage.minimum_filter(both, 3, output=both)
    assert_array_equal(both, EXPECTED)


def test_a_total_may_overwrite_its_input() -> None:
    both = SOURCE.copy()
    ndimage.gaussian_laplace(both, 1, output=both)
    assert_array_equal(both, ndimage.gaussian_laplace(SOURCE, 1))


def test_no_axes_copies() -> None:
    assert_array_equal(ndimage.gaussian_filter(SOURCE, 1, axes=()), SOURCE)
    assert_array_equal(ndimage.gaussian_laplace(SOURCE, 1, axes=()), SOURCE)


def test_memory_maps(tmp_path: Path) -> None:
    np.save(tmp_path / "in.npy", SOURCE)
    output = np.memmap(tmp_path / "out", SOURCE.dtype, "w+", shape=SOURCE.shape)
    ndimage.minimum_filter(np.load(tmp_path / "in.npy", mmap_mode="r"), 3, output=output)
    output.flush()
    assert (tmp_path / "out").read_bytes() == EXPECTED.tobytes()


@pytest.mark.parametrize("policy", ["propagate", "omit", "fill"])
@pytest.mark.parametrize("name", ["maximum_filter", "gaussian_gradient_magnitude"])
def test_masked_cells_are_like_nan(name: str, policy: str) -> None:
    masked: Any = np.ma.masked_greater(heights((30, 30), "int16"), 97)
    masked.fill_value = -999
    function, extent = getattr(ndimage, name), 3 if name == "maximum_filter" else 0.5
    expected = function(masked.astype("f4").filled(np.nan), extent, nan_policy=policy)
    result = function(masked, extent, nan_policy=policy)
    assert (result.dtype, result.fill_value) == (np.int16, -999)
    assert_array_equal(result.mask, np.isnan(expected))
    assert_allclose(result.compressed(), expected[~result.mask], rtol=0, atol=0.5)


def test_a_masked_output_gets_a_new_mask() -> None:
    output: Any = np.ma.MaskedArray(np.zeros(4, np.int16), [True, False, False, False])
    ndimage.maximum_filter(np.array([1, 2, 3, np.nan], "f4"), 3, output=output)
    assert output.tolist() == [2, 3, None, None]


@pytest.mark.parametrize(
    "name", ["gaussian_filter", "gaussian_laplace", "gaussian_gradient_magnitude"]
)
def test_numpy_copies_nothing_and_holds_no_terms(name: str) -> None:
    source, output = heights((512, 512)), np.empty((512, 512), np.float32)
    tracemalloc.start()
    getattr(ndimage, name)(source, 3, output=output)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < source.nbytes / 10


def test_the_cpu_device_copies_neither(run_script: RunScript) -> None:
    (growth,) = run_script("""
        import resource
        source, output = np.ones((2, 4096, 4096), np.float32)
        ndimage.uniform_filter(source[:256], 3, output[:256], device="cpu")
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        ndimage.uniform_filter(source, 3, output, device="cpu")
        print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / source.nbytes)
    """)
    assert float(growth) < 0.5


def test_threads_share_the_library() -> None:
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda shift: ndimage.minimum_filter(SOURCE + shift, 3), range(40)))
    for shift, result in enumerate(results):
        assert_array_equal(result, EXPECTED + shift)


def test_python_runs_while_a_filter_does() -> None:
    """An output is half written only within the library's call."""
    source, output = np.ones((2048, 2048), np.float32), np.zeros((2048, 2048), np.float32)
    is_seen = False
    for _ in range(20):
        output[...] = 0
        worker = threading.Thread(target=ndimage.median_filter, args=(source, 7, None, output))
        worker.start()
        while worker.is_alive() and not is_seen:
            is_seen = set(output[::64, 0].tolist()) == {0, 1}
            time.sleep(0.001)
        worker.join()
        if is_seen:
            return
    pytest.fail("no Python code ran during the filter")
