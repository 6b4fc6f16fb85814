"""The filters on DataArrays, and the accessor. test_terrain_labels.py has the rules for terrain."""

import inspect
from typing import Any

import numpy as np
import pytest
import xarray
from grounds import hills, on_map
from numpy.testing import assert_allclose, assert_array_equal
from support import ON_DEVICE, Array, heights

import clplace.xarray
from clplace import ndimage, terrain

NODATA = -9999
REQUIRED = {"sigma": 1, "size": 3, "rank": 1, "percentile": 30, "weights": np.ones((3, 3))}


def holed(dtype: str = "int16", **attrs: Any) -> Any:
    cells = heights((12, 10), dtype)
    cells[4:6, 3] = NODATA
    return on_map(cells, (2, 4)).assign_attrs(attrs).rename("dem")


def as_nan(dem: Any) -> Array:
    return np.where(dem.values == NODATA, np.nan, dem.values).astype("f4")


@pytest.mark.parametrize("name", ON_DEVICE)
def test_every_filter_gives_a_data_array(name: str) -> None:
    function, dem = getattr(ndimage, name), holed(_FillValue=NODATA, crs="EPSG:25833")
    options = {k: v for k, v in REQUIRED.items() if k in inspect.signature(function).parameters}
    if name in ("correlate1d", "convolve1d"):
        options["weights"] = [1, 2, 1]
    expected = function(dem.values, nodata=NODATA, **options)
    lazy = getattr(dem.chunk(y=7).clplace, name)(**options)
    assert lazy.chunks == ((7, 5), (10,))
    for result in (function(input=dem, **options), lazy):
        xarray.testing.assert_identical(result, dem.copy(data=expected))


def test_the_accessor_has_all_that_runs_on_a_device() -> None:
    assert isinstance(holed().clplace, clplace.xarray.Accessor)
    methods = {name for name in dir(holed().clplace) if not name.startswith("_")}
    assert methods == {*ON_DEVICE, *terrain.__all__}
    assert holed().clplace.slope.__doc__ == terrain.slope.__doc__
    assert "dims" in inspect.signature(holed().clplace.sobel).parameters


def test_the_accessor_runs_terrain_with_the_cell_size() -> None:
    dem = on_map(hills(), (2, 4))
    assert_array_equal(dem.clplace.slope(), terrain.slope(hills(), cell_size=(2, 4)))
    xarray.testing.assert_identical(dem.clplace.compute({"t": "tri"})["t"], terrain.tri(dem))
    with pytest.warns(UserWarning, match="georeferencing") as caught:
        xarray.DataArray(hills()).clplace.slope()
    assert caught[0].filename == __file__


def test_dims_name_the_axes_in_their_order() -> None:
    stack = xarray.DataArray(heights((9, 2, 8)), dims=("x", "band", "y"))
    smooth = stack.clplace.gaussian_filter((1, 2), dims=("y", "x"))
    assert_array_equal(smooth, ndimage.gaussian_filter(stack.values, (1, 2), axes=(2, 0)))
    assert_array_equal(stack.clplace.sobel(dims="x"), ndimage.sobel(stack.values, 0))
    with pytest.raises(TypeError, match="not both"):
        stack.clplace.sobel(0, dims="x")
    with pytest.raises(ValueError, match="one dimension"):
        stack.clplace.sobel(dims=("y", "x"))
    with pytest.raises(ValueError, match="time"):
        stack.clplace.laplace(dims="time")


def test_a_gradient_keeps_to_its_dims() -> None:
    dem = holed("float32")
    stack = xarray.concat([dem, 100 * dem], "band")
    result = stack.clplace.gaussian_gradient_magnitude(("4m", "4m"), dims=("x", "y"), radius=(2, 5))
    expected = ndimage.gaussian_gradient_magnitude(dem, (2, 1), radius=(5, 2))
    assert_allclose(result[0], expected, rtol=1e-4)
    result = stack.clplace.gaussian_laplace(2, dims=("x", "y"), radius=(2, 5))
    assert_allclose(result[0], ndimage.gaussian_laplace(dem, 2, radius=(5, 2)), atol=0.01)


