"""The operation `expression` gives the types and the results of NumPy 2."""

import itertools
import random
import re
from pathlib import Path
from typing import Any

import formulas
import numpy as np
import pytest
from formulas import (
    BINARY,
    COMPARISONS,
    EXACT_UNARY,
    INTEGERS,
    KINDS,
    OPERATORS,
    ROUNDED_UNARY,
    TYPES,
    ULPS,
    agrees,
    by_numpy,
    crossed,
    edges,
    evaluate,
    spelled,
)
from numpy.testing import assert_array_equal

ROOT = Path(__file__).parents[2]
LITERALS = ["0", "1", "-1", "3", "200", "2**31", "2**53 + 1", "2**63", "-2**63", "0.1", "-2.5"]


def test_every_function_is_tested_and_documented() -> None:
    source = (ROOT / "lib/ops/expression/functions.c").read_text()
    names = set(re.findall(r'^    \{"(\w+)", \d', source, re.MULTILINE))
    assert names == {*EXACT_UNARY, *ROUNDED_UNARY, *BINARY, *KINDS, "where", "clip"}
    pages = "".join(page.read_text() for page in ROOT.glob("docs/**/expressions.md"))
    assert names <= set(re.findall(r"`(\w+)[`(]", pages))


@pytest.mark.parametrize("name", [*EXACT_UNARY, *ROUNDED_UNARY])
def test_a_function_of_each_type(name: str) -> None:
    formulas.check_unary(name, KINDS)


@pytest.mark.parametrize("name", BINARY)
def test_a_function_of_each_pair_of_types(name: str) -> None:
    formulas.check_binary(name, KINDS)


@pytest.mark.parametrize("sign", [*OPERATORS, *COMPARISONS])
def test_an_operator_on_each_pair_of_types(sign: str) -> None:
    for pair in itertools.product(KINDS, repeat=2):
        agrees(f"{{a}} {sign} {{b}}", crossed(*pair), ULPS["floor_divide"] * (sign == "//"))


@pytest.mark.parametrize("sign", ["-", "+", "~"])
def test_a_prefix_on_each_type(sign: str) -> None:
    for kind in KINDS:
        agrees(sign + "{a}", crossed(kind))


@pytest.mark.parametrize("name", ["where", "clip"])
def test_a_function_of_three_types(name: str) -> None:
    chance = random.Random(1)
    triples = chance.sample(list(itertools.product(KINDS, repeat=3)), 150)
    for kinds in [*triples, ("int16", "uint16", "float32"), ("bool",) * 3]:
        assert agrees(name + "({a}, {b}, {c})", crossed(*kinds), signs=name == "where")


@pytest.mark.parametrize("sign", [*OPERATORS, *COMPARISONS])
def test_a_literal_takes_the_type_that_it_meets(sign: str) -> None:
    ulps = ULPS["floor_divide"] * (sign == "//")
    for kind, literal in itertools.product(KINDS, LITERALS):
        if kind == "bool" and literal == "2**63" and sign in COMPARISONS:
            literal = "2**62"  # NumPy refuses to compare a boolean with more than int64 holds.
        agrees(f"{{a}} {sign} ({literal})", crossed(kind), ulps)
        agrees(f"({literal}) {sign} {{a}}", crossed(kind), ulps)


@pytest.mark.parametrize(
    "text",
    [
        *("{a} & 1 << 4", "{a} | 1 << 63", "{a} & ~1", "{a} ^ (6 | 9) & 12 ^ 1", "{a} + (-9 >> 1)"),
        *("{a} + -7 // 2 * -1", "{a} + -7 % 4", "{a} + 7.5 % -2", "{a} * (1 // 0.1)", "{a} * +2"),
        *("{a} * 2 ** -1", "{a} + (-1) ** 1000", "{a} + (2**64 - 2**63 - 1)", "{a} * -0.0"),
        *("{a} + add(1, 2)", "{a} * sqrt(2)", "{a} * pi", "{a} + np.e", "{a} - inf", "{a} + nan"),
        *("{a} + True", "{a} & (1 < 2)", "{a} * float32(0.1)", "{a} + int8(2.7)", "uint8(300)"),
        *("clip({a}, 1, 5)", "clip({a}, -1000, 2**40)", "clip({a}, 0.5, 3)", "minimum({a}, 3)"),
        *("where({a}, 1, 2)", "where({a}, 1, 0.5)", "where({a} > 1, {a}, 0)", "power({a}, 2)"),
        *("{a} ** 0.5", "{a} ** 2.0", "copysign({a}, -1)", "copysign(0.5, {a})", "1.5", "2**63"),
    ],
)
def test_literals_and_constants(text: str) -> None:
    for kind in KINDS:
        agrees(text, crossed(kind), signs=not text.startswith(("clip", "minimum")))


@pytest.mark.parametrize("literal", ["2**64", "-2**63 - 1", "-2**64", "18446744073709551616"])
def test_an_integer_is_compared_with_a_literal_that_no_type_holds(literal: str) -> None:
    for kind, sign in itertools.product(INTEGERS, COMPARISONS):
        assert agrees(f"{{a}} {sign} {literal}", crossed(kind))


