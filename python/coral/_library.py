"""libcoral's C interface, through ctypes. The library is loaded on first use."""

import ctypes
import functools
import operator
import os
import weakref
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import DeviceError, Error, InputError, UsageError

SONAME = "libcoral.so.0"


class CDeviceInfo(ctypes.Structure):
    _fields_ = [
        ("id", c_char_p),
        ("name", c_char_p),
        ("target", c_char_p),
        ("pci_address", c_char_p),
        ("memory_bytes", c_uint64),
        ("compute_units", c_uint32),
        ("f64_ratio", c_uint32),
    ]


DeviceVisitor = ctypes.CFUNCTYPE(None, ctypes.POINTER(CDeviceInfo), c_void_p)

_POINTER = _ERROR = c_void_p
_EXTENTS = [c_uint32] * 3
_SLOT = [c_uint32] * 2

# Each function without its prefix: the result, and then the parameters.
_SIGNATURES: dict[str, list[Any]] = {
    "ErrorKind": [c_int, _POINTER],
    "ErrorMessage": [c_char_p, _POINTER],
    "ListDevices": [_ERROR, DeviceVisitor, _POINTER],
    "DeviceOpen": [_ERROR, c_char_p, c_uint32, _POINTER],
    "DeviceInfo": [ctypes.POINTER(CDeviceInfo), _POINTER],
    "BufferCreate": [_ERROR, _POINTER, c_uint64, _POINTER],
    "BufferWrite": [_ERROR, _POINTER, c_uint64, _POINTER, c_size_t],
    "BufferRead": [_ERROR, _POINTER, c_uint64, _POINTER, c_size_t],
    "ModuleLoad": [_ERROR, _POINTER, _POINTER, c_size_t, _POINTER],
    "LaunchCreate": [_ERROR, _POINTER, c_char_p, _POINTER],
    "LaunchSetGroups": [None, _POINTER, *_EXTENTS],
    "LaunchSetBlock": [None, _POINTER, *_EXTENTS],
    "LaunchSetSharedBytes": [None, _POINTER, c_uint32],
    "LaunchBindBuffer": [_ERROR, _POINTER, *_SLOT, _POINTER, c_uint64, c_uint64],
    "LaunchBindBytes": [_ERROR, _POINTER, *_SLOT, _POINTER, c_size_t],
    "LaunchRun": [_ERROR, _POINTER],
    "LaunchTime": [_ERROR, _POINTER, c_uint32, _POINTER],
    "BatchCreate": [_ERROR, _POINTER, _POINTER],
    "BatchAddLaunch": [_ERROR, _POINTER, _POINTER],
    "BatchAddCopy": [_ERROR, _POINTER, _POINTER, c_uint64, _POINTER, c_uint64, c_uint64],
    "BatchSetLaunch": [_ERROR, _POINTER, c_size_t, _POINTER],
    "BatchReplay": [_ERROR, _POINTER],
    "CompilerVersion": [c_char_p],
    "Compile": [_ERROR, c_char_p, c_char_p, _POINTER, c_size_t, _POINTER, _POINTER],
    "CompilationFromBinary": [_ERROR, _POINTER, c_size_t, _POINTER],
    "CompilationData": [_POINTER, _POINTER],
    "CompilationSize": [c_size_t, _POINTER],
    "CompilationWarnings": [c_char_p, _POINTER],
    "CompilationReflection": [c_char_p, _POINTER],
    "CompilationWasCached": [c_int, _POINTER],
    **{
        f"{kind}Release": [None, _POINTER]
        for kind in ("Error", "Device", "Buffer", "Module", "Launch", "Batch", "Compilation")
    },
}

_EXCEPTIONS: dict[int, type[Error]] = {1: InputError, 2: UsageError, 3: DeviceError}


def _find_library() -> str:
    """CORAL_LIBRARY, the library that belongs to this package, or else the system's."""
    if chosen := os.environ.get("CORAL_LIBRARY"):
        return chosen
    package = Path(__file__).resolve().parent
    installed, built = package / "../../..", package / "../../build/lib"
    found = (folder / SONAME for folder in (installed, built) if (folder / SONAME).exists())
    return str(next(found, SONAME))


@functools.cache
def _load() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(_find_library())
    except OSError as problem:
        raise Error(f"{problem}; install Coral, or set CORAL_LIBRARY to {SONAME}") from None


@functools.cache
def function(name: str) -> Any:
    """The C function `coral<name>`, with its signature."""
    found = _load()[f"coral{name}"]
    found.restype, *found.argtypes = _SIGNATURES[name]
    return found


def text(raw: bytes) -> str:
    """Diagnostics quote the source, which may be any bytes."""
    return raw.decode(errors="replace")


def call(name: str, *arguments: object) -> None:
    """Calls a function that can fail, and raises its error."""
    if error := function(name)(*arguments):
        kind, message = function("ErrorKind")(error), text(function("ErrorMessage")(error))
        function("ErrorRelease")(error)
        raise _EXCEPTIONS[kind](message)


def u32(value: int, what: str) -> int:
    """ctypes would silently wrap what does not fit."""
    if not 0 <= operator.index(value) < 1 << 32:
        raise UsageError(f"{what} is out of range: {value}")
    return operator.index(value)


class Handle:
    """Owns an object of the C interface, and stands for it in calls."""

    def __init__(self, kind: str, creator: str, *arguments: object) -> None:
        self._as_parameter_ = c_void_p()
        call(creator, *arguments, ctypes.byref(self._as_parameter_))
        release = weakref.finalize(self, function(f"{kind}Release"), self._as_parameter_)
        # Other exit handlers and daemon threads may still use the object.
        release.atexit = False  # type: ignore[misc]
