"""A chunked array gives what the whole array gives."""

import os
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, Event, LocalCluster, wait
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import EXACT, MODES, NAMES, Array, calls, chunkings, heights

import clplace
from clplace import ndimage, terrain
from clplace.dask import DevicePlugin


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_every_filter_on_any_chunks(name: str, data: st.DataObject) -> None:
    call = data.draw(calls(name, shortest=1, longest=30))
    source = call.source.astype(np.float64)
    chunks = data.draw(st.tuples(*map(chunkings, source.shape)))
    result = call.on(ndimage, da.from_array(source, chunks)).compute(scheduler="sync")
    bound = 0 if name.startswith(EXACT) else 1e-9
    assert_allclose(result, call.on(ndimage, source), rtol=0, atol=bound, strict=True)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("size", [4, 11, 70])
def test_halos_wider_than_a_chunk_or_the_array(mode: str, size: int) -> None:
    source = heights((29, 23))
    options: dict[str, Any] = {"size": size, "mode": mode, "cval": 7, "origin": (1, -2)}
    lazy = da.from_array(source, (4, 3))
    for function in (ndimage.uniform_filter, ndimage.grey_opening):
        result = function(lazy, **options).compute(scheduler="sync")
        assert_allclose(result, function(source, **options), rtol=0, atol=1e-5 * 100)


def test_nothing_is_computed_early_but_mistakes_are_found() -> None:
    def refuse(_block: Array) -> Array:
        raise AssertionError("computed")

    lazy = da.zeros((8, 8), chunks=4, dtype="u1").map_blocks(refuse, meta=np.empty((0, 0), "u1"))
    result = ndimage.gaussian_laplace(lazy, 1, output=np.float32)
    assert (type(result), result.dtype, result.chunks) == (da.Array, np.float32, lazy.chunks)
    assert result.name == ndimage.gaussian_laplace(lazy, 1, output=np.float32).name
    assert result.name != ndimage.gaussian_laplace(lazy, 2, output=np.float32).name
    with pytest.raises(ValueError, match="cval"):
        ndimage.minimum_filter(lazy, 3, mode="constant", cval=-1)
    with pytest.raises(TypeError, match="lazy"):
        ndimage.minimum_filter(lazy, 3, output=np.zeros((8, 8)))
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        ndimage.minimum_filter(lazy[lazy > 0], 3)


def test_masks_cross_chunks() -> None:
    masked: Any = np.ma.masked_greater(heights((20, 20), "int16"), 60)
    result = ndimage.median_filter(da.from_array(masked, 6), 5, nan_policy="omit").compute()
    assert result.tolist() == ndimage.median_filter(masked, 5, nan_policy="omit").tolist()


def test_only_a_chunks_own_cells_must_fit_an_integer() -> None:
    lazy = da.from_array(np.array([1, 2, np.nan, np.nan, 5, 6], "f4"), 2)
    result = ndimage.maximum_filter(lazy, 3, output="i2", nan_policy="fill")
    assert result.compute().tolist() == [2, 2, 2, 5, 6, 6]
    with pytest.raises(ValueError, match="missing"):
        ndimage.maximum_filter(lazy, 3, output="i2").compute()


def test_a_missing_border_at_a_cut_fails_no_chunk_of_integers() -> None:
    source = np.arange(30, dtype=np.int16)
    lazy = ndimage.uniform_filter(da.from_array(source, 10), 3, mode="constant", cval=np.nan)
    assert_array_equal(lazy[10:20].compute(), source[10:20])
    with pytest.raises(ValueError, match="missing"):
        lazy.compute()


@pytest.fixture(scope="module")
def client(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Client]:
    """Two worker processes on loopback, each of which sees two simulated GPUs."""
    folder: Path = tmp_path_factory.mktemp("cluster")
    machine = {
        "OPENCL_LAYERS": os.environ["CLPLACE_TEST_FAULT_LAYER"],
        "POCL_DEVICES": "pthread pthread pthread",
        "FAULTS_DEVICES": "type=gpu; type=gpu; type=cpu",
        "FAULTS_LOG": str(folder / "calls"),
        "CLPLACE_CACHE_DIR": str(folder / "cache"),
        "CLPLACE_SCHEDULE": "cpu",
    }
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"temporary-directory": str(folder)}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=loopback,
            env=machine,
        ) as cluster,
        Client(cluster) as connected,
    ):
        connected.register_plugin(DevicePlugin(memory_limit="16M"))
        yield connected


def gpus_of_workers(client: Client) -> list[str]:
    return sorted(client.run(clplace.resolve_device).values())


@pytest.mark.slow
def test_the_plugin_gives_each_worker_a_gpu_and_a_limit(client: Client) -> None:
    assert gpus_of_workers(client) == ["gpu:0", "gpu:1"]
    too_large = client.submit(lambda: clplace.to_device(np.zeros(17 << 20, np.uint8)).shape)
    with pytest.raises(clplace.DeviceError, match="limit"):
        too_large.result()
    with pytest.raises(ValueError, match="plenty"):
        DevicePlugin("plenty")


RASTER = heights((300, 260))
RASTER[100:140, 50:70] = np.nan


def pipeline(raster: Any, between: Any = lambda lowest: lowest) -> Any:
    lowest = between(ndimage.minimum_filter(raster, 5, mode="wrap", nan_policy="omit"))
    return ndimage.maximum_filter(lowest, (131, 7), nan_policy="omit")


@pytest.mark.slow
def test_a_cluster_equals_memory(client: Client) -> None:
    lazy = da.from_array(RASTER, (60, 70))
    assert_array_equal(client.compute(pipeline(lazy)).result(), pipeline(RASTER))
    smooth = client.compute(ndimage.gaussian_filter(lazy, 3, nan_policy="omit")).result()
    assert_allclose(smooth, ndimage.gaussian_filter(RASTER, 3, nan_policy="omit"), atol=1e-5 * 100)


@pytest.mark.slow
def test_a_cluster_gives_several_masked_products(client: Client) -> None:
    dem: Any = np.ma.masked_invalid(RASTER[90:150, 40:80])
    wanted: dict[str, Any] = {"tri": "tri", "filled": ("fill_holes", {"distance": 25})}
    lazy = terrain.compute(da.from_array(dem, (7, 30)), wanted, device="cpu")
    results = client.compute(lazy).result()
    for name, whole in terrain.compute(dem, wanted).items():
        assert results[name].tolist() == whole.tolist()


@pytest.mark.slow
def test_a_cluster_equals_memory_when_a_worker_is_killed(client: Client) -> None:
    def pause(block: Array, block_id: tuple[int, ...] = ()) -> Array:
        if block_id == (2, 2):
            Event("reached").set()
            assert Event("killed").wait(120)
        return block

    first = client.persist(da.from_array(RASTER, (60, 70)))
    wait(first)
    running = client.compute(pipeline(first, lambda lazy: lazy.map_blocks(pause, dtype="f4")))
    assert Event("reached").wait(120)
    # The victim is in the middle of a task, and holds chunks that the other needs.
    busy = client.run(lambda dask_worker: [str(task.key) for task in dask_worker.state.executing])
    victim = max(busy, key=lambda worker: len(busy[worker]))
    assert busy[victim]
    assert not running.done()
    os.kill(client.run(os.getpid)[victim], signal.SIGKILL)
    Event("killed").set()

    assert_array_equal(running.result(timeout=120), pipeline(RASTER))
    client.wait_for_workers(2, timeout=120)
    assert victim not in client.nthreads()
    assert gpus_of_workers(client) == ["gpu:0", "gpu:1"]
