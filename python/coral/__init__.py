"""Compiles compute shaders to native code, and runs them on NumPy arrays.

>>> values = np.array([1.0, 2.5])
>>> coral.Device().compile(source).kernel().run(values, groups=1)

docs/python.md is the manual.
"""

from ._buffer import Buffer
from ._compiler import Binary, Binding, KernelInfo, Options, compile, version
from ._device import Device, DeviceInfo, Module, devices
from ._errors import CompileError, CompileWarning, DeviceError, Error, InputError, UsageError
from ._launch import PUSH_CONSTANTS, Batch, Kernel, Launch

__all__ = [
    "PUSH_CONSTANTS",
    "Batch",
    "Binary",
    "Binding",
    "Buffer",
    "CompileError",
    "CompileWarning",
    "Device",
    "DeviceError",
    "DeviceInfo",
    "Error",
    "InputError",
    "Kernel",
    "KernelInfo",
    "Launch",
    "Module",
    "Options",
    "UsageError",
    "compile",
    "devices",
    "version",
]
