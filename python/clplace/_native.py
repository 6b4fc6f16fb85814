"""The declarations of include/clplace, for ctypes, which releases the GIL during each call."""

import ctypes
from ctypes import (
    Structure,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any, TypeVar

MAX_RANK = 8
HELPER_PROGRAM = Path(__file__).with_name("helper")

try:
    lib = ctypes.CDLL(str(Path(__file__).with_name("libclplace.so")))
except OSError as error:
    raise ImportError(
        f"clplace cannot load its library: {error}. It needs the system's OpenCL loader "
        "(ocl-icd-libopencl1 on Debian). Unless its wheel carries them, it also needs hwloc, "
        "Jansson, PCRE2 and xxHash, and CLBlast if it was built with that."
    ) from error

LogFunction = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p)
WarmedFunction = ctypes.CFUNCTYPE(None, c_void_p, c_int)
StrayFunction = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_char_p)
PlacementFunction = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_int64)


def _fields(kind: Any, *names: str) -> tuple[tuple[str, Any], ...]:
    return tuple((name, kind) for name in names)


class Value(Structure):
    _fields_ = (("array", c_void_p), ("type", c_int), ("integer", c_uint64), ("real", c_double))


class RuntimeOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_fields(c_char_p, "device", "visible_devices", "memory_limit", "cache_dir"),
        ("helper_program", c_char_p),
        ("log", LogFunction),
        ("log_user", c_void_p),
        *_fields(c_int, "log_level", "schedule", "worker", "bind_worker", "no_fallback"),
        ("ignore_environment", c_int),
        ("driver_timeout_seconds", c_double),
    )


class DeviceInfo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("selector", c_char * 32),
        ("name", c_char * 256),
        *_fields(c_char * 128, "vendor", "platform", "driver"),
        ("pci_address", c_char * 32),
        ("nearby_cpus", c_char * 256),
        ("reason", c_char * 1024),
        ("log_path", c_char * 4096),
        *_fields(c_int64, "memory_bytes", "max_buffer_bytes"),
        *_fields(c_int, "type", "state", "platform_index", "device_index", "numa_node"),
        *_fields(c_int, "compute_units", "integrated", "has_doubles"),
    )


class WarmOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device", c_char_p),
        ("timeout_seconds", c_double),
        ("warmed", WarmedFunction),
        ("warmed_user", c_void_p),
    )


class CalibrateOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device", c_char_p),
        ("seconds", c_double),
        *_fields(c_void_p, "fitted", "fitted_user"),
    )


class GraphOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_fields(c_int, "row_axis", "column_axis"),
        *_fields(c_double, "row_step", "column_step", "z_factor"),
    )


class InputOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("nodata", Value),
        *_fields(c_int, "has_mask", "unit"),
        *_fields(c_double, "scale", "offset"),
    )


class Argument(Structure):
    _fields_ = (
        *_fields(c_char_p, "name", "text"),
        ("value", Value),
        *_fields(c_int, "node", "reserved"),
    )


class NodeInfo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("halo", c_int64 * MAX_RANK),
        ("wraps", c_int * MAX_RANK),
        *_fields(c_int, "type", "is_boolean", "meaning"),
        *_fields(c_int, "mixes_cells", "uses_geometry", "applies_scale"),
        ("offset_gain", c_double),
        ("value_count", c_int64),
        *_fields(c_int, "uses_z_factor", "is_signed", "fills_holes", "unit"),
        *_fields(c_double, "darkest", "lightest"),
    )


class OutputOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("nodata", Value),
        *_fields(c_int, "has_mask", "minuend"),
    )


class JobArrays(Structure):
    """The lists are given as bytes, which ctypes passes faster than its own arrays."""

    _fields_ = (
        ("inputs", c_char_p),
        ("input_count", c_size_t),
        ("outputs", c_char_p),
        ("output_count", c_size_t),
    )


class RunOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device", c_char_p),
        *_fields(c_void_p, "progress", "progress_user", "clipped_cells"),
        *_fields(c_int, "split", "reserved"),
    )


class MatmulOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device", c_char_p),
        *_fields(c_int, "transpose_a", "transpose_b", "backend"),
        *_fields(c_void_p, "progress", "progress_user"),
    )


class Report(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("devices", c_char * 512),
        ("fallback_reason", c_char * 1024),
        *_fields(c_int, "fell_back", "programs_built"),
        ("tiles", c_int64),
        *_fields(c_double, "seconds", "build_seconds", "predicted_seconds"),
        ("backend", c_char * 16),
        *_fields(c_int, "split", "reserved"),
        ("clipped_cells", c_int64),
    )


class Candidate(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_fields(c_int, "split", "is_chosen"),
        ("reason", c_char * 1024),
        ("devices", c_char * 512),
        *_fields(c_int, "device_count", "reserved"),
        ("shares", c_double * 64),
        ("tiles", c_int64),
        *_fields(c_double, "seconds", "transfer_seconds", "compute_seconds"),
        *_fields(c_double, "overlap_seconds", "setup_seconds"),
    )


class Entry(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_fields(c_int, "kind", "type", "rank", "axis"),
        ("shape", c_int64 * MAX_RANK),
        ("part_count", c_size_t),
        ("value", c_void_p),
        ("value_size", c_size_t),
    )


