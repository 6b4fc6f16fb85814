"""Lets a process compute although it was forked after its parent had used OpenCL.

It starts a server, which is a new Python. Each call that is under way has a channel to that: a
socket, and shared memory through which the arrays are copied. Neither has a name, so neither can be
left behind. Closing a channel cancels its call.
"""

import atexit
import contextlib
import ctypes
import mmap
import os
import socket
import subprocess
import threading
import weakref
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _interrupt, _runtime, _server
from ._errors import DeviceError
from ._handle import Handle
from ._server import Place, Reply, Request

T = TypeVar("T")

# Fresh pages cost far more than copying, so channels are used again. Only used pages take memory.
_SMALL_BYTES = 1 << 26
_SECONDS_TO_KEEP_LARGE = 2.0
_POLL_SECONDS = 0.1
_SECONDS_TO_END = 1.0
_MFD_CLOEXEC = 1


def _create_memory_file() -> int:
    # Builds of Python for old systems, such as conda's, lack os.memfd_create().
    file: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"clplace", _MFD_CLOEXEC)
    if file < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return file


class _Channel:
    def __init__(self, control: socket.socket, size: int) -> None:
        self.expiry: threading.Timer | None = None
        near, far = socket.socketpair()
        with near, far, os.fdopen(_create_memory_file(), "r+b") as file:
            for end in (near, far):
                os.set_blocking(end.fileno(), True)  # gevent or a default timeout may change it.
            file.truncate(size)
            self.memory = mmap.mmap(file.fileno(), size)
            socket.send_fds(control, [b"+"], [far.fileno(), file.fileno()])
            self.connection = Connection(near.detach())


