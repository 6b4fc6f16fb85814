"""Warnings that point at the caller's own line."""

import inspect
import warnings
from pathlib import Path

from ._trace import note_warning

_FOLDER = f"{Path(__file__).parent}/"


def warn(message: str) -> None:
    note_warning(message)
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(_FOLDER):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
