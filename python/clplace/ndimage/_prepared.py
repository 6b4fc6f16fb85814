"""Keeps prepared jobs, since building a graph through ctypes takes as long as a small filter."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from .._graph import Graph, Job
from .._handle import Handle
from ._recipe import Recipe

_MOST_JOBS = 64
_MOST_TABLE_SIZE = 1 << 15  # A larger window would hold much memory, and dwarfs its preparation.

# Each use of the dictionary is atomic, so there is no lock that a fork could leave held.
_jobs: dict[Hashable, Job] = {}


class Layout(NamedTuple):
    """All that a job depends on, apart from its recipe and its masks."""

    input_type: np.dtype[Any]
    input_shape: tuple[int, ...]
    input_strides: tuple[int, ...]  # They decide the order in which the axes are filtered.
    output_type: np.dtype[Any]
    output_shape: tuple[int, ...]
    output_start: tuple[int, ...] | None


def job_for(recipe: Recipe, layout: Layout, inputs: list[Handle], outputs: list[Handle]) -> Job:
    """Each list holds an array, and then its mask if it has one."""
    key = recipe, layout, len(inputs), len(outputs)
    job = _jobs.get(key)
    if job is not None:
        return job
    graph = Graph(len(layout.input_shape))
    source = graph.input(layout.input_type, has_mask=len(inputs) > 1)
    graph.output(recipe.add_to(graph, source), has_mask=len(outputs) > 1)
    job = Job(graph, inputs, outputs, layout.output_start)
    if recipe.table_size() <= _MOST_TABLE_SIZE:
        if len(_jobs) >= _MOST_JOBS:
            _jobs.clear()
        _jobs[key] = job
    return job
