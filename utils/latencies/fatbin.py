"""Takes the cubins out of a library or program that nvcc has built."""

import ctypes
import mmap
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MAGIC = struct.pack("<IHH", 0xBA55ED50, 1, 16)
ENTRY = struct.Struct("<H2xIQI8xI8xQ8xQ")
CUBIN = 2
LZ4, ZSTD = 0x2000, 0x8000


@dataclass
class Entry:
    sm: int
    size: int
    flags: int
    stored: bytes

    def unpack(self) -> bytes:
        out = ctypes.create_string_buffer(self.size)
        if self.flags & ZSTD:
            sizes = ctypes.c_size_t(self.size), ctypes.c_size_t(len(self.stored))
            ctypes.CDLL("libzstd.so.1").ZSTD_decompress(out, sizes[0], self.stored, sizes[1])
        elif self.flags & LZ4:
            lz4 = ctypes.CDLL("liblz4.so.1")
            lz4.LZ4_decompress_safe(self.stored, out, len(self.stored), self.size)
        else:
            return self.stored
        return out.raw


def find_cubins(path: Path, sm: int) -> Iterator[Entry]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        at = 0
        while (at := data.find(MAGIC, at)) >= 0:
            end = at + 16 + struct.unpack_from("<Q", data, at + 8)[0]
            at += 16
            while at < end <= len(data):
                kind, header, room, packed, chip, flags, size = ENTRY.unpack_from(data, at)
                if kind == CUBIN and chip == sm:
                    is_packed = flags & (LZ4 | ZSTD)
                    stored = data[at + header : at + header + (packed if is_packed else room)]
                    yield Entry(chip, size if is_packed else room, flags, stored)
                at += max(header + room, 1)
