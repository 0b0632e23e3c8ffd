"""Arrays in a device's memory."""

import copy
import math
import operator
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import UsageError
from ._library import Handle, call

Shape = int | Sequence[int]


def check_plain(dtype: np.dtype[Any]) -> None:
    if dtype.hasobject or not dtype.isnative:
        raise TypeError(f"a device cannot use elements of type {dtype}")


class Buffer:
    """Device memory with a shape and an element type, in C order.

    `Device.upload`, `Device.zeros` and `Device.empty` make one.
    """

    def __init__(self, device: Handle, shape: Shape, dtype: DTypeLike) -> None:
        extents = shape if isinstance(shape, Sequence) else [shape]
        # A type with a shape of its own, such as "4f4", adds axes.
        element = np.dtype(dtype)
        self.shape: tuple[int, ...] = (*map(operator.index, extents), *element.shape)
        self.dtype: np.dtype[Any] = element.base
        check_plain(self.dtype)
        if min(self.shape, default=0) < 0 or self.nbytes >= 1 << 63:
            raise UsageError(f"a buffer cannot have the shape {self.shape}")
        self._handle = Handle("Buffer", "BufferCreate", device, self.nbytes)
        self._offset = 0

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * int(self.dtype.itemsize)

    def read(self) -> NDArray[Any]:
        """Copies the contents to a new array."""
        array = np.empty(self.shape, self.dtype)
        self._read_into(array)
        return array

    def write(self, values: ArrayLike) -> None:
        """Replaces the contents. `values` is broadcast; it may not be of a wider kind."""
        array = np.asarray(values)
        if (array.shape, array.dtype) != (self.shape, self.dtype) or not array.flags.c_contiguous:
            array = convert(values, self.dtype)
            array = np.array(np.broadcast_to(array, self.shape), order="C")
        call("BufferWrite", self._handle, self._offset, array.ctypes.data, self.nbytes)

    def _read_into(self, array: NDArray[Any]) -> None:
        if array.flags.c_contiguous:
            call("BufferRead", self._handle, self._offset, array.ctypes.data, self.nbytes)
        else:
            array[...] = self.read()

    def __getitem__(self, rows: slice) -> Self:
        """A view of consecutive rows. A storage binding must start at a multiple of 16 bytes."""
        if not isinstance(rows, slice) or rows.step not in (None, 1) or not self.shape:
            raise TypeError("a buffer takes one slice without a step; read() it for the rest")
        start, stop, _ = rows.indices(self.shape[0])
        view = copy.copy(self)
        view.shape = (max(stop - start, 0), *self.shape[1:])
        view._offset += start * math.prod(self.shape[1:]) * self.dtype.itemsize
        return view

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a buffer cannot be an array without a copy")
        return np.asarray(self.read(), dtype)

    def __repr__(self) -> str:
        return f"coral.Buffer(shape={self.shape}, dtype={self.dtype})"


def convert(values: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Floats may be rounded, but nothing is truncated or wraps around."""
    array = np.asarray(values)
    if array.dtype.kind in "iu" and dtype.kind in "iu":
        limits = np.iinfo(dtype)
        if array.size and not limits.min <= int(array.min()) <= int(array.max()) <= limits.max:
            raise OverflowError(f"{values!r} does not fit in {dtype}")
        return array.astype(dtype)
    return array.astype(dtype, casting="same_kind")
