"""Prepared jobs are kept between calls, and no call gets the job of a different one."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_array_equal
from support import RunScript, heights

import clplace
from clplace import _prepared, _repeats, _small, ndimage


@pytest.fixture
def jobs() -> dict[Any, Any]:
    _repeats._repeats.clear()
    _small._calls.clear()
    _prepared._jobs.clear()
    return _prepared._jobs


def test_an_equal_call_uses_the_same_job(jobs: dict[Any, Any]) -> None:
    for seed in range(3):
        ndimage.correlate(heights((9, 9), seed=seed), np.eye(3), mode="constant", cval=float("nan"))
    assert len(jobs) == 1


def test_weights_may_change_between_calls() -> None:
    source, weights = np.array([1, 2, 3], "f4"), np.array([0.0, 1.0, 0.0])
    assert ndimage.correlate(source, weights).tolist() == [1, 2, 3]
    weights[2] = 1
    assert ndimage.correlate(source, weights).tolist() == [3, 5, 6]


def test_the_two_zeros_are_different_borders() -> None:
    for cval in (0.0, -0.0):
        result = ndimage.minimum_filter(np.ones(3), 3, mode="constant", cval=cval)
        assert np.signbit(result[0]) == np.signbit(cval)


@pytest.mark.parametrize("place", [np.asarray, clplace.to_device])
def test_a_result_does_not_depend_on_an_earlier_calls_order_of_axes(
    jobs: dict[Any, Any], place: Any
) -> None:
    source = place(heights((40, 40)))
    alone = np.asarray(ndimage.gaussian_filter(source.T, 2))
    jobs.clear()
    _repeats._repeats.clear()
    ndimage.gaussian_filter(source, 2)
    assert_array_equal(ndimage.gaussian_filter(source.T, 2), alone)


def test_a_large_window_is_not_kept(jobs: dict[Any, Any]) -> None:
    ndimage.minimum_filter(heights((9, 9)), footprint=np.ones((200, 200)))
    ndimage.minimum_filter(clplace.to_device(heights((9, 9))), 200)
    assert not jobs
    assert not _repeats._repeats


def test_threads_may_overflow_the_cache(jobs: dict[Any, Any]) -> None:
    sources = [heights((5, 3 + index // 2)) for index in range(3 * _prepared._MOST_JOBS)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda source: ndimage.minimum_filter(source, 3), sources))
    assert len(jobs) < _prepared._MOST_JOBS + 4
    for source, result in zip(sources, results, strict=True):
        assert_array_equal(result, scipy.ndimage.minimum_filter(source, 3))


def test_a_job_that_was_prepared_before_a_fork_is_good_after_it(run_script: RunScript) -> None:
    assert run_script("""
        def work(rows):
            return ndimage.minimum_filter(flat[:rows], 3).sum()
        work(0)  # An empty array uses no device.
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(*pool.map(work, [0, 1]))
    """) == ["0.0 240.0"]
