"""A DataArray gives true slopes and azimuths in any coordinates, or a clear error."""

import sys
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import pyproj
import pytest
import rasterio
import rioxarray
import xarray
from grounds import PLANE_ASPECT, PLANE_SLOPE, PRODUCTS, hills, on_map, plane
from numpy.testing import assert_allclose, assert_array_equal
from support import Array

from clplace import evaluate, terrain
from clplace.terrain import _systems

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::PendingDeprecationWarning")

STEPS = np.arange(-10, 11)
US_FOOT = 1200 / 3937


def assert_is_the_plane(dem: Any, **options: Any) -> None:
    """The bound allows for the ellipsoid's curvature over a few cells."""
    results = terrain.compute(dem, {"slope": "slope", "aspect": "aspect"}, **options)
    assert_allclose(results["slope"], PLANE_SLOPE, rtol=0, atol=1e-3)
    assert_allclose(results["aspect"], PLANE_ASPECT, rtol=0, atol=1e-3)


def bare(heights: Array, y: Any, x: Any) -> Any:
    return xarray.DataArray(heights, {"y": y, "x": x}, ("y", "x"))


def in_metres() -> Any:
    return on_map(plane(-2.0 * STEPS, 3.0 * STEPS), (2, 3))


def on_ellipsoid(crs: str, y: Array, x: Array) -> Any:
    """The plane, with its distances from the centre measured by PROJ."""
    to_degrees = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    longitudes, latitudes = to_degrees.transform(x, y)
    centre = np.full(len(x), longitudes[10]), np.full(len(y), latitudes[10])
    geod = pyproj.Geod(ellps="WGS84")
    north = geod.inv(*centre, centre[0], latitudes)[2] * np.sign(y - y[10])
    east = geod.inv(*centre, longitudes, centre[1])[2] * np.sign(x - x[10])
    return bare(plane(north, east), y, x)


def in_degrees() -> Any:
    return on_ellipsoid("EPSG:4326", 61 - 1e-4 * STEPS, 9 + 1e-4 * STEPS)


def in_web_mercator() -> Any:
    return on_ellipsoid("EPSG:3857", 8e6 - 5.0 * STEPS, 1e6 + 5.0 * STEPS)


def with_units(dem: Any, y: str, x: str) -> Any:
    return dem.assign_coords(y=dem.y.assign_attrs(units=y), x=dem.x.assign_attrs(units=x))


def test_degrees_are_known_by_a_system_a_unit_or_a_name() -> None:
    assert_is_the_plane(in_degrees().rio.write_crs("EPSG:4326"))
    assert_is_the_plane(in_degrees().assign_attrs(crs=4326))
    assert_is_the_plane(with_units(in_degrees(), "degrees_north", "degrees_east"))
    assert_is_the_plane(in_degrees().rename(y="lat", x="Longitude").T)
    cf = {"grid_mapping_name": "latitude_longitude"}
    assert_is_the_plane(in_degrees().assign_coords(crs=((), 0, cf)))


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:3857+5703", "+proj=merc +R=6378137"])
def test_web_mercator_has_its_true_size(crs: str) -> None:
    assert_is_the_plane(in_web_mercator().rio.write_crs(crs) + 1)


@pytest.mark.parametrize(
    ("crs", "y"), [("EPSG:3395", 8e6), ("EPSG:4087", 6e6), ("EPSG:6933", 6e6), ("EPSG:3413", -45e5)]
)
def test_a_projection_that_stretches_the_ground_gives_true_slopes(crs: str, y: float) -> None:
    dem = on_ellipsoid(crs, y - 5.0 * STEPS, 5.0 * STEPS).rio.write_crs(crs)
    wanted = terrain.slope(in_metres(), units="percent")
    assert_allclose(terrain.slope(dem, units="percent"), wanted, rtol=1e-3)


def test_a_projection_that_shears_is_refused_and_one_that_varies_gets_a_warning() -> None:
    sheared = bare(plane(STEPS, STEPS), 6e6 - STEPS, 6e6 + STEPS).rio.write_crs("ESRI:54008")
    with pytest.raises(ValueError, match="shears the ground"):
        terrain.slope(sheared)
    terrain.slope(sheared, cell_size=1)
    wide = bare(plane(STEPS, STEPS), 3e6 - 3e5 * STEPS, 3e5 * STEPS).rio.write_crs("EPSG:3395")
    with pytest.warns(UserWarning, match="under this projection"):
        terrain.slope(wide)


