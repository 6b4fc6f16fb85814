"""Arrays that stay on a device between calls."""

import math
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from ctypes import byref, c_int
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _runtime
from ._errors import check
from ._handle import TYPE_CODES, Handle, int64s, is_half, readable, stored_type, type_code, wrap
from ._indexing import Selection, axes_of, parts_of, select
from ._interrupt import interruptible
from ._native import from_c_text, lib, to_c_text
from ._runtime import Runtime, Selector

_BYTE = np.dtype(np.uint8)


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy hands the call back to __array_function__."""
    return lambda self, *arguments, **options: function(self, *arguments, **options)


class DeviceArray(NDArrayOperatorsMixin):
    """Elements on a device. Make one with to_device(), and read it with numpy.asarray().

    Operators, the filters and NumPy's common functions give device arrays, with the results of
    NumPy 2. Their work is queued: if it fails, reading the result raises DeviceError.
    """

    __module__ = "clplace"

    def __init__(self, runtime: Runtime, shape: Sequence[int], dtype: np.dtype[Any]) -> None:
        self._runtime = runtime
        # The call that makes the array fills this in. Without axes, the library sees one of 1.
        self._handle = Handle()
        self._shape = tuple(shape)
        self._dtype = dtype
        self._origin: tuple[Handle, Selection] | None = None
        self._layout: Hashable = None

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

    def transpose(self, axes: Any = None, *more: int) -> "DeviceArray":
        """A view with its axes in another order, by default reversed."""
        given = (axes, *more) if more else axes
        order = axes_of(range(self.ndim)[::-1] if given is None else given, self.ndim)
        if len(order) != self.ndim:
            raise ValueError(f"{len(order)} axes are given for an array that has {self.ndim}")
        view = DeviceArray(self._runtime, [self._shape[axis] for axis in order], self._dtype)
        c_order = (c_int * max(self.ndim, 1))(*order)
        check(lib.clplace_array_transpose(self._handle, c_order, byref(view._handle)))
        return view

    def reshape(self, shape: Any, *more: int) -> "DeviceArray":
        """A view in another shape, or a copy if no strides can give that."""
        extents = np.broadcast_to(False, self._shape).reshape(shape, *more).shape
        try:
            return self._reshaped(extents)
        except ValueError:
            return self.copy()._reshaped(extents)

    def ravel(self) -> "DeviceArray":
        """As in NumPy, it is a view only of elements that have no gaps."""
        flat = self.reshape(-1)
        return flat if strides_of(flat) == (self._dtype.itemsize,) else flat.copy()

    def flatten(self) -> "DeviceArray":
        return self.copy().ravel()

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> "DeviceArray":
        """A copy in another type. As in NumPy, reals are cut toward zero, and integers wrap."""
        from ._functions import convert  # That package imports this module.

        wanted = np.dtype(dtype)
        if wanted == self._dtype:
            return self.copy() if copy else self
        if is_half(wanted) or is_half(self._dtype):
            return _upload(self._runtime, self, self.device, wanted)
        return convert(self, wanted)

    def copy(self) -> "DeviceArray":
        return _upload(self._runtime, self, self.device, self._dtype)

    def fill(self, value: Any) -> None:
        self[...] = value

    def item(self) -> Any:
        return self.reshape(())[()].item()

    all, any = _method(np.all), _method(np.any)
    min, max = _method(np.min), _method(np.max)
    sum, mean, std, var = _method(np.sum), _method(np.mean), _method(np.std), _method(np.var)
    round, squeeze, swapaxes = _method(np.round), _method(np.squeeze), _method(np.swapaxes)

    def clip(self, min: Any = None, max: Any = None, out: Any = None) -> Any:
        return np.clip(self, min, max, out)

    @interruptible()
    def get(self) -> NDArray[Any]:
        """Waits for the elements, and copies them to a NumPy array."""
        host = np.empty(self._shape, self._dtype)
        check(lib.clplace_array_download(self._handle, wrap(np.atleast_1d(host))))
        return host

    @interruptible()
    def synchronize(self) -> None:
        """Waits for the work that writes this array, and raises DeviceError if it has failed."""
        check(lib.clplace_array_synchronize(self._handle))

    def __getitem__(self, key: Any) -> Any:
        """A view. As in NumPy, an integer for every axis gives a scalar, so that waits."""
        view = self._view(select(key, self._shape))
        is_element = view.ndim == 0 and not any(part is Ellipsis for part in parts_of(key))
        return view.get()[()] if is_element else view

    def __setitem__(self, key: Any, value: Any) -> None:
        from ._functions import assign

        assign(self, key, value)

    def _view(self, selection: Selection) -> "DeviceArray":
        view = self
        for axis, indices in enumerate(selection.ranges):
            if indices != range(self._shape[axis]):
                view = view._slice(axis, indices)
        if view is self or view.shape != selection.shape:
            view = view._reshaped(selection.shape)
        view._origin = self._handle, selection
        return view

    def _is_view(self, array: "DeviceArray", selection: Selection) -> bool:
        """Whether this is what indexing that very array has given."""
        origin = self._origin
        return origin is not None and origin[0] is array._handle and origin[1] == selection

    def _reshaped(self, shape: Sequence[int]) -> "DeviceArray":
        view = DeviceArray(self._runtime, shape, self._dtype)
        extents, made = shape or (1,), byref(view._handle)
        check(lib.clplace_array_reshape(self._handle, len(extents), int64s(extents), made))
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

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        from ._functions import call_ufunc

        return call_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        from ._functions import call_function

        return call_function(function, types, arguments, options)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array without axes has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool((self == value).any())

    def __bool__(self) -> bool:
        return bool(self.get())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the elements, and puts them on its reader's default device."""
        return to_device, (self.get(),)

    def __copy__(self) -> "DeviceArray":
        return self.copy()

    def __deepcopy__(self, _memo: object) -> "DeviceArray":
        return self.copy()

    if not TYPE_CHECKING:  # A type checker would accept every name.

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or not hasattr(np.ndarray, name):
                raise AttributeError(f"a device array has no attribute {name!r}")
            raise AttributeError(f"a device array has no {name!r}; read it with numpy.asarray()")

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self._shape}, dtype={self._dtype}, device={self.device!r})"


