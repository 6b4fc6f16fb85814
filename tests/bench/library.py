"""As much of libclplace as the benchmark needs, through ctypes."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_char, c_char_p, c_double, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

from rows import NODATA, Array, Call, Row

TYPES = {"uint8": 2, "int16": 3, "int32": 5, "int64": 7, "float32": 9, "float64": 10}
OPERATIONS = {
    "gaussian": 1,
    "uniform": 2,
    "minimum": 3,
    "maximum": 4,
    "median": 5,
    "std": 8,
    "correlate": 11,
}
NAN_OMIT = 1
BACKENDS = {"auto": 0, "native": 1, "clblast": 2}


class Integers(ctypes.Structure):
    _fields_ = (("count", c_int64), ("values", c_int64 * 8))


class Reals(ctypes.Structure):
    _fields_ = (("count", c_int64), ("values", c_double * 8))


class Step(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("op", c_int),
        ("reserved", c_int),
        ("sigma", Reals),
        ("truncate", c_double),
        ("radius", Integers),
        ("size", Integers),
        ("disk", c_int64),
        ("diamond", c_int64),
        ("footprint", c_void_p),
        ("origin", Integers),
        ("mode", Integers),
        ("cval", c_double),
        ("axes", Integers),
        ("order", Integers),
        ("percentile", c_double),
        ("rank", c_int64),
        ("weights", c_void_p),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device", c_char_p),
        ("nan_policy", c_int),
        ("residual", c_int),
        ("input_nodata", c_void_p),
        ("output_nodata", c_void_p),
        ("input_mask", c_void_p),
        ("output_mask", c_void_p),
        ("progress", c_void_p),
        ("progress_user", c_void_p),
        ("output_start", Integers),
        ("split", c_int),
        ("reserved", c_int),
        ("zero_sum_derivatives", c_int),
        ("reserved_2", c_int),
    )


class MatmulOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device", c_char_p),
        ("transpose_a", c_int),
        ("transpose_b", c_int),
        ("backend", c_int),
        ("progress", c_void_p),
        ("progress_user", c_void_p),
    )


class CalibrateOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device", c_char_p),
        ("seconds", c_double),
        ("fitted", c_void_p),
        ("fitted_user", c_void_p),
    )


class Report(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("devices", c_char * 512),
        ("fallback_reason", c_char * 1024),
        ("fell_back", c_int),
        ("programs_built", c_int),
        ("tiles", c_int64),
        ("seconds", c_double),
        ("build_seconds", c_double),
        ("predicted_seconds", c_double),
        ("backend", c_char * 16),
        ("split", c_int),
        ("reserved", c_int),
        ("clipped_cells", c_int64),
    )


class Library:
    """One runtime, whose calls all go to `device`."""

    def __init__(self, path: Path, device: str) -> None:
        self._c = ctypes.CDLL(str(path.resolve()))
        self._c.clplace_error_message.restype = c_char_p
        self._device = device.encode()
        self.programs_built = 0
        self.last_report = Report()
        self._runtime = c_void_p()
        self._check(self._c.clplace_runtime_open(None, byref(self._runtime)))

    def close(self) -> None:
        self._c.clplace_runtime_release(self._runtime)

    def calibrate(self, seconds: float) -> None:
        options = CalibrateOptions(ctypes.sizeof(CalibrateOptions), self._device, seconds)
        self._check(self._c.clplace_calibrate(self._runtime, byref(options)))

    @contextmanager
    def bind(self, row: Row, source: Array, output: Array) -> Iterator[Call]:
        """Gives the call that filters `source` into `output`."""
        step = self.step_of(row)
        options = Options()
        self._c.clplace_filter_options_init(byref(options), c_size_t(ctypes.sizeof(options)))
        options.device = self._device
        if row.holes:
            options.nan_policy = NAN_OMIT
        nodata = c_float(NODATA)
        if row.holes == "nodata":
            options.input_nodata = options.output_nodata = ctypes.addressof(nodata)
        report = Report(struct_size=ctypes.sizeof(Report))

        with ExitStack() as stack:
            arrays = [stack.enter_context(self.wrap(array)) for array in (source, output)]
            if row.op == "correlate":
                step.weights = stack.enter_context(self.wrap(row.weights()))
            arguments = (byref(step), c_size_t(1), *arrays, byref(options))
            yield lambda: self._run(self._c.clplace_filter, arguments, report)

    @contextmanager
    def bind_matmul(self, backend: str, a: Array, b: Array, c: Array) -> Iterator[Call]:
        """Gives the call that writes the product of `a` and `b` to `c`."""
        options = MatmulOptions(
            ctypes.sizeof(MatmulOptions), self._device, backend=BACKENDS[backend]
        )
        report = Report(struct_size=ctypes.sizeof(Report))
        with ExitStack() as stack:
            left, right, product = (stack.enter_context(self.wrap(array)) for array in (a, b, c))
            arguments = (c_double(1), left, right, c_double(0), product, byref(options))
            yield lambda: self._run(self._c.clplace_matmul, arguments, report)

    def init_step(self, step: Step) -> None:
        self._c.clplace_step_init(byref(step), c_size_t(ctypes.sizeof(step)))

    def filter(
        self,
        steps: "ctypes.Array[Step]",
        source: Array,
        output: Array,
        options: Options,
        report: Report,
    ) -> None:
        options.device = self._device
        with self.wrap(source) as read, self.wrap(output) as written:
            arguments = (steps, c_size_t(len(steps)), read, written, byref(options))
            self._run(self._c.clplace_filter, arguments, report)

    def _run(
        self, function: Callable[..., int], arguments: Sequence[object], report: Report
    ) -> None:
        self._check(function(self._runtime, *arguments, byref(report)))
        self.last_report = report
        self.programs_built += report.programs_built
        if report.fell_back:
            raise RuntimeError(f"fell back: {report.fallback_reason.decode()}")

    def step_of(self, row: Row) -> Step:
        step = Step()
        self.init_step(step)
        step.op = OPERATIONS[row.op]
        if row.parameter == "disk":
            step.disk = row.value
        elif row.op != "correlate":
            per_axis = getattr(step, row.parameter)
            per_axis.count = 1
            per_axis.values[0] = row.value
        if row.has_colours:
            step.axes.count = 2
            step.axes.values[:2] = (0, 1)
        return step

    @contextmanager
    def wrap(self, array: Array) -> Iterator[c_void_p]:
        handle = c_void_p()
        per_axis = c_int64 * array.ndim
        self._check(
            self._c.clplace_array_wrap(
                c_void_p(array.ctypes.data),
                TYPES[array.dtype.name],
                array.ndim,
                per_axis(*array.shape),
                per_axis(*array.strides),
                byref(handle),
            )
        )
        try:
            yield handle
        finally:
            self._c.clplace_array_release(handle)

    def _check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self._c.clplace_error_message().decode(errors="replace"))
