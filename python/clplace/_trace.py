"""Notes what a call comes down to, so that _repeats.py can make it again."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import NamedTuple


class Launch(NamedTuple):
    """One piece of work for the library.

    On a device, `run` takes a runtime and lists of handles. On the host it takes the input arrays
    and the output.
    """

    run: Callable[..., object]
    inputs: Sequence[object]
    outputs: Sequence[object]


class Trace:
    def __init__(self) -> None:
        self.is_empty = True
        self.only_launch: Launch | None = None
        self.warnings: list[str] = []


current: ContextVar[Trace | None] = ContextVar("clplace_trace", default=None)


def note_launch(launch: Launch | None) -> None:
    """None stands for work that must not be kept."""
    if trace := current.get():
        trace.only_launch = launch if trace.is_empty else None
        trace.is_empty = False


def note_warning(message: str) -> None:
    if trace := current.get():
        trace.warnings.append(message)
