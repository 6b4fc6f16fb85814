"""Listing, choosing and warming devices. None of this keeps a process from forking."""

import ctypes
import math
import operator
from collections.abc import Iterable
from ctypes import byref, c_int
from dataclasses import dataclass, fields
from typing import Literal

from . import _child, _forward, _native, _runtime
from ._errors import check, choose
from ._native import from_c_text, lib, to_c_text
from ._runtime import Runtime, Selector

_TYPES = {1: "cpu", 2: "gpu", 3: "accelerator"}
_SPELLINGS = {"canonical": 0, "torch": 1, "index": 2, "pyopencl": 3}
_TEXT_BYTES = 8192
_CALIBRATION_BUILD_SECONDS = 600  # Each device gets this long.


@dataclass(frozen=True)
class Device:
    """An OpenCL device, as it was when it was listed. A text that is not known is empty."""

    selector: str  # such as "gpu:1" or "cpu"
    name: str
    vendor: str
    type: str  # "gpu", "cpu" or "accelerator"
    state: str  # "untested", "ok", "degraded", "failed" or "excluded"
    reason: str  # for the last three states
    log_path: str  # a file with the driver's words on that
    platform: str
    driver: str
    memory_bytes: int
    max_buffer_bytes: int
    compute_units: int
    integrated: bool
    has_doubles: bool
    pci_address: str
    numa_node: int | None
    nearby_cpus: str


def _describe(runtime: Runtime, index: int) -> Device:
    info = _native.default(_native.DeviceInfo)
    check(lib.clplace_device_describe(runtime.pointer, index, byref(info)))
    facts = {field.name: getattr(info, field.name) for field in fields(Device)}
    facts |= {name: from_c_text(fact) for name, fact in facts.items() if isinstance(fact, bytes)}
    facts |= {
        "type": _TYPES[info.type],
        "state": from_c_text(lib.clplace_device_state_name(info.state)),
        "integrated": bool(info.integrated),
        "has_doubles": bool(info.has_doubles),
        "numa_node": info.numa_node if info.numa_node >= 0 else None,
    }
    return Device(**facts)


def _list(runtime: Runtime) -> list[Device]:
    count = c_int()
    check(lib.clplace_device_count(runtime.pointer, byref(count)))
    return [_describe(runtime, index) for index in range(count.value)]


def _resolve(runtime: Runtime, selector: bytes | None, spelling: int) -> str:
    text = ctypes.create_string_buffer(_TEXT_BYTES)
    check(lib.clplace_device_resolve(runtime.pointer, selector, spelling, text, len(text)))
    return from_c_text(text.value)


def _is_gpu_active(runtime: Runtime) -> bool:
    is_active = c_int()
    check(lib.clplace_gpu_is_active(runtime.pointer, byref(is_active)))
    return bool(is_active.value)


def _status(runtime: Runtime) -> str:
    text = ctypes.create_string_buffer(_TEXT_BYTES)
    check(lib.clplace_status_line(runtime.pointer, text, len(text)))
    return from_c_text(text.value)


def _warm(runtime: Runtime, selector: bytes | None, timeout: float) -> list[Device]:
    warmed: list[int] = []
    options = _native.default(_native.WarmOptions)
    options.device = selector
    options.timeout_seconds = timeout
    options.warmed = _native.WarmedFunction(lambda _user, index: warmed.append(index))
    check(lib.clplace_warm(runtime.pointer, byref(options)))
    return [_describe(runtime, index) for index in warmed]


def _calibrate(runtime: Runtime, selector: bytes | None, seconds: float) -> None:
    options = _native.default(_native.CalibrateOptions)
    options.device = selector
    options.seconds = seconds
    check(lib.clplace_calibrate(runtime.pointer, byref(options)))


def _disable(runtime: Runtime, selector: bytes) -> None:
    check(lib.clplace_gpu_disable(runtime.pointer, selector))


def _empty_pool(runtime: Runtime) -> None:
    check(lib.clplace_pool_empty(runtime.pointer, None))


