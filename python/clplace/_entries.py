"""The kinds of a bundle's entries, and their way to the library and back."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char, c_void_p
from typing import Any

import numpy as np

from . import _native
from ._array import Array, DeviceArray, handle_of, runtime_of
from ._errors import check
from ._handle import Handle
from ._native import lib

KINDS = {"whole": 1, "replicated": 2, "sharded": 3}


@dataclasses.dataclass(frozen=True, eq=False)
class Replicated:
    """One array, of which there are several equal copies."""

    parts: Sequence[Array]


@dataclasses.dataclass(frozen=True, eq=False)
class Sharded:
    """One array, as pieces that follow each other along `axis`."""

    parts: Sequence[Array]
    axis: int = 0


Replicated.__module__ = Sharded.__module__ = "clplace"


def _as_array(value: Any) -> Array:
    if isinstance(value, DeviceArray):
        return value
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(
            "a bundle takes no masked arrays; give the data and the mask as two entries"
        )
    array = np.asarray(value)
    # On the host, True may be any byte but 0. On a device it must be 1.
    if array.dtype.kind == "b" and array.view(np.uint8).max(initial=0) > 1:
        return array.view(np.uint8).astype(bool)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def as_entry(value: Any) -> Any:
    """The value as a bundle keeps it. Another library's array must not pass for a plain value."""
    if isinstance(value, Replicated | Sharded):
        parts = tuple(map(_as_array, value.parts))
        if len(types := sorted({str(part.dtype) for part in parts})) > 1:
            raise ValueError(f"the parts of an entry differ in type: {' and '.join(types)}")
        return dataclasses.replace(value, parts=parts)
    is_array = hasattr(type(value), "__array__") and getattr(value, "ndim", 0) > 0
    return _as_array(value) if is_array else value


def _parts(entry: Any) -> Sequence[Array]:
    if isinstance(entry, Replicated | Sharded):
        return entry.parts
    return [entry] if isinstance(entry, np.ndarray | DeviceArray) and entry.ndim > 0 else []


def to_c_name(name: str) -> bytes:
    if not isinstance(name, str) or "\0" in name:
        raise TypeError(f"an entry's name must be a string without a zero character, not {name!r}")
    return name.encode()


class NativeBundle(c_void_p):
    """A clplace_bundle of these entries, for one operation. It is released with this object."""

    _release = lib.clplace_bundle_release  # At exit, the module's names may go first.

    def __init__(self, entries: Mapping[str, Any]) -> None:
        super().__init__()
        self._given = {name: _parts(entry) for name, entry in entries.items()}
        self.runtime = runtime_of(*(part for parts in self._given.values() for part in parts))
        check(lib.clplace_bundle_create(self.runtime.pointer, byref(self)))
        for name, entry in entries.items():
            check(self._set(to_c_name(name), entry))

    def __del__(self) -> None:
        self._release(self)

    def _set(self, name: bytes, entry: Any) -> Any:
        handles = [handle_of(part) for part in _parts(entry)]
        pointers = (c_void_p * len(handles))(*handles)
        if isinstance(entry, Sharded):
            return lib.clplace_bundle_set_shards(self, name, entry.axis, pointers, len(handles))
        if isinstance(entry, Replicated):
            return lib.clplace_bundle_set_replicas(self, name, pointers, len(handles))
        if handles:
            return lib.clplace_bundle_set(self, name, handles[0])
        return lib.clplace_bundle_set_value(self, name, None, 0)

    def start(self) -> "NativeBundle":
        self.runtime.start()
        return self

    def take_arrays(self) -> dict[str, Any]:
        """The entries that are arrays, as they are now. Lets go of those that it was given."""
        given, self._given = self._given, {}
        return {name: self._read(to_c_name(name), old) for name, old in given.items() if old}

    def _read(self, name: bytes, old: Sequence[Array]) -> Any:
        entry = _native.default(_native.Entry)
        check(lib.clplace_bundle_describe(self, name, byref(entry)))
        parts = tuple(self._part(name, index, old) for index in range(entry.part_count))
        if entry.kind == KINDS["whole"]:
            return parts[0]
        return Sharded(parts, entry.axis) if entry.kind == KINDS["sharded"] else Replicated(parts)

    def _part(self, name: bytes, index: int, old: Sequence[Array]) -> Array:
        handle = Handle()
        check(lib.clplace_bundle_get(self, name, index, byref(handle)))
        shape = lib.clplace_array_shape(handle)[: old[0].ndim]
        dtype = old[0].dtype
        if lib.clplace_array_device(handle):
            array = DeviceArray(self.runtime, shape, dtype)
            array._handle = handle
            return array
        address = lib.clplace_array_data(handle) or 0
        for part in old:
            if isinstance(part, np.ndarray) and part.ctypes.data == address:
                return part
        # What the library has made is in C order, and lasts as long as the handle.
        memory: Any = (c_char * (math.prod(shape) * dtype.itemsize)).from_address(address)
        memory.owner = handle
        return np.ndarray(shape, dtype, memory)
