"""Plausible inputs for a shader that we know nothing about.

Integers are small, since they are mostly sizes and indices. To learn where a structure holds
floats, this follows the pointers in the shader's `coral` dialect.
"""

import json
import re
import struct
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

from .case import Buffer, Case, execute

# What a storage buffer gets beyond the least that the shader needs.
ARRAY_BYTES = 12288
PUSH_CONSTANT_GROUP = 2**32 - 1
CODES = {"f16": "e", "f32": "f", "f64": "d", "i64": "Q", "u64": "Q"}

# As `--reflect` describes it.
Kernel = dict[str, Any]


@dataclass(frozen=True)
class Place:
    """Where a pointer may point in a binding. An array without a count fills the buffer."""

    binding: str
    offset: int = 0
    arrays: tuple[tuple[int, int | None], ...] = ()

    def plus(self, offset: int) -> "Place":
        return Place(self.binding, self.offset + offset, self.arrays)

    def offsets(self, size: int) -> list[int]:
        steps = [
            range(0, stride * count if count else size, stride) for stride, count in self.arrays
        ]
        return [self.offset + sum(each) for each in product(*steps)]


# For each binding, where a kernel accesses which type.
Places = dict[str, set[tuple[Place, str]]]


def typed_places(mlir: str) -> Places:
    pointers: dict[str, Place] = {}
    constants: dict[str, int] = {}
    found = defaultdict(set)
    for line in mlir.splitlines():
        if "func.func" in line:
            constants.clear()
            pointers = {name: place for name, place in pointers.items() if name[0] == "@"}
        elif m := re.search(r"coral.binding (@\S+) (\w+)(?:\((\d+), (\d+)\))?", line):
            pointers[m[1]] = Place("push" if m[2] == "push_constant" else f"{m[3]}:{m[4]}")
        elif m := re.search(r"(%\S+) = arith.constant (\d+) : i", line):
            constants[m[1]] = int(m[2])
        elif m := re.search(r"(%\S+) = coral.(?:address_of|offset) (\S+)(?: \+ (\d+))?", line):
            if m[2] in pointers:
                pointers[m[1]] = pointers[m[2]].plus(int(m[3] or 0))
        elif m := re.search(r"(%\S+) = coral.index (\S+)\[\S+(?: of (\S+))?\] stride (\d+)", line):
            if (base := pointers.get(m[2])) and int(m[4]):
                arrays = (*base.arrays, (int(m[4]), constants.get(m[3])))
                pointers[m[1]] = Place(base.binding, base.offset, arrays)
        elif m := re.search(r"coral.(?:load|store \S+,) (\S+)(?: \+ (\d+))?.*>, (\w+)", line):
            if (base := pointers.get(m[1])) and m[3] in CODES:
                found[base.binding].add((base.plus(int(m[2] or 0)), m[3]))
    return found


@dataclass(frozen=True)
class Shader:
    path: Path
    # For `cpu`.
    binary: bytes
    kernels: list[Kernel]
    # By kernel, since two may give one binding different types.
    places: dict[str, Places]

    @staticmethod
    def inspect(coral: str, path: Path) -> "Shader":
        with tempfile.TemporaryDirectory(prefix="coral-") as folder:
            output, reflection = Path(folder, "output"), Path(folder, "reflection")
            command = [coral, "compile", str(path), "--target", "cpu", "-o", str(output)]
            execute([*command, "--f32", "precise", "--reflect", str(reflection)])
            binary = output.read_bytes()
            kernels = json.loads(reflection.read_text())["kernels"]
            places = {}
            for kernel in kernels:
                if all(each["element_type"] for each in kernel["bindings"] if each["used"]):
                    continue
                execute([*command, "-O0", "--emit", "mlir", "--entry", kernel["name"]])
                places[kernel["name"]] = typed_places(output.read_text())
            return Shader(path, binary, kernels, places)

    def buffer(self, kernel: str, binding: dict[str, Any], rng: Random, largest: int) -> Buffer:
        name = f"{binding['group']}:{binding['binding']}"
        name = "push" if binding["group"] == PUSH_CONSTANT_GROUP else name
        is_storage = binding["space"] == "storage"
        size = -(-binding["least_bytes"] // 16) * 16 + ARRAY_BYTES * is_storage
        # A size of 1 or 2 would leave most of a kernel idle.
        integers = range(0 if is_storage else largest // 2, largest + 1)
        data = bytearray(struct.pack(f"{size // 4}I", *rng.choices(integers, k=size // 4)))

        element = binding["element_type"]
        if element in CODES:
            types = dict.fromkeys(range(0, size, struct.calcsize(CODES[element])), element)
        else:
            places = sorted(self.places.get(kernel, {}).get(name, ()), key=repr)
            types = {at: type_ for place, type_ in places for at in place.offsets(size)}
        floats = []
        least = -2 if is_storage and rng.random() < 0.3 else 0.05
        for at, type_ in types.items():
            width = struct.calcsize(CODES[type_])
            if at + width > size:
                continue
            is_float = type_.startswith("f")
            value = rng.uniform(least, 2) if is_float else rng.choice(integers)
            struct.pack_into(CODES[type_], data, at, value)
            floats += [(at, width)] * is_float
        return Buffer(name, bytes(data), binding["writable"], size, floats)

    def case(self, kernel: Kernel, seed: int, groups: int, largest: int) -> Case:
        """`largest` bounds the integers."""
        rng = Random(seed)
        buffers = [
            self.buffer(kernel["name"], each, rng, largest)
            for each in kernel["bindings"]
            if each["used"]
        ]
        options = ["--entry", kernel["name"]]
        return Case(self.path.read_bytes(), self.path.suffix, (groups, 1, 1), buffers, options)
