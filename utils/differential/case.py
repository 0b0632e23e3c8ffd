"""A shader with its inputs: running it, comparing results, and keeping it in files."""

import base64
import json
import math
import os
import re
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

# For one run of `coral`. Shrinking a program that hangs is quicker with less.
TIME_LIMIT_SECONDS = float(os.environ.get("CORAL_TEST_TIME_LIMIT", 120))
# Programs that run once would only push others out of the user's cache.
ENVIRONMENT = os.environ | {"CORAL_CACHE_SIZE": "0"}
ELF_MAGIC = b"\x7fELF"
FLOAT_CODES = {2: "e", 4: "f", 8: "d"}

# The final contents of the writable buffers, by binding.
Results = dict[str, bytes]
# The error that a float of each size in bytes may have: relative, or below 1 absolute.
Tolerance = dict[int, float]


class Failure(Exception):
    """A run that failed, or two that differ."""

    def __init__(self, kind: str, details: str) -> None:
        super().__init__(f"{kind}\n{details}".rstrip())
        # Equal for failures that probably have the same cause.
        self.kind = kind
        self.details = details


@dataclass(frozen=True)
class Buffer:
    binding: str
    data: bytes
    writable: bool = False
    # The offset and size of each float in every `stride` bytes. Any two NaNs there are equal.
    stride: int = 4
    floats: Sequence[tuple[int, int]] = ()

    def first_difference(
        self, expected: bytes, actual: bytes, tolerance: Tolerance | None = None
    ) -> int | None:
        if expected == actual:
            return None
        patched = bytearray(actual)
        for start in range(0, len(actual), self.stride):
            for offset, size in self.floats:
                place = slice(start + offset, start + offset + size)
                if are_alike(expected[place], actual[place], tolerance):
                    patched[place] = expected[place]
        if expected == patched:
            return None
        return next(at for at, (a, b) in enumerate(zip(expected, patched, strict=True)) if a != b)


def are_alike(first: bytes, second: bytes, tolerance: Tolerance | None) -> bool:
    if first == second:
        return True
    a, b = (struct.unpack(FLOAT_CODES[len(data)], data)[0] for data in (first, second))
    if math.isnan(a) and math.isnan(b):
        return True
    if tolerance is None:
        return False
    return math.isclose(a, b, rel_tol=tolerance[len(first)], abs_tol=tolerance[len(first)])


def classify(status: int, messages: str) -> str:
    error = re.search(r"error: (.*)", messages, re.IGNORECASE)
    summary = re.sub(r"'[^']*'|0x[0-9a-f]+|\d+", "_", error[1])[:80] if error else "no diagnostic"
    return f"exit status {status}: {summary}"


def execute(command: list[str]) -> None:
    try:
        done = subprocess.run(
            command, capture_output=True, timeout=TIME_LIMIT_SECONDS, env=ENVIRONMENT
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"no result in {TIME_LIMIT_SECONDS} s", "") from None
    if done.returncode != 0:
        messages = done.stderr.decode(errors="replace")
        raise Failure(classify(done.returncode, messages), messages[-1500:])


@dataclass(frozen=True)
class Case:
    source: bytes
    suffix: str
    groups: tuple[int, ...]
    buffers: list[Buffer]
    options: list[str] = field(default_factory=list)

    def command(self, folder: Path, options: Sequence[str]) -> list[str]:
        """Writes the inputs to `folder`, and gives the arguments of `coral` that run them."""
        shader = folder / f"shader{self.suffix}"
        shader.write_bytes(self.source)
        command = ["run", str(shader), "--groups", ",".join(map(str, self.groups))]
        for number, buffer in enumerate(self.buffers):
            (folder / f"in{number}").write_bytes(buffer.data)
            command += ["--bind", f"{buffer.binding}={folder}/in{number}"]
            if buffer.writable:
                command += ["--save", f"{buffer.binding}={folder}/out{number}"]
        if not self.source.startswith(ELF_MAGIC):
            command += ["--f32", "precise"]
        return [*command, *self.options, *options]

    def run(self, coral: str, options: Sequence[str]) -> Results:
        with tempfile.TemporaryDirectory(prefix="coral-") as name:
            folder = Path(name)
            execute([coral, *self.command(folder, options)])
            return {
                buffer.binding: (folder / f"out{number}").read_bytes()
                for number, buffer in enumerate(self.buffers)
                if buffer.writable
            }

    def compare(self, expected: Results, actual: Results) -> None:
        for buffer in self.buffers:
            if not buffer.writable:
                continue
            a, b = expected[buffer.binding], actual[buffer.binding]
            if (at := buffer.first_difference(a, b)) is not None:
                at -= at % 4
                wanted, got = (int.from_bytes(data[at : at + 4], "little") for data in (a, b))
                place = f"binding {buffer.binding}, byte {at}"
                raise Failure("results differ", f"{place}: {got:#010x}, expected {wanted:#010x}")

    def is_close(self, expected: Results, actual: Results, tolerance: Tolerance) -> bool:
        return all(
            each.first_difference(expected[each.binding], actual[each.binding], tolerance) is None
            for each in self.buffers
            if each.writable
        )


@dataclass(frozen=True)
class Record:
    """A case, its right results, and each list of compile options that has given them."""

    case: Case
    expected: Results
    modes: list[list[str]]

    def save(self, path: Path) -> None:
        """Writes `path`, a JSON file, and the shader beside it."""
        case = self.case
        path.with_suffix(case.suffix).write_bytes(case.source)
        fields = vars(case) | {
            "buffers": [vars(each) | {"data": encode(each.data)} for each in case.buffers],
            "expected": {binding: encode(data) for binding, data in self.expected.items()},
            "modes": self.modes,
        }
        del fields["source"]
        path.write_text(json.dumps(fields) + "\n")

    @staticmethod
    def load(path: Path) -> "Record":
        fields = json.loads(path.read_text())
        buffers = [Buffer(**each | {"data": decode(each["data"])}) for each in fields["buffers"]]
        source = path.with_suffix(fields["suffix"]).read_bytes()
        case = Case(source, fields["suffix"], tuple(fields["groups"]), buffers, fields["options"])
        expected = {binding: decode(text) for binding, text in fields["expected"].items()}
        return Record(case, expected, fields["modes"])


def encode(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def decode(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text))