def test_heights_are_in_their_own_unit_or_the_vertical_or_the_horizontal_one() -> None:
    metres = in_metres()
    metres = metres.assign_coords(y=metres.y / US_FOOT, x=metres.x / US_FOOT)
    feet = metres / US_FOOT
    assert_is_the_plane(feet.rio.write_crs("EPSG:2249"))
    assert_is_the_plane(feet.rio.write_crs("EPSG:2249").rio.write_coordinate_system())
    assert_is_the_plane(feet.rio.write_crs("EPSG:2249"), cell_size=(2, 3))
    assert_is_the_plane(with_units(feet, "US survey foot", "us-ft"))
    assert_is_the_plane(metres.rio.write_crs("EPSG:2249+5703"))
    assert_is_the_plane(metres.rio.write_crs("EPSG:2249").assign_attrs(units="m"))
    assert_is_the_plane((in_metres() * 50).assign_attrs(units="cm"), z_factor=2)
    assert_is_the_plane((in_metres() / 1.8288).assign_attrs(units="fathom"), z_factor=1.8288)


def test_heights_that_a_formula_may_have_converted_need_their_factor() -> None:
    feet = (in_metres() / US_FOOT).rio.write_crs("EPSG:32633+6360").assign_attrs(units="us-ft")
    metres = evaluate("a * foot", a=feet, foot=US_FOOT)
    with pytest.raises(ValueError, match="unknown after a formula"):
        terrain.slope(metres)
    assert_is_the_plane(metres, z_factor=1)


def test_a_false_northing_has_the_unit_of_the_coordinates() -> None:
    dem = on_ellipsoid("EPSG:3395", 8e6 - 5.0 * STEPS, 5.0 * STEPS)
    cf = pyproj.CRS("EPSG:3395").to_cf() | {"false_northing": 3000}
    del cf["crs_wkt"]
    moved = dem.assign_coords(y=dem.y / 1e3 + 3000, x=dem.x / 1e3, crs=((), 0, cf))
    assert_allclose(terrain.slope(with_units(moved, "km", "km")), PLANE_SLOPE, rtol=1e-3)


def test_coordinates_in_kilometres_count_before_their_system() -> None:
    dem = in_metres().rio.write_crs("EPSG:32633")
    assert_is_the_plane(with_units(dem.assign_coords(y=dem.y / 1e3, x=dem.x / 1e3), "km", "km"))


def test_cell_size_replaces_the_size_but_not_the_direction() -> None:
    uneven = in_metres().assign_coords(y=-(np.arange(21.0) ** 2))
    assert_is_the_plane(uneven[::-1, ::-1].T, cell_size=(2, 3))
    assert_is_the_plane(xarray.DataArray(in_metres().data), cell_size=(2, 3))
    assert_is_the_plane(in_metres().assign_coords(x=STEPS % 360 - 180), cell_size=(2, 3))


def test_cell_size_keeps_the_direction_of_rounded_coordinates() -> None:
    metres = 0.125 * STEPS
    dem = bare(plane(metres, metres), *[(5e6 + metres).astype("f4")] * 2)
    with pytest.raises(ValueError, match="y is in float32, which is too coarse"):
        terrain.slope(dem)
    assert_is_the_plane(dem, cell_size=0.125)
    assert_is_the_plane(dem[::-1, ::-1], cell_size=0.125)


@pytest.mark.parametrize("transform", ["4e5 3 0 5e6 0 2", np.array([4e5, 3, 0, 5e6, 0, 2])])
def test_without_coordinates_the_transform_tells_the_direction(transform: Any) -> None:
    dem = in_metres()[::-1].assign_coords(spatial_ref=((), 0, {"GeoTransform": transform}))
    assert_is_the_plane(dem.drop_vars(["y", "x"]), cell_size=(2, 3))
    assert_is_the_plane(dem[::-1])


def test_a_file_without_georeferencing_has_north_at_the_top(tmp_path: Path) -> None:
    with pytest.warns(UserWarning, match="no geotransform"):
        with rasterio.open(tmp_path / "dem.tif", "w", "GTiff", 21, 21, 1, dtype="float64") as file:
            file.write(plane(-STEPS, STEPS), 1)
        opened = rioxarray.open_rasterio(tmp_path / "dem.tif")
    with opened as dem:
        assert_is_the_plane(dem[:, 3:].T, cell_size=1)
        with pytest.warns(UserWarning, match="no georeferencing"):
            assert_is_the_plane(dem)
        # Coordinates that are given afterwards count, though the transform stays.
        assert_is_the_plane(dem[:, ::-1].assign_coords(y=5e6 + STEPS, x=4e5 + STEPS))


