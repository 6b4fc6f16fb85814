"""CuPy's filters, which refuse NumPy's arrays as the real ones do."""

from collections.abc import Callable

import numpy as np
import scipy.ndimage
from queued_card import FAULTS, CardArray, enqueue


def __getattr__(name: str) -> Callable[..., None]:
    function = getattr(scipy.ndimage, name)

    def queued(source: CardArray, *, output: CardArray, **options: object) -> None:
        if any(isinstance(value, np.ndarray) for value in options.values()):
            raise TypeError("a window must be on the card")
        arguments = {key: getattr(value, "cells", value) for key, value in options.items()}

        def work() -> None:
            function(source.cells, output=output.cells, **arguments)
            output.cells[5, 7] += "wrong" in FAULTS

        enqueue(work)

    return queued