def devices() -> list[Device]:
    """Every device, GPUs first, with those that have failed or are excluded."""
    return _child.ask(_list)


def num_gpus() -> int:
    """The number of GPUs that are neither excluded nor known to have failed."""
    return sum(d.type == "gpu" and d.state not in ("failed", "excluded") for d in devices())


def resolve_device(
    device: Selector = None,
    spelling: Literal["canonical", "torch", "index", "pyopencl"] = "canonical",
) -> str:
    """The device that a selector would give work to now: "gpu:1", or for torch "cuda:1"."""
    selector = to_c_text(_runtime.effective(device))
    return _child.ask(_resolve, selector, choose("spelling", spelling, _SPELLINGS))


def is_gpu_active() -> bool:
    """Whether the next call would be offered to a GPU first."""
    return not _runtime.is_on_cpu() and _child.ask(_is_gpu_active)


def status() -> str:
    """One line for a log: the device in use, and each that has a fault."""
    return _child.ask(_status)


def warm(device: Selector = None, *, timeout: float | None = None) -> list[Device]:
    """Tests the selected devices and builds the common programs on them, and returns them.

    The default is every GPU and the CPU. Each program gets a child process and `timeout` seconds
    (CLPLACE_DRIVER_TIMEOUT, or 60), so a driver that crashes or hangs is only recorded. Raises
    DeviceError if no device passes.
    """
    if timeout is not None and not 0 < timeout < math.inf:
        raise ValueError(f"timeout is {timeout}; it must be finite and more than 0")
    selector = to_c_text(_runtime.effective(device))
    return _child.ask(_warm, selector, float(timeout or 0), seconds=_child.LONGEST_WAIT_SECONDS)


def calibrate(device: Selector = None, *, seconds: float = 40.0) -> None:
    """Measures the selected devices, so that later calls take the plan that costs least.

    The default is every GPU and the CPU. Builds come on top of `seconds`. The result is stored,
    and holds for every later process until a driver changes.
    """
    if not 0 < seconds < math.inf:
        raise ValueError(f"seconds is {seconds}; it must be finite and more than 0")
    longest = 2 * seconds + _CALIBRATION_BUILD_SECONDS * len(devices())
    selector = to_c_text(_runtime.effective(device))
    _child.ask(_calibrate, selector, float(seconds), seconds=longest)


def set_worker(index: int | None, *, memory_limit: str | int | None = None) -> None:
    """Makes this process worker `index`, which takes visible GPU `index` mod their number.

    `memory_limit` is bytes or a text such as "2G" or "25%". Without it or CLPLACE_MEMORY_LIMIT, a
    worker holds at most half of a device, and at most 3.5 GiB. An index of None is no worker.
    """
    if index is not None and not 0 <= operator.index(index) < 2**31:
        raise ValueError(f"worker {index} is not from 0 to {2**31 - 1}")
    _runtime.configure(worker=-1 if index is None else int(index), memory_limit=memory_limit)


def restrict_gpus(gpus: str | int | Iterable[str | int] | None) -> None:
    """Uses only these GPUs, given as numbers or selectors, and the CPU. They keep their numbers.

    A machine with no GPU uses the CPU. This takes the place of CLPLACE_VISIBLE_DEVICES, and None
    undoes it.
    """
    if gpus is None:
        _runtime.configure(visible_devices=None)
        return
    items = [gpus] if isinstance(gpus, str) or not isinstance(gpus, Iterable) else gpus
    _runtime.configure(visible_devices=",".join(map(str, items)) or "cpu")


def disable_gpu(device: Selector = None) -> None:
    """Gives no more work to the GPUs of a selector, or to any, for the rest of this process."""
    if device is not None:
        _child.ask(_disable, to_c_text(device))  # This refuses a wrong selector before first use.
    _runtime.disable(device)


def empty_cache() -> None:
    """Frees the device memory that is kept for reuse. Arrays and compiled programs stay."""
    if _runtime.has_started():
        _empty_pool(_runtime.current())
    elif _forward.has_server():
        _child.ask(_empty_pool)
