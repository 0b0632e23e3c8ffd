"""Kernels, their arguments, and batches of launches."""

import ctypes
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._buffer import Buffer, check_plain, convert
from ._compiler import Binding, KernelInfo
from ._errors import InputError, UsageError
from ._library import Handle, call, function, u32

Extents = int | Sequence[int]
Argument = Buffer | NDArray[Any] | np.generic | bytes | int | float | Sequence[int | float]
Slot = tuple[int, int]
# A variable's name, a group and a binding, or a position.
Key = str | Slot | int

PUSH_CONSTANTS: Slot = (0xFFFFFFFF, 0)

_POINTER_BYTES = 8


@dataclass
class _HostArray:
    """An array that is copied to the device before each run, and back if it may change."""

    array: NDArray[Any]
    buffer: Buffer
    is_written: bool


def _extents(extents: Extents, what: str) -> list[int]:
    given = list(extents) if isinstance(extents, Sequence) else [extents]
    if not 1 <= len(given) <= 3:
        raise UsageError(f"'{what}' takes one to three extents, not {len(given)}")
    return [u32(extent, f"'{what}'") for extent in given] + [1] * (3 - len(given))


def _element_type(binding: Binding) -> np.dtype[Any] | None:
    kind, bits = binding.element_type[:1], binding.element_type[1:]
    return np.dtype(f"{kind}{int(bits) // 8}") if bits.isdigit() and kind in "fiu" else None


def _describe(binding: Binding) -> str:
    return f"'{binding.name}'" if binding.name else f"binding {binding.group}:{binding.binding}"


def _check_type(binding: Binding, given: np.dtype[Any]) -> None:
    """Bytes and structured types are taken as they are, and complex numbers as pairs."""
    check_plain(given)
    wanted = _element_type(binding)
    if wanted is None or given.kind == "V" or given == np.uint8:
        return
    if wanted != (np.dtype(f"f{given.itemsize // 2}") if given.kind == "c" else given):
        raise TypeError(
            f"{_describe(binding)} holds {binding.element_type}, not {given}; use "
            f".astype(np.{wanted}) to convert, or .view(np.uint8) to pass the bytes"
        )


def _for_binding(binding: Binding, value: Argument) -> Buffer | NDArray[Any] | bytes:
    """What stays an array travels in a buffer."""
    if isinstance(value, Buffer | np.ndarray | np.generic):
        _check_type(binding, value.dtype)
    if isinstance(value, Buffer):
        return value
    if binding.writable and not (isinstance(value, np.ndarray) and value.flags.writeable):
        raise TypeError(f"{_describe(binding)} is written; pass a writable array or a Buffer")
    if isinstance(value, np.ndarray):
        return value if binding.space == "storage" else value.tobytes()
    if isinstance(value, np.generic):
        return value.tobytes()
    if isinstance(value, bytes):
        return value
    wanted = _element_type(binding)
    if wanted is None:
        raise TypeError(f"{_describe(binding)} has mixed types; pass a structured array or bytes")
    return convert(value, wanted).tobytes()


def _for_parameter(position: int, size: int, value: Argument) -> Buffer | NDArray[Any] | bytes:
    if isinstance(value, np.generic):
        return value.tobytes()
    if isinstance(value, Buffer | bytes):
        return value
    if isinstance(value, np.ndarray):
        return value if value.ndim > 0 and size == _POINTER_BYTES else value.tobytes()
    # A binary records only the size, so 2 could be meant for an integer or for a float.
    raise TypeError(f"parameter {position} needs a NumPy type, such as np.float32({value!r})")


class Kernel:
    """An entry point of a loaded module. `Module.kernel` gives it."""

    def __init__(self, device: Handle, module: Handle, info: KernelInfo) -> None:
        self._device, self._module = device, module
        self.info = info

    def launch(
        self,
        /,
        *arguments: Argument,
        groups: Extents,
        block: Extents | None = None,
        bind: Mapping[Key, Argument] | None = None,
        **named: Argument,
    ) -> "Launch":
        """Prepares a launch of `groups` workgroups.

        Arguments go to the bindings in order, to a variable by its name, or through `bind`.
        `block` is for a kernel that does not state its workgroup size.
        """
        launch = Launch(self, groups, block)
        given: list[tuple[Key, Argument]] = [*enumerate(arguments), *named.items()]
        for key, value in [*given, *(bind or {}).items()]:
            if launch._find_slot(key) in launch._bound:
                raise TypeError(f"'{self.info.name}' got two values for {key!r}")
            launch.bind(key, value)
        return launch

    def run(
        self,
        /,
        *arguments: Argument,
        groups: Extents,
        block: Extents | None = None,
        bind: Mapping[Key, Argument] | None = None,
        **named: Argument,
    ) -> None:
        """Launches, waits, and updates the arrays that the kernel writes."""
        self.launch(*arguments, groups=groups, block=block, bind=bind, **named).run()


