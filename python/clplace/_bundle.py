"""Named arrays that move as one."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from ctypes import byref, c_char_p, c_size_t
from typing import Any

from . import _native, _runtime
from ._entries import NativeBundle, as_entry, to_c_name
from ._errors import check
from ._interrupt import interruptible
from ._native import from_c_text, lib, to_c_text
from ._runtime import Selector

HOST = "host"


class Bundle(MutableMapping[str, Any]):
    """A dictionary of NumPy arrays, device arrays, Replicated and Sharded entries.

    Any other value, such as a number, a list or an array without axes, passes through. A method
    never writes to an array: it puts new ones in the bundle, and after an exception none.
    """

    __module__ = "clplace"

    def __init__(self, entries: Mapping[str, Any] | Iterable[tuple[str, Any]] = (), /) -> None:
        self._entries: dict[str, Any] = {}
        self.update(entries)

    def __getitem__(self, name: str) -> Any:
        return self._entries[name]

    def __setitem__(self, name: str, value: Any) -> None:
        entry = as_entry(value)
        NativeBundle({name: entry})  # This refuses a bad entry now, and not at the next move.
        self._entries[name] = entry

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __copy__(self) -> "Bundle":
        return Bundle(self)

    def __repr__(self) -> str:
        return f"<Bundle of {len(self)} entries, with bytes at {self.placement()}>"

    def replicate(self, name: str, devices: Sequence[Selector]) -> None:
        """Gives an entry one replica on each device."""
        native = NativeBundle({name: self[name]}).start()
        self._change(lib.clplace_bundle_replicate, native, to_c_name(name), *_selectors(devices))

    def shard(self, name: str, devices: Sequence[Selector], axis: int = 0) -> None:
        """Cuts an entry as numpy.array_split does, and puts one shard on each device."""
        native = NativeBundle({name: self[name]}).start()
        self._change(lib.clplace_bundle_shard, native, to_c_name(name), axis, *_selectors(devices))

    def consolidate(self, device: Selector = None) -> str:
        """Makes every array whole on one device, and names that, since it may be a fallback."""
        native = NativeBundle(self._entries).start()
        report = _native.default(_native.Report)
        selector = to_c_text(_runtime.effective(device))
        self._change(lib.clplace_bundle_consolidate, native, selector, byref(report))
        return from_c_text(report.devices)

    def to_host(self) -> None:
        """Makes every array a whole NumPy array."""
        self._change(lib.clplace_bundle_to_host, NativeBundle(self._entries))

    def attach(self, folder: str | os.PathLike[str]) -> None:
        """Merges the LoRA adapter in a PEFT folder into the weights, which stay where they are."""
        path = os.fsencode(folder)
        if b"\0" in path:
            raise ValueError(f"{folder!r} names no folder")
        self._change(lib.clplace_bundle_attach, NativeBundle(self._entries).start(), path, None)

    def verify(self, device: Selector = None) -> dict[str, tuple[str, ...]]:
        """The entries that are not all on `device`, which may be "host", and where they are."""
        strays: dict[str, tuple[str, ...]] = {}

        def note(_user: int | None, name: bytes, places: bytes) -> None:
            strays[name.decode()] = tuple(places.decode().split(","))

        native = NativeBundle(self._entries)
        if str(device).strip().lower() != HOST:
            native.start()
            device = _runtime.effective(device)
        callback = _native.StrayFunction(note)
        count = byref(c_size_t())
        check(lib.clplace_bundle_verify(native, to_c_text(device), callback, None, count))
        return strays

    def placement(self) -> dict[str, int]:
        """The bytes of arrays on each device, and at "host"."""
        sizes: dict[str, int] = {}

        def note(_user: int | None, place: bytes, size: int) -> None:
            sizes[place.decode()] = size

        callback = _native.PlacementFunction(note)
        check(lib.clplace_bundle_placement(NativeBundle(self._entries), callback, None))
        return sizes

    def _change(self, function: Callable[..., Any], native: NativeBundle, *arguments: Any) -> None:
        """Only the caller's thread takes the new arrays, so none arrives after a Ctrl-C."""
        _call(function, native, *arguments)
        self._entries.update(native.take_arrays())
        # Only now have the old arrays been released, and their buffers become idle.
        check(lib.clplace_pool_empty(native.runtime.pointer, None))


@interruptible()
def _call(function: Callable[..., Any], *arguments: Any) -> None:
    check(function(*arguments))


def _selectors(devices: Sequence[Selector]) -> tuple[Any, int]:
    if isinstance(devices, str):
        raise TypeError(f"devices must be a list of selectors, such as {devices.split(',')}")
    texts = [to_c_text(_runtime.effective(device)) for device in devices]
    return (c_char_p * len(texts))(*texts), len(texts)
