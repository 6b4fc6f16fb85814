"""clplace.ndimage has every name of scipy's module, and docs/python.md says where each runs."""

import fnmatch
import inspect
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
import xarray
from numpy.testing import assert_array_equal
from support import ON_DEVICE, RunScript

import clplace
from clplace import ndimage

CELLS = np.eye(4, dtype=np.float32)


def listed(place: str) -> set[str]:
    """The functions that the table says run in clplace, or in scipy."""
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    names: set[str] = set()
    for row in re.findall(rf"^\|[^|]+\| {place} \|(.*)\|$", page, re.MULTILINE):
        patterns = [pattern for pattern in re.findall(r"`(.+?)`", row) if pattern != "1d"]
        for pattern in patterns + [f"{name}1d" for name in patterns if "`1d` forms" in row]:
            found = fnmatch.filter(ndimage.__all__, pattern)
            assert found, pattern
            names.update(found)
    return names


def test_the_table_is_true() -> None:
    assert listed("clplace") == set(ON_DEVICE)
    assert listed("scipy") == set(ndimage.__all__) - set(ON_DEVICE)


def test_the_names_are_scipys() -> None:
    newer = set() if hasattr(scipy.ndimage, "vectorized_filter") else {"vectorized_filter"}
    assert set(ndimage.__all__) == {"std_filter", *scipy.ndimage.__all__, *newer}
    assert dir(ndimage) == ndimage.__all__
    assert not hasattr(ndimage, "blur")


def test_type_checkers_see_every_name() -> None:
    imports = re.findall(r"import (\([^)]*\)|.*)", inspect.getsource(ndimage))
    assert set(ndimage.__all__) <= set(re.findall(r"\w+", " ".join(imports)))


def test_a_forwarded_function_looks_and_works_like_scipys() -> None:
    assert_array_equal(ndimage.zoom(CELLS, 2, order=1), scipy.ndimage.zoom(CELLS, 2, order=1))
    assert ndimage.label.__doc__ == scipy.ndimage.label.__doc__
    assert inspect.signature(ndimage.label) == inspect.signature(scipy.ndimage.label)
    assert pickle.loads(pickle.dumps(ndimage.label)) is ndimage.label


@pytest.mark.parametrize(
    "convert", [clplace.to_device, da.from_array, lambda x: xarray.DataArray(da.from_array(x))]
)
def test_scipy_gets_only_host_arrays(convert: Any) -> None:
    elsewhere = convert(CELLS)
    calls: list[Callable[[], object]] = [
        lambda: ndimage.label(elsewhere),
        lambda: ndimage.mean(CELLS, labels=elsewhere),
        lambda: ndimage.map_coordinates(CELLS, [CELLS, elsewhere]),
    ]
    for call in calls:
        with pytest.raises(TypeError, match=r"only host arrays; use numpy\.asarray"):
            call()


def test_scipy_is_imported_late_and_may_be_absent(run_script: RunScript) -> None:
    assert run_script("""
        ndimage.binary_erosion(flat), dir(ndimage)
        print("scipy" in sys.modules)
        sys.modules["scipy"] = None
        from clplace.ndimage import *
        try:
            label(flat)
        except ImportError as error:
            print(error)
    """) == ["False", "clplace.ndimage.label runs in scipy, which is not installed or lacks it"]
