"""Devices, and the modules that are loaded on them."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._buffer import Buffer, Shape
from ._compiler import Binary, Options, Source, compile_source
from ._errors import UsageError
from ._launch import Batch, Kernel
from ._library import DeviceVisitor, Handle, call, function, text, u32


@dataclass(frozen=True)
class DeviceInfo:
    id: str
    """What opens it, such as "nvidia:0"."""
    name: str
    target: str
    """What to compile for, such as "sm_90"."""
    pci_address: str
    memory_bytes: int
    """Zero if it uses the host's memory."""
    compute_units: int
    """Multiprocessors, compute units or cores. Zero if unknown."""
    f64_ratio: int
    """How many f32 operations take the time of one in f64. Zero if unknown."""


def _read_info(pointer: Any) -> DeviceInfo:
    info = pointer.contents
    return DeviceInfo(
        id=text(info.id),
        name=text(info.name),
        target=text(info.target),
        pci_address=text(info.pci_address),
        memory_bytes=info.memory_bytes,
        compute_units=info.compute_units,
        f64_ratio=info.f64_ratio,
    )


def devices() -> list[DeviceInfo]:
    """The devices present, best first."""
    found: list[DeviceInfo] = []
    call("ListDevices", DeviceVisitor(lambda info, _: found.append(_read_info(info))), None)
    return found


class Module:
    """A binary on a device. `Device.compile` and `Device.load` make one."""

    def __init__(self, device: Handle, binary: Binary) -> None:
        self._device = device
        self._handle = Handle("Module", "ModuleLoad", device, binary.data, len(binary.data))
        self.binary = binary

    def kernel(self, name: str | None = None) -> Kernel:
        """The entry point of that name, or the only one."""
        found = [info for info in self.binary.kernels if name in (None, info.name)]
        if len(found) != 1:
            problem = "name an entry point" if name is None else f"there is no entry point '{name}'"
            names = ", ".join(info.name for info in self.binary.kernels)
            raise UsageError(f"{problem}; the module has {names}")
        return Kernel(self._device, self._handle, found[0])


class Device:
    """An open device, which stays open while anything made from it lives.

    Threads may share it, its buffers, modules and kernels; calls release the interpreter's lock.
    """

    def __init__(self, id: str | None = None, *, timeout: float = 60) -> None:
        """Opens `id`, or the best device. A launch or a copy fails after `timeout` seconds."""
        if not timeout > 0:
            raise UsageError(f"the timeout must be positive, not {timeout}")
        milliseconds = u32(math.ceil(timeout * 1000), "the timeout in milliseconds")
        self._handle = Handle("Device", "DeviceOpen", id.encode() if id else None, milliseconds)
        self.info = _read_info(function("DeviceInfo")(self._handle))

    def compile(self, source: Source, **options: Unpack[Options]) -> Module:
        """`coral.compile` for this device's target, and then `load`."""
        return self.load(compile_source(source, self.info.target, options))

    def load(self, binary: Binary | bytes | os.PathLike[str]) -> Module:
        if isinstance(binary, os.PathLike):
            binary = Path(binary).read_bytes()
        if not isinstance(binary, Binary):
            binary = Binary.from_bytes(binary)
        return Module(self._handle, binary)

    def empty(self, shape: Shape, dtype: DTypeLike) -> Buffer:
        """A buffer whose contents are undefined."""
        return Buffer(self._handle, shape, dtype)

    def zeros(self, shape: Shape, dtype: DTypeLike) -> Buffer:
        buffer = self.empty(shape, dtype)
        buffer.write(np.zeros(buffer.shape, buffer.dtype))
        return buffer

    def upload(self, values: ArrayLike, dtype: DTypeLike | None = None) -> Buffer:
        """A buffer with a copy of `values`."""
        array = np.asarray(values, dtype)
        buffer = self.empty(array.shape, array.dtype)
        buffer.write(array)
        return buffer

    def batch(self) -> Batch:
        return Batch(self._handle)

    def __repr__(self) -> str:
        return f"coral.Device({self.info.id!r})"
