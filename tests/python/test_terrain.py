"""The terrain functions take every kind of array, and forward what they are given."""

import inspect
import os
import pickle
import re
import subprocess
from typing import Any

import dask
import dask.array as da
import numpy as np
import pytest
from grounds import PRODUCTS, REQUESTS, hills
from numpy.testing import assert_allclose, assert_array_equal
from support import RunScript

import clplace
from clplace import _cells, _prepared, terrain

FUNCTIONS = sorted(set(terrain.__all__) - {"compute"})
# These have a float result, three bands, and the input's type.
SHAPES_OF_RESULT = ["slope", "mstp", "fill_holes"]


def test_every_function_is_among_the_tested_products() -> None:
    assert {product.function for product in PRODUCTS.values()} == set(FUNCTIONS)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_the_options_of_the_command_line_and_forwards_each(name: str) -> None:
    function = getattr(terrain, name)
    command = [os.environ["CLPLACE_TEST_PROGRAM"], "filter", name.replace("_", "-"), "--help"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    listed = "".join(part for part in text.split("\n\n") if part.startswith("Options of"))
    own = list(inspect.signature(function).parameters)[1:-4]
    assert set(own) == set(re.findall(r"^ +--([a-z-]+)", listed, re.MULTILINE))
    for option in own:
        with pytest.raises(ValueError, match=f"{option}.*nonsense"):
            function(hills(), cell_size=1, **{option: "nonsense"})
    assert pickle.loads(pickle.dumps(function)) is function


def test_compute_gives_each_product_from_one_job() -> None:
    _prepared._jobs.clear()
    results = terrain.compute(hills(), REQUESTS | {"again": "slope"}, cell_size=0.5)
    assert len(_prepared._jobs) == 1
    assert list(results) == [*PRODUCTS, "again"]
    assert_array_equal(results["again"], results["slope"])
    for name, product in PRODUCTS.items():
        product.assert_close(results[name], product.of(hills(), cell_size=0.5))
    assert terrain.compute(hills(), {}) == {}


def test_the_bands_of_mstp_are_broad_meso_and_local() -> None:
    radii: dict[str, Any] = {"broad": (9, 9, 1), "meso": np.array([5, 5, 1]), "local": "2,2,1"}
    bands = terrain.mstp(hills(), lightness=2, **radii)
    for band, radius in zip(bands, (9, 5, 2), strict=True):
        deviation = terrain.deviation(hills(), radius=radius)
        assert_allclose(band, 1 - np.exp(-2 * abs(deviation)), rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", SHAPES_OF_RESULT)
def test_a_result_is_of_the_inputs_kind(name: str) -> None:
    product, dem = PRODUCTS[name], hills()
    expected = product.of(dem, cell_size=2)
    assert (type(expected), expected.dtype) == (np.ndarray, np.float32)

    on_device = product.of(clplace.to_device(dem), cell_size=2)
    assert isinstance(on_device, clplace.DeviceArray)
    assert_array_equal(on_device.get(), expected, strict=True)

    masked: Any = np.ma.MaskedArray(np.nan_to_num(dem, nan=77), np.isnan(dem))
    lazy = product.of(da.from_array(masked, 40), cell_size=2)
    assert (lazy.shape, lazy.dtype) == (expected.shape, np.float32)
    for result in product.of(masked, cell_size=2), lazy.compute(scheduler="sync"):
        assert_array_equal(result.mask, np.isnan(expected))
        product.assert_close(result.filled(np.nan), expected)


@pytest.mark.parametrize("name", SHAPES_OF_RESULT)
def test_each_raster_of_a_stack_stands_alone(name: str) -> None:
    product, stack = PRODUCTS[name], np.stack([hills(seed=1), hills(seed=2)])
    expected = np.stack([product.of(dem, cell_size=1) for dem in stack], axis=-3)
    product.assert_close(product.of(stack, cell_size=1), expected)


@pytest.mark.parametrize("dtype", ["int16", ">i2", "float64"])
def test_nodata_marks_holes_in_any_type(dtype: str) -> None:
    dem = np.round(hills() * 100)
    stored = np.nan_to_num(dem, nan=-9999).astype(dtype)
    wanted: dict[str, Any] = {"slope": "slope", "filled": "fill_holes"}
    results = terrain.compute(stored, wanted, cell_size=1, z_factor=0.01, nodata=stored.min())
    PRODUCTS["slope"].assert_close(results["slope"], terrain.slope(dem, cell_size=100))
    assert results["filled"].dtype == np.dtype(dtype).newbyteorder("=")
    # An integer is rounded, and the corner's hole is not enclosed.
    filled = np.nan_to_num(terrain.fill_holes(dem), nan=-9999)
    assert filled[-1, 0] == -9999
    assert_allclose(results["filled"], filled, rtol=0, atol=0.5 + 1e-5 * np.nanmax(dem))


def test_flat_ground_has_a_masked_aspect() -> None:
    result: Any = terrain.aspect(np.ma.MaskedArray(np.ones((4, 4), "i2")), cell_size=1)
    assert result.mask.all()


def test_metres_are_cells_of_the_given_size() -> None:
    in_cells = terrain.sky_view(hills(), cell_size=0.5, radius=8, inner=2)
    assert_array_equal(terrain.sky_view(hills(), cell_size=0.5, radius="4m", inner="1m"), in_cells)


def test_a_kept_job_serves_only_its_own_ground() -> None:
    ramp = np.array([[0, 1, 2, 3, 4]], "f4")
    grounds: list[tuple[dict[str, Any], float]] = [
        ({"cell_size": 1}, 100),
        ({"cell_size": (1, 2)}, 50),
        ({"cell_size": 1, "z_factor": 3}, 300),
        ({"cell_size": 1, "nodata": 2}, np.nan),
    ]
    for ground, percent in grounds:
        assert_allclose(terrain.slope(ramp, units="percent", **ground)[0, 2], percent)


def test_no_cell_size_is_warned_of_where_it_matters(recwarn: pytest.WarningsRecorder) -> None:
    terrain.roughness(hills())
    assert not recwarn
    assert_array_equal(terrain.slope(hills()), terrain.slope(hills(), cell_size=1))
    assert [(warning.filename, "cell_size" in str(warning.message)) for warning in recwarn] == [
        (__file__, True)
    ]


@pytest.mark.parametrize("place", [np.asarray, da.from_array])
@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"radius": 0}, ValueError, "radius"),
        ({"radius": "10ft"}, ValueError, "10ft"),
        ({"radius": 3, "inner": 5}, ValueError, "inner"),
        ({"directions": 2.5}, ValueError, "directions"),
        *(({"cell_size": size}, ValueError, "cell_size") for size in (0, (-1, 1), np.nan, "1m")),
        ({"cell_size": (1, 1, 1)}, ValueError, "cell_size"),
        ({"z_factor": 0}, ValueError, "z_factor"),
        ({"z_factor": "2"}, TypeError, "z_factor"),
        ({"nodata": -9999}, ValueError, "nodata.*uint8"),
        ({"nodata": "none"}, TypeError, "nodata"),
    ],
)
def test_a_mistake_is_refused_at_once(
    place: Any, options: dict[str, Any], error: type[Exception], cause: str
) -> None:
    with pytest.raises(error, match=cause):
        terrain.sky_view(place(np.ones((5, 5), "u1")), **{"cell_size": 1, **options})