def test_lengths_in_metres() -> None:
    dem = holed("float32")
    for result, expected in (
        (dem.clplace.gaussian_filter("3m"), ndimage.gaussian_filter(dem, (1.5, 0.75))),
        (dem.T.clplace.maximum_filter("12m"), ndimage.maximum_filter(dem.T, (3, 7))),
        (dem.clplace.maximum_filter(("11m", 2)), ndimage.maximum_filter(dem, (5, 2))),
        (dem.clplace.maximum_filter1d("12m", dims="y"), ndimage.maximum_filter1d(dem, 7, 0)),
    ):
        assert_array_equal(result, expected)
    for unknown in (dem.expand_dims("band"), xarray.DataArray(dem.values), dem[0]):
        with pytest.raises(ValueError, match=r"no size in metres|one must be y"):
            unknown.clplace.gaussian_filter("3m")
    with pytest.raises(ValueError, match="10m"):
        dem.clplace.gaussian_filter("3km")


def test_a_result_names_its_own_nodata() -> None:
    dem = holed(nodatavals=(NODATA,), units="ft", STATISTICS_MEAN=3, valid_range=(0, 9))
    result = ndimage.uniform_filter(dem, output="f4", nan_policy="omit")
    assert result.attrs == {"units": "ft", "_FillValue": NODATA}
    assert result.attrs["_FillValue"].dtype == np.float32
    assert_array_equal(result == NODATA, dem == NODATA)
    assert ndimage.minimum_filter(dem, 3, nodata=7).attrs["_FillValue"] == 7
    assert ndimage.maximum_filter(dem, 3, nodata=np.nan).min() > NODATA


def test_the_holes_of_a_decoded_array_stay_nan() -> None:
    dem = holed("float32")
    dem[0, 0], dem.encoding = np.nan, {"_FillValue": NODATA, "dtype": "int16"}
    result = ndimage.maximum_filter(dem, 3, nan_policy="omit")
    assert_array_equal(result, ndimage.maximum_filter(as_nan(dem), 3, nan_policy="omit"))
    assert np.isnan(result.attrs["_FillValue"])
    assert not result.encoding
    assert_array_equal(
        np.isnan(ndimage.binary_erosion(result, nan_policy="omit")), np.isnan(result)
    )


@pytest.mark.parametrize("is_lazy", [False, True])
def test_packed_cells_are_filtered_as_their_values(is_lazy: bool) -> None:
    dem = holed(_FillValue=NODATA, scale_factor=-0.5, add_offset=100)
    result = ndimage.maximum_filter(dem.chunk(5) if is_lazy else dem, 3, nan_policy="omit")
    expected = ndimage.maximum_filter(100 - as_nan(dem) / 2, 3, nan_policy="omit")
    assert_allclose(result.values, expected, strict=True)
    assert list(result.attrs) == ["_FillValue"]


def test_fine_steps_survive_a_large_offset() -> None:
    pressure = holed(_FillValue=NODATA, scale_factor=0.001, add_offset=1e5)[0, 0]
    assert ndimage.maximum_filter(pressure, 1).item() == 1e5 + 0.001 * pressure.item()


def test_cells_of_the_wrong_sign_are_refused() -> None:
    with pytest.raises(ValueError, match="decode_cf"):
        ndimage.maximum_filter(holed(_Unsigned="true"), 3)


def test_a_masks_holes_allow_no_change() -> None:
    mask = holed(_FillValue=NODATA)
    result = ndimage.binary_dilation(xarray.zeros_like(mask, bool), None, 0, mask, border_value=1)
    assert not result[4:6, 3].any()
    assert result[0].any()


@pytest.mark.parametrize("dtype", [bool, "uint8"])
def test_a_comparison_outlives_its_inputs_attributes(dtype: Any) -> None:
    high = (holed() > 50).astype(dtype).assign_attrs(_FillValue=NODATA, units="m")
    result = high.clplace.binary_dilation()
    assert_array_equal(result.values, ndimage.binary_dilation(high.values), strict=True)
    assert not result.attrs


def test_a_mask_and_an_output_are_matched_by_their_labels() -> None:
    dem = holed()[:10]
    mask, output = dem > 0, xarray.zeros_like(dem.T, bool)
    result = ndimage.binary_dilation(dem > 50, mask=mask.T, output=output)
    assert_array_equal(result, ndimage.binary_dilation(dem.values > 50, mask=mask.values))
    assert_array_equal(output.T, result)
    with pytest.raises(ValueError, match="align"):
        ndimage.binary_dilation(dem > 50, mask=mask[::-1])


def test_scipys_results_are_labelled_where_they_lie_on_the_grid() -> None:
    high = holed() > 50
    labels, count = ndimage.label(high)
    assert (labels.dims, labels.max()) == (high.dims, count)
    assert ndimage.distance_transform_edt(high).coords.equals(high.coords)
    assert type(ndimage.shift(high, 1, order=0)) is np.ndarray
