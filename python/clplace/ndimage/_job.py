"""What a filter call asks of the library, apart from its arrays. Dask pickles it."""

from collections.abc import Sequence
from enum import Enum, IntEnum
from typing import Any, NamedTuple

from numpy.typing import NDArray

from .. import _native
from .._handle import Handle, wrap
from .._runtime import Selector


class Op(IntEnum):
    GAUSSIAN = 1
    UNIFORM = 2
    MINIMUM = 3
    MAXIMUM = 4
    MEDIAN = 5
    PERCENTILE = 6
    RANK = 7
    STD = 8
    OPENING = 9
    CLOSING = 10
    CORRELATE = 11
    CONVOLVE = 12


WRAP = 3
MODES = {
    "reflect": 0,
    "grid-mirror": 0,
    "mirror": 1,
    "nearest": 2,
    "wrap": WRAP,
    "grid-wrap": WRAP,
    "constant": 4,
    "grid-constant": 4,
}
NAN_POLICIES = {"propagate": 0, "omit": 1, "fill": 2}

_PER_AXIS = ("axes", "mode", "size", "origin", "sigma", "radius", "order")


class Step(NamedTuple):
    """The fields of a clplace_step. A sequence is empty, or has a value for each of `axes`."""

    op: Op
    axes: Sequence[int]
    mode: Sequence[int] = ()
    cval: float = 0.0
    size: Sequence[int] = ()
    origin: Sequence[int] = ()
    footprint: NDArray[Any] | None = None
    weights: NDArray[Any] | None = None
    sigma: Sequence[float] = ()
    radius: Sequence[int] = ()
    order: Sequence[int] = ()
    percentile: float | None = None
    rank: int | None = None

    def window(self) -> Sequence[int]:
        """The window's extent along each of `axes`."""
        pattern = self.footprint if self.weights is None else self.weights
        if pattern is not None:
            return pattern.shape
        return self.size or [2 * radius + 1 for radius in self.radius]

    def reach(self, axis: int) -> int:
        """How far from its own cell, to either side, a result can depend on the input."""
        if axis not in self.axes:
            return 0
        position = self.axes.index(axis)
        extent = self.window()[position]
        before = extent // 2 + (self.origin[position] if self.origin else 0)
        passes = 2 if self.op in (Op.OPENING, Op.CLOSING) else 1
        return passes * max(before, extent - 1 - before)

    def wraps(self, axis: int) -> bool:
        return (axis, WRAP) in zip(self.axes, self.mode, strict=False)

    def to_c(self, handles: list[Handle]) -> _native.Step:
        """The struct is valid as long as what this adds to `handles`."""
        step = _native.default(_native.Step)
        step.op = self.op
        step.cval = self.cval
        for name in _PER_AXIS:
            if values := getattr(self, name):
                field = getattr(step, name)
                field.count = len(values)
                field.values[: len(values)] = values
        for name, pattern in (("footprint", self.footprint), ("weights", self.weights)):
            if pattern is not None:
                handles.append(wrap(pattern))
                setattr(step, name, handles[-1].value)
        if self.percentile is not None:
            step.percentile = self.percentile
        if self.rank is not None:
            step.rank = self.rank
        return step


# A window of one cell: it converts the type, and marks the missing cells.
COPY = Step(Op.MINIMUM, axes=(0,), size=(1,))

Chain = Sequence[Step]


class Total(Enum):
    """How the results of several chains make one."""

    SUM = 1
    MAGNITUDE = 2


class Job(NamedTuple):
    chains: Sequence[Chain]  # each starts from the input
    total: Total | None  # None for a single chain
    device: Selector
    nan_policy: int
    last: Step = COPY  # makes the output from a total, cell by cell

    def halo(self, axis: int) -> int:
        return max(sum(step.reach(axis) for step in chain) for chain in self.chains)

    def wraps(self, axis: int) -> bool:
        return any(step.wraps(axis) for chain in self.chains for step in chain)
