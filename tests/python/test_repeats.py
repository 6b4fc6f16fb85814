"""A repeated call goes straight to its launch, and gives what a first call would."""

import threading
import warnings
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_array_equal
from support import ON_DEVICE, RunScript, heights

import clplace
from clplace import _graph, _repeats, _runtime, ndimage, terrain, to_device

Call = Callable[..., Any]

SHAPE = (9, 9)
PLACES = pytest.mark.parametrize("place", [np.asarray, to_device])
ON_DEVICE_ARRAYS: dict[str, Call] = {
    "filter": lambda a, _, out: ndimage.minimum_filter(a, 3, None, out),
    "mask": lambda a, b, out: ndimage.binary_dilation(a, output=out, mask=b, nodata=9),
    "terrain": lambda a, _, __: terrain.slope(a, cell_size=(1, 2.5)),
    "ufunc": lambda a, b, out: np.subtract(a, b, out=out),
    "evaluate": lambda a, b, out: clplace.evaluate("y - 2 * x", x=a, out=out, y=b),
    "matmul": lambda a, b, out: clplace.matmul(a, b, out, alpha=2, backend="native"),
    "sum": lambda a, _, __: a.sum(0),
}


@pytest.fixture(autouse=True)
def kept(monkeypatch: pytest.MonkeyPatch) -> dict[Any, Any]:
    monkeypatch.setattr(_repeats, "_repeats", {})
    return _repeats._repeats