class Launch:
    """A kernel with its arguments. One thread at a time may use it."""

    def __init__(self, kernel: Kernel, groups: Extents, block: Extents | None = None) -> None:
        self._info, self._device = kernel.info, kernel._device
        self._handle = Handle("Launch", "LaunchCreate", kernel._module, self._info.name.encode())
        self._bound: set[Slot] = set()
        self._arrays: dict[Slot, _HostArray] = {}
        # Variables may share a binding; then what counts is one that the kernel writes or uses.
        ranked = sorted(self._info.bindings, key=lambda b: (b.used, b.writable))
        self._bindings = {(b.group, b.binding): b for b in ranked}
        positions = range(len(self._info.parameter_bytes))
        self._slots = sorted(self._bindings) or [(0, position) for position in positions]
        self.set_groups(groups)
        if block is not None:
            function("LaunchSetBlock")(self._handle, *_extents(block, "block"))

    def set_groups(self, groups: Extents) -> None:
        function("LaunchSetGroups")(self._handle, *_extents(groups, "groups"))

    def set_shared_bytes(self, size: int) -> None:
        """Workgroup memory beyond the kernel's own variables: CUDA's `extern __shared__`."""
        function("LaunchSetSharedBytes")(self._handle, u32(size, "the size"))

    def bind(self, key: Key, value: Argument) -> None:
        """Sets or replaces one argument."""
        slot = self._find_slot(key)
        if binding := self._bindings.get(slot):
            argument = _for_binding(binding, value)
        else:
            argument = _for_parameter(slot[1], self._info.parameter_bytes[slot[1]], value)
        staged = None
        if isinstance(argument, np.ndarray):
            is_written = binding.writable if binding else argument.flags.writeable
            staged = self._stage(slot, argument, is_written)
            argument = staged.buffer
        if isinstance(argument, Buffer):
            place = argument._handle, argument._offset, argument.nbytes
            call("LaunchBindBuffer", self._handle, *slot, *place)
        else:
            call("LaunchBindBytes", self._handle, *slot, argument, len(argument))
        self._bound.add(slot)
        self._arrays.pop(slot, None)
        if staged:
            self._arrays[slot] = staged

    def run(self) -> None:
        """Launches, waits, and updates the arrays that the kernel writes."""
        self._upload()
        call("LaunchRun", self._handle)
        for staged in self._arrays.values():
            if staged.is_written:
                staged.buffer._read_into(staged.array)

    def time(self, repeat: int = 20) -> list[float]:
        """Launches back to back, and gives the device's milliseconds for each.

        Buffers are written as often; NumPy arrays are left as they were.
        """
        times = (ctypes.c_double * u32(repeat, "'repeat'"))()
        self._upload()
        call("LaunchTime", self._handle, repeat, times)
        return list(times)

    def _find_slot(self, key: Key) -> Slot:
        if isinstance(key, int) and 0 <= key < len(self._slots):
            return self._slots[key]
        if isinstance(key, tuple) and key in self._slots:
            return key
        for binding in self._info.bindings:
            if binding.name == key:
                return binding.group, binding.binding
        takes = ", ".join(map(_describe, self._info.bindings)) or f"{len(self._slots)} parameters"
        raise TypeError(f"'{self._info.name}' has no argument {key!r}; it takes {takes}")

    def _stage(self, slot: Slot, array: NDArray[Any], is_written: bool) -> _HostArray:
        for other in (staged for at, staged in self._arrays.items() if at != slot):
            # Pointers may be equal, and the runtime refuses bindings that may not.
            if other.array is array:
                return _HostArray(array, other.buffer, is_written)
            if (is_written or other.is_written) and np.shares_memory(array, other.array):
                raise InputError("two arrays overlap, and one of them is written; pass a copy")
        return _HostArray(array, Buffer(self._device, array.shape, array.dtype), is_written)

    def _missing(self) -> Iterator[str]:
        for slot in self._slots:
            binding = self._bindings.get(slot)
            if slot not in self._bound and (not binding or binding.used):
                yield _describe(binding) if binding else f"parameter {slot[1]}"

    def _check_complete(self) -> None:
        if missing := ", ".join(self._missing()):
            raise TypeError(f"'{self._info.name}' is missing {missing}")

    def _upload(self) -> None:
        self._check_complete()
        for staged in self._arrays.values():
            staged.buffer.write(staged.array)


class Batch:
    """Launches and copies that are recorded once, and then run in order with one call.

    `Device.batch` makes one. One thread at a time may use it.
    """

    def __init__(self, device: Handle) -> None:
        self._handle = Handle("Batch", "BatchCreate", device)
        self._steps = 0

    def __len__(self) -> int:
        return self._steps

    def add(self, launch: Launch) -> int:
        """Adds the launch as it is now, and gives the number of the step."""
        call("BatchAddLaunch", self._handle, self._checked(launch))
        self._steps += 1
        return self._steps - 1

    def copy(self, to: Buffer, source: Buffer) -> int:
        """Adds a copy between buffers of one size, and gives the number of the step."""
        if to.nbytes != source.nbytes:
            raise UsageError(f"cannot copy {source.nbytes} bytes to a buffer of {to.nbytes}")
        places = to._handle, to._offset, source._handle, source._offset
        call("BatchAddCopy", self._handle, *places, to.nbytes)
        self._steps += 1
        return self._steps - 1

    def replace(self, step: int, launch: Launch) -> None:
        """That is cheap if only the launch's arguments differ."""
        call("BatchSetLaunch", self._handle, u32(step, "the step"), self._checked(launch))

    def run(self) -> None:
        """Runs all the steps, and waits."""
        call("BatchReplay", self._handle)

    @staticmethod
    def _checked(launch: Launch) -> Handle:
        launch._check_complete()
        if launch._arrays:
            raise TypeError("a batch stays on the device; pass device.upload(array), not an array")
        return launch._handle
