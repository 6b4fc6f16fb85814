"""Runs formulas through the private binding of the graph, and compares them with NumPy."""

import contextlib
import itertools
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import Array

from clplace import _native, _runtime
from clplace._array import handle_of
from clplace._graph import Graph, Job
from clplace._handle import TYPE_CODES

TYPES = [dtype.name for dtype in TYPE_CODES]
INTEGERS = [name for name in TYPES if "int" in name]
KINDS = ["bool", *TYPES]

EXACT_UNARY = (
    *("negative", "positive", "abs", "absolute", "fabs", "sign", "square", "sqrt", "invert"),
    *("floor", "ceil", "trunc", "round", "rint", "isnan", "isinf", "isfinite", "logical_not"),
)
ROUNDED_UNARY = (
    *("cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan"),
    *("arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh"),
    *("degrees", "rad2deg", "radians", "deg2rad"),
)
EXTREMES = ("minimum", "maximum", "fmin", "fmax")
BINARY = (
    *("add", "subtract", "multiply", "divide", "true_divide", "floor_divide", "remainder", "mod"),
    *("less", "less_equal", "greater", "greater_equal", "equal", "not_equal", "copysign"),
    *("logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor"),
    *("left_shift", "right_shift", "power", "hypot", "arctan2", *EXTREMES),
)
OPERATORS = ("+", "-", "*", "/", "//", "%", "<<", ">>", "&", "|", "^")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")

# These are the units in the last place that docs/internals/expressions.md allows.
ULPS = {**dict.fromkeys([*ROUNDED_UNARY, "arctan2"], 6), "power": 16, "hypot": 2, "floor_divide": 2}


def edges(kind: str) -> Array:
    """The values at which arithmetic in this type tends to go wrong."""
    if kind == "bool":
        return np.array([False, True])
    common = [0, 1, -1, 2, 3, -7, 8, 31, 63, 64, 100, 2**24 + 1, 2**53, 2**53 + 1, 2**63]
    if kind in INTEGERS:
        low, high = int(np.iinfo(kind).min), int(np.iinfo(kind).max)
        values = {low, low + 1, high - 1, high, *common}
        return np.array(sorted(value for value in values if low <= value <= high), kind)
    info = np.finfo(kind)
    ends = [info.min, info.max, info.tiny, info.smallest_subnormal, np.inf, -np.inf, np.nan]
    return np.array([*common, -0.0, 0.1, 0.5, -0.5, 1.5, -2.5, 0.999, 1e-5, *ends], kind)


def crossed(*kinds: str) -> dict[str, Array]:
    """Arrays a, b and so on, which hold every combination of their types' edge values."""
    grids = np.meshgrid(*map(edges, kinds))
    return {name: grid.ravel() for name, grid in zip("abc", grids, strict=False)}


def evaluate(
    text: str,
    arrays: dict[str, Any],
    out: Any = None,
    *,
    overflow: str = "wrap",
    runtime: _runtime.Runtime | None = None,
    report: _native.Report | None = None,
) -> Any:
    """Runs the operation `expression`. `out` is an array or a type, by default the result's own."""
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    given = {name: a.view(np.uint8) if a.dtype == bool else a for name, a in arrays.items()}
    graph = Graph(out.ndim if hasattr(out, "shape") else len(shape))
    nodes = {name: graph.input(array.dtype) for name, array in given.items()}
    node = graph.add("expression", expr=text, overflow=overflow, **nodes)
    graph.output(node)
    info = graph.describe(node)
    result = out if hasattr(out, "shape") else np.empty(shape, out or TYPES[info.type - 1])
    inputs, outputs = [handle_of(array) for array in given.values()], [handle_of(result)]
    runtime = (runtime or _runtime.current()).start()
    Job(graph, inputs, outputs).run(runtime, inputs, outputs, report=report)
    assert out is not None or not info.is_boolean or result.max() <= 1
    return result.view(bool) if out is None and info.is_boolean else result


def spelled(text: str, arrays: dict[str, Array]) -> str:
    """Fills in {a}, {b} and so on. A boolean array reaches the library as uint8."""
    return text.format(**{n: f"bool({n})" if a.dtype == bool else n for n, a in arrays.items()})


def _without_float16(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        result = function(*arguments)
        if result.dtype != np.float16:
            return result
        return function(*(np.asarray(argument, np.float32) for argument in arguments))

    return call


_NAMES = {
    **{n: _without_float16(getattr(np, n)) for n in (*EXACT_UNARY, *ROUNDED_UNARY, *BINARY)},
    **{name: getattr(np, name) for name in (*KINDS, "where", "clip", "pi", "e", "inf", "nan")},
    "np": np,
}


def by_numpy(text: str, arrays: dict[str, Array]) -> Array:
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    with np.errstate(all="ignore"):
        return np.broadcast_to(eval(text, _NAMES | arrays), shape)


def assert_close(result: Array, expected: Array, ulps: int, signs: bool, label: str) -> None:
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape), label
    is_right = result == expected
    if expected.dtype.kind == "f":
        with np.errstate(all="ignore"):
            unit = abs(expected - np.nextafter(expected, 0))
            unit = np.maximum(unit, np.finfo(expected.dtype).smallest_subnormal)
            is_right |= np.isfinite(expected) & (abs(result - expected) <= ulps * unit)
        is_right &= np.signbit(result) == np.signbit(expected) if signs else True
        is_right |= np.isnan(result) & np.isnan(expected)
    if not is_right.all():
        places = np.flatnonzero(~is_right)[:8]
        assert_array_equal(result.flat[places], expected.flat[places], f"{label} at {places}")
        pytest.fail(f"{label}: zeros have the wrong sign at {places}")