C_NAMES: dict[type[Structure], str] = {
    RuntimeOptions: "clplace_runtime_options",
    DeviceInfo: "clplace_device_info",
    CalibrateOptions: "clplace_calibrate_options",
    WarmOptions: "clplace_warm_options",
    GraphOptions: "clplace_graph_options",
    InputOptions: "clplace_input_options",
    NodeInfo: "clplace_node_info",
    OutputOptions: "clplace_output_options",
    RunOptions: "clplace_run_options",
    MatmulOptions: "clplace_matmul_options",
    Report: "clplace_report",
    Candidate: "clplace_candidate",
    Entry: "clplace_entry",
}

Struct = TypeVar("Struct", bound=Structure)


def _initial_bytes(kind: type[Structure]) -> bytes:
    struct = kind()
    initialise = getattr(lib, f"{C_NAMES[kind]}_init")
    initialise(ctypes.byref(struct), c_size_t(ctypes.sizeof(struct)))
    return bytes(struct)


_DEFAULTS = {kind: _initial_bytes(kind) for kind in C_NAMES}


def default(kind: type[Struct]) -> Struct:
    """A new struct with the library's defaults."""
    return kind.from_buffer_copy(_DEFAULTS[kind])


_P = c_void_p
# Each entry has the result's type, and then those of the arguments.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "error_message": (c_char_p,),
    "error_code": (c_int,),
    "cancel_when": (None, _P),
    "runtime_open": (c_int, _P, _P),
    "runtime_release": (None, _P),
    "device_count": (c_int, _P, _P),
    "device_describe": (c_int, _P, c_int, _P),
    "device_state_name": (c_char_p, c_int),
    "device_resolve": (c_int, _P, c_char_p, c_int, _P, c_size_t),
    "gpu_is_active": (c_int, _P, _P),
    "runtime_note_fallback": (c_int, _P),
    "gpu_disable": (c_int, _P, c_char_p),
    "status_line": (c_int, _P, _P, c_size_t),
    "calibrate": (c_int, _P, _P),
    "warm": (c_int, _P, _P),
    "pool_empty": (c_int, _P, c_char_p),
    "array_wrap": (c_int, _P, c_int, c_int, _P, _P, _P),
    "array_empty": (c_int, _P, c_char_p, c_int, c_int, _P, _P),
    "array_upload": (c_int, _P, c_char_p, c_int, _P, _P),
    "array_download": (c_int, _P, _P),
    "array_move": (c_int, _P, c_char_p),
    "array_slice": (c_int, _P, c_int, c_int64, c_int64, c_int64, _P),
    "array_reshape": (c_int, _P, c_int, _P, _P),
    "array_transpose": (c_int, _P, _P, _P),
    "array_device": (c_char_p, _P),
    "array_shape": (ctypes.POINTER(c_int64), _P),
    "array_strides": (ctypes.POINTER(c_int64), _P),
    "array_data": (_P, _P),
    "array_synchronize": (c_int, _P),
    "array_release": (None, _P),
    "graph_create": (c_int, c_int, _P, _P),
    "graph_release": (None, _P),
    "graph_input": (c_int, _P, c_int, _P, _P),
    "graph_add": (c_int, _P, c_char_p, _P, c_size_t, _P),
    "graph_describe": (c_int, _P, c_int, _P),
    "graph_output": (c_int, _P, c_int, _P),
    "job_create": (c_int, _P, JobArrays, _P, _P),
    "plan_job": (c_int, _P, _P, JobArrays, _P, _P),
    "plan_count": (c_int, _P),
    "plan_describe": (c_int, _P, c_int, _P),
    "plan_release": (None, _P),
    "job_release": (None, _P),
    "job_run": (c_int, _P, _P, JobArrays, _P, _P),
    "convert": (c_int, _P, _P, _P, _P, _P),
    "reduce": (c_int, _P, c_int, _P, _P, _P, _P),
    "bundle_create": (c_int, _P, _P),
    "bundle_release": (None, _P),
    "bundle_set": (c_int, _P, c_char_p, _P),
    "bundle_set_replicas": (c_int, _P, c_char_p, _P, c_size_t),
    "bundle_set_shards": (c_int, _P, c_char_p, c_int, _P, c_size_t),
    "bundle_set_value": (c_int, _P, c_char_p, _P, c_size_t),
    "bundle_describe": (c_int, _P, c_char_p, _P),
    "bundle_get": (c_int, _P, c_char_p, c_size_t, _P),
    "bundle_replicate": (c_int, _P, c_char_p, _P, c_size_t),
    "bundle_shard": (c_int, _P, c_char_p, c_int, _P, c_size_t),
    "bundle_consolidate": (c_int, _P, c_char_p, _P),
    "bundle_to_host": (c_int, _P),
    "bundle_verify": (c_int, _P, c_char_p, StrayFunction, _P, _P),
    "bundle_placement": (c_int, _P, PlacementFunction, _P),
    "bundle_attach": (c_int, _P, c_char_p, _P),
    "matmul_shape": (c_int, _P, _P, _P, _P, _P),
    "matmul": (c_int, _P, c_double, _P, _P, c_double, _P, _P, _P),
}

for _name, (_result, *_arguments) in _PROTOTYPES.items():
    _function = getattr(lib, f"clplace_{_name}")
    _function.restype = _result
    _function.argtypes = _arguments


def to_c_text(text: str | int | None) -> bytes | None:
    if text is None:
        return None
    if isinstance(text, bool) or "\0" in str(text):
        raise ValueError(f"{text!r} names no device or size")
    return str(text).encode()


def from_c_text(text: bytes) -> str:
    return text.decode(errors="replace")
