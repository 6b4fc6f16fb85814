"""The GPUs behind the stand-ins for CuPy and PyTorch, which compute with NumPy and scipy.

Work is queued, and takes its time only when someone waits for it. STAND_IN_FAULTS may hold `absent`
(CuPy has no driver), `wrong` (one cell of each filter) and `tf32` (products, whatever is asked).
"""

import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

FAULTS = os.environ.get("STAND_IN_FAULTS", "").split()
SECONDS_PER_CALL = 0.03
# The bus of each card. OpenCL lists them in the other order.
BUSES = (0xCA, 0x3B)

_queue: list[Callable[[], object]] = []


class CardArray:
    def __init__(self, cells: NDArray[Any]) -> None:
        self.cells = cells.copy()

    def get(self, *, out: NDArray[Any]) -> None:
        finish()
        np.copyto(out, self.cells, casting="no")


def enqueue(work: Callable[[], object]) -> None:
    _queue.append(work)


def finish() -> None:
    while _queue:
        _queue.pop(0)()
        time.sleep(SECONDS_PER_CALL)


def multiply(a: CardArray, b: CardArray, out: CardArray, allows_tf32: bool) -> None:
    factors = [a.cells, b.cells]
    if (allows_tf32 or "tf32" in FAULTS) and out.cells.dtype == np.float32:
        factors = [(factor.view(np.int32) & ~0x1FFF).view(np.float32) for factor in factors]
    enqueue(lambda: np.matmul(factors[0], factors[1], out=out.cells))
