"""Times calls that queue their work on a GPU, and refuses the time of one that fell back."""

import logging
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from gpu_libraries import Clplace, Function, Library, UnusableError
from rows import Array, Call

TURNS = 7
SECONDS_PER_TURN = 0.02
MOST_CALLS_PER_TURN = 200
# A contender that has spent this long, and has had the least turns, takes no further one.
SECONDS_PER_CONTENDER = 1
LEAST_TURNS = 3


class Warnings(logging.Handler):
    """A call that falls back, or turns to another back end, says so only in a warning."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextmanager
def refusing_warnings() -> Iterator[None]:
    warnings = Warnings()
    logger = logging.getLogger("clplace")
    logger.addHandler(warnings)
    try:
        yield
    finally:
        logger.removeHandler(warnings)
    if warnings.messages:
        raise UnusableError(warnings.messages[0])


@dataclass
class Contender:
    call: Call
    wait: Call
    read: Callable[[], Array]
    calls: int = 1  # in a turn
    turns: list[float] = field(default_factory=list)  # seconds a call

    def _time(self) -> float:
        with refusing_warnings():
            self.wait()
            start = time.perf_counter()
            for _ in range(self.calls):
                self.call()
            self.wait()
            return (time.perf_counter() - start) / self.calls

    def warm_up(self) -> None:
        """The first call builds programs, and may warn of things that cost later calls nothing."""
        self.call()
        self.calls = max(1, min(MOST_CALLS_PER_TURN, int(SECONDS_PER_TURN / self._time())))

    def take_turn(self) -> None:
        if len(self.turns) >= LEAST_TURNS and sum(self.turns) * self.calls > SECONDS_PER_CONTENDER:
            return
        if self.calls > 1:
            self.call()  # This one pays for the card's switch from another library's context.
        self.turns.append(self._time())

    @property
    def seconds(self) -> float:
        return statistics.median(self.turns)

    @property
    def noise(self) -> float:
        """How far the median lies above the best turn."""
        return self.seconds / min(self.turns) - 1


def on_device(
    library: Library, function: Function, inputs: list[Array], output: Array
) -> Contender:
    arrays = [library.upload(array) for array in (*inputs, output)]

    def read() -> Array:
        library.download(arrays[-1], output)
        return output

    library.wait(*arrays)
    return Contender(partial(function, *arrays), partial(library.wait, arrays[-1]), read)


def on_host(library: Library, function: Function, inputs: list[Array], output: Array) -> Contender:
    """Each call starts and ends with plain NumPy arrays, which are not pinned."""
    if isinstance(library, Clplace):
        return Contender(partial(function, *inputs, output), lambda: None, lambda: output)
    result = library.upload(output)

    def call() -> None:
        function(*map(library.upload, inputs), result)
        library.download(result, output)

    return Contender(call, partial(library.wait, result), lambda: output)
