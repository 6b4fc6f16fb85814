"""Calls on small arrays are kept with arrays of their own, which no caller may notice."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal
from support import RunScript, heights

import clplace
from clplace import _graph, _prepared, _repeats, _runtime, _small, ndimage


def test_each_result_is_an_array_of_its_own() -> None:
    sources = [heights((9, 8), seed=seed) for seed in range(4)]
    results = [ndimage.minimum_filter(source, 3) for source in sources]
    for source, result in zip(sources, results, strict=True):
        assert_array_equal(result, scipy.ndimage.minimum_filter(source, 3))


def test_an_output_may_be_strided_or_the_input() -> None:
    source = heights((9, 8))
    expected = scipy.ndimage.maximum_filter(source, 3)
    wide = np.zeros((9, 16), source.dtype)
    ndimage.maximum_filter(source, 3, output=wide[:, ::2])
    assert_array_equal(wide[:, ::2], expected)
    assert not wide[:, 1::2].any()
    assert ndimage.maximum_filter(source, 3, output=source) is source
    assert_array_equal(source, expected)


def test_booleans_masks_and_complex_planes_are_small_calls_too() -> None:
    source, mask = heights((9, 8)) > 80, heights((9, 8), seed=2) > 0
    _small._calls.clear()
    for name, cells, options in (
        ("binary_dilation", source, {"mask": mask}),
        ("binary_dilation", source, {"mask": mask.T.copy().T * 0.5}),
        ("correlate", source, {"weights": np.ones((3, 3))}),
        ("correlate", source + 1j * mask, {"weights": [[2j, 1]]}),
    ):
        result = getattr(ndimage, name)(cells, **options)
        expected = getattr(scipy.ndimage, name)(cells * 1, **options).astype(cells.dtype)
        assert result.tobytes() == expected.tobytes()
    assert len(_small._calls) == 5


def test_threads_may_make_the_same_call() -> None:
    sources = [heights((30, 30), seed=seed) for seed in range(200)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda source: ndimage.minimum_filter(source, 3), sources))
    for source, result in zip(sources, results, strict=True):
        assert_array_equal(result, scipy.ndimage.minimum_filter(source, 3))


@pytest.mark.parametrize(("limit", "later"), [(1e9, "MainThread"), (0, "clplace")])
def test_only_a_call_that_was_quick_skips_the_thread(
    monkeypatch: pytest.MonkeyPatch, limit: float, later: str
) -> None:
    threads, launch = [], _graph.Job.launch

    def note_thread(*arguments: Any) -> None:
        threads.append(threading.current_thread().name)
        launch(*arguments)

    monkeypatch.setattr(_small, "_calls", {})
    monkeypatch.setattr(_small, "QUICK_SECONDS", limit)
    monkeypatch.setattr(_graph.Job, "launch", note_thread)
    for _ in range(3):
        ndimage.minimum_filter(heights((9, 8)), 3, device="cpu")
    assert threads == ["clplace", later, later]


@pytest.mark.slow
def test_a_call_on_a_gpu_never_skips_the_thread(run_script: RunScript) -> None:
    script = """
        from clplace import _small
        _small.QUICK_SECONDS = 1e9
        ndimage.minimum_filter(flat, 3, device="gpu")
        print([call.is_quick for call in _small._calls.values()])
    """
    assert run_script(script, "type=gpu") == ["[False]"]


def test_a_kept_call_lets_its_runtime_go() -> None:
    clplace.restrict_gpus(None)
    ndimage.minimum_filter(heights((9, 8)), 3)
    runtime = weakref.ref(_runtime.current())
    clplace.restrict_gpus(None)
    gc.collect()
    assert runtime() is None


@pytest.mark.parametrize("name", ["sobel", "prewitt"])
@pytest.mark.parametrize(("cval", "steps"), [(0, 1), (7, 3)])
def test_edges_take_one_step_unless_scipy_pads_again(name: str, cval: float, steps: int) -> None:
    source = heights((5, 6, 7), "f8")
    _repeats._repeats.clear()
    _small._calls.clear()
    jobs: dict[Any, Any] = _prepared._jobs
    jobs.clear()
    options = {"axis": 1, "mode": ["wrap", "constant", "grid-constant"], "cval": cval}
    result = getattr(ndimage, name)(source, **options)
    assert_allclose(result, getattr(scipy.ndimage, name)(source, **options), atol=1e-8)
    assert [len(recipe.chains[0]) for recipe, _ in jobs] == [steps]
