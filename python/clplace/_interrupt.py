"""Lets Ctrl-C stop a call into the library.

Python handles a signal only on the main thread, and only between its own instructions. So the main
thread hands each long call to another thread, and waits for it where a signal can reach.
"""

import atexit
import contextvars
import functools
import inspect
import os
import queue
import sys
import threading
from collections.abc import Callable
from ctypes import byref, c_int
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from . import _runtime
from ._native import lib

P = ParamSpec("P")
T = TypeVar("T")

QUICK_SECONDS = 0.001  # A call that last took less may be made without the thread.
_POLL_SECONDS = 0.1  # A signal that another thread receives does not end a wait.
_SECONDS_TO_STOP = 0.5  # A call that needs longer, as in a build, is left to stop by itself.
_SECONDS_AT_EXIT = 20.0


class _Thread(threading.Thread):
    """Makes the main thread's calls, one at a time, until one of them is cancelled."""

    are_green = False  # Whether gevent has replaced threads shows once one has started.

    def __init__(self) -> None:
        super().__init__(name="clplace", daemon=True)
        self._is_cancelled = c_int(0)
        self._calls: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
        self._outcomes: queue.SimpleQueue[tuple[Any, BaseException | None]] = queue.SimpleQueue()
        self._callers_id = threading.get_native_id()
        self.has_ended = threading.Event()

    def is_green(self) -> bool:
        return self.native_id == self._callers_id

    def run(self) -> None:
        # gevent's threads take turns on the caller's, where they would all share the flag.
        if self.is_green():
            return
        lib.clplace_cancel_when(byref(self._is_cancelled))
        while self._serve():
            pass
        lib.clplace_cancel_when(None)
        self._outcomes = queue.SimpleQueue()  # This frees the cancelled call's arrays.
        self.has_ended.set()

    def _serve(self) -> bool:
        call = self._calls.get()
        if call is None:
            return False
        outcome: list[tuple[Any, BaseException | None]] = []
        try:
            outcome.append((call(), None))
        except BaseException as error:
            outcome.append((None, error))
        # Arrays must be freed as soon as the caller drops them, so no reference may stay here.
        del call
        self._outcomes.put(outcome.pop())
        return True

    def perform(self, call: Callable[[], Any]) -> tuple[Any, BaseException | None]:
        self._calls.put(call)
        while True:
            try:
                return self._outcomes.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue

    def cancel(self) -> None:
        self._is_cancelled.value = 1
        self._calls.put(None)


_idle: list[_Thread] = []
_cancelled: list[_Thread] = []
os.register_at_fork(after_in_child=_idle.clear)
os.register_at_fork(after_in_child=_cancelled.clear)


@atexit.register
def _await_cancelled() -> None:
    """A compiler may crash if exit() runs under it. An uncaught Ctrl-C does not reach exit()."""
    is_killed = getattr(sys, "last_type", None) is KeyboardInterrupt and not hasattr(sys, "ps1")
    for thread in [] if is_killed else _cancelled:
        thread.has_ended.wait(_SECONDS_AT_EXIT)


def is_cancelled() -> bool:
    """For a call that waits outside the library."""
    thread = threading.current_thread()
    return isinstance(thread, _Thread) and bool(thread._is_cancelled.value)


def _take_thread() -> _Thread | None:
    """None where the call should be made directly."""
    if threading.current_thread() is not threading.main_thread() or sys.is_finalizing():
        return None
    if _idle:
        return _idle.pop()
    if _Thread.are_green:
        return None
    thread = _Thread()
    try:
        thread.start()
    except RuntimeError:  # There are too many threads, or the interpreter is ending.
        return None
    _Thread.are_green = thread.is_green()
    return None if _Thread.are_green else thread


def _stop(thread: _Thread, writes_callers_array: bool) -> None:
    thread.cancel()
    _cancelled[:] = [other for other in _cancelled if not other.has_ended.is_set()] + [thread]
    thread.has_ended.wait(None if writes_callers_array else _SECONDS_TO_STOP)


def _call_on(thread: _Thread, call: Callable[[], T], writes_callers_array: bool) -> T:
    # The library moves a worker's first thread near its GPU, and the caller should follow it.
    cpus = os.sched_getaffinity(thread.native_id or 0) if _runtime.is_worker() else None
    try:
        result, error = thread.perform(call)
    except BaseException:
        _stop(thread, writes_callers_array)
        raise
    _idle.append(thread)
    if cpus and cpus != (nearby := os.sched_getaffinity(thread.native_id or 0)):
        os.sched_setaffinity(0, nearby)
    if error is None:
        return cast(T, result)
    try:
        raise error
    finally:
        del error  # A cycle through this frame would keep the call's arrays alive.


def interruptible(output: str = "") -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Marks a function that may spend long in the library.

    `output` names the parameter through which a caller can give an array to write. Such a call is
    always waited for, so that the array does not change after the exception.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        names = list(inspect.signature(function).parameters)
        position = names.index(output) if output in names else sys.maxsize

        @functools.wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
            thread = _take_thread()
            if thread is None:
                return function(*args, **kwargs)
            target = args[position] if position < len(args) else kwargs.get(output)
            context = contextvars.copy_context()
            return _call_on(
                thread,
                lambda: context.run(function, *args, **kwargs),
                target is not None and not isinstance(target, np.dtype),
            )

        return wrapper

    return decorate