@pytest.mark.parametrize("text", ["2**64 + 1 - 2", "18446744073709551617 - 2", "10**30", "1 << 70"])
def test_an_integer_literal_beyond_2_to_the_64_is_a_real(text: str) -> None:
    result = evaluate(text, crossed("bool"))
    assert_array_equal(result, np.full(2, float(eval(text))), strict=True)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_edge_value_leaves_no_trace_in_the_powers_beside_it(dtype: str) -> None:
    generator = np.random.default_rng(1)
    for name, value in itertools.product("ab", edges(dtype)):
        arrays = {key: generator.uniform(0.1, 4, 500).astype(dtype) for key in "ab"}
        arrays[name][::17] = value
        assert agrees("a ** b", arrays, ULPS["power"])


def test_a_negative_power_of_an_integer_is_cut_toward_zero() -> None:
    arrays = {"a": np.array([1, -1, -1, 2, 0], "i4"), "b": np.array([-3, -3, -2, -1, -1], "i4")}
    assert evaluate("a ** b", arrays).tolist() == [1, -1, 1, 0, 0]


def test_operators_bind_as_in_python() -> None:
    generator = np.random.default_rng(1)
    arrays = {name: generator.integers(1, 6, 200) for name in "abc"}
    for first, second in itertools.product([*OPERATORS, "**", "<", "=="], repeat=2):
        if first not in COMPARISONS or second not in COMPARISONS:
            is_rounded = {first, second} == {"/", "**"}
            agrees(f"a {first} b {second} c", arrays, ULPS["power"] * is_rounded)
    for prefix, sign in itertools.product("-+~", [*OPERATORS, "**", "<"]):
        assert agrees(f"{prefix}a {sign} b", arrays)
    assert agrees("2.0 ** -a * b - -c", arrays, ULPS["power"])


@pytest.mark.parametrize(
    "text", ["a or b and c", "a and b or c", "not a and b", "not a == b", "a | b and not c < a + b"]
)
def test_words_are_pythons_logic_on_each_element(text: str) -> None:
    rows = list(itertools.product(range(3), repeat=3))
    expected = [bool(eval(text, dict(zip("abc", row, strict=True)))) for row in rows]
    result = evaluate(text, dict(zip("abc", np.array(rows).T, strict=True)))
    assert_array_equal(result, np.array(expected), strict=True)


def test_random_formulas() -> None:
    formulas.check_random_formulas(600)


def test_broadcasting() -> None:
    formulas.check_broadcasting(60)


def wrapped(value: Any, dtype: str) -> int:
    """The documented result of a cast, which NumPy leaves undefined for a real beyond the type."""
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    most = 2**64 - 1 if dtype == "uint64" else 2**63 - 1
    if isinstance(value, float):
        value = 0 if np.isnan(value) else int(min(max(value, -(2**63)), most))
    return int(value - low) % (high - low + 1) + low


@pytest.mark.parametrize("dtype", TYPES)
def test_casts_and_output_types(dtype: str) -> None:
    for kind in KINDS:
        arrays = crossed(kind)
        if dtype in INTEGERS:
            expected = np.array([wrapped(value, dtype) for value in edges(kind).tolist()], dtype)
        else:
            expected = by_numpy(f"{dtype}(a)", arrays)
        for text, out in [(dtype + "({a})", None), ("{a}", dtype)]:
            assert_array_equal(evaluate(spelled(text, arrays), arrays, out), expected, strict=True)


def test_a_result_has_its_own_type_before_it_gets_the_outputs() -> None:
    arrays = {"a": np.array([200], "u1"), "b": np.array([0.1], "f4")}
    assert evaluate("a + a", arrays, "int32").tolist() == [144]
    assert evaluate("b * b", arrays, "float64").tolist() == (arrays["b"] ** 2).tolist()


def clipped(value: Any, dtype: Any) -> int:
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    whole: int = 0 if value != value else round(min(max(value, low), high))
    return whole


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        *((text, text) for text in ("a + b", "a - b", "a * b", "-a", "abs(a)", "a * 100")),
        ("square(a)", "a * a"),
        ("a // b", "a // b if b else 0"),
        ("a % b", "a % b if b else 0"),
        ("a ** (b % 70)", "a ** (b % 70)"),
    ],
)
def test_saturated_integers_are_the_exact_result_clipped(text: str, exact: str) -> None:
    code = compile(exact, "<formula>", "eval")
    for pair in itertools.product(INTEGERS, repeat=2):
        if np.result_type(*pair).kind == "f":
            continue
        arrays = crossed(*pair)
        result = evaluate(text, arrays, overflow="saturate")
        assert result.dtype == by_numpy(text, arrays).dtype
        rows = zip(arrays["a"].tolist(), arrays["b"].tolist(), strict=True)
        expected = [clipped(eval(code, {"a": a, "b": b}), result.dtype) for a, b in rows]
        assert result.tolist() == expected, pair


@pytest.mark.parametrize("dtype", INTEGERS)
def test_saturated_casts_round_to_nearest(dtype: str) -> None:
    for kind in TYPES:
        expected = [clipped(value, dtype) for value in edges(kind).tolist()]
        for text, out in [(f"{dtype}(a)", None), ("a", dtype)]:
            assert evaluate(text, crossed(kind), out, overflow="saturate").tolist() == expected
    assert evaluate(f"{dtype}(2.7)", crossed("bool"), overflow="saturate").tolist() == [3, 3]


@pytest.mark.parametrize("text", ["{a} << {b}", "{a} >> {b}", "{a} ^ {b}", "~{a}"])
def test_operations_on_bits_never_saturate(text: str) -> None:
    for kind in INTEGERS:
        assert agrees(text, crossed(kind, kind), overflow="saturate")
