"""The process's runtime, its settings, and running a function again on the CPU."""

import contextlib
import dataclasses
import logging
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from ctypes import byref, c_void_p
from typing import Any, ParamSpec, TypeVar

from . import _native
from ._errors import DeviceError, check
from ._native import from_c_text, lib, to_c_text

P = ParamSpec("P")
T = TypeVar("T")

Selector = str | int | None

logger = logging.getLogger("clplace")
_LEVELS = {1: logging.ERROR, 2: logging.WARNING, 3: logging.INFO}


def _log(_user: int | None, level: int, message: bytes) -> None:
    logger.log(_LEVELS.get(level, logging.DEBUG), "%s", from_c_text(message))


_LOG_FUNCTION = _native.LogFunction(_log)


@dataclasses.dataclass(frozen=True)
class Settings:
    worker: int = -1
    memory_limit: str | int | None = None
    visible_devices: str | None = None
    disabled: tuple[Selector, ...] = ()  # None stands for every GPU.


def read_variables() -> dict[str, str]:
    return {name: text for name, text in os.environ.copy().items() if name.startswith("CLPLACE_")}


class Runtime:
    """A clplace_runtime. Opening one makes no OpenCL call."""

    def __init__(self, settings: Settings) -> None:
        options = _native.default(_native.RuntimeOptions)
        options.worker = settings.worker
        options.bind_worker = settings.worker >= 0
        options.memory_limit = to_c_text(settings.memory_limit)
        options.visible_devices = to_c_text(settings.visible_devices)
        options.helper_program = os.fsencode(_native.HELPER_PROGRAM)
        options.log = _LOG_FUNCTION
        self.settings = settings
        self.variables = read_variables()
        self.pointer = c_void_p()
        self._is_started = False
        check(lib.clplace_runtime_open(byref(options), byref(self.pointer)))
        # It is not released at exit, when a daemon thread may still be in a call.
        weakref.finalize(self, lib.clplace_runtime_release, self.pointer).atexit = False

    def start(self) -> "Runtime":
        """To be called before anything that uses OpenCL."""
        if _process.is_forked:
            return self
        if not self._is_started:
            _process.has_started = True
            for selector in self.settings.disabled:
                check(lib.clplace_gpu_disable(self.pointer, to_c_text(selector)))
            self._is_started = True
        if is_on_cpu():
            check(lib.clplace_runtime_note_fallback(self.pointer))
        return self


class _Process:
    def __init__(self) -> None:
        self.runtime: Runtime | None = None
        self.has_started = self.is_forked = False
        self.begin()
        os.register_at_fork(after_in_child=self.begin)

    def begin(self) -> None:
        self.lock = threading.RLock()  # At a fork, another thread may have held the old one.
        self.is_forked |= self.has_started
        self.has_started = False


_process = _Process()
_is_on_cpu = ContextVar("clplace_is_on_cpu", default=False)


def current() -> Runtime:
    if _process.runtime is None:
        with _process.lock:
            _process.runtime = _process.runtime or Runtime(Settings())
    return _process.runtime


def has_started() -> bool:
    """Whether this very process has used OpenCL."""
    return _process.has_started


def is_forked() -> bool:
    """Whether this process descends by forks from one that had used OpenCL by then."""
    return _process.is_forked


def is_worker() -> bool:
    return _process.runtime is not None and _process.runtime.settings.worker >= 0


def configure(**changes: Any) -> None:
    """Later calls get a new runtime. The old one lasts as long as its calls and device arrays."""
    with _process.lock:
        settings = _process.runtime.settings if _process.runtime else Settings()
        _process.runtime = Runtime(dataclasses.replace(settings, **changes))


def disable(selector: Selector) -> None:
    """Finding the GPUs of a selector would use OpenCL, so that waits for the runtime's start."""
    with _process.lock:
        runtime = current()
        if has_started() or (selector is None and not is_forked()):
            check(lib.clplace_gpu_disable(runtime.pointer, to_c_text(selector)))
        disabled = (*runtime.settings.disabled, selector)
        runtime.settings = dataclasses.replace(runtime.settings, disabled=disabled)


def is_on_cpu() -> bool:
    """Whether the caller is within the second run of call_with_fallback()."""
    return _is_on_cpu.get()


@contextlib.contextmanager
def on_cpu(is_wanted: bool = True) -> Iterator[None]:
    token = _is_on_cpu.set(is_wanted)
    try:
        yield
    finally:
        _is_on_cpu.reset(token)


def effective(device: Selector) -> Selector:
    return "cpu" if _is_on_cpu.get() else device


def call_with_fallback(fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls `fn`. If that raises DeviceError, logs a warning and calls it again on the CPU.

    In the second run, all that `fn` does with clplace on this thread goes to the CPU device,
    whatever `device` it names. `fn` must be safe to repeat.
    """
    try:
        return fn(*args, **kwargs)
    except DeviceError as error:
        if is_on_cpu():
            raise
        logger.warning("running %s again on the CPU: %s", getattr(fn, "__name__", fn), str(error))
    # Out here the traceback is gone, and with it the first run's device arrays.
    with on_cpu():
        return fn(*args, **kwargs)