def test_the_ground_may_be_any_two_dimensions() -> None:
    dem = in_metres().expand_dims(time=2, axis=1).rename(y="a", x="b")
    dem.a.attrs["axis"], dem.b.attrs["standard_name"] = "Y", "projection_x_coordinate"
    assert_is_the_plane(dem.T)


def test_coordinates_may_be_rounded_to_float32() -> None:
    y, x = 5e6 - 0.3 * np.arange(2001), 4e5 + np.arange(3)
    dem = bare(plane(y - y[0], x - x[0]), y.astype("f4"), x.astype("f4"))
    assert_is_the_plane(dem)


def rotated() -> Any:
    transform = rasterio.Affine(2.4, 1.2, 4e5, 1.8, -1.6, 5e6)
    return in_metres().drop_vars(["y", "x"]).rio.write_transform(transform)


@pytest.mark.parametrize(
    ("dem", "cause"),
    [
        (in_degrees(), "could be degrees or metres"),
        (in_metres().rio.write_crs("EPSG:4326"), "no latitude"),
        (in_metres().isel(x=[0, 1, 3]), "x is not evenly spaced"),
        (in_metres().isel(y=[0]), "y needs two or more"),
        (in_metres().drop_vars("x"), "x has no coordinates"),
        (in_metres().rename(y="row", x="column"), "which of .* runs north"),
        (rotated(), "rotated"),
        (with_units(in_metres(), "rad", "rad"), "'rad', is no length or degree"),
        (with_units(in_metres(), "m", "ft"), "different units"),
        (with_units(in_degrees().rio.write_crs(32633), "degrees", "degrees"), "does not fit"),
        (in_web_mercator().assign_attrs(grid_mapping="lost"), "lacks its grid mapping 'lost'"),
        (in_metres().assign_attrs(crs="the moon"), "cannot be read"),
        (in_metres().assign_attrs(units="fathom"), "'fathom'.*z_factor"),
    ],
)
def test_a_doubtful_ground_is_refused_where_it_matters(dem: Any, cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        terrain.slope(dem)
    assert_array_equal(terrain.roughness(dem), terrain.roughness(dem.data))


def test_doubtful_labels_are_refused() -> None:
    with pytest.raises(ValueError, match="one must be y and one x"):
        terrain.roughness(in_metres().rename(x="time"))
    with pytest.raises(ValueError, match="several nodata"):
        terrain.roughness(in_metres().assign_attrs(_FillValue=-1, nodata=0))
    with pytest.raises(ValueError, match="nodata, 'none', is no number"):
        terrain.roughness(in_metres().assign_attrs(nodata="none"))
    with pytest.raises(ValueError, match="different scales"):
        terrain.roughness(in_metres().expand_dims(band=2).assign_attrs(scales=(1, 0.1)))
    with pytest.raises(ValueError, match="'scale'"):
        PRODUCTS["mstp"].of(in_metres().expand_dims("scale"))


@pytest.mark.parametrize(
    ("dem", "cause"),
    [
        (xarray.DataArray(np.ones((3, 3))), "counts as 1 m"),
        (bare(np.ones((3, 3)), [2, 1, 0], [0, 1, 2]), "could be degrees, but count as metres"),
        (bare(np.ones((3, 3)), [62, 61, 60], [0, 1, 2]).rio.write_crs(4326), "varies by 6.3%"),
    ],
)
def test_an_assumption_is_warned_of(dem: Any, cause: str) -> None:
    with pytest.warns(UserWarning, match=cause):
        terrain.slope(dem)


def test_a_system_is_not_guessed_without_pyproj(monkeypatch: pytest.MonkeyPatch) -> None:
    dem = in_web_mercator().rio.write_crs("EPSG:3857")
    _systems.read_system.cache_clear()
    monkeypatch.setitem(sys.modules, "pyproj", None)
    with pytest.raises(ImportError, match="needs pyproj"):
        terrain.slope(dem)
    assert_is_the_plane(in_metres())


@pytest.mark.parametrize("decoding", [{}, {"masked": True}, {"mask_and_scale": True}])
def test_a_packed_file_goes_through_rioxarray(tmp_path: Path, decoding: dict[str, bool]) -> None:
    packed = on_map(np.nan_to_num(hills() * 256, nan=-32768).astype("i2"), (2, 2))
    packed.attrs = {"_FillValue": -32768, "scale_factor": 1 / 256, "add_offset": 100, "units": "m"}
    packed.rio.write_crs("EPSG:32633").rio.to_raster(tmp_path / "dem.tif")
    with rioxarray.open_rasterio(tmp_path / "dem.tif", **decoding) as dem:
        results = terrain.compute(dem, {name: name for name in ("slope", "tri", "fill_holes")})
    for name, result in results.items():
        result.rio.to_raster(tmp_path / "out.tif")
        with rioxarray.open_rasterio(tmp_path / "out.tif", mask_and_scale=True) as back:
            assert (back.rio.crs, back.rio.transform()) == (dem.rio.crs, dem.rio.transform())
            assert back.attrs.get("units") == (None if name == "slope" else "m")
            expected = getattr(terrain, name)(hills() + 100, cell_size=2)
            # Filled cells are packed again.
            assert_allclose(
                back[0], expected, rtol=0, atol=1 / 256 if name == "fill_holes" else 1e-4
            )


def test_a_result_has_the_coordinates_and_stays_lazy() -> None:
    dem = on_map(da.from_array(hills(), 40)).assign_attrs(long_name="height", nodata=-1)
    result = PRODUCTS["mstp"].of(dem)
    assert (result.name, result.dims) == ("mstp", ("scale", "y", "x"))
    assert result.chunks == ((3,), *dem.chunks)
    assert result.scale.values.tolist() == ["broad", "meso", "local"]
    assert result.x.equals(dem.x)
    assert list(result.attrs) == ["_FillValue"]
    PRODUCTS["mstp"].assert_close(
        result.compute(scheduler="sync").data, PRODUCTS["mstp"].of(hills())
    )


def test_nodata_replaces_that_of_the_attributes() -> None:
    dem = on_map(np.arange(9, dtype="i2").reshape(3, 3)).assign_attrs(_FillValue=4)
    assert np.flatnonzero(np.isnan(terrain.roughness(dem))).tolist() == [4]
    assert np.flatnonzero(np.isnan(terrain.roughness(dem, nodata=0))).tolist() == [0]
    assert terrain.fill_holes(dem, nodata=0).attrs == {"_FillValue": 0}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("dtype", "attrs", "encoding", "holes"),
    [
        ("i2", {"nodata": "4", "units": None}, {}, [4]),
        ("f4", {"_FillValue": -sys.float_info.max}, {}, []),
        ("i2", {}, {"_FillValue": 4}, [4]),
        ("f4", {}, {"_FillValue": 4, "scale_factor": 1.0}, [4]),
        ("f4", {}, {"_FillValue": 4, "scale_factor": 0.5}, []),
        ("u1", {}, {"_FillValue": -9999}, []),
        ("i2", {"_FillValue": 2}, {"_FillValue": 4}, [2]),
    ],
)
def test_nodata_as_people_label_it(dtype: str, attrs: Any, encoding: Any, holes: list[int]) -> None:
    dem = on_map(np.arange(9, dtype=dtype).reshape(3, 3)).assign_attrs(attrs)
    dem.encoding = encoding
    assert np.flatnonzero(np.isnan(terrain.slope(dem))).tolist() == holes


@pytest.mark.parametrize(("dtype", "hole"), [("f4", np.nan), ("i2", -9)])
def test_a_fill_keeps_its_kind_of_hole_but_no_statistics(dtype: str, hole: float) -> None:
    dem = on_map(np.array([[-9, 1, 1], [1, -9, 1], [1, 1, 1]], dtype))
    dem.attrs = {"STATISTICS_VALID_PERCENT": 77.8, "actual_range": (1, 1), "long_name": "height"}
    dem.encoding = {"_FillValue": -9}
    filled = terrain.fill_holes(dem)
    assert_array_equal(filled, [[hole, 1, 1], [1, 1, 1], [1, 1, 1]])
    assert (filled.attrs["long_name"], *filled.attrs.keys() & dem.attrs) == ("height", "long_name")
    assert (filled.attrs | filled.encoding)["_FillValue"] == -9
    assert_array_equal(filled.rio.nodata, hole)
