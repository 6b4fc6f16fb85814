"""Halos that are too wide, the choice of chunks, and Dask's query planning."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

import dask.array as da
import pytest
from distributed import Client, LocalCluster
from support import RunScript

import clplace
from clplace import ndimage, terrain
from clplace.dask import plan


def test_halos_that_more_than_double_the_work_are_reported(
    caplog: pytest.LogCaptureFixture,
) -> None:
    lazy = da.zeros((400, 400), chunks=100)
    ndimage.uniform_filter(lazy, 55)  # A side is 400 + 6 * 27 cells, which is 1.97 times the area.
    assert not caplog.messages
    ndimage.uniform_filter(lazy, 57)
    terrain.tpi(lazy, radius=100)
    assert "(28, 28) cells make this filter 2.0 times the work" in caplog.messages[0]
    assert "6.2 times" in caplog.messages[1]


def test_no_group_of_tasks_outnumbers_the_chunks() -> None:
    """Dask would take it for the start of a computation, and run it far from its chunks."""
    lazy = ndimage.uniform_filter(da.zeros((8, 8), chunks=4))
    assert max(Counter(key[0] for key in lazy.dask).values()) == 4


@pytest.mark.slow
def test_query_planning(run_script: RunScript, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("DASK_ARRAY__QUERY_PLANNING", "True")
    assert (
        run_script("""
        import dask, dask.array as da
        from clplace import terrain
        logging.disable()
        dem = np.random.default_rng(1).uniform(0, 99, (40, 30)).astype("f4")
        def work(dem):
            lowest = ndimage.minimum_filter(dem[1:] + 1, 9, mode="wrap")
            both = terrain.compute(lowest, {"a": "roughness", "b": "fill_holes"})
            scales = dict(local=(1, 2, 1), meso=(2, 3, 1), broad=(3, 4, 1))
            return (
                ndimage.maximum_filter(lowest * 2, 3)[2:],
                ndimage.binary_dilation(dem > 90, mask=dem > 20),
                terrain.mstp(dem, **scales),
                *both.values(),
            )
        lazy = work(da.from_array(dem, (3, 11)).rechunk((3, 12)))
        print(da.array_expr_enabled(), lazy[1].chunks[1])
        for results in (dask.compute(*lazy), [result.persist().compute() for result in lazy]):
            print(*(np.allclose(*pair, atol=1e-4) for pair in zip(results, work(dem))))
    """)
        == ["True (12, 12, 6)"] + ["True True True True True"] * 2
    )


@pytest.fixture(scope="module")
def client(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Client]:
    """Two workers on loopback, whose CPU is not calibrated."""
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit="2GiB",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            env={**os.environ, "CLPLACE_CACHE_DIR": str(tmp_path_factory.mktemp("cache"))},
        ) as cluster,
        Client(cluster) as connected,
    ):
        yield connected


@pytest.mark.slow
def test_a_plan_needs_filters_on_chunks(client: Client) -> None:
    lazy = da.zeros((8, 8), chunks=4)
    with pytest.raises(TypeError, match="Dask array"):
        plan(client, lazy.compute(), ndimage.minimum_filter, 3)
    for function in (abs, lambda cells: ndimage.minimum_filter(cells[1:], 3)):
        with pytest.raises(ValueError, match="must filter"):
            plan(client, lazy, function)


@pytest.mark.slow
def test_a_plan_counts_work_and_traffic(client: Client) -> None:
    def twice(cells: Any) -> Any:
        return ndimage.uniform_filter(ndimage.uniform_filter(cells, (601, 1)) + 1, (601, 1))

    lazy = da.zeros((12_000, 12_000), chunks=(400, 12_000), dtype="f4")
    with pytest.raises(RuntimeError, match="calibrate"):
        plan(client, lazy, twice)
    client.submit(clplace.calibrate, seconds=3).result()

    found = plan(client, lazy, twice)
    assert found.between_hosts is None
    assert found.within_host
    assert found.within_host.share == 0.5
    # The axis without a halo is cut, until eight chunks fit a worker's memory.
    assert max(candidate.chunks for candidate in found.candidates) == (12_000, 3000)
    best, strips = found.candidates[0], found.candidates[-1]
    assert (best.chunks, best.work, best.traffic_seconds) == (found.chunks, 1, 0)
    assert (strips.chunks, round(strips.work, 2)) == ((400, 12_000), 2.45)
    assert strips.halo_bytes == 2 * 58 * 300 * 12_000 * 4 * 15 // 29
    assert strips.compute_seconds > best.compute_seconds
    assert str(found).count("times the work") == 1
    assert plan(client, lazy, terrain.sky_view, cell_size=1).candidates[0].compute_seconds > 0
