"""Bundles in Python. test_merge.py covers adapters."""

import gc
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from support import RunScript, heights

import clplace
from clplace import Bundle, Replicated, Sharded

TYPES = ["float32", "int64", "float16", "bool", ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn]


@pytest.mark.parametrize("dtype", TYPES)
def test_every_kind_of_entry_comes_back_bit_for_bit(dtype: Any) -> None:
    array = heights((7, 5, 3)).astype(dtype)
    passengers = {"step": 7, "labels": ["a", array], "scalar": np.array(2.5), "none": None}
    bundle = Bundle({"whole": array, "turned": array.T, "empty": array[:0], **passengers})
    bundle["shards"] = Sharded([array[:, :2], array[:, 2:]], axis=1)
    bundle["copies"] = Replicated([array, array.copy()])
    assert bundle.placement() == {"host": 5 * array.nbytes}
    assert list(bundle.verify("cpu")) == ["whole", "turned", "empty", "shards", "copies"]

    assert bundle.consolidate("cpu") == "cpu"
    assert bundle.verify("cpu") == {}
    assert bundle.verify("host")["shards"] == ("cpu",)
    assert bundle["shards"].copy().get().tobytes() == array.tobytes()

    bundle.shard("whole", ["cpu"] * 2, axis=-1)
    assert [part.shape for part in bundle["whole"].parts] == [(7, 5, 2), (7, 5, 1)]
    bundle.to_host()
    assert all(bundle[name] is value for name, value in passengers.items())
    got = dict(bundle)
    del bundle
    gc.collect()
    expected = {"turned": array.T, "empty": array[:0]}
    for name in got.keys() - passengers.keys():
        wanted = expected.get(name, array)
        assert (got[name].dtype, got[name].shape) == (wanted.dtype, wanted.shape)
        assert got[name].tobytes() == wanted.tobytes()


def test_a_true_of_any_byte_counts_once() -> None:
    mask = np.array([0, 255, 2, 1], np.uint8).view(bool)
    bundle = Bundle({"whole": mask, "shards": Sharded([mask[:2], mask[2:]])})
    bundle.consolidate("cpu")
    for array in bundle.values():
        assert np.count_nonzero(array) == array.sum() == 3
    assert mask.tobytes() == bytes([0, 255, 2, 1])


def test_arrays_that_are_in_place_are_not_copied() -> None:
    array = heights((4, 4))[::-1]
    mask = array > 0
    bundle = Bundle({"a": array, "mask": mask, "swapped": array.astype(">f4")})
    bundle.to_host()
    assert bundle["a"] is array
    assert bundle["mask"] is mask
    np.testing.assert_array_equal(bundle["swapped"], array)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_halves_convert_as_numpy_does_and_do_not_compute(dtype: Any) -> None:
    wide = heights((50, 50)) ** 3 / 16
    narrow = clplace.to_device(wide, dtype=dtype)
    assert narrow.get().tobytes() == wide.astype(dtype).tobytes()
    again = clplace.to_device(narrow.get()).astype("float32")
    np.testing.assert_array_equal(again.get(), wide.astype(dtype).astype("float32"))
    with pytest.raises(TypeError, match="only for storage"):
        narrow + narrow


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("a", Sharded([np.zeros((2, 3)), np.zeros((2, 4))]), "entry 'a': a shard is"),
        ("a", Replicated([]), "no arrays"),
        ("a", np.zeros(3, complex), "complex128"),
        ("a", np.ma.zeros(3), "masked"),
        (7, 7, "must be a string"),
        ("w", Sharded([np.zeros(2, bool), np.zeros(2, "S1")]), "differ in type"),
    ],
)
def test_a_bad_entry_is_refused_at_once(name: Any, value: Any, error: str) -> None:
    with pytest.raises((TypeError, ValueError), match=error):
        Bundle({name: value})


@pytest.mark.slow
def test_a_spread_bundle_meets_on_one_gpu_or_falls_back_whole(run_script: RunScript) -> None:
    script = """
        logging.disable()
        bundle = clplace.Bundle({"w": flat, "b": flat[0], "step": 3})
        bundle.shard("w", ["gpu:0", "gpu:1"])
        bundle.replicate("b", ["gpu:0", "gpu:1"])
        print(bundle.placement(), bundle.verify("gpu:1"))
        print(bundle.consolidate("gpu:1"), bundle.verify("gpu:1"))
        print(bundle.consolidate("gpu:0"), bundle.verify("gpu:0"), bundle["w"].get().min())
    """
    assert run_script(script, "type=gpu upload-free=6000; type=gpu") == [
        "{'gpu:0': 4800, 'gpu:1': 4800} {'w': ('gpu:0', 'gpu:1'), 'b': ('gpu:0', 'gpu:1')}",
        "gpu:1 {}",
        "cpu {'w': ('cpu',), 'b': ('cpu',)} 5.0",
    ]
