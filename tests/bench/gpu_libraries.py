"""clplace, CuPy and PyTorch behind one interface, all on the same card."""

import os
import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, Protocol

import numpy as np
from rows import Array, Row

import clplace
from clplace import ndimage

# It takes the operands, and then the array to write.
Function = Callable[..., object]
Operand = Any  # an array of one library


class UnusableError(Exception):
    """A library cannot work on the card."""


class Library(Protocol):
    description: str

    def upload(self, array: Array) -> Operand: ...

    def download(self, array: Operand, output: Array) -> None: ...

    def wait(self, *arrays: Operand) -> None:
        """Returns once all queued work on these arrays has ended."""


def filter_of(
    module: Operand, row: Row, place: Callable[[Array], Operand], **more: str
) -> Function:
    """`module` has scipy's signatures. `place` puts the window where that module wants it."""
    arguments: dict[str, object] = {row.parameter: row.value}
    if row.parameter == "disk":
        arguments = {"footprint": place(row.weights() > 0)}
    elif row.parameter == "weights":
        arguments = {"weights": place(row.weights().astype(row.dtype))}
    function = getattr(module, row.op if row.op == "correlate" else f"{row.op}_filter")
    return lambda source, output: function(source, output=output, **arguments, **more)


class Clplace:
    def __init__(self, device: clplace.Device) -> None:
        self.device = device
        self.description = f"clplace {clplace.__version__} on {device.selector}, {device.name}"

    def upload(self, array: Array) -> Operand:
        return clplace.to_device(array, self.device.selector)

    def download(self, array: Operand, output: Array) -> None:
        output[...] = array.get()

    def wait(self, *arrays: Operand) -> None:
        for array in arrays:
            array.synchronize()
            if array.device != self.device.selector:
                raise UnusableError(f"an array has moved to {array.device}")

    def filter(self, row: Row) -> Function:
        return filter_of(ndimage, row, np.asarray, device=self.device.selector)

    def matmul(self, backend: Operand) -> Function:
        return partial(clplace.matmul, backend=backend, device=self.device.selector)


def _address(text: str) -> tuple[int, ...]:
    """The domain, the bus and the device."""
    return tuple(int(part, 16) for part in re.findall("[0-9a-fA-F]+", text)[:3])


def same_card(device: clplace.Device, cards: list[tuple[str, str]]) -> int:
    """Finds the device among names with PCI addresses. CUDA and OpenCL number cards differently."""
    address = _address(device.pci_address)
    found = [i for i, (_, other) in enumerate(cards) if address and _address(other) == address]
    if not found and [each.name for each in clplace.devices()].count(device.name) == 1:
        found = [i for i, (name, _) in enumerate(cards) if name == device.name]
    if len(found) != 1:
        raise UnusableError(f"none of its {len(cards)} GPUs is known to be {device.selector}")
    return found[0]


def turn_tf32_off() -> None:
    """TF32 keeps 10 bits of each factor. The libraries read these variables as they load."""
    os.environ.update(NVIDIA_TF32_OVERRIDE="0", CUPY_TF32="0", TORCH_ALLOW_TF32_CUBLAS_OVERRIDE="0")


class CuPy:
    def __init__(self, device: clplace.Device) -> None:
        turn_tf32_off()
        self._cupy = import_module("cupy")
        cuda = self._cupy.cuda
        cards = [
            (cuda.runtime.getDeviceProperties(i)["name"].decode(), cuda.Device(i).pci_bus_id)
            for i in range(cuda.runtime.getDeviceCount())
        ]
        index = same_card(device, cards)
        self._card = cuda.Device(index)
        self._card.use()
        self.description = f"CuPy {self._cupy.__version__} on its GPU {index}, {cards[index][0]}"

    def upload(self, array: Array) -> Operand:
        return self._cupy.asarray(array)

    def download(self, array: Operand, output: Array) -> None:
        array.get(out=output)

    def wait(self, *_arrays: Operand) -> None:
        self._card.synchronize()

    def filter(self, row: Row) -> Function:
        return filter_of(import_module("cupyx.scipy.ndimage"), row, self.upload)

    def copy(self) -> Function:
        return lambda source, output: self._cupy.copyto(output, source)

    def matmul(self) -> Function:
        return lambda a, b, c: self._cupy.matmul(a, b, out=c)


def _torch_card(facts: Operand) -> tuple[str, str]:
    """Older releases give no address."""
    parts = ("pci_domain_id", "pci_bus_id", "pci_device_id")
    return facts.name, ":".join(f"{getattr(facts, p):x}" for p in parts if hasattr(facts, p))


class Torch:
    def __init__(self, device: clplace.Device) -> None:
        turn_tf32_off()
        self._torch = import_module("torch")
        cuda = self._torch.cuda
        cards = [_torch_card(cuda.get_device_properties(i)) for i in range(cuda.device_count())]
        index = same_card(device, cards)
        self._card = f"cuda:{index}"
        self._torch.set_float32_matmul_precision("highest")
        self.description = f"PyTorch {self._torch.__version__} on {self._card}, {cards[index][0]}"

    def upload(self, array: Array) -> Operand:
        return self._torch.from_numpy(array).to(self._card)

    def download(self, array: Operand, output: Array) -> None:
        self._torch.from_numpy(output).copy_(array)

    def wait(self, *_arrays: Operand) -> None:
        self._torch.cuda.synchronize(self._card)

    def matmul(self) -> Function:
        return lambda a, b, c: self._torch.matmul(a, b, out=c)
