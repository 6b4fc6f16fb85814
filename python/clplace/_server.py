"""The process that computes for a forked one. _forward.py starts it, and is its only client."""

import collections
import contextlib
import dataclasses
import errno
import logging
import mmap
import multiprocessing.spawn
import os
import pickle
import select
import signal
import socket
import sys
import threading
from collections.abc import Callable
from ctypes import byref, c_int
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _runtime
from ._errors import DeviceError
from ._handle import wrap
from ._native import lib
from ._runtime import Runtime, Settings, logger

_POLL_MILLISECONDS = 250


def python_command(module: str, *arguments: str) -> list[str]:
    """Runs a module's serve(). Unlike multiprocessing, it does not import the main module."""
    paths = f"sys.argv[{len(arguments) + 1}:]"
    program = f"import sys; sys.path = {paths}; from {module} import serve; serve()"
    python = os.fsdecode(multiprocessing.spawn.get_executable())
    return [python, "-c", program, *arguments, *map(str, sys.path)]


class Place(NamedTuple):
    """Where an array lies in the shared memory."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    offset: int
    strides: tuple[int, ...]

    def array(self, memory: mmap.mmap) -> NDArray[Any]:
        return np.ndarray(self.shape, self.dtype, memory, self.offset, self.strides)


class Request(NamedTuple):
    """Asks for function(runtime, *lists of handles, *arguments)."""

    settings: Settings
    variables: dict[str, str]
    is_on_cpu: bool
    function: Callable[..., Any]
    places: list[list[Place]]
    arguments: tuple[Any, ...]


class Reply(NamedTuple):
    answer: Any  # It is the result or the exception.
    messages: list[tuple[int, str]]
    needs_restart: bool  # A driver has blocked the process, and is on record, so the next skips it.

    def deliver(self) -> Any:
        for level, message in self.messages:
            logger.log(level, "%s", message)
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


class Replier(logging.Handler):
    """Keeps the log's messages for the next reply, since the library's own threads log too."""

    def __init__(self) -> None:
        super().__init__()
        self._messages: collections.deque[tuple[int, str]] = collections.deque()
        logger.addHandler(self)
        logger.setLevel(logging.DEBUG)

    def emit(self, record: logging.LogRecord) -> None:
        self._messages.append((record.levelno, record.getMessage()))

    def reply(self, function: Callable[..., Any], *arguments: Any) -> Reply:
        try:
            answer = function(*arguments)
        except Exception as error:
            answer = error.with_traceback(None)
        is_blocked = isinstance(answer, DeviceError) and lib.clplace_error_code() == errno.ERESTART
        messages = []
        with contextlib.suppress(IndexError):
            while True:
                messages.append(self._messages.popleft())
        return Reply(answer, messages, is_blocked)


_opening = threading.Lock()


def _runtime_for(request: Request) -> Runtime:
    """One like the client's, which a call such as set_worker() may have replaced."""
    with _opening:
        runtime = _runtime.current() if _runtime.has_started() else None
        if not runtime or (runtime.settings, runtime.variables) != request[:2]:
            for name in _runtime.read_variables().keys() - request.variables.keys():
                del os.environ[name]
            os.environ.update(request.variables)
            _runtime.configure(**dataclasses.asdict(request.settings))
        return _runtime.current().start()


def _perform(message: bytes, memory: mmap.mmap) -> Any:
    request: Request = pickle.loads(message)
    handles = [[wrap(place.array(memory)) for place in places] for places in request.places]
    with _runtime.on_cpu(request.is_on_cpu):
        return request.function(_runtime_for(request), *handles, *request.arguments)


def _serve_channel(
    connection: Connection, memory: mmap.mmap, is_cancelled: c_int, replier: Replier
) -> None:
    lib.clplace_cancel_when(byref(is_cancelled))
    with connection, contextlib.suppress(EOFError, ConnectionError):
        while True:
            connection.send(replier.reply(_perform, connection.recv_bytes(), memory))


def _start_channel(line: int, file: int, replier: Replier) -> c_int:
    """Gives the flag that cancels the channel's call."""
    is_cancelled = c_int(0)
    arguments = Connection(os.dup(line)), mmap.mmap(file, 0), is_cancelled, replier
    os.close(file)
    threading.Thread(target=_serve_channel, args=arguments, daemon=True).start()
    return is_cancelled


def _serve_parent(control: socket.socket) -> None:
    """Returns when the parent has ended. Its socket may outlast it in a fork that C code made."""
    parent, replier = os.getppid(), Replier()
    flags: dict[int, c_int] = {}
    poller = select.poll()
    poller.register(control, select.POLLIN)
    while os.getppid() == parent:
        for ready, _ in poller.poll(_POLL_MILLISECONDS):
            if ready in flags:
                flags.pop(ready).value = 1
                poller.unregister(ready)
                os.close(ready)
            elif received := socket.recv_fds(control, 1, 2)[1]:
                line, file = received
                flags[line] = _start_channel(line, file, replier)
                poller.register(line, select.POLLHUP)
            else:
                return


def serve() -> None:
    """The main function. Standard input is the socket on which new channels arrive."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    while os.open(os.devnull, os.O_WRONLY) <= 2:
        pass  # Drivers print, so no channel may take the place of a closed output.
    try:
        _serve_parent(socket.socket(fileno=0))
    except Exception:
        sys.excepthook(*sys.exc_info())
    # exit() could crash a running compiler, and a crash in a build counts against the device.
    signal.raise_signal(signal.SIGTERM)
