"""Uneven chunks and tiles, some narrower than the halo, give what the whole raster gives."""

import itertools
import os
import pickle
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import pytest
import rasterio
from grounds import PRODUCTS, REQUESTS, SAMPLING, hills
from numpy.testing import assert_array_equal
from support import Array

from clplace import terrain

# The cuts pass through the large hole.
CHUNKS = ((22, 3, 36), (33, 1, 2, 47))
CELL_SIZE = (1, 0.75)


def assert_is_whole(name: str, result: Array) -> None:
    whole = PRODUCTS[name].of(hills(), cell_size=CELL_SIZE)
    (assert_array_equal if name in SAMPLING else PRODUCTS[name].assert_close)(result, whole)


@pytest.mark.parametrize("name", PRODUCTS)
def test_a_dask_array_equals_the_whole(name: str) -> None:
    lazy = PRODUCTS[name].of(da.from_array(hills(), CHUNKS), cell_size=CELL_SIZE)
    assert lazy.chunks[-2:] == CHUNKS
    assert_is_whole(name, lazy.compute(scheduler="sync"))


def test_products_of_one_pass_get_the_widest_halo() -> None:
    lazy = terrain.compute(da.from_array(hills(), CHUNKS), REQUESTS, cell_size=CELL_SIZE)
    lazy = pickle.loads(pickle.dumps(lazy))  # So it travels to a cluster.
    for name, result in da.compute(lazy, scheduler="sync")[0].items():
        assert_is_whole(name, result)


def tiles() -> Iterator[tuple[str, tuple[slice, slice]]]:
    edges = [itertools.pairwise([0, *itertools.accumulate(chunks)]) for chunks in CHUNKS]
    for rows, columns in itertools.product(*edges):
        yield f"{rows[0]}_{columns[0]}.tif", (slice(*rows), slice(*columns))


def write_tile(path: Path, place: tuple[slice, slice]) -> None:
    cells, (dy, dx) = hills()[place], CELL_SIZE
    transform = rasterio.Affine(dx, 0, 4e5 + dx * place[1].start, 0, -dy, 5e6 - dy * place[0].start)
    profile = {"crs": "EPSG:32633", "transform": transform, "dtype": "float32", "nodata": np.nan}
    with rasterio.open(path, "w", "GTiff", *cells.shape[::-1], 1, **profile) as file:
        file.write(cells, 1)


def branch(name: str) -> list[str]:
    words = [PRODUCTS[name].function.replace("_", "-"), "--name", name]
    for option, value in PRODUCTS[name].options.items():
        text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
        words += [f"--{option}"] if value is True else [f"--{option}", text]
    return words


@pytest.fixture(scope="module")
def survey(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The outputs, with a subfolder for each product."""
    folder = tmp_path_factory.mktemp("survey")
    for file, place in tiles():
        write_tile(folder / file, place)
    # A step has at most 15 branches.
    for names in SAMPLING, [name for name in PRODUCTS if name not in SAMPLING]:
        branches = [word for name in names for word in ("+", *branch(name))][1:]
        command = [os.environ["CLPLACE_TEST_PROGRAM"], "filter", *branches, "--output-dir", "out"]
        subprocess.run([*command, *dict(tiles())], cwd=folder, check=True)
    return folder / "out"


@pytest.mark.parametrize("name", PRODUCTS)
def test_a_survey_equals_the_whole(survey: Path, name: str) -> None:
    joined: Any = np.zeros((3 if name == "mstp" else 1, *hills().shape), np.float32)
    for file, place in tiles():
        with rasterio.open(survey / name / file) as tile:
            joined[(..., *place)] = tile.read()
    assert_is_whole(name, joined.squeeze())
