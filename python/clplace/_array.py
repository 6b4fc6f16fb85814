"""Arrays that stay on a device between calls."""

import math
from collections.abc import Sequence
from ctypes import byref, c_int
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _runtime
from ._errors import check
from ._handle import TYPE_CODES, Handle, int64s, is_half, readable, stored_type, type_code, wrap
from ._interrupt import interruptible
from ._native import from_c_text, lib, to_c_text
from ._numpy import normalize_axis_tuple
from ._runtime import Runtime, Selector


class DeviceArray(NDArrayOperatorsMixin):
    """Elements on a device. Make one with to_device(), and read it with numpy.asarray().

    `+ - * / @`, abs, the filters, and NumPy's sqrt, minimum and maximum give device arrays. Their
    work is queued: if it fails, reading the result raises DeviceError.
    """

    __module__ = "clplace"

    def __init__(self, runtime: Runtime, shape: Sequence[int], dtype: np.dtype[Any]) -> None:
        self._runtime = runtime
        self._handle = Handle()  # The call that makes the array fills this in.
        self._shape = tuple(shape)
        self._dtype = dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    @property
    def device(self) -> str:
        """Where the elements are now, such as "gpu:0"."""
        return from_c_text(lib.clplace_array_device(self._handle))

    @property
    def T(self) -> "DeviceArray":  # noqa: N802
        return self.transpose()

    def transpose(self, axes: Sequence[int] | None = None) -> "DeviceArray":
        """A view with its axes in another order, by default reversed."""
        given = range(self.ndim)[::-1] if axes is None else axes
        order = normalize_axis_tuple(tuple(given), self.ndim)
        if len(order) != self.ndim:
            raise ValueError(f"{len(order)} axes are given for an array that has {self.ndim}")
        view = DeviceArray(self._runtime, [self._shape[axis] for axis in order], self._dtype)
        c_order = (c_int * self.ndim)(*order)
        check(lib.clplace_array_transpose(self._handle, c_order, byref(view._handle)))
        return view

    def astype(self, dtype: DTypeLike) -> "DeviceArray":
        """A copy in another type. Integers are rounded to nearest, and saturate."""
        return _upload(self._runtime, self, self.device, np.dtype(dtype))

    def copy(self) -> "DeviceArray":
        return self.astype(self._dtype)

    @interruptible()
    def get(self) -> NDArray[Any]:
        """Waits for the elements, and copies them to a NumPy array."""
        host = np.empty(self._shape, self._dtype)
        check(lib.clplace_array_download(self._handle, wrap(host)))
        return host

    @interruptible()
    def synchronize(self) -> None:
        """Waits for the work that writes this array, and raises DeviceError if it has failed."""
        check(lib.clplace_array_synchronize(self._handle))

    def __getitem__(
        self, key: slice | EllipsisType | tuple[slice | EllipsisType, ...]
    ) -> "DeviceArray":
        """A view by slices."""
        view = self
        for axis, part in enumerate(_slices(key, self.ndim)):
            view = view._slice(axis, range(self._shape[axis])[part])
        return view

    def _slice(self, axis: int, indices: range) -> "DeviceArray":
        shape = (*self._shape[:axis], len(indices), *self._shape[axis + 1 :])
        view = DeviceArray(self._runtime, shape, self._dtype)
        start = indices.start if indices else 0
        step = indices.step if len(indices) > 1 else 1
        made = byref(view._handle)
        check(lib.clplace_array_slice(self._handle, axis, start, len(indices), step, made))
        return view

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array cannot be read without a copy")
        return self.get() if dtype is None else self.get().astype(dtype, copy=False)

    @interruptible(output="out")
    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        from ._arithmetic import call_ufunc  # That module imports this one.

        return call_ufunc(ufunc, inputs, options) if method == "__call__" else NotImplemented

    def __len__(self) -> int:
        return self._shape[0]

    def __bool__(self) -> bool:
        return bool(self.get())

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the elements, and puts them on its reader's default device."""
        return to_device, (self.get(),)

    def __copy__(self) -> "DeviceArray":
        return self.copy()

    def __deepcopy__(self, _memo: object) -> "DeviceArray":
        return self.copy()

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self._shape}, dtype={self._dtype}, device={self.device!r})"