def agrees(
    text: str, arrays: dict[str, Array], ulps: int = 0, signs: bool = True, **options: Any
) -> bool:
    """Compares a formula with NumPy's, and tells whether it has a result or both refuse it."""
    text = spelled(text, arrays)
    try:
        expected = by_numpy(text, arrays)
    except (TypeError, OverflowError):
        with pytest.raises(ValueError, match="of the expression"):
            evaluate(text, arrays)
        return False
    label = f"{text} on {[array.dtype.name for array in arrays.values()]}"
    assert_close(evaluate(text, arrays, **options), expected, ulps, signs, label)
    return True


def check_binary(name: str, kinds: list[str]) -> None:
    for pair in itertools.product(kinds, repeat=2):
        arrays = crossed(*pair)
        if name == "power" and np.result_type(*pair).kind != "f":
            arrays = {key: array[arrays["b"] >= 0] for key, array in arrays.items()}
        agrees(name + "({a}, {b})", arrays, ULPS.get(name, 0), signs=name not in EXTREMES)
    for kind in ("float32", "float64"):
        arrays = {"a": mixed_reals(kind, 1), "b": mixed_reals(kind, 2)}
        agrees(name + "(a, b)", arrays, ULPS.get(name, 0), signs=name not in EXTREMES)


def mixed_reals(kind: str, seed: int, count: int = 4000) -> Array:
    """Ordinary values with edge values among them, since a vector's lanes may affect each other."""
    generator = np.random.default_rng(seed)
    ordinary = generator.uniform(-1, 1, count) * 10.0 ** generator.integers(-3, 8, count)
    is_edge = generator.random(count) < 0.1
    return np.where(is_edge, generator.choice(edges(kind), count), ordinary).astype(kind)


def check_unary(name: str, kinds: list[str]) -> None:
    for kind in kinds:
        values = mixed_reals(kind, 1) if "float" in kind else edges(kind)
        agrees(name + "({a})", {"a": values}, ULPS.get(name, 0))


def _random_formula(chance: random.Random, depth: int) -> str:
    """It uses only what is exact, since a later step could magnify any error."""
    if depth == 0:
        return "{" + chance.choice("abc") + "}"
    first, second, third = (_random_formula(chance, chance.randrange(depth)) for _ in range(3))
    second = chance.choice([second, second, "2", "-1", "0.25", "100"])
    forms = [
        *(f"({first} {sign} {second})" for sign in ("+", "-", "*", "/", "%", "&", "<", "==")),
        *(f"{name}({first})" for name in ("abs", "square", "floor", "isnan", "sqrt", "float32")),
        f"(maximum({first}, {second}) + 0)",  # Adding 0 hides which of two zeros was picked.
        f"where({third}, {first}, {_random_formula(chance, depth - 1)})",
        f"(-{first})",
    ]
    return chance.choice(forms)


def random_arrays(chance: random.Random, kinds: list[str], count: int) -> dict[str, Array]:
    generator = np.random.default_rng(chance.randrange(1000))
    return {name: generator.choice(edges(chance.choice(kinds)), count) for name in "abc"}


def check_random_formulas(count: int) -> None:
    chance = random.Random(1)
    accepted = sum(
        agrees(_random_formula(chance, 5), random_arrays(chance, KINDS, 1100)) for _ in range(count)
    )
    assert accepted > count / 2


def check_broadcasting(count: int) -> None:
    generator = np.random.default_rng(1)
    for _ in range(count):
        shape = generator.choice([1, 2, 5, 37], generator.integers(1, 5))
        arrays = {}
        for name, kind in zip("abc", ["int16", "float32", "uint32"], strict=True):
            own = np.where(generator.random(len(shape)) < 0.4, 1, shape)
            values = generator.integers(0, 1000, own[generator.integers(len(own)) :])
            arrays[name] = values.astype(kind, order="F" if generator.random() < 0.5 else "C")
        out = np.empty(shape, np.float64, order="F" if generator.random() < 0.5 else "C")
        evaluate("a * b - c", arrays, out)
        assert_array_equal(out, np.broadcast_to(by_numpy("a * b - c", arrays), out.shape))


@contextlib.contextmanager
def refused(words: str) -> Iterator[None]:
    """Expects a ValueError whose message holds these very words."""
    with pytest.raises(ValueError) as caught:
        yield
    assert words in str(caught.value)
