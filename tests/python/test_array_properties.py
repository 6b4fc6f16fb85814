"""Device arrays against NumPy, on seeded types, views and broadcasts."""

import math
import operator
import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pytest
from formulas import BINARY, EXACT_UNARY, EXTREMES, KINDS, ROUNDED_UNARY, ULPS
from twins import Dice, Twin, agree, needs_numpy_2, outcomes, quietly

from clplace import to_device

pytestmark = needs_numpy_2

EXAMPLES = int(os.environ.get("CLPLACE_TEST_EXAMPLES", "40"))
UFUNCS = sorted({*EXACT_UNARY, *ROUNDED_UNARY, *BINARY, "float_power", "signbit"} - {"round"})


def each_dice(name: str, count: int = EXAMPLES) -> list[Dice]:
    return [Dice(f"{name} {seed}") for seed in range(count)]


def without_float16(ufunc: Any, *operands: Any) -> Any:
    result = ufunc(*operands)
    return ufunc(*operands, dtype=np.float32) if result.dtype == np.float16 else result


def has_negative_integer_power(base: Any, exponent: Any) -> bool:
    """NumPy refuses these after a look at the elements, which a queued call cannot take."""
    return np.result_type(base, exponent).kind != "f" and bool(np.any(np.less(exponent, 0)))