def test_other_mistakes_name_their_cause() -> None:
    with pytest.raises(ValueError, match="rows and columns"):
        terrain.roughness([1, 2, 3])
    with pytest.raises(TypeError, match="a file's path"):
        terrain.roughness("dem.tif")
    with pytest.raises(TypeError, match="complex64"):
        terrain.roughness(np.ones((3, 3), "c8"))
    with pytest.raises(ValueError, match="z_factor would have no effect"):
        terrain.roughness(hills(), z_factor=2)
    with pytest.raises(ValueError, match="abacus"):
        terrain.roughness(hills(), device="abacus")


@pytest.mark.parametrize(
    ("products", "error", "cause"),
    [
        (["slope"], TypeError, "dictionary"),
        ({"a": "gaussian"}, ValueError, "'gaussian'.*sky_view"),
        ({"a": ("slope", "percent")}, TypeError, "a name and a dictionary"),
        ({"a": ("slope", {"radius": 3})}, TypeError, "slope has no option 'radius'"),
        ({"a": ("mstp", {"band": 1})}, TypeError, "mstp has no option 'band'"),
        ({"a": ("slope", {"cell_size": 3})}, TypeError, "cell_size holds for all"),
        (dict.fromkeys(range(32), "slope"), ValueError, "32"),
    ],
)
def test_compute_refuses_a_wrong_request(products: Any, error: type[Exception], cause: str) -> None:
    with pytest.raises(error, match=cause):
        terrain.compute(hills(), products, cell_size=1)


