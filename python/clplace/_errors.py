"""Turns the library's statuses into exceptions."""

from collections.abc import Mapping
from typing import TypeVar

from ._native import from_c_text, lib

T = TypeVar("T")


class DeviceError(RuntimeError):
    """No device could do the work, or work that was queued on a device has failed."""

    __module__ = "clplace"


class ForkedError(RuntimeError):
    """Device arrays were used in a process that was forked after its parent had used OpenCL."""

    __module__ = "clplace"


_FORKED = 11
_EXCEPTIONS: dict[int, type[Exception]] = {
    1: ValueError,
    **dict.fromkeys(range(2, 8), DeviceError),
    8: MemoryError,
    9: OSError,
}


def check(status: int) -> None:
    """Raises the failure, if there was one, of the call that this thread has just made."""
    if status == 0:
        return
    if status == _FORKED:
        raise ForkedError(
            "this process was forked after its parent had computed with clplace, so it can compute "
            "on host arrays but cannot use device arrays: for those, use "
            'multiprocessing.get_context("spawn"), or start the workers before computing'
        )
    raise _EXCEPTIONS.get(status, RuntimeError)(from_c_text(lib.clplace_error_message()))


def choose(parameter: str, word: str, choices: Mapping[str, T]) -> T:
    """What `word` stands for."""
    if not isinstance(word, str) or word not in choices:
        raise ValueError(f"{parameter} is {word!r}; expected one of {', '.join(choices)}")
    return choices[word]
