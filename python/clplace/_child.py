"""Answers questions about devices without costing the process its ability to fork."""

import contextlib
import dataclasses
import errno
import fcntl
import logging
import multiprocessing.spawn
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar, cast

from . import _runtime
from ._errors import DeviceError
from ._interrupt import interruptible
from ._native import from_c_text, lib
from ._runtime import Runtime, logger

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 1e6  # poll() refuses more than about twice this.
_DRIVER_SECONDS = 60.0  # the library's default
_MOST_HUNG_DRIVERS = 16
_SECONDS_TO_START = 60.0
_SECONDS_TO_END = 0.5

# Unlike a child of multiprocessing, this one does not import the application's main module.
_PROGRAM = "import sys; sys.path = sys.argv[2:]; from clplace._child import serve; serve()"


def _discovery_seconds() -> float:
    """The library gives each driver a deadline of its own, and all of those must come first."""
    try:
        each = float(os.environ.get("CLPLACE_DRIVER_TIMEOUT", ""))
    except ValueError:  # It is not set, or the child will refuse it.
        each = _DRIVER_SECONDS
    return _SECONDS_TO_START + _MOST_HUNG_DRIVERS * each


def ask(question: Callable[..., T], *arguments: Any, seconds: float = 0) -> T:
    """Calls question(runtime, *arguments), in a child unless this process already uses OpenCL.

    The child gets `seconds` beside the time for listing the devices.
    """
    runtime = _runtime.current()
    if _runtime.has_started():
        return _ask_here(question, runtime, arguments)
    request = pickle.dumps((runtime.settings, question, arguments))
    longest = min(seconds + _discovery_seconds(), LONGEST_WAIT_SECONDS)
    needs_restart = True
    while needs_restart:
        answer, messages, needs_restart = pickle.loads(_run_child(request, longest))
    for level, message in messages:
        logger.log(level, "%s", message)
    if isinstance(answer, Exception):
        raise answer
    return cast(T, answer)


@interruptible()
def _ask_here(question: Callable[..., T], runtime: Runtime, arguments: tuple[Any, ...]) -> T:
    return question(runtime.start(), *arguments)


def _converse(child: "subprocess.Popen[bytes]", request: bytes, seconds: float) -> bytes:
    """Gives what the child printed."""
    try:
        return child.communicate(request, seconds)[0]
    except subprocess.TimeoutExpired:
        raise DeviceError(f"the OpenCL drivers did not answer in {seconds:.0f} s") from None
    except BaseException:
        child.terminate()  # SIGKILL in a build would count against the device.
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(_SECONDS_TO_END)
        raise
    finally:
        child.kill()


def _open_reply() -> BinaryIO:
    """Its descriptor lies above the child's pipes, in case the application has closed its own."""
    with tempfile.TemporaryFile() as file:
        return os.fdopen(fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 3), "rb")


def _run_child(request: bytes, seconds: float) -> bytes:
    # Drivers print, so the reply has a file of its own.
    with _open_reply() as reply:
        python = os.fsdecode(multiprocessing.spawn.get_executable())
        with subprocess.Popen(
            [python, "-c", _PROGRAM, str(reply.fileno()), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[reply.fileno()],
        ) as child:
            printed = _converse(child, request, seconds)
        reply.seek(0)
        if answer := reply.read():
            return answer
    raise DeviceError(
        f"the process that examines the devices ended with status {child.returncode}: "
        + from_c_text(printed[-2000:]).strip()
    )


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.messages: list[tuple[int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append((record.levelno, record.getMessage()))


def serve() -> None:
    """The child's main function."""
    settings, question, arguments = pickle.load(sys.stdin.buffer)
    collector = _Collector()
    logger.addHandler(collector)
    logger.setLevel(logging.DEBUG)
    try:
        _runtime.configure(**dataclasses.asdict(settings))
        answer = question(_runtime.current().start(), *arguments)
    except Exception as error:
        answer = error
    # A driver has blocked this process, and is on record, so the next child will skip it.
    needs_restart = isinstance(answer, DeviceError) and lib.clplace_error_code() == errno.ERESTART
    with os.fdopen(int(sys.argv[1]), "wb") as reply:
        pickle.dump((answer, collector.messages, needs_restart), reply)
