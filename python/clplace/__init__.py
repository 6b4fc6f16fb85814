"""The filters of scipy.ndimage, terrain analysis and matmul, on any OpenCL device.

Importing makes no OpenCL call. The filters are in `clplace.ndimage` and the terrain operations in
`clplace.terrain`. Fallbacks are reported to the logger named "clplace".
"""

from . import ndimage, terrain
from ._array import DeviceArray, to_device
from ._bundle import Bundle
from ._devices import (
    Device,
    calibrate,
    devices,
    disable_gpu,
    empty_cache,
    is_gpu_active,
    num_gpus,
    resolve_device,
    restrict_gpus,
    set_worker,
    status,
    warm,
)
from ._entries import Replicated, Sharded
from ._errors import DeviceError, ForkedError
from ._evaluate import evaluate
from ._matmul import matmul
from ._native import lib as _lib
from ._runtime import call_with_fallback

__version__: str = _lib.clplace_version().decode()

__all__ = [
    "Bundle",
    "Device",
    "DeviceArray",
    "DeviceError",
    "ForkedError",
    "Replicated",
    "Sharded",
    "calibrate",
    "call_with_fallback",
    "devices",
    "disable_gpu",
    "empty_cache",
    "evaluate",
    "is_gpu_active",
    "matmul",
    "ndimage",
    "num_gpus",
    "resolve_device",
    "restrict_gpus",
    "set_worker",
    "status",
    "terrain",
    "to_device",
    "warm",
]