Array = NDArray[Any] | DeviceArray


def _device_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type of a device array that holds such elements."""
    is_kept = dtype in TYPE_CODES or dtype.kind == "b" or is_half(dtype)
    return dtype if is_kept else stored_type(dtype)


@interruptible()
def _upload(runtime: Runtime, source: Array, device: Selector, dtype: np.dtype[Any]) -> DeviceArray:
    kind = dtype if dtype == source.dtype else _device_type(dtype)
    array = DeviceArray(runtime.start(), source.shape, kind)
    selector = to_c_text(_runtime.effective(device))
    handle = handle_of(source if isinstance(source, DeviceArray) else np.atleast_1d(source))
    made = byref(array._handle)
    check(lib.clplace_array_upload(runtime.pointer, selector, type_code(kind), handle, made))
    return array


def to_device(
    array: ArrayLike, device: Selector = None, *, dtype: DTypeLike | None = None
) -> DeviceArray:
    """Copies a host or device array to a device, in its own type or as `astype(dtype)` gives."""
    runtime = _runtime.current()
    source: Any = array
    if isinstance(source, np.ma.MaskedArray):
        raise TypeError("a device array has no mask; use .filled(numpy.nan)")
    if not isinstance(source, DeviceArray):
        source = np.asarray(source)
        if source.dtype.kind == "b":  # NumPy takes any byte but 0 for True, as in a view of a mask.
            source = source.view(_BYTE).astype(bool)
        source = source.astype(_device_type(source.dtype), copy=False)
    elif source._runtime is not runtime:
        source = source.get()
    wanted = source.dtype if dtype is None else np.dtype(dtype)
    # An upload would round to the nearest integer, and saturate.
    if wanted.kind in "biu" and wanted != source.dtype:
        source = source.astype(_device_type(wanted))
    return _upload(runtime, source, device, wanted)


def as_operand(value: ArrayLike) -> Array:
    """An array that the library can read. Booleans become bytes."""
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError("only the filters take masked arrays; use .filled(numpy.nan)")
    if not isinstance(value, DeviceArray):
        return readable(np.asarray(value))
    must_leave = _runtime.is_on_cpu() and value.device != "cpu"
    array = value.copy() if must_leave else value
    if array.dtype.kind != "b":
        return array
    as_bytes = DeviceArray(array._runtime, array.shape, _BYTE)
    as_bytes._handle = array._handle
    return as_bytes


def as_elements(array: Array) -> Array:
    """Like as_operand(), but the result has an axis. Of a masked array it takes the data."""
    operand = as_operand(array if isinstance(array, DeviceArray) else np.asarray(array))
    return operand if operand.ndim else operand[np.newaxis]


def as_target(array: Array) -> Array:
    """The same array, once it is known that the library can write it."""
    if isinstance(array, DeviceArray):
        if _runtime.is_on_cpu():
            check(lib.clplace_array_move(array._handle, b"cpu"))
    elif not array.flags.writeable:
        raise ValueError("output array is read-only")
    return array


def check_out(
    out: object,
    dtype: np.dtype[Any] | None = None,
    *,
    source: np.dtype[Any] | None = None,
    casting: Any = "same_kind",
) -> Array:
    """The `out` of arithmetic or matmul. It must have `dtype`, or one that `source` casts to."""
    if not isinstance(out, np.ndarray | DeviceArray) or isinstance(out, np.ma.MaskedArray):
        raise TypeError("out must be a NumPy array without a mask, or a device array")
    is_known = out.dtype in TYPE_CODES or out.dtype.kind == "b"
    if not is_known or (dtype is not None and out.dtype != dtype):
        raise TypeError(f"out cannot be of type {out.dtype}")
    if source is not None and not np.can_cast(source, out.dtype, casting):
        raise TypeError(f"a result of type {source} cannot be stored as {out.dtype}")
    return as_target(out)


def handle_of(array: Array) -> Handle:
    return array._handle if isinstance(array, DeviceArray) else wrap(array)


def strides_of(array: Array) -> tuple[int, ...]:
    if isinstance(array, DeviceArray):
        return tuple(lib.clplace_array_strides(array._handle)[: array.ndim])
    return array.strides


def layout_of(array: DeviceArray) -> Hashable:
    """How and where the elements lie. Only the device can change."""
    if array._layout is None:
        array._layout = array.shape, strides_of(array), weakref.ref(array._runtime)
    return array._layout, lib.clplace_array_device(array._handle)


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
            array = DeviceArray(operand._runtime, shape, _device_type(dtype))
            extents = shape or (1,)
            check(
                lib.clplace_array_empty(
                    operand._runtime.start().pointer,
                    to_c_text(_runtime.effective(operand.device)),
                    type_code(array.dtype),
                    len(extents),
                    int64s(extents),
                    byref(array._handle),
                )
            )
            return array
    return np.empty(shape, dtype)
