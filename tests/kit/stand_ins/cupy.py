"""As much of CuPy as the kit's benchmark uses."""

import os
from types import SimpleNamespace

import numpy as np
from queued_card import BUSES, FAULTS, CardArray, enqueue, finish, multiply

__version__ = "0.stand-in"
_ALLOWS_TF32 = os.environ.get("CUPY_TF32", "0") != "0"


class _Device:
    def __init__(self, index: int) -> None:
        self.pci_bus_id = f"0000:{BUSES[index]:02X}:00.0"

    def use(self) -> None:
        pass

    def synchronize(self) -> None:
        finish()


def _count_devices() -> int:
    if "absent" in FAULTS:
        raise RuntimeError("cudaErrorInsufficientDriver")
    return len(BUSES)


cuda = SimpleNamespace(
    Device=_Device,
    runtime=SimpleNamespace(
        getDeviceCount=_count_devices, getDeviceProperties=lambda _index: {"name": b"Stand-in"}
    ),
)
asarray = CardArray


def copyto(dst: CardArray, src: CardArray) -> None:
    enqueue(lambda: np.copyto(dst.cells, src.cells))


def matmul(a: CardArray, b: CardArray, /, out: CardArray) -> None:
    multiply(a, b, out, _ALLOWS_TF32)
