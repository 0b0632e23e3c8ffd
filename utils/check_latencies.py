#!/usr/bin/env python3
"""Check the fixed latencies against a card. See docs/sass.md.

For each pair of a writer and a reader, the emulator says how close together they may be. The card
then runs every pair at that distance and far apart, with one warp and with all it can hold, and
must give the same values.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FAR = 15
PAIRS_IN_A_KERNEL = 400

# A pipe's instructions do not all share its latencies, so each kind is listed.
# Sources are R4 to R7, UR8 and P2. Writers change R10, R11, P1, UR6 or UP1, which start with other
# values. A reader leaves its result in R12, or in memory at R2.
WRITERS = {
    "R10": [
        "IADD3 R10, R4, R6, RZ",
        "LOP3.LUT R10, R4, R6, RZ, 0x3c, !PT",
        "SHF.L.U32 R10, R4, 0x1, RZ",
        "SEL R10, R4, R6, P2",
        "MOV R10, R4",
        "I2FP.F32.S32 R10, R4",
        "F2FP.F16.F32.PACK_AB R10, R5, R7",
        "VIADD R10, R4, 0x3",
        "IMAD R10, R4, R6, R5",
        "FFMA R10, R5, R7, R5",
        "FADD R10, R5, R7",
        "FMUL R10, R5, R7",
        "IMAD.X R10, R4, R6, R5, P2",
        "IDP.4A.U8.U8 R10, R4, R6, R5",
        "IADD3.X R10, R4, R6, RZ, P2, !PT",
        "LEA R10, R4, R6, 0x2",
        "LEA.HI R10, R4, R6, RZ, 0x2",
        "VIMNMX R10, R4, R6, PT",
        "VIADDMNMX R10, R4, R5, R6, PT",
        "VABSDIFF R10, R4, R6, R5",
        "IABS R10, R4",
        "PRMT R10, R4, 0x4321, R6",
        "SGXT R10, R4, 0x9",
        "BMSK R10, R5, 0x3",
        "P2R R10, PR, R4, 0x4",
        "FMNMX R10, R5, R7, PT",
        "FSEL R10, R5, R7, P2",
        "FSET.BF.LT.AND R10, R5, R7, PT",
        "HADD2 R10, R5, R7",
        "HMUL2 R10, R5, R7",
        "HFMA2 R10, R5, R7, R5",
        "HADD2.F32 R10, -RZ, R5.H1_H1",
        "HMNMX2 R10, R5, R7, PT",
        "HSET2.LT.AND R10, R5, R7, PT",
        "IMAD.HI.U32 R10, R4, R6, RZ",
        "IMAD.WIDE.U32 R10, R4, R6, RZ",
        "DFMA R10, R4, R6, R4",
        "DMUL R10, R4, R6",
        "CS2R R10, SRZ",
        "VOTE.ANY R10, PT, P2",
    ],
    "R11": ["IMAD.WIDE.U32 R10, R4, R6, RZ", "DADD R10, R4, R6", "CS2R R10, SRZ"],
    "P1": [
        "ISETP.LT.U32.AND P1, PT, R4, R6, PT",
        "IADD3 R14, P1, R4, R6, RZ",
        "PLOP3.LUT P1, PT, P2, PT, PT, 0x80, 0x0",
        "FSETP.LT.AND P1, PT, R5, R7, PT",
        "DSETP.LT.AND P1, PT, R4, R6, PT",
        "HSETP2.LT.AND P1, PT, R4, R6, PT",
        "IMAD.WIDE.U32 R14, P1, R4, R6, R8",
        "VOTE.ANY P1, P2",
    ],
    "UR6": [
        "UIADD3 UR6, UR8, 0x5, URZ",
        "UIMAD UR6, UR8, UR8, URZ",
        "UIMAD.WIDE.U32 UR6, UR8, 0x5, URZ",
        "ULOP3.LUT UR6, UR8, 0x5, URZ, 0x3c, !UPT",
        "USHF.L.U32 UR6, UR8, 0x2, URZ",
        "ULEA UR6, UR8, UR8, 0x2",
        "USEL UR6, UR8, 0x7, UPT",
        "UPRMT UR6, UR8, 0x123, URZ",
        "UPOPC UR6, UR8",
        "UFLO.U32 UR6, UR8",
        "UBREV UR6, UR8",
        "UMOV UR6, 0x3fe12345",
        "ULDC UR6, c[0x0][0x0]",
        "R2UR UR6, R9",
        "VOTEU.ANY UR6, UPT, P2",
    ],
    "UP1": [
        "UISETP.NE.AND UP1, UPT, UR8, URZ, UPT",
        "UIADD3 UR14, UP1, UR8, 0xffffffff, URZ",
        "UPLOP3.LUT UP1, UPT, UPT, UPT, UPT, 0x80, 0x0",
        "VOTEU.ANY UP1, PT",
    ],
}
WORD_READERS = [
    "IADD3 R12, $, R4, RZ",
    "IMAD R12, R4, $, R6",
    "FFMA R12, R5, R7, $",
    "VIADD R12, $, 0x3",
    "IDP.4A.U8.U8 R12, $, R6, R5",
    "IMAD.HI.U32 R12, $, R6, RZ",
    "LOP3.LUT R12, R4, $, RZ, 0x3c, !PT",
    "SHF.L.W.U32.HI R12, R4, 0x1, $",
    "LEA R12, $, R4, 0x1",
    "PRMT R12, $, 0x123, R4",
    "VIMNMX R12, $, R4, PT",
    "IABS R12, $",
    "FMNMX R12, $, R5, PT",
    "ISETP.EQ.AND P3, PT, $, 0x12345678, PT | SEL R12, R4, R6, P3",
    "I2FP.F32.S32 R12, $",
    "F2FP.F16.F32.PACK_AB R12, $, R7",
    "HADD2 R12, $, R7",
    "HFMA2 R12, R5, R7, $",
    "HADD2.F32 R12, -RZ, $.H1_H1",
    "HMNMX2 R12, $, R7, PT",
    "HSET2.LT.AND R12, $, R4, PT",
    "HSETP2.LT.AND P3, PT, $, R4, PT | SEL R12, R4, R6, P3",
    "IMAD.WIDE.U32 R12, $, R4, RZ",
    "POPC R12, $ ; write=0",
    "MUFU.RCP R12, $ ; write=0",
    "I2F.F64.U32 R12, $ ; write=0 | LOP3.LUT R12, R12, R13, RZ, 0x3c, !PT",
    "SHFL.BFLY PT, R12, $, 0x1, 0x1f ; write=0",
    "STG.E [R2], $ ; read=0",
    "IMAD.WIDE.U32 R12, R4, R6, R10 | LOP3.LUT R12, R12, R13, RZ, 0x3c, !PT",
    "DADD R12, R10, R4 | LOP3.LUT R12, R12, R13, RZ, 0x3c, !PT",
]
READERS = {
    "R10": WORD_READERS,
    "R11": WORD_READERS,
    "P1": [
        "SEL R12, R4, R6, P1",
        "IMAD.X R12, R4, 0x1, R6, P1",
        "IADD3.X R12, R4, R6, RZ, P1, !PT",
        "FMNMX R12, R5, R7, P1",
        "HMNMX2 R12, R5, R7, P1",
        "P2R R12, PR, RZ, 0x2",
        "PLOP3.LUT P3, PT, P1, PT, PT, 0x80, 0x0 | SEL R12, R4, R6, P3",
        "DSETP.NE.AND P3, PT, R4, R6, P1 | SEL R12, R4, R6, P3",
        "VOTE.ANY R12, PT, P1",
        "@P1 MOV R12, R4",
        "@P1 DADD R12, R4, R6",
        "@P1 STG.E [R2], R4 ; read=0",
        "LDG.E R12, [R16.64+UR10], P1 ; write=0",
    ],
    "UR6": [
        "IADD3 R12, R4, UR6, RZ",
        "IMAD R12, R4, UR6, R6",
        "FFMA R12, R5, UR6, R7",
        "IMAD.WIDE.U32 R12, R4, UR6, RZ",
        "HADD2 R12, R5, UR6",
        "HADD2.F32 R12, -RZ, UR6.H0_H0",
        "I2FP.F32.S32 R12, UR6",
        "DADD R12, R4, UR6",
        "POPC R12, UR6 ; write=0",
        "UIADD3 UR12, UR6, 0x1, URZ | MOV R12, UR12",
        "UIMAD UR12, UR6, UR8, URZ | MOV R12, UR12",
        "UIMAD.WIDE.U32 UR12, UR6, UR8, URZ | MOV R12, UR12",
        "UPOPC UR12, UR6 | MOV R12, UR12",
        "UMOV UR12, UR6 | MOV R12, UR12",
    ],
    "UP1": [
        "USEL UR12, UR8, 0x7, UP1 | MOV R12, UR12",
        "UIADD3.X UR12, UR8, URZ, URZ, UP1, !UPT | MOV R12, UR12",
        "PLOP3.LUT P3, PT, PT, PT, UP1, 0x80, 0x0 | SEL R12, R4, R6, P3",
    ],
}

PROLOGUE = """
S2R R0, SR_TID.X ; write=0
S2R R9, SR_CTAID.X ; write=0
LDC.64 R16, c[0x0][0x218] ; write=0
LDC R8, c[0x0][0x0] ; write=0
IMAD R0, R9, R8, R0
ULDC UR8, c[0x0][0xc]
UMOV UR10, URZ
UMOV UR11, URZ
UMOV UR7, 0x3ff00000
MOV R8, 0x10
IMAD.WIDE.U32 R16, R0, R8, R16
LDG.E.128 R4, [R16] ; write=0
ISETP.LT.U32.AND P2, PT, R6, R4, PT
MOV R8, {row}
IMAD.WIDE.U32 R2, R0, R8, c[0x0][0x210]
MOV R8, 0xfffffff0
MOV R9, 0xbfffffff
"""
RESET = """
MOV R10, 0x12345678
MOV R11, 0x3ff9abcd
MOV R12, RZ
PLOP3.LUT P1, PT, P2, PT, PT, 0x8, 0x0
UMOV UR6, 0x777
UISETP.EQ.AND UP1, UPT, UR8, URZ, UPT
"""


@dataclass
class Pair:
    writer: str
    reader: str
    distance: int = FAR


def spell(line: str, stall: int = FAR) -> str:
    """Every instruction but a writer waits for all that came before it."""
    text, _, fields = line.partition(";")
    return f"  {text.strip()} ; {{stall={stall}{' yield' * (stall > 11)} wait=0{fields.rstrip()}}}"


def write_kernel(pairs: list[Pair], far: bool) -> str:
    lines = [".target sm_90", ".kernel pairs", ".registers 24", ".param 0 8", ".param 8 8"]
    lines += map(spell, PROLOGUE.format(row=4 * len(pairs)).strip().splitlines())
    for pair in pairs:
        lines += map(spell, RESET.strip().splitlines())
        lines.append(spell(pair.writer, FAR if far else pair.distance))
        lines += map(spell, pair.reader.split("|"))
        if "STG" not in pair.reader:
            lines.append(spell("STG.E [R2], R12 ; read=0"))
        lines += map(spell, ["IADD3 R2, P3, R2, 0x4, RZ", "IADD3.X R3, RZ, R3, RZ, P3, !PT"])
    return "\n".join([*lines, spell("EXIT", 5), ""])


def launch(
    coral: str, device: str, pairs: list[Pair], far: bool, groups: int, threads: int
) -> tuple[str, bytes]:
    """Return the error message, if any, and a word for each thread and pair."""
    words = np.random.default_rng(1).integers(1 << 32, size=(groups * threads, 4), dtype=np.uint32)
    words[:, 1::2] = words[:, 1::2] & 0x001FFFFF | 0x3FE00000  # ordinary floats, in f32 and f64
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "k.sass").write_text(write_kernel(pairs, far))
        words.tofile(folder / "in")
        command = f"run k.sass --device {device} --groups {groups} --block {threads} --bind 1=in "
        command += f"--bind 0=zeros:{4 * len(words) * len(pairs)} --save 0=out --timeout 5"
        done = subprocess.run([coral, *command.split()], cwd=name, capture_output=True, text=True)
        return (done.stderr, b"") if done.returncode else ("", (folder / "out").read_bytes())


def find_distance(coral: str, pair: Pair) -> None:
    pair.distance = 1
    while error := launch(coral, "emu", [pair], False, 1, 32)[0]:
        needed = re.search(r"needs (\d+) cycles", error)
        if not needed or int(needed[1]) <= pair.distance:
            sys.exit(f"{pair.writer} then {pair.reader}: {error}")
        pair.distance = int(needed[1])


def find_wrong(options: argparse.Namespace, pairs: list[Pair]) -> list[Pair]:
    """Return the pairs whose values change with their distance."""
    wrong = np.zeros(len(pairs), bool)
    # The emulator goes first, so that no card sees a kernel with a hazard.
    shapes = ("emu", 1, 32), (options.device, 1, 32), (options.device, options.groups, 512)
    for device, groups, threads in shapes:
        results = []
        for far in False, True:
            error, data = launch(options.coral, device, pairs, far, groups, threads)
            if error:
                sys.exit(error)
            results.append(np.frombuffer(data, np.uint32).reshape(-1, len(pairs)))
        wrong |= (results[0] != results[1]).any(axis=0)
    return [pairs[index] for index in np.flatnonzero(wrong)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coral", default="coral", help="on PATH, or an absolute path")
    parser.add_argument("--device", default="nvidia")
    parser.add_argument("--groups", type=int, default=528, help="of 512 threads, to fill the card")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="check every Nth pair")
    parser.add_argument("--write", type=Path, metavar="FILE.sass", help="keep the kernel")
    options = parser.parse_args()
    pairs = [
        Pair(writer, reader.replace("$", register))
        for register, writers in WRITERS.items()
        for writer in writers
        for reader in READERS[register]
    ][:: options.every]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda pair: find_distance(options.coral, pair), pairs))
    if options.write:
        options.write.write_text(write_kernel(pairs, False))

    wrong = [
        pair
        for first in range(0, len(pairs), PAIRS_IN_A_KERNEL)
        for pair in find_wrong(options, pairs[first : first + PAIRS_IN_A_KERNEL])
    ]
    for pair in wrong:
        print(f"{pair.distance} cycles are too few from '{pair.writer}' to '{pair.reader}'")
    print(f"{len(pairs) - len(wrong)} passed, {len(wrong)} failed")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
