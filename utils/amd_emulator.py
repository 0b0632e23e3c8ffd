#!/usr/bin/env python3
"""Run a command while tinygrad's emulator executes the launches of the fake amdgpu kernel.

The emulator is not part of Coral; docs/amd.md says which one this is written for.
test/Fakes/OutsideEmulator.cpp is the other end.
"""

import argparse
import ctypes
import importlib
import itertools
import mmap
import os
import pickle
import re
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any

ARCHITECTURES = {9: "cdna", 11: "rdna3", 12: "rdna4"}
# The emulator models no caches, and does not know the instructions that manage them.
CACHE_CONTROL = ("BUFFER_INV", "BUFFER_WBL2", "GLOBAL_INV", "GLOBAL_WB", "GLOBAL_WBINV")
CACHE_CONTROL_WORDS_OF_RDNA3 = (0xE0AC0000, 0xE0B00000)
FLAT_LOAD = re.compile(r"FLAT_LOAD_(?P<half>D16_(?P<high>HI_)?)?(?P<kind>[BIU])(?P<bits>\d+)")
OLDER_LOAD_NAMES = {
    "FLAT_LOAD_UBYTE": "FLAT_LOAD_U8",
    "FLAT_LOAD_SBYTE": "FLAT_LOAD_I8",
    "FLAT_LOAD_DWORD": "FLAT_LOAD_B32",
}
MAP_FIXED_NOREPLACE = 0x100000
MAP_NORESERVE = 0x4000
SECONDS_PER_LAUNCH = 300

# An instruction's function, which of a wave's arrays it takes, and whether it is a barrier.
Step = tuple[Any, list[int], bool]