def outcome(call: Call) -> tuple[Any, ...]:
    """Everything that a caller can see."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call()
            seen = type(result), result.dtype.char, result.dtype.metadata, result.shape
            found: tuple[Any, ...] = (*seen, np.asarray(result).tobytes())
        except (TypeError, ValueError, RuntimeError, OverflowError) as error:
            found = type(error), str(error)
    return *found, [(str(each.message), each.filename, each.lineno) for each in caught]


def assert_as_if_first(calls: Iterable[Call]) -> None:
    """Each call gives the same after all those before it, and after itself, as it does alone."""
    for call in calls:
        found = [outcome(call) for _ in range(3)]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_repeats, "_repeats", {})
            assert found == [outcome(call)] * 3


def needed_by(name: str) -> dict[str, Any]:
    if name.startswith(("correlate", "convolve")):
        return {"weights": np.arange(3.0) if name.endswith("1d") else np.eye(3)}
    if name.startswith("gaussian"):
        return {"sigma": 1}
    if name.startswith(("binary", "sobel", "prewitt", "laplace")):
        return {}
    rank = {"rank_filter": {"rank": 2}, "percentile_filter": {"percentile": 30}}
    return {"size": 3} | rank.get(name, {})


@PLACES
@pytest.mark.parametrize("name", ON_DEVICE)
def test_every_filter_repeats_on_new_cells(name: str, place: Call) -> None:
    sources = (place(heights(SHAPE, seed=seed).clip(-60) + 60) for seed in range(2))
    assert_as_if_first(partial(getattr(ndimage, name), each, **needed_by(name)) for each in sources)


@pytest.mark.parametrize("name", ON_DEVICE_ARRAYS)
def test_arrays_may_be_the_same_in_one_call_and_not_in_the_next(
    name: str, kept: dict[Any, Any]
) -> None:
    def call(*seeds: int | None) -> Any:
        made: dict[Any, Any] = {
            seed: to_device(heights(SHAPE, seed=seed).clip(0)) for seed in seeds if seed
        }
        return ON_DEVICE_ARRAYS[name](*map(made.get, seeds))

    seeds = [(1, 1, 1), (1, 2, 3), (2, 1, 1), (3, 3, None), (1, 2, None)]
    assert_as_if_first(partial(call, *each) for each in seeds)
    assert 1 <= len(kept) <= 2


@PLACES
def test_equal_values_of_other_types_are_other_calls(place: Call) -> None:
    values = [1, 1.0, True, np.int8(1), np.float32(1), np.True_, np.array(1), "1", 0, 0.0, -0.0]
    values += [(1, 1), [1, 1], (1.0, 1), (True, 1), np.nan, -np.nan, 2**53, 2.0**53, 2**53 + 1]
    values += [np.ones(1), np.ones(2, int), np.ones(2)]
    reals, small = place(heights(SHAPE)), place(heights(SHAPE, "int8"))
    for keyword in ("origin", "cval", "axes", "nodata"):
        call = partial(ndimage.minimum_filter, reals, 3, mode="constant")
        assert_as_if_first(partial(call, **{keyword: value}) for value in values)
    assert_as_if_first(partial(clplace.evaluate, "a * b", a=small, b=value) for value in values)
    assert_as_if_first(partial(np.copysign, reals, value) for value in values)
    assert_as_if_first(partial(terrain.slope, reals, cell_size=value) for value in values)


@PLACES
def test_other_layouts_and_types_are_other_calls(place: Call) -> None:
    whole = place(heights((18, 9)))
    sources = [whole[:9], whole[9:].T, whole[::2], whole[:8], whole[:0], whole[0, 0, ...]]
    tagged = np.dtype("l", metadata={"unit": "m"})
    sources += [place(heights(SHAPE).astype(kind)) for kind in ("l", "q", tagged, ">i8", "?", "B")]
    assert_as_if_first(partial(ndimage.uniform_filter, source, 3) for source in sources)
    assert_as_if_first(partial(np.negative, source) for source in sources[:-4])
    outputs: list[Any] = [None, np.int8, np.dtype("l"), np.dtype("q"), "f8", bool]
    outputs += [to_device(heights(SHAPE)), np.empty(SHAPE, "f4"), np.empty(SHAPE, "f4")]
    outputs[-1].flags.writeable = False
    assert_as_if_first(partial(ndimage.uniform_filter, sources[0], 3, each) for each in outputs)


@PLACES
def test_arguments_may_change_between_calls(place: Call) -> None:
    source, sizes = place(heights(SHAPE)), [1, 3]
    weights: list[Any] = [np.eye(3), to_device(np.eye(3)), np.eye(3).tolist()]
    for step in range(3):
        assert_as_if_first(partial(ndimage.correlate, source, each) for each in weights)
        assert_as_if_first([partial(ndimage.minimum_filter, source, sizes)])
        assert_as_if_first([partial(ndimage.correlate, source, source)])
        for changed in (*weights, source):
            changed[0][step] = 5
        sizes[0] += 1


def test_a_warning_is_given_every_time(kept: dict[Any, Any]) -> None:
    call = partial(terrain.slope, to_device(heights(SHAPE)))
    assert_as_if_first([call])
    assert len(kept) == len(outcome(call)[-1]) == 1


@pytest.mark.filterwarnings("error")
def test_numpy_does_not_warn_of_an_input_that_it_has_broadcast() -> None:
    source, _ = np.broadcast_arrays(heights((1, 9)), heights(SHAPE))
    assert_array_equal(ndimage.minimum_filter(source, 3), scipy.ndimage.minimum_filter(source, 3))


def test_a_weight_that_underflows_is_no_error_in_a_first_call_either() -> None:
    call = partial(ndimage.gaussian_laplace, heights(SHAPE), 0.1, radius=4)
    with np.errstate(all="raise"):
        first = call()
    assert_array_equal(call(), first)


def test_threads_may_share_calls_and_overflow_the_cache(
    monkeypatch: pytest.MonkeyPatch, kept: dict[Any, Any]
) -> None:
    monkeypatch.setattr(_repeats, "_MOST_REPEATS", 4)
    sources = [heights((5, 3 + seed // 20), seed=seed) for seed in range(200)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda each: ndimage.minimum_filter(to_device(each), 3), sources))
    assert len(kept) < 8
    for source, result in zip(sources, results, strict=True):
        assert_array_equal(result, scipy.ndimage.minimum_filter(source, 3))


def test_only_a_repeat_after_a_quick_one_skips_the_thread(monkeypatch: pytest.MonkeyPatch) -> None:
    source, threads = to_device(heights(SHAPE)), []
    ndimage.minimum_filter(source, 3)
    monkeypatch.setattr(_graph, "check", lambda _: threads.append(threading.current_thread().name))
    for limit in (1e9, 1e9, 0, 0):
        monkeypatch.setattr(_repeats, "QUICK_SECONDS", limit)
        ndimage.minimum_filter(source, 3)
    assert threads == ["clplace", "MainThread", "MainThread", "clplace"]


@pytest.mark.parametrize("name", ON_DEVICE_ARRAYS)
def test_a_kept_call_lets_its_arrays_and_its_runtime_go(name: str) -> None:
    clplace.restrict_gpus(None)
    arrays = [to_device(heights(SHAPE)) for _ in range(3)]
    for _ in range(2):
        ON_DEVICE_ARRAYS[name](*arrays)
    seen: list[Any] = [
        weakref.ref(_runtime.current()),
        *(weakref.ref(array._handle) for array in arrays),
    ]
    del arrays
    clplace.restrict_gpus(None)
    assert not any(each() is not None for each in seen)


@pytest.mark.slow
def test_repeats_follow_devices_runtimes_fallbacks_and_forks(run_script: RunScript) -> None:
    script = """
        from clplace import _repeats
        def places(array):
            return {(array + 1).device for _ in range(3)}
        def elsewhere():
            if clplace.is_gpu_active():
                raise clplace.DeviceError("transient")
            return places(there), np.add(there, 1, out=target).device
        def in_child(_):
            try:
                there + 1
            except clplace.ForkedError:
                return ndimage.minimum_filter(flat, 3).max()

        logging.disable()
        there = clplace.to_device(flat, "gpu")
        print(places(there), places(clplace.to_device(flat, "cpu")), len(_repeats._repeats))
        target = np.add(there, 1, out=there.copy())
        print(*clplace.call_with_fallback(elsewhere), places(there))
        for _ in range(3):
            ndimage.minimum_filter(flat, 3)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(*pool.map(in_child, [0]))
        clplace.restrict_gpus([])
        print(places(clplace.to_device(flat)), places(there))
    """
    assert run_script(script, "type=gpu") == [
        "{'gpu:0'} {'cpu'} 2",
        "{'cpu'} cpu {'gpu:0'}",
        "5.0",
        "{'cpu'} {'gpu:0'}",
    ]