@pytest.mark.parametrize("place", [np.asarray, da.from_array])
def test_an_empty_raster_gives_empty_results(place: Any) -> None:
    results = terrain.compute(place(np.ones((0, 4), "i2")), REQUESTS, cell_size=1)
    assert [(results[name].shape, results[name].dtype) for name in SHAPES_OF_RESULT] == [
        ((0, 4), np.float32),
        ((3, 0, 4), np.float32),
        ((0, 4), np.int16),
    ]


def test_a_masked_array_keeps_its_kind_and_its_fill_value() -> None:
    dem: Any = np.ma.masked_equal(np.array([[-9, 1], [1, 1]], ">i2"), -9)
    for source in dem, da.from_array(dem, 1):
        filled = dask.compute(terrain.fill_holes(source), scheduler="sync")[0]
        assert filled.filled().tolist() == [[-9, 1], [1, 1]]
    assert isinstance(terrain.roughness(da.from_array(dem[:0])).compute(), np.ma.MaskedArray)


@pytest.mark.parametrize("chunks", [(1, -1), 1])
def test_narrow_chunks_share_their_halos(monkeypatch: pytest.MonkeyPatch, chunks: Any) -> None:
    dem = hills()[15:35, 28:43]
    wanted: dict[str, Any] = {name: REQUESTS[name] for name in ("sky_view", "fill_holes")}
    whole = terrain.compute(dem, wanted, cell_size=1)
    source = da.from_array(dem, chunks)
    lazy = terrain.compute(source, wanted, cell_size=1)
    sizes, run = [], _cells.run

    def count(recipe: Any, read: Any, *rest: Any) -> None:
        sizes.append(read.array.size)
        run(recipe, read, *rest)

    monkeypatch.setattr(_cells, "run", count)
    for name, result in dask.compute(lazy, scheduler="sync")[0].items():
        assert lazy[name].chunks == source.chunks
        assert_array_equal(result, whole[name])
    assert sum(sizes) <= 4 * dem.size


def test_dask_runs_each_block_once_for_all_products(monkeypatch: pytest.MonkeyPatch) -> None:
    wanted: dict[str, Any] = {"a": "slope", "b": "roughness"}
    lazy = terrain.compute(da.from_array(hills(), (31, 30)), wanted, cell_size=1)
    assert (
        lazy["a"].name
        != terrain.compute(da.from_array(hills(), (31, 30)), wanted, cell_size=2)["a"].name
    )
    counts, run = [], _cells.run

    def count(recipe: Any, read: Any, targets: Any, *rest: Any) -> None:
        counts.append(len(targets))
        run(recipe, read, targets, *rest)

    monkeypatch.setattr(_cells, "run", count)
    dask.compute(lazy, scheduler="sync")
    assert counts == [2] * 6


def test_the_optional_packages_are_not_loaded(run_script: RunScript) -> None:
    assert run_script("""
        print(clplace.terrain.slope(flat, cell_size=1).max())
        print(sys.modules.keys() & {"dask", "xarray", "pyproj"})
    """) == ["0.0", "set()"]