Array = NDArray[Any] | DeviceArray


def _slices(key: object, ndim: int) -> list[slice]:
    parts: list[Any] = list(key) if isinstance(key, tuple) else [key]
    for position, part in enumerate(parts):
        if part is Ellipsis:
            parts[position : position + 1] = [slice(None)] * (ndim - len(parts) + 1)
            break
    if not all(isinstance(part, slice) for part in parts):
        raise TypeError("a device array takes only slices; use numpy.asarray() for other indices")
    if len(parts) > ndim:
        raise IndexError(f"{len(parts)} slices are given for an array of {ndim} axes")
    return parts


@interruptible()
def _upload(runtime: Runtime, source: Array, device: Selector, dtype: np.dtype[Any]) -> DeviceArray:
    is_kept = dtype == source.dtype or is_half(dtype)
    array = DeviceArray(runtime.start(), source.shape, dtype if is_kept else stored_type(dtype))
    selector = to_c_text(_runtime.effective(device))
    code = type_code(array.dtype)
    made = byref(array._handle)
    check(lib.clplace_array_upload(runtime.pointer, selector, code, handle_of(source), made))
    return array


def to_device(
    array: ArrayLike, device: Selector = None, *, dtype: DTypeLike | None = None
) -> DeviceArray:
    """Copies a host or device array to a device, in its own type or as `dtype`."""
    is_stored = type(array) is np.ndarray and is_half(array.dtype)
    source: Any = array if is_stored or isinstance(array, DeviceArray) else as_operand(array)
    runtime = _runtime.current()
    if isinstance(source, DeviceArray) and source._runtime is not runtime:
        source = source.get()
    return _upload(runtime, source, device, source.dtype if dtype is None else np.dtype(dtype))


def as_operand(value: ArrayLike) -> Array:
    """An array that the library can read."""
    if isinstance(value, DeviceArray):
        must_leave = _runtime.is_on_cpu() and value.device != "cpu"
        return value.copy() if must_leave else value
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError("only the filters take masked arrays; use .filled(numpy.nan)")
    return readable(np.asarray(value))


def as_target(array: Array) -> Array:
    """The same array, once it is known that the library can write it."""
    if isinstance(array, DeviceArray):
        if _runtime.is_on_cpu():
            check(lib.clplace_array_move(array._handle, b"cpu"))
    elif not array.flags.writeable:
        raise ValueError("output array is read-only")
    return array


def check_out(out: object, dtype: np.dtype[Any] | None = None) -> Array:
    """The `out` of arithmetic or matmul, which must have `dtype` if that is given."""
    if not isinstance(out, np.ndarray | DeviceArray) or isinstance(out, np.ma.MaskedArray):
        raise TypeError("out must be a NumPy array without a mask, or a device array")
    if out.dtype not in TYPE_CODES or (dtype is not None and out.dtype != dtype):
        raise TypeError(f"out cannot be of type {out.dtype}")
    return as_target(out)


def handle_of(array: Array) -> Handle:
    return array._handle if isinstance(array, DeviceArray) else wrap(array)


def strides_of(array: Array) -> tuple[int, ...]:
    if isinstance(array, DeviceArray):
        return tuple(lib.clplace_array_strides(array._handle)[: array.ndim])
    return array.strides


def runtime_of(*operands: object) -> Runtime:
    """The runtime that made the device arrays among these, or else the current one."""
    for operand in operands:
        if isinstance(operand, DeviceArray):
            return operand._runtime
    return _runtime.current()


def empty_beside(operands: Sequence[object], shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
    """A new array on the device of the first device array among `operands`, or on the host."""
    for operand in operands:
        if isinstance(operand, DeviceArray):
            array = DeviceArray(operand._runtime, shape, stored_type(dtype))
            check(
                lib.clplace_array_empty(
                    operand._runtime.pointer,
                    to_c_text(operand.device),
                    TYPE_CODES[array.dtype],
                    len(shape),
                    int64s(shape),
                    byref(array._handle),
                )
            )
            return array
    return np.empty(shape, dtype)
