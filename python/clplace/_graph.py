"""The library's graphs and jobs, as include/clplace/graph.h describes them."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from ctypes import byref, c_int, c_void_p
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _forward, _native
from ._errors import DeviceError, check
from ._handle import TYPE_CODES, Handle, int64s, to_value, wrap
from ._native import from_c_text, lib, to_c_text
from ._runtime import Runtime, Selector
from ._trace import Launch, note_launch

Method = TypeVar("Method", bound=Callable[..., Any])
Call = tuple[str, tuple[Any, ...], dict[str, Any]]  # It has a method's name and its arguments.


class Node(NamedTuple):
    """An input or a result within one graph."""

    number: int


class Geometry(NamedTuple):
    """How an array lies on the ground. The steps are the metres north and east to the next cell."""

    row_axis: int = -2
    column_axis: int = -1
    row_step: float = -1
    column_step: float = 1
    z_factor: float = 1


# A sequence has a value for each axis, and None leaves a parameter at its default.
Argument = Node | NDArray[Any] | str | float | Sequence[str | float] | None


def _to_c(name: str, given: Argument, handles: list[Handle]) -> _native.Argument:
    """The struct is valid for as long as the handle that this may add to `handles`."""
    if isinstance(given, Node):
        return _native.Argument(name.encode(), node=given.number)
    if isinstance(given, np.ndarray):
        handles.append(wrap(given))
        return _native.Argument(name.encode(), value=to_value(handles[-1]))
    # Python prints every number so that it reads back exactly.
    is_list = isinstance(given, Sequence) and not isinstance(given, str)
    text = ",".join(map(str, given)) if is_list else str(given)  # type: ignore[arg-type]
    if "\0" in text:
        raise ValueError(f"{name} holds a null character")
    return _native.Argument(name.encode(), text.encode())


def _recorded(method: Method) -> Method:
    """Marks a method that builds the graph, so that another process can build it again."""

    @functools.wraps(method)
    def record(graph: "Graph", /, *args: Any, **kwargs: Any) -> Any:
        result = method(graph, *args, **kwargs)
        graph.calls.append((method.__name__, args, kwargs))
        return result

    return cast(Method, record)


class Graph(c_void_p):
    """A clplace_graph, which is released with this object."""

    _release = lib.clplace_graph_release  # At exit, the module's names may go first.

    @_recorded
    def __init__(self, rank: int, geometry: Geometry | None = None) -> None:
        self.calls: list[Call] = []
        self.outputs: list[Node] = []
        options = _native.default(_native.GraphOptions)
        for name, value in geometry._asdict().items() if geometry else ():
            setattr(options, name, value)
        check(lib.clplace_graph_create(rank, byref(options), byref(self)))

    def __del__(self) -> None:
        self._release(self)

    @_recorded
    def input(
        self,
        dtype: np.dtype[Any],
        has_mask: bool = False,
        scale: float = 1,
        offset: float = 0,
        nodata: float | None = None,
        unit: int = 0,
    ) -> Node:
        options = _native.default(_native.InputOptions)
        options.unit = unit
        options.has_mask, options.scale, options.offset = has_mask, scale, offset
        if nodata is not None:
            options.nodata = to_value(nodata)
        number = c_int()
        check(lib.clplace_graph_input(self, TYPE_CODES[dtype], byref(options), byref(number)))
        return Node(number.value)

    @_recorded
    def add(self, operation: str, /, **arguments: Argument) -> Node:
        handles: list[Handle] = []
        # These keep their texts alive, and the array below only copies them.
        given = [_to_c(name, v, handles) for name, v in arguments.items() if v is not None]
        array = (_native.Argument * len(given))(*given)
        number = c_int()
        check(lib.clplace_graph_add(self, operation.encode(), array, len(given), byref(number)))
        return Node(number.value)

    def describe(self, node: Node) -> _native.NodeInfo:
        info = _native.default(_native.NodeInfo)
        check(lib.clplace_graph_describe(self, node.number, byref(info)))
        return info

    @_recorded
    def output(
        self,
        node: Node,
        has_mask: bool = False,
        nodata: float | None = None,
        minuend: Node | None = None,
    ) -> None:
        options = _native.default(_native.OutputOptions)
        options.has_mask, options.minuend = has_mask, minuend.number if minuend else 0
        if nodata is not None:
            options.nodata = to_value(nodata)
        check(lib.clplace_graph_output(self, node.number, byref(options)))
        self.outputs += [node, minuend] if minuend else [node]  # Both decide the halo.


def job_arrays(inputs: Sequence[Handle], outputs: Sequence[Handle]) -> _native.JobArrays:
    """The result is valid for as long as the handles."""
    return _native.JobArrays(
        b"".join(map(bytes, inputs)), len(inputs), b"".join(map(bytes, outputs)), len(outputs)
    )


def run_options(device: Selector) -> _native.RunOptions:
    options = _native.default(_native.RunOptions)
    options.device = to_c_text(device)
    return options


class Job(c_void_p):
    """A clplace_job. It holds nothing of a runtime or a device, and threads may share it."""

    _release = lib.clplace_job_release
    is_kept = False  # Any other may hold much memory, and must go with its call.

    def __init__(
        self,
        graph: Graph,
        inputs: Sequence[Handle],
        outputs: Sequence[Handle],
        start: Sequence[int] | None = None,
    ) -> None:
        """With a `start`, the outputs cover only the window of the inputs that starts there."""
        self._origin = tuple(graph.calls), start
        indices = None if start is None else int64s(start)
        check(lib.clplace_job_create(graph, job_arrays(inputs, outputs), indices, byref(self)))

    def __del__(self) -> None:
        self._release(self)

    def run(
        self,
        runtime: Runtime,
        inputs: Sequence[Handle],
        outputs: Sequence[Handle],
        device: Selector = None,
        report: _native.Report | None = None,
    ) -> None:
        if _forward.takes(inputs, outputs):
            reported = _forward.run(_build_and_run, inputs, outputs, *self._origin, device)
            if report is not None:
                ctypes.memmove(byref(report), reported, len(reported))
            note_launch(None)
            return
        options = run_options(device)

        def run_on(runtime: Runtime, inputs: Sequence[Handle], outputs: Sequence[Handle]) -> None:
            self.launch(runtime, job_arrays(inputs, outputs), options, report)

        note_launch(Launch(run_on, inputs, outputs) if self.is_kept else None)
        run_on(runtime, inputs, outputs)

    def launch(
        self,
        runtime: Runtime,
        arrays: _native.JobArrays,
        options: _native.RunOptions,
        report: _native.Report | None,
    ) -> None:
        """Runs the job in this process."""
        reported = None if report is None else byref(report)
        check(lib.clplace_job_run(runtime.pointer, self, arrays, byref(options), reported))


def _build_and_run(
    runtime: Runtime,
    inputs: Sequence[Handle],
    outputs: Sequence[Handle],
    calls: Sequence[Call],
    start: Sequence[int] | None,
    device: Selector,
) -> bytes:
    """Runs the job of a forked process, and gives its report."""
    graph = Graph.__new__(Graph)
    for name, args, kwargs in calls:
        getattr(graph, name)(*args, **kwargs)
    report = _native.default(_native.Report)
    Job(graph, inputs, outputs, start).run(runtime, inputs, outputs, device, report)
    return bytes(report)


def forecast(
    runtime: Runtime, graph: Graph, shape: Sequence[int], window: Sequence[range], device: Selector
) -> tuple[str, float]:
    """The devices that would run a graph without masks, and its seconds or NaN.

    The inputs are host arrays of `shape`, and the outputs cover `window`.
    """
    types = {code: dtype for dtype, code in TYPE_CODES.items()}
    inputs = [wrap(np.empty(shape, args[0])) for name, args, _ in graph.calls if name == "input"]
    results = [graph.describe(args[0]) for name, args, _ in graph.calls if name == "output"]
    outputs = [wrap(np.empty([*map(len, window)], types[result.type])) for result in results]
    job = Job(graph, inputs, outputs, [indices.start for indices in window])
    arrays, options = job_arrays(inputs, outputs), byref(run_options(device))
    plan, candidate = c_void_p(), _native.default(_native.Candidate)
    check(lib.clplace_plan_job(runtime.pointer, job, arrays, options, byref(plan)))
    try:
        for index in range(lib.clplace_plan_count(plan)):
            check(lib.clplace_plan_describe(plan, index, byref(candidate)))
            if candidate.is_chosen:
                return from_c_text(candidate.devices), candidate.seconds
    finally:
        lib.clplace_plan_release(plan)
    raise DeviceError(f"no device can do this work: {from_c_text(candidate.reason)}")
