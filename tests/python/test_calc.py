"""The operation `calc` computes with what cells measure, and keeps missing cells missing."""

import itertools
from typing import Any

import numpy as np
import pytest
from formulas import (
    BINARY,
    EXACT_UNARY,
    ROUNDED_UNARY,
    TYPES,
    ULPS,
    assert_close,
    by_numpy,
    crossed,
    edges,
    refused,
)
from numpy.testing import assert_array_equal
from support import Array

from clplace import _runtime
from clplace._graph import Graph, Job
from clplace._handle import wrap

NAN = np.nan
FILLERS = ("isnan", "isinf", "isfinite", "fmin", "fmax")
LOGIC = ("logical_and", "logical_or")
ON_BITS = ("invert", "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift")


def calc(text: str, arrays: dict[str, Any], dtype: str = "float64", **scaling: Any) -> Any:
    """Gives a masked array if an input is one."""
    shape = next(iter(arrays.values())).shape
    graph = Graph(len(shape))
    nodes, inputs = {}, []
    for name, array in arrays.items():
        masks = [array.mask.view(np.uint8)] if np.ma.isMaskedArray(array) else []
        nodes[name] = graph.input(array.dtype, bool(masks), **scaling)
        inputs += [wrap(np.asarray(part)) for part in (array, *masks)]
    has_mask = len(inputs) > len(arrays)
    graph.output(graph.add("calc", expr=text, **nodes), has_mask)
    result, mask = np.empty(shape, dtype), np.empty(shape, np.uint8)
    outputs = [wrap(result), wrap(mask)][: 1 + has_mask]
    Job(graph, inputs, outputs).run(_runtime.current().start(), inputs, outputs)
    return np.ma.MaskedArray(result, mask) if has_mask else result


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_function_gives_numpys_result_or_a_missing_one(dtype: str) -> None:
    for name in sorted({*EXACT_UNARY, *ROUNDED_UNARY, *BINARY} - {*ON_BITS, *LOGIC}):
        arrays = crossed(*[dtype] * (1 + (name in BINARY)))
        text = f"{name}({', '.join(arrays)})"
        expected = by_numpy(text, arrays).astype(dtype)
        if name not in FILLERS:
            expected[np.isnan([*arrays.values()]).any(axis=0)] = NAN
        assert_close(calc(text, arrays, dtype), expected, ULPS.get(name, 0), False, text)


@pytest.mark.parametrize("hole", ["a", "nan"])
@pytest.mark.parametrize(
    "text",
    [
        *("{} ** 0", "1 ** {}", "hypot(inf, {})", "copysign(1, {})", "{} * 0", "{} // 0"),
        *("{} > 0", "{} != 0", "not {}", "bool({})", "~({} < 1)", "({} > 0) ^ True"),
        *("where({}, 1, 1)", "where({} > 0, 1, 2)", "clip({}, 0, 1)", "clip(5, {}, 1)"),
        *("({} > 0) * False", "maximum({} > 0, True)", "{} and 1", "{} or 0"),
    ],
)
def test_no_constant_turns_a_hole_into_a_number(text: str, hole: str) -> None:
    assert np.isnan(calc(text.format(hole), {"a": np.array([NAN])})).all()


@pytest.mark.parametrize(
    ("texts", "table"),
    [
        (("a and b", "(a > 0) & (b > 0)"), [[0, 0, 0], [0, 1, NAN], [0, NAN, NAN]]),
        (("a or b", "(a > 0) | (b > 0)"), [[0, 1, NAN], [1, 1, 1], [NAN, 1, NAN]]),
        (("logical_xor(a, b)", "(a > 0) ^ (b > 0)"), [[0, 1, NAN], [1, 0, NAN], [NAN] * 3]),
        (("where(a, b, 7)",), [[7, 7, 7], [0, 2, NAN], [NAN] * 3]),
        (("where(isnan(a), b, a)",), [[0, 0, 0], [2, 2, 2], [0, 2, NAN]]),
    ],
)
def test_logic_has_three_values(texts: tuple[str, ...], table: list[list[float]]) -> None:
    a, b = np.meshgrid([0, 2, NAN], [0, 2, NAN], indexing="ij")
    for text, dtype in itertools.product(texts, ["float32", "float64"]):
        assert_array_equal(calc(text, {"a": a.astype(dtype), "b": b.astype(dtype)}, dtype), table)


def test_masked_cells_are_missing() -> None:
    arrays: dict[str, Array] = {"a": np.ma.MaskedArray([3, 4, 5], [False, True, False], "i2")}
    assert calc("a > 3", arrays, "uint8").tolist() == [0, None, 1]
    assert calc("where(isnan(a), -1, a)", arrays, "int16").tolist() == [3, -1, 5]
    assert calc("where(a > 3, a, nan)", arrays, "int16").tolist() == [None, None, 5]
    with refused("missing"):
        calc("sqrt(a - 4)", {"a": np.array([3, 4], "i2")}, "int16")


@pytest.mark.parametrize("kind", TYPES)
def test_every_number_is_a_real(kind: str) -> None:
    values = edges(kind)
    expected = by_numpy("-(a + a) / 3 - 1000", {"a": values.astype("f8")})
    assert_array_equal(calc("-(a + a) / 3 - 1000", {"a": values}), expected)


def test_truth_values_count_as_numbers() -> None:
    arrays = {"a": np.array([0, 1, 2], "u1")}
    assert calc("(a > 0) + (a > 1) - (a < 1)", arrays).tolist() == [-1, 1, 2]


def test_the_scale_and_the_offset_apply_before_the_formula() -> None:
    arrays = {"a": np.array([-32768, 0, 3, 32767], "i2")}
    heights = arrays["a"] * 0.25 + 1000
    assert_array_equal(calc("a * a", arrays, scale=0.25, offset=1000), heights**2)
    assert_array_equal(calc("a > 1000", arrays, scale=0.25, offset=1000), heights > 1000)


def test_an_integer_output_is_rounded_and_saturates() -> None:
    assert calc("a / 2", {"a": np.array([-9, 3, 5, 999], "i2")}, "uint8").tolist() == [0, 2, 2, 255]


def test_a_constant_beyond_float32_moves_the_formula_to_doubles() -> None:
    arrays = {"a": np.array([3], "f4")}
    for text in ("a * 1e60 / 1e60", "a * 1e-60 / 1e-60"):
        assert calc(text, arrays, "float32").tolist() == [3]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("int16(a)", "every number is a real"),
        ("a & 1", "needs truth values"),
        ("(a > 0) << (a > 1)", "there is no left_shift"),
        ("~a", "not defined"),
    ],
)
def test_there_are_no_integers(text: str, words: str) -> None:
    with refused(words):
        calc(text, {"a": np.array([1], "i2")})