@pytest.mark.parametrize("name", UFUNCS)
def test_ufuncs(name: str) -> None:
    ufunc = getattr(np, name)
    ulps = ULPS.get(name.removeprefix("float_"), 0)
    for dice in each_dice(name, EXAMPLES // 4 * ufunc.nin):
        shape = dice.shape()
        twins = [dice.twin(dice.broadcastable(shape)), dice.operand(shape)][: ufunc.nin]
        dice.shuffle(twins)
        if name == "power" and has_negative_integer_power(*(twin.host for twin in twins)):
            continue
        agree(partial(without_float16, ufunc), *twins, ulps=ulps, signs=name not in EXTREMES)


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_constant_powers(kind: str) -> None:
    dice = Dice(kind)
    exponents = [*(halves / 2 for halves in range(-17, 18)), 2.2, 1 / 3, -0.1, 7.9, -7.7, 3 + 1e-9]
    magnitudes = np.ldexp(dice.values((3000,), kind, 0), dice.values((3000,), "int16", 0))
    with np.errstate(all="ignore"):
        spread = np.concatenate([magnitudes, magnitudes**7, dice.values((1000,), kind, 0.5)])
    twin = dice.twin(spread.shape, kind)
    twin.host[:] = twin.device[:] = spread
    for exponent in exponents:
        agree(partial(pow, exp=exponent), twin, ulps=ULPS["power"])


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_quotients_beside_a_whole_number_or_a_half(kind: str) -> None:
    dice, bits = Dice(kind), np.finfo(kind).nmant - 3
    divisors = dice.values((5000,), kind, 0.1)
    halves = np.rint(np.ldexp(dice.values((5000,), kind, 0) / 50, np.arange(5000) % bits))
    products = quietly(np.multiply, divisors, halves / 2)
    for toward in (-np.inf, products, np.inf):
        dividends = quietly(np.nextafter, products, toward)
        twins = [Twin(array, to_device(array)) for array in (dividends, divisors)]
        assert agree(np.remainder, *twins) and agree(np.floor_divide, *twins)


@pytest.mark.parametrize("name", ["iadd", "isub", "imul", "itruediv", "imod", "iand", "ilshift"])
def test_operators_in_place(name: str) -> None:
    for dice in each_dice(name, EXAMPLES // 2):
        shape = dice.shape()
        target = dice.twin(shape)
        other = target.both(np.flip) if dice.random() < 0.3 else dice.operand(shape)
        agree(getattr(operator, name), target, other)


def test_ufuncs_with_where_and_dtype() -> None:
    for dice in each_dice("options"):
        shape, kind = dice.shape(), dice.choice(KINDS)
        a, b = dice.twin(shape), dice.twin(dice.broadcastable(shape))
        out, mask = dice.twin(shape), dice.twin(dice.broadcastable(shape), "bool")
        agree(partial(np.add, dtype=kind), a, b)
        agree(lambda a, b, out, mask: np.multiply(a, b, out=out, where=mask), a, b, out, mask)


@pytest.mark.parametrize("kind", KINDS)
def test_astype(kind: str) -> None:
    for target in KINDS:
        # NumPy does not define what a real becomes beyond an integer type's range.
        is_cut = "float" in kind and "int" in target
        twin = Dice(kind + target).twin((9, 40), kind, 0 if is_cut else 0.5)
        twin = twin.both(abs) if is_cut and target[0] == "u" else twin
        assert agree(operator.methodcaller("astype", target), twin)


def test_indexing() -> None:
    for dice in each_dice("indexing", 5 * EXAMPLES):
        twin = dice.twin(dice.shape(ranks=range(5)))
        key = dice.key(twin.host.shape)
        if agree(operator.itemgetter(key), twin):
            assert np.isscalar(twin.device[key]) == np.isscalar(twin.host[key])


def assigned(key: Any, array: Any, value: Any) -> Any:
    array[key] = value
    return array


def test_assignment() -> None:
    done = 0
    for dice in each_dice("assignment", 5 * EXAMPLES):
        twin = dice.twin(dice.shape())
        key = dice.key(twin.host.shape)
        if not agree(operator.itemgetter(key), twin):
            continue
        shape = dice.broadcastable(np.shape(twin.host[key]))
        kind = dice.choice(KINDS if twin.host.dtype.kind == "f" else KINDS[:-2])
        number = dice.choice([0, 2.9, -1, 300, True, np.nan, np.inf])
        value = dice.choice([dice.twin(shape, kind), Twin(number, number)])
        done += agree(partial(assigned, key), twin, value)
    assert done > 2 * EXAMPLES


def test_assignment_that_overlaps() -> None:
    for dice in each_dice("overlap"):
        twin = dice.twin(dice.shape(least=2))
        axis = dice.randrange(twin.host.ndim)
        parts = [slice(1, None), slice(-1), slice(None, 0, -1)]
        to, source = ((*[slice(None)] * axis, part) for part in dice.sample(parts, 2))
        assert agree(partial(assigned, to), twin, twin.both(operator.itemgetter(source)))


def test_assignment_through_a_mask() -> None:
    for dice in each_dice("mask"):
        twin = dice.twin(dice.shape(least=1))
        mask = dice.twin(twin.host.shape[: dice.randint(1, twin.host.ndim)], "bool")
        mask = dice.choice([mask, Twin(mask.host, mask.host)])
        number = dice.choice([0, 2.9, 7, True, np.float32(1.5)])
        assert agree(assigned, mask, twin, Twin(number, number))


def test_where_and_clip() -> None:
    for dice in each_dice("choice", 2 * EXAMPLES):
        shape = dice.shape()
        a, b, c = dice.twin(shape), dice.operand(shape), dice.operand(shape)
        # NumPy's where() wraps a Python integer that the other branch cannot hold.
        is_held = all(type(twin.host) is not int or 0 <= twin.host < 128 for twin in (b, c))
        if is_held:
            agree(np.where, a, b, c)
        low, high = (dice.choice([bound, bound, Twin(None, None)]) for bound in (b, c))
        if (low.host is not None or high.host is not None) and (is_held or a.host.dtype != bool):
            agree(np.clip, a, low, high, signs=False)


def _pad(dice: Dice, ndim: int) -> Callable[[Any], Any]:
    pairs = [(dice.choice([0, 1, 2, 9]), dice.choice([0, 1, 3, 16])) for _ in range(ndim)]
    mode: Any = dice.choice(["constant", "edge", "reflect", "symmetric", "wrap"])
    values: Any = dice.choice([{}, {"constant_values": 7.5}, {"constant_values": (1, 0)}])
    widths = dice.choice([2, pairs[0], pairs])
    return partial(np.pad, pad_width=widths, mode=mode, **(values if mode == "constant" else {}))


def _roll(dice: Dice, ndim: int) -> Callable[[Any], Any]:
    axes = dice.choice([None, -1, tuple(dice.randrange(ndim) for _ in range(2))])
    return partial(np.roll, shift=dice.choice([0, 1, -40, (2, -1)]), axis=axes)


def _like(dice: Dice, _ndim: int) -> Callable[[Any], Any]:
    make: Any = dice.choice([np.zeros_like, np.ones_like, partial(np.full_like, fill_value=2.9)])
    return partial(make, dtype=dice.choice([None, *KINDS]), shape=dice.choice([None, 4, (2, 0)]))


CALLS: dict[str, Callable[[Dice, int], Callable[[Any], Any]]] = {
    "pad": _pad,
    "roll": _roll,
    "like": _like,
    "flip": lambda dice, ndim: partial(np.flip, axis=dice.axes(ndim)),
    "squeeze": lambda dice, ndim: partial(np.squeeze, axis=dice.axes(ndim)),
    "reshape": lambda dice, _: operator.methodcaller(
        "reshape", dice.sample([-1, dice.randint(1, 3), dice.randint(1, 3)], 3)
    ),
    "concatenate": lambda dice, ndim: partial(
        lambda a, axis: np.concatenate([a, a > 0, np.asarray(a)], axis), axis=dice.randrange(ndim)
    ),
    "stack": lambda dice, ndim: partial(
        lambda a, axis: np.stack([a, a], axis), axis=dice.randint(-ndim - 1, ndim)
    ),
    "nan_to_num": lambda dice, _: partial(np.nan_to_num, nan=2, neginf=dice.choice([None, -9])),
    "isclose": lambda dice, _: partial(
        lambda a, **options: np.isclose(a, np.flip(a), 0.5, **options),
        equal_nan=dice.random() < 0.5,
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_other_functions(name: str) -> None:
    done = 0
    for dice in each_dice(name):
        twin = dice.twin(dice.shape())
        done += agree(CALLS[name](dice, twin.host.ndim), twin)
    assert done > EXAMPLES / 4


def test_round() -> None:
    for dice in each_dice("round"):
        twin = dice.twin(dice.shape(), dice.choice(KINDS[1:]), edge_share=0)
        assert agree(partial(np.round, decimals=dice.randint(-2, 3)), twin)


@pytest.mark.parametrize(
    "name", ["sum", "nansum", "min", "max", "nanmin", "nanmax", "any", "all", "count_nonzero"]
)
def test_exact_reductions(name: str) -> None:
    for dice in each_dice(name):
        kind = dice.choice(KINDS[:-2] if "sum" in name else KINDS)
        twin = dice.twin(dice.shape(), kind, dice.choice([0, 0.02, 1]))
        options = {"axis": dice.axes(twin.host.ndim), "keepdims": dice.random() < 0.3}
        if "sum" in name:
            options["dtype"] = dice.choice([None, None, "int8", "uint32", "bool"])
        agree(partial(getattr(np, name), **options), twin, signs=False)


@pytest.mark.parametrize("kind", ["bool", "uint16", "int16", "float32"])
@pytest.mark.parametrize("function", [np.any, np.all, np.count_nonzero])
def test_a_zero_counts_wherever_it_lies_among_the_extremes(function: Any, kind: str) -> None:
    rows = np.array([[0, 0, 0], [-256, 0, 0], [0, 256, 0], [-1, 0, 1], [-2, 1, 2]]).astype(kind)
    for host in (rows, rows[:, :0]):
        found = function(to_device(host), axis=1).get()
        np.testing.assert_array_equal(found, function(host, axis=1), strict=True)


@pytest.mark.parametrize("prefix", ["", "nan"])
@pytest.mark.parametrize("name", ["sum", "mean", "var", "std"])
def test_rounded_reductions(prefix: str, name: str) -> None:
    function = getattr(np, prefix + name)
    for dice in each_dice(prefix + name):
        kind = dice.choice(["float32", "float64", dice.choice(KINDS)])
        twin = dice.twin(dice.shape(), kind, 0 if "float" in kind else 0.2)
        for odd in dice.choice([[], [np.nan], [np.inf, np.nan]]) if "float" in kind else []:
            mask = np.random.default_rng(dice.randrange(99)).random(twin.host.shape) < 0.1
            twin.host[mask] = twin.device[mask] = odd
        options = {"axis": dice.axes(twin.host.ndim), "keepdims": dice.random() < 0.3}
        options |= {"ddof": dice.choice([0, 1, 2])} if name in ("var", "std") else {}
        found = outcomes(partial(function, **options), twin)
        assert found and (found.host.dtype, found.host.shape) == (
            found.device.dtype,
            found.device.shape,
        )
        exact = quietly(partial(function, **options), twin.host.astype(np.longdouble))
        scale = quietly(partial(function, **options), abs(twin.host.astype(np.longdouble)))
        scale = exact if "ddof" in options else scale
        share = 3e-5 if kind == "float32" else 1e-13
        is_near = quietly(np.isclose, found.device, exact, 0, np.nan_to_num(share * scale), True)
        assert np.all((found.device == found.host) | (is_near & (found.host.dtype.kind == "f")))


@pytest.mark.parametrize("kind", KINDS)
def test_long_extremes(kind: str) -> None:
    """Each shape leaves a pass a last band with fewer rows than the pass joins."""
    for shape in [(64 * 256 + 5,), (64 * 64 + 1, 4)]:
        twin = Dice(kind).twin(shape, kind, 0)
        for function in (np.min, np.max, np.nanmin, np.nanmax):
            assert agree(partial(function, axis=0), twin)


@pytest.mark.parametrize("shape", [(1_000_003,), (70_001, 3), (3, 5000, 17), (130, 2100)])
def test_long_reductions(shape: tuple[int, ...]) -> None:
    """The deviation is small beside the mean, and its accuracy must not suffer."""
    dice = Dice(math.prod(shape))
    twin = dice.twin(shape, "float32", 0).both(lambda a: a / 1000 + 4000)
    whole = dice.twin(shape, "int64", 0).both(lambda a: a + 2**44 + 1)
    for axis in (None, *range(len(shape))):
        assert agree(partial(np.sum, axis=axis), whole)
        for function in (np.mean, np.std):
            wanted = function(twin.host.astype(float), axis)
            np.testing.assert_allclose(np.asarray(function(twin.device, axis)), wanted, 3e-5)
    assert np.full_like(twin.device, 4000.1).std() < 1e-8