class _Server:
    def __init__(self) -> None:
        self._control, far = socket.socketpair()
        weakref.finalize(self, self._control.close)
        with far:
            # In a session of its own, it gets no signal that is meant for the application.
            command = _server.python_command(_server.__name__)
            self.process = subprocess.Popen(command, stdin=far.fileno(), start_new_session=True)
        self._channels: weakref.WeakSet[_Channel] = weakref.WeakSet()
        self._idle: list[_Channel] = []
        self.is_blocked = False  # A driver has hung in it, so its calls go to the next server.

    def take_channel(self, size: int) -> _Channel:
        with contextlib.suppress(IndexError):
            channel = self._idle.pop()
            if channel.expiry:
                channel.expiry.cancel()
            if size <= len(channel.memory):
                return channel
        channel = _Channel(self._control, max(size + size // 4, _SMALL_BYTES))
        self._channels.add(channel)
        return channel

    def keep(self, channel: _Channel) -> None:
        if len(channel.memory) == _SMALL_BYTES:
            self._idle.append(channel)
            return
        expiry = threading.Timer(_SECONDS_TO_KEEP_LARGE, self._drop, [weakref.ref(channel)])
        expiry.daemon = True
        channel.expiry = expiry
        self._idle.append(channel)
        expiry.start()

    def _drop(self, channel: "weakref.ref[Any]") -> None:
        with contextlib.suppress(ValueError):
            self._idle.remove(cast(_Channel, channel()))

    def exchange(self, channel: _Channel, request: Request) -> Reply:
        channel.connection.send(request)
        while not channel.connection.poll(_POLL_SECONDS):
            if _interrupt.is_cancelled():
                raise KeyboardInterrupt
            if self.process.poll() is not None:
                raise EOFError
        return cast(Reply, channel.connection.recv())

    def stop(self) -> None:
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(_SECONDS_TO_END)

    def disown(self) -> None:
        """After a fork. The server stays with the process that started it."""
        self.process.returncode = 0
        self._control.close()
        for channel in self._channels:
            channel.connection.close()


class _Process:
    def __init__(self) -> None:
        self.started: _Server | None = None
        self._begin()
        os.register_at_fork(after_in_child=self._begin)
        atexit.register(self._end)

    def _begin(self) -> None:
        if self.started:
            self.started.disown()
        self.started = None
        self._lock = threading.RLock()  # At a fork, another thread may have held the old one.

    def _end(self) -> None:
        if self.started:
            self.started.stop()

    def server(self) -> _Server:
        with self._lock:
            server = self.started
            if server is None or server.is_blocked or server.process.poll() is not None:
                server = self.started = _Server()
            return server


_process = _Process()


def _distinct(array: NDArray[Any], like: NDArray[Any]) -> NDArray[Any]:
    """The array, cut to one cell along each axis that `like` is broadcast along."""
    parts: list[Any] = [slice(None if stride else 1) for stride in like.strides]
    return array[(*parts, ...)]


def _lay_out(groups: Sequence[Sequence[NDArray[Any]]]) -> tuple[list[list[Place]], int]:
    """Also gives the size of it all. Axes keep their order, on which rounding depends."""
    places: list[list[Place]] = []
    end = 0
    for arrays in groups:
        places.append([])
        for array in arrays:
            strides, size = [0] * array.ndim, array.itemsize
            for axis in sorted(range(array.ndim), key=lambda i: (abs(array.strides[i]), -i)):
                if array.strides[axis]:
                    strides[axis], size = size, size * max(array.shape[axis], 1)
            places[-1].append(Place(array.shape, array.dtype, end, tuple(strides)))
            end += size + -size % mmap.PAGESIZE
    return places, end


def _attempt(
    request: Request, size: int, read: list[NDArray[Any]], written: list[NDArray[Any]]
) -> Reply:
    """The request's places start with those of `read`, and end with those of `written`."""
    server = _process.server()
    places = [place for group in request.places for place in group]
    with contextlib.ExitStack() as unless_kept:
        try:
            channel = server.take_channel(size)
            unless_kept.callback(channel.connection.close)
            for array, place in zip(read, places, strict=False):
                _distinct(place.array(channel.memory), array)[...] = _distinct(array, array)
            reply = server.exchange(channel, request)
        except (EOFError, ConnectionError):
            if server.is_blocked:
                return Reply(None, [], needs_restart=True)
            server.stop()
            raise DeviceError(
                "the process that computes for this forked one ended with status "
                f"{server.process.returncode}"
            ) from None
        if not isinstance(reply.answer, Exception):
            for array, place in zip(written[::-1], places[::-1], strict=False):
                array[...] = place.array(channel.memory)
        if reply.needs_restart:
            server.is_blocked = True
            server.stop()
        else:
            unless_kept.pop_all()
            server.keep(channel)
    return reply


def _call(
    function: Callable[..., T],
    groups: list[list[NDArray[Any]]],
    arguments: tuple[Any, ...],
    read: list[NDArray[Any]],
    written: list[NDArray[Any]],
) -> T:
    runtime = _runtime.current()
    places, size = _lay_out(groups)
    on_cpu = _runtime.is_on_cpu()
    request = Request(runtime.settings, runtime.variables, on_cpu, function, places, arguments)
    while (reply := _attempt(request, size, read, written)).needs_restart:
        pass
    return cast(T, reply.deliver())


def has_server() -> bool:
    return _process.started is not None


def ask(question: Callable[..., T], *arguments: Any) -> T:
    """Has the server call question(runtime, *arguments)."""
    return _call(question, [], arguments, [], [])


def takes(inputs: Sequence[Handle], outputs: Sequence[Handle]) -> bool:
    """The library itself refuses device arrays, and needs no device where there are no cells."""
    return (
        _runtime.is_forked()
        and all(isinstance(getattr(h, "memory", None), np.ndarray) for h in (*inputs, *outputs))
        and any(array.size for array in _arrays(outputs))
    )


def _arrays(handles: Sequence[Handle]) -> list[Any]:
    return [handle.memory for handle in handles]


def run(
    function: Callable[..., T],
    inputs: Sequence[Handle],
    outputs: Sequence[Handle],
    *arguments: Any,
    reads_outputs: bool = False,
) -> T:
    """Has the server call function(runtime, inputs, outputs, *arguments)."""
    sources, targets = _arrays(inputs), _arrays(outputs)
    read = sources + targets if reads_outputs else sources
    return _call(function, [sources, targets], arguments, read, targets)
