"""As much of PyTorch as the kit's benchmark uses."""

from types import SimpleNamespace
from typing import Any

from numpy.typing import NDArray
from queued_card import BUSES, CardArray, finish, multiply

__version__ = "0.stand-in"
_settings = {"precision": "high"}


class _HostTensor:
    def __init__(self, cells: NDArray[Any]) -> None:
        self._cells = cells

    def to(self, _device: str) -> CardArray:
        return CardArray(self._cells)

    def copy_(self, source: CardArray) -> None:
        source.get(out=self._cells)


def _describe(index: int) -> SimpleNamespace:
    return SimpleNamespace(
        name="Stand-in", pci_domain_id=0, pci_bus_id=BUSES[index], pci_device_id=0
    )


cuda = SimpleNamespace(
    device_count=lambda: len(BUSES),
    get_device_properties=_describe,
    synchronize=lambda _device: finish(),
)
from_numpy = _HostTensor


def set_float32_matmul_precision(precision: str) -> None:
    _settings["precision"] = precision


def matmul(a: CardArray, b: CardArray, *, out: CardArray) -> None:
    multiply(a, b, out, _settings["precision"] != "highest")
