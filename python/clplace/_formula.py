"""Runs a formula of docs/expressions.md on arrays and scalars, in one launch."""

import functools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _prepared, _runtime
from ._array import (
    Array,
    DeviceArray,
    as_elements,
    empty_beside,
    handle_of,
    runtime_of,
    strides_of,
)
from ._graph import Graph, Job
from ._handle import TYPE_CODES, Handle, refuse_storage_type, stored_type
from ._interrupt import interruptible
from ._runtime import Selector

# Python's numbers take the type of what they meet, where NumPy's scalars have their own.
Scalar = int | float | np.generic
Operand = Array | Scalar

# This matches a name, unless it is a function's, a part of a number, or has or is a prefix.
NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?!\w|\s*[(.])")

_TYPES = {code: dtype for dtype, code in TYPE_CODES.items()}
_MOST_FORMULAS = 256


class Formula(NamedTuple):
    """The scalars are written into the text, whose names are those of arrays of these types."""

    text: str
    types: tuple[tuple[str, np.dtype[Any]], ...]

    def result_type(self) -> np.dtype[Any]:
        """It raises ValueError if the formula is wrong."""
        return _compile(self, 1)[1]


def as_number_or_array(value: Any) -> Operand:
    if isinstance(value, DeviceArray | int | float | np.generic):
        return value
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError("a masked array cannot meet a device array; use .filled(numpy.nan)")
    array = np.asarray(value)
    stored_type(array.dtype)
    return array if array.ndim else array[()]


def _literal(value: Scalar) -> str:
    if isinstance(value, bool | np.bool_):
        return f"np.{bool(value)}"
    if isinstance(value, np.generic):
        return f"{stored_type(value.dtype).name}{_literal(value.item())}"
    if isinstance(value, int):
        return f"({int(value)})"
    sign = "-" if math.copysign(1, value) < 0 else ""
    return f"({sign}{'' if math.isfinite(value) else 'np.'}{abs(float(value))})"


def bind(text: str, operands: Mapping[str, Any]) -> Formula:
    """An operand is a scalar, or anything else that has a dtype."""
    spellings, types = {}, []
    for name, operand in operands.items():
        if isinstance(operand, Scalar):
            spellings[name] = _literal(operand)
            continue
        dtype = operand.dtype
        refuse_storage_type(dtype)
        types.append((name, stored_type(dtype)))
        if dtype.kind == "b":
            spellings[name] = f"bool({name})"
    if spellings:
        text = NAME.sub(lambda name: spellings.get(name[0], name[0]), text)
    return Formula(text, tuple(types))


@functools.lru_cache(_MOST_FORMULAS)
def _compile(formula: Formula, rank: int) -> tuple[Graph, np.dtype[Any]]:
    graph = Graph(rank)
    inputs = {name: graph.input(dtype) for name, dtype in formula.types}
    node = graph.add("expression", expr=formula.text, **inputs)
    graph.output(node)
    info = graph.describe(node)
    return graph, np.dtype(bool) if info.is_boolean else _TYPES[info.type]


def _job_for(formula: Formula, arrays: Sequence[Array], handles: Sequence[Handle]) -> Job:
    """The output is the last of each list."""
    key = formula, arrays[-1].dtype, *((array.shape, strides_of(array)) for array in arrays)
    if job := _prepared.find(key):
        return job
    graph = _compile(formula, arrays[-1].ndim)[0]
    return _prepared.keep(key, Job(graph, handles[:-1], handles[-1:]))


def _common_shape(arrays: Sequence[Array]) -> tuple[int, ...]:
    shapes = {array.shape for array in arrays}
    return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)


def _new_output(inputs: Sequence[Array], shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    # In its inputs' order, the library need not transpose a host result.
    if all(isinstance(array, np.ndarray) and array.flags.f_contiguous for array in inputs):
        is_fortran = any(not np.asarray(array).flags.c_contiguous for array in inputs)
        return np.empty(shape, dtype, "F" if is_fortran else "C")
    return empty_beside(inputs, shape, dtype)


@interruptible(output="out")
def run(
    formula: Formula,
    operands: Mapping[str, Any],
    out: Array | np.dtype[Any],
    device: Selector = None,
) -> Array:
    """`out` is a checked array to write, or the type of a new one. It gets the result by a cast."""
    given = [operands[name] for name, _ in formula.types]
    inputs = [as_elements(array) for array in given]
    if isinstance(out, np.dtype):
        out = _new_output(inputs, _common_shape(given), out)
    elif (shape := _common_shape([*given, out])) != out.shape:
        raise ValueError(f"the result has shape {shape}, but out has {out.shape}")
    if out.dtype.kind == "b" and formula.result_type().kind != "b":
        formula = formula._replace(text=f"bool({formula.text})")
    arrays = [*inputs, as_elements(out)]
    if out.size:  # An empty array needs no device.
        handles = [handle_of(array) for array in arrays]
        job = _job_for(formula, arrays, handles)
        job.run(runtime_of(*arrays).start(), handles[:-1], handles[-1:], _runtime.effective(device))
    return out
