"""Answers questions about devices without costing the process its ability to fork."""

import contextlib
import dataclasses
import fcntl
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar, cast

from . import _forward, _runtime
from ._errors import DeviceError
from ._interrupt import interruptible
from ._native import from_c_text
from ._runtime import Runtime, Settings
from ._server import Replier, python_command

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 1e6  # poll() refuses more than about twice this.
_DRIVER_SECONDS = 60.0  # the library's default
_MOST_HUNG_DRIVERS = 16
_SECONDS_TO_START = 60.0
_SECONDS_TO_END = 0.5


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
    if _runtime.is_forked():
        return _ask_server(question, *arguments)
    if _runtime.has_started():
        return _ask_here(question, runtime, arguments)
    request = pickle.dumps((runtime.settings, question, arguments))
    longest = min(seconds + _discovery_seconds(), LONGEST_WAIT_SECONDS)
    while (reply := pickle.loads(_run_child(request, longest))).needs_restart:
        pass
    return cast(T, reply.deliver())


_ask_server = interruptible()(_forward.ask)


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
        with subprocess.Popen(
            python_command(__name__, str(reply.fileno())),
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


def _answer(settings: Settings, question: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    _runtime.configure(**dataclasses.asdict(settings))
    return question(_runtime.current().start(), *arguments)


def serve() -> None:
    """The child's main function."""
    reply = Replier().reply(_answer, *pickle.load(sys.stdin.buffer))
    with os.fdopen(int(sys.argv[1]), "wb") as file:
        pickle.dump(reply, file)
