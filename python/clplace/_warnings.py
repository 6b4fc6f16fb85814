"""Warnings that point at the caller's own line."""

import inspect
import warnings
from pathlib import Path

_FOLDER = f"{Path(__file__).parent}/"


def warn(message: str) -> None:
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(_FOLDER):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