class Emulator:
    """Steps waves through tinygrad's instructions.

    Its own `run_asm` flushes subnormals, zeroes workgroup memory and gives all waves one stack.
    """

    def __init__(self, tree: Path, cache: Path) -> None:
        os.environ["DEV"] = "CPU"
        sys.dont_write_bytecode = True
        sys.path.insert(0, str(tree))
        self.emu: Any = importlib.import_module("test.mockgpu.amd.emu")
        self.cache = cache
        self.loaded: set[Path] = set()
        self.emu.Device["CPU"]
        self.let_atomics_return()

    def let_atomics_return(self) -> None:
        """The emulator knows the bit that asks for the old value only by gfx11's name."""
        field = self.emu._iattr
        self.emu._iattr = lambda instruction, name, *default: (
            field(instruction, "glc") | field(instruction, "sc0") | field(instruction, "th") & 1
            if name == "glc"
            else field(instruction, name, *default)
        )

    def load_translations(self) -> None:
        """Translating an instruction takes a tenth of a second, so each is kept in a file."""
        for path in sorted(set(self.cache.glob("*.pickle")) - self.loaded):
            *pattern, program = pickle.loads(path.read_bytes())
            runner = program, self.emu.get_runtime("CPU", program)
            self.emu._canonical_runner_cache.append((*pattern, runner))
            self.loaded.add(path)

    def jump(self, after: int, save: int | None = None, target: int | None = None) -> Step:
        """What the emulator lacks: saves the next address in SGPRs, or goes to that in some."""

        def function(sgprs: ctypes.c_uint64) -> None:
            def pair(register: int) -> ctypes.c_uint64:
                return ctypes.c_uint64.from_address(sgprs.value + 4 * register)

            pair(self.emu.PC_LO_IDX).value = after if target is None else pair(target).value
            if save is not None:
                pair(save).value = after

        return function, [0], False

    def permute(self, after: int, instruction: Any, lanes: int) -> Step:
        """The emulator's own ds_bpermute_b32 crashes on what inactive lanes hold."""
        skip = self.jump(after)[0]

        def function(sgprs: ctypes.c_uint64, vgprs: ctypes.c_uint64) -> None:
            def row(operand: Any) -> Any:
                start = vgprs.value + 4 * lanes * (operand.offset - 256)
                return (ctypes.c_uint32 * lanes).from_address(start)

            active = ctypes.c_uint64.from_address(sgprs.value + 4 * self.emu.EXEC_LO.offset).value
            offset = instruction.offset1 << 8 | instruction.offset0
            data = [x if active >> i & 1 else 0 for i, x in enumerate(row(instruction.data0))]
            for lane, address in enumerate(row(instruction.addr)):
                if active >> lane & 1:
                    row(instruction.vdst)[lane] = data[(address + offset) // 4 % lanes]
            skip(sgprs)

        return function, [0, 1], False

    def flat_load(self, after: int, instruction: Any, form: re.Match[str], arch: str) -> Step:
        """The emulator's own does not reach the stack. Its `src_private_base` is zero."""
        skip, lanes = self.jump(after)[0], self.emu._wave_size(arch)
        base = instruction.vaddr if arch == "rdna4" else instruction.addr
        offset = instruction.ioffset if arch == "rdna4" else instruction.offset
        size, width = int(form["bits"]) // 8, 2 if form["half"] else 4

        def function(
            sgprs: ctypes.c_uint64, vgprs: ctypes.c_uint64, stack: ctypes.c_uint64
        ) -> None:
            def read(address: int, count: int, signed: bool = False) -> int:
                return int.from_bytes(ctypes.string_at(address, count), "little", signed=signed)

            def place(operand: Any, word: int, lane: int) -> Any:
                return vgprs.value + 4 * (lanes * (operand.offset - 256 + word) + lane)

            active = read(sgprs.value + 4 * self.emu.EXEC_LO.offset, 8)
            stride = read(sgprs.value + 4 * self.emu.SCRATCH_STRIDE_IDX, 4)
            for lane in (i for i in range(lanes) if active >> i & 1):
                low, high = (read(place(base, word, lane), 4) for word in (0, 1))
                start = high << 32 if high or low >= stride else stack.value + lane * stride
                value = read(start + low + offset, size, form["kind"] == "I")
                for word in range((size + 3) // 4):
                    data = (value >> 32 * word & 0xFFFFFFFF).to_bytes(4, "little")
                    target = place(instruction.vdst, word, lane) + 2 * bool(form["high"])
                    ctypes.memmove(target, data, width)
            skip(sgprs)

        return function, [0, 1, 4], False

    def translate(self, pc: int, arch: str) -> Step:
        if (
            arch == "rdna3"
            and ctypes.c_uint32.from_address(pc).value in CACHE_CONTROL_WORDS_OF_RDNA3
        ):
            return self.jump(pc + 8)
        instruction = self.emu.decode_inst(ctypes.string_at(pc, 16), arch)
        name = self.emu._op_name(instruction)
        if name in CACHE_CONTROL:
            return self.jump(pc + instruction.size())
        if name in ("S_GETPC_B64", "S_SETPC_B64", "S_SWAPPC_B64"):
            save = None if name == "S_SETPC_B64" else instruction.sdst.offset
            target = None if name == "S_GETPC_B64" else instruction.ssrc0.offset
            return self.jump(pc + 4, save, target)
        if name == "DS_BPERMUTE_B32":
            return self.permute(pc + 8, instruction, self.emu._wave_size(arch))
        if form := FLAT_LOAD.fullmatch(OLDER_LOAD_NAMES.get(name, name)):
            return self.flat_load(pc + instruction.size(), instruction, form, arch)
        known = self.emu._canonical_runner_cache
        count = len(known)
        (program, runtime), _ = self.emu._decode_at(pc, arch)
        for kind, base, mask, size, _ in known[count:]:
            path = self.cache / f"{arch}-{base:x}-{mask:x}.pickle"
            path.write_bytes(pickle.dumps((kind, base, mask, size, program)))
        is_barrier = name in ("S_BARRIER", "S_BARRIER_WAIT")
        return runtime.fxn, program.arg.globals, is_barrier

    def run(self, words: list[int]) -> None:
        generation, wave_size, entry, rsrc2, lds_bytes, stack_bytes = words[:6]
        (gx, gy, gz), (x, y, z), user_data = words[6:9], words[9:12], words[12:28]
        arch = ARCHITECTURES.get(generation)
        if not arch or self.emu._wave_size(arch) != wave_size:
            raise ValueError(f"no gfx{generation} with waves of {wave_size} lanes")
        # The emulator also loads for inactive lanes, whose addresses may be anything.
        pages = mmap.mmap(-1, 1 << 33, mmap.MAP_PRIVATE | MAP_NORESERVE)
        lds = (ctypes.c_char * lds_bytes).from_buffer(pages)
        waves = []
        for first in range(0, x * y * z, wave_size):
            shape = entry, first, x * y * z, x, y, z, 0, rsrc2, stack_bytes, arch
            state = self.emu._init_wave(*shape, 0, 0, 0, user_data, wave_size)
            stack = ctypes.create_string_buffer(stack_bytes * wave_size + 1)
            sgprs, vgprs, agprs = (
                each._buf.va_addr for each in (state.sgpr_buf, state.vgpr_buf, state.accvgpr_buf)
            )
            addresses = sgprs, vgprs, 0, ctypes.addressof(lds), ctypes.addressof(stack), agprs
            initial = bytes(state._sgpr_mv), bytes(state._vgpr_mv[:wave_size])
            waves.append((state, [ctypes.c_uint64(each) for each in addresses], initial, stack))

        code: dict[int, Step] = {}

        def reaches_barrier(state: Any, arguments: list[ctypes.c_uint64]) -> bool:
            counter = (
                state._sgpr_mv[self.emu.PC_LO_IDX : self.emu.PC_HI_IDX + 1].cast("B").cast("Q")
            )
            while (pc := counter[0]) != self.emu.ENDPGM_PC:
                if pc not in code:
                    code[pc] = self.translate(pc, arch)
                function, wanted, is_barrier = code[pc]
                function(*[arguments[index] for index in wanted])
                if is_barrier:
                    return True
            return False

        for k, j, i in itertools.product(range(gz), range(gy), range(gx)):
            ctypes.memset(lds, 0xCD, lds_bytes)
            if generation == 12:
                ids = [(self.emu.ttmp[9].offset, i), (self.emu.ttmp[7].offset, j | k << 16)]
            else:
                enabled = [n for bit, n in enumerate((i, j, k), 7) if rsrc2 >> bit & 1]
                ids = list(enumerate(enabled, rsrc2 >> 1 & 31))
            for state, arguments, initial, _ in waves:
                for address, data in zip(arguments, initial):
                    ctypes.memmove(address.value, data, len(data))
                for register, value in ids:
                    state._write_sgpr(register, value)
            running = waves
            while running := [wave for wave in running if reaches_barrier(*wave[:2])]:
                pass


def map_at(address: int, size: int) -> memoryview:
    """To the emulator, the GPU's addresses are the process's."""
    call = ctypes.CDLL(None).mmap
    call.restype = ctypes.c_uint64
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_FIXED_NOREPLACE
    access = mmap.PROT_READ | mmap.PROT_WRITE
    wide = ctypes.c_uint64
    if call(wide(address), wide(size), access, flags, -1, wide(0)) != address:
        raise OSError(f"address {address:#x} is taken")
    return memoryview((ctypes.c_char * size).from_address(address)).cast("B")


def serve_launch(emulator: Emulator, connection: socket.socket) -> None:
    stream = connection.makefile("rb")
    *words, count = struct.unpack("<29Q", stream.read(29 * 8))
    regions = []
    for _ in range(count):
        regions.append(map_at(*struct.unpack("<2Q", stream.read(16))))
        stream.readinto(regions[-1])
    try:
        emulator.run(words)
    except Exception as error:
        connection.sendall(f"!{type(error).__name__}: {error}".encode())
        return
    connection.sendall(b"=")
    for region in regions:
        connection.sendall(region)


def serve(emulator: Emulator, listener: socket.socket, command: subprocess.Popen[bytes]) -> None:
    while command.poll() is None:
        if not select.select([listener], [], [], 0.2)[0]:
            continue
        emulator.load_translations()
        with listener.accept()[0] as connection:
            # A bad address ends the process that runs the launch.
            if child := os.fork():
                os.waitpid(child, 0)
                continue
            try:
                signal.alarm(SECONDS_PER_LAUNCH)
                serve_launch(emulator, connection)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tinygrad", type=Path, required=True, help="its source tree")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for translations")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    emulator = Emulator(options.tinygrad, options.cache)
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen()
        environment = os.environ | {"FAKE_AMD_EMULATOR": f"{folder}/socket"}
        with subprocess.Popen(options.command, env=environment) as command:
            serve(emulator, listener, command)
    return command.returncode


if __name__ == "__main__":
    sys.exit(main())
