"""A time counts only if the result is right."""

from collections.abc import Callable

import numpy as np
from further_peers import FURTHER_PEERS
from rows import Array, Row

SAMPLES = 40
STATISTICS: dict[str, Callable[[Array], float]] = {
    "minimum": np.min,
    "maximum": np.max,
    "median": lambda values: np.sort(values)[len(values) // 2],
    "std": np.std,
}


class WrongResultError(Exception):
    pass


def margin(name: str, row: Row) -> int:
    """How far from the edges a contender's border is not scipy's `reflect`."""
    is_median = row.op == "median" and name in ("opencv", "bottleneck")
    return row.radius if name in FURTHER_PEERS or is_median else 0


def _inside(name: str, row: Row, shape: tuple[int, ...]) -> tuple[slice, ...]:
    edges = [margin(name, row) if length > 1 else 0 for length in shape[: row.rank]]
    edges += [0] * row.has_colours
    return tuple(slice(edge, length - edge) for edge, length in zip(edges, shape, strict=True))


def tolerance(row: Row, source: Array, *, is_peer: bool) -> float:
    """clplace's documented bound, or less for std. The peers round after each axis."""
    if row.op in ("minimum", "maximum", "median"):
        return 0.0
    bound = (1e-12 if row.dtype == "float64" else 1e-5) * float(np.nanmax(source))
    if row.op == "correlate":
        bound *= float(np.abs(row.weights()).sum())
    if source.dtype.kind == "f":
        return bound
    return bound + (source.ndim + 1 if is_peer else 0.5)


def _reflected(centre: int, radius: int, length: int) -> Array:
    positions = np.arange(centre - radius, centre + radius + 1) % (2 * length)
    return np.asarray(np.minimum(positions, 2 * length - 1 - positions))


def _exact(row: Row, weights: Array, source: Array, cell: tuple[int, ...]) -> float:
    if np.isnan(source[cell]):
        return float("nan")
    if row.has_colours:
        source, cell = source[..., cell[-1]], cell[:-1]
    axes = zip(cell, source.shape, strict=True)
    window = source[np.ix_(*(_reflected(centre, row.radius, length) for centre, length in axes))]
    counted = (weights != 0) & ~np.isnan(window)
    values = window[counted].astype(np.float64)
    if row.op in STATISTICS:
        return float(STATISTICS[row.op](values))
    if row.op == "correlate":
        return float(values @ weights[counted])
    return float(np.average(values, weights=weights[counted]))


def check_sample(name: str, row: Row, source: Array, output: Array) -> None:
    """Compares the first, the last and some random cells with the filter's definition."""
    weights = row.weights()
    allowed = tolerance(row, source, is_peer=name != "clplace")
    random_cells = np.random.default_rng(3).integers(source.size, size=SAMPLES)
    inside = _inside(name, row, source.shape)
    lowest, highest = [part.start for part in inside], [part.stop - 1 for part in inside]
    for index in (0, source.size - 1, *random_cells):
        place = np.unravel_index(index, source.shape)
        cell = tuple(map(int, np.clip(place, lowest, highest)))
        exact = _exact(row, weights, source, cell)
        if not np.isclose(float(output[cell]), exact, rtol=0, atol=allowed, equal_nan=True):
            raise WrongResultError(f"{name}: cell {cell} is {output[cell]}, not {exact}")


def check_whole(name: str, row: Row, source: Array, theirs: Array, ours: Array) -> None:
    """Compares every cell of clplace's result with a peer's."""
    allowed = tolerance(row, source, is_peer=True) + tolerance(row, source, is_peer=False)
    inside = _inside(name, row, source.shape)
    ours, theirs = ours[inside], theirs[inside]
    worst = float(np.abs(np.subtract(ours, theirs, dtype=np.result_type(ours, "f4"))).max())
    if not worst <= allowed:
        raise WrongResultError(f"clplace and {name} differ by {worst}, above {allowed}")
