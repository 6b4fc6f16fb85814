"""Keeps prepared jobs, since building a graph through ctypes takes as long as a small filter."""

from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np

from ._graph import Graph, Job
from ._handle import Handle

_MOST_JOBS = 128
_MOST_TABLE_SIZE = 1 << 15  # A larger window would hold much memory, and dwarfs its preparation.

# Each use of the dictionary is atomic, so there is no lock that a fork could leave held.
_jobs: dict[Hashable, Job] = {}


class Recipe(Hashable, Protocol):
    """What a call asks of the library, apart from its arrays.

    A recipe cannot change and is compared by value, so it serves as the key of a prepared job, and
    Dask can pickle it and run it later.
    """

    def build(self, rank: int, dtype: np.dtype[Any], masks: tuple[bool, bool]) -> Graph:
        """The graph for one input. `masks` tells whether it has one, and whether outputs do."""

    def table_size(self) -> int:
        """Roughly how many weights or offsets the library may keep for a job."""


class Layout(NamedTuple):
    """All that a job depends on, apart from its recipe."""

    input_type: np.dtype[Any]
    input_shape: tuple[int, ...]
    input_strides: tuple[int, ...]  # They decide the order in which the axes are filtered.
    output_type: np.dtype[Any]  # This is the first output's. The recipe fixes those of any others.
    output_shape: tuple[int, ...]
    output_start: tuple[int, ...] | None
    masks: tuple[bool, bool]


def is_worth_keeping(recipe: Recipe) -> bool:
    return recipe.table_size() <= _MOST_TABLE_SIZE


def find(key: Hashable) -> Job | None:
    return _jobs.get(key)


def keep(key: Hashable, job: Job) -> Job:
    """The key has all that the job depends on."""
    if len(_jobs) >= _MOST_JOBS:
        _jobs.clear()
    job.is_kept = True
    _jobs[key] = job
    return job


def job_for(recipe: Recipe, layout: Layout, inputs: list[Handle], outputs: list[Handle]) -> Job:
    """In each list, a mask follows its array."""
    key = recipe, layout
    if job := find(key):
        return job
    graph = recipe.build(len(layout.input_shape), layout.input_type, layout.masks)
    job = Job(graph, inputs, outputs, layout.output_start)
    return keep(key, job) if is_worth_keeping(recipe) else job
