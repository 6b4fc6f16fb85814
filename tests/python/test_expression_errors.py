"""The limits of a formula, and the place that an error names."""

import numpy as np
import pytest
from formulas import TYPES, agrees, evaluate, refused

from clplace._graph import Graph

ARRAYS = {"a": np.arange(700), "u": np.arange(700).astype("u1"), "x": np.arange(700) / 4}


@pytest.mark.parametrize(
    ("text", "rest", "words"),
    [
        ("", "", "a value is missing"),
        ("a +  ", "", "a value is missing"),
        ("a + * 2", "* 2", "a value is missing"),
        ("a + x x", "x", "an operator is missing"),
        ("a = 1", "= 1", "an operator is missing"),
        ("a[0]", "[0]", "an operator is missing"),
        ("2 * (a + 1", "", "')' is missing"),
        ("a + 1) * 2", ") * 2", "this has no '('"),
        ("a + height * 2", "height * 2", "unknown name 'height' (the inputs are a, u, x)"),
        ("a + np.x", "x", "unknown name 'x'"),
        ("1 + gamma(x)", "gamma(x)", "there is no function 'gamma'"),
        ("1 + hypot(x) + 2", ") + 2", "hypot takes 2 arguments"),
        ("sin(x, a)", ", a)", "sin takes 1 argument"),
        ("hypot(x a)", "a)", "',' is missing"),
        ("a + 0x10", "0x10", "this is not a decimal number"),
        ("a + 1.2.3", "1.2.3", "this is not a decimal number"),
        ("a + 2x", "2x", "this is not a decimal number"),
        ("x * 1e999", "1e999", "'1e999' is out of range"),
        ("1 < a < 3", "< 3", "comparisons cannot be chained"),
        ("a > 0 & u > 0", "> 0", "comparisons cannot be chained"),
        ("a + not u", "not u", "'not' needs parentheses here"),
        ("1 + (x & 1)", "& 1)", "bitwise_and needs integers or booleans"),
        ("1 + ~x", "~x", "invert is not defined for float64"),
        ("(a > 1) - (u > 1)", "- (u > 1)", "subtract is not defined for bool"),
        ("x + u * 256", "* 256", "256 is no value of uint8"),
        ("a + 2**63", "+ 2**63", "9223372036854775808 is no value of int64"),
        ("x + int8(nan)", "int8(nan)", "nan is no value of int8"),
        ("a ** -1", "** -1", "an integer has no negative powers"),
    ],
)
def test_an_error_points_at_its_place(text: str, rest: str, words: str) -> None:
    place = f"character {len(text) - len(rest) + 1}" if rest else "the end"
    excerpt = f" ('{rest}')" if rest else ""
    with refused(f"at {place} of the expression{excerpt}: {words}"):
        evaluate(text, ARRAYS)


def nested(name: str, count: int) -> str:
    """A formula that holds `count` values at once."""
    return f"abs({name}) + (" * (count - 1) + f"abs({name})" + ")" * (count - 1)


@pytest.mark.parametrize(
    ("most", "more", "words"),
    [
        ("a".ljust(4096), "a".ljust(4097), "longer than 4096 characters"),
        ("(" * 63 + "a" + ")" * 63, "(" * 64 + "a" + ")" * 64, "nests more than 64 deep"),
        ("-" * 63 + "x", "-" * 64 + "x", "nests more than 64 deep"),
        ("-x" + " + x" * 127, "--x" + " + x" * 127, "takes more than 256 steps"),
        (nested("x", 24), nested("x", 25), "needs more than 24 values at once"),
    ],
    ids=["length", "parentheses", "prefixes", "steps", "values"],
)
def test_a_limit_holds_exactly_and_for_every_output_type(most: str, more: str, words: str) -> None:
    assert agrees(most, ARRAYS)
    zeros = {name: array * 0 for name, array in ARRAYS.items()}
    for dtype in TYPES:
        assert not evaluate(most, zeros, np.ones(700, dtype)).any()
    with refused(words):
        evaluate(more, ARRAYS)


def test_there_are_at_most_16_inputs() -> None:
    arrays = {f"a{index}": np.arange(5) * index for index in range(16)}
    assert agrees(" + ".join(f"{name} * {3**i}" for i, name in enumerate(arrays)), arrays)
    with refused("at most 16 inputs"):
        evaluate("a0", arrays | {"b": np.arange(5)})


def test_shapes_must_broadcast() -> None:
    with refused("has shape"):
        evaluate("a + 1", {"a": np.arange(3)}, np.empty(4))


def test_an_expression_refuses_what_it_would_ignore() -> None:
    graph, dtype = Graph(1), np.dtype("i2")
    for source in (graph.input(dtype, has_mask=True), graph.input(dtype, scale=2)):
        with refused("use calc"):
            graph.add("expression", expr="a + 1", a=source)


def test_a_null_character_does_not_cut_a_formula_short() -> None:
    with refused("null character"):
        evaluate("a\0 + 1", ARRAYS)
