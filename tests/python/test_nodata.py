"""Every filter treats a nodata as it does NaN."""

from typing import Any

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import BINARY, DIFFERENCES, NAMES, Call, calls, heights

import clplace
from clplace import ndimage

NODATA = -9999


@pytest.mark.parametrize("name", NAMES + DIFFERENCES + BINARY)
@settings(max_examples=settings().max_examples // 10)
@given(data=st.data())
def test_nodata_is_like_nan(name: str, data: st.DataObject) -> None:
    plain = Call(name, heights((9, 20)), {} if name in BINARY else {"size": 3})
    call = data.draw(calls(name)) if name in NAMES else plain
    holed = call.source.astype(np.float32)
    holed.flat[::11] = np.nan
    policy = data.draw(st.sampled_from(["propagate", "omit", "fill"]))
    expected = call.on(ndimage, holed, nan_policy=policy, nodata=np.nan)
    result = call.on(ndimage, np.nan_to_num(holed, nan=NODATA), nan_policy=policy, nodata=NODATA)
    assert_allclose(result, np.nan_to_num(expected, nan=NODATA), rtol=0, atol=1e-3, strict=True)


@pytest.mark.parametrize("convert", [np.asarray, clplace.to_device, lambda x: da.from_array(x, 2)])
def test_integers_keep_their_nodata(convert: Any) -> None:
    source = convert(np.array([2, 4, NODATA, 6, 8], np.int16))
    result = ndimage.maximum_filter(source, 3, nan_policy="omit", nodata=NODATA)
    assert_array_equal(np.asarray(result), np.array([4, 4, NODATA, 8, 8], np.int16), strict=True)


def test_a_valid_result_avoids_the_nodata_unless_a_mask_tells_them_apart() -> None:
    source = np.array([5, 5, 5, 0], np.uint8)
    assert ndimage.morphological_gradient(source, 3, nodata=0).tolist() == [1, 1, 0, 0]
    masked = ndimage.morphological_gradient(np.ma.MaskedArray(source), 3, nodata=0)
    assert masked.tolist() == [0, 0, None, None]


def test_a_boolean_cannot_hold_a_nodata() -> None:
    with pytest.raises(ValueError, match="missing"):
        ndimage.maximum_filter(np.array([0, 9], np.uint8), 3, output=bool, nodata=9)
