"""Compile every workload and case for each AMD generation, and let LLVM's tools judge the files.

Without --all the targets take turns, three to a source and one to the translator.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

TARGETS = [(chip, 64) for chip in ("gfx906", "gfx90a", "gfx942")]
TARGETS += [(chip, wave) for chip in ("gfx1030", "gfx1100", "gfx1200") for wave in (32, 64)]
FIGURES = (
    r"group_segment_fixed_size: (\d+).*?vgpr_count: +(\d+).*?wavefront_size: (\d+).*?amdhsa--(\w+)"
)


def call(*command):
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def main(root, work, tries_all):
    cases = [*root.glob("test/cases/*.wgsl"), *root.glob("test/cases/*.comp")]
    sources = sorted(root.glob("bench/*/kernel.wgsl"))
    sources += sorted(case for case in cases if not case.name.startswith("error_"))
    work.mkdir(exist_ok=True)
    reflection, imported, translated = work / "k.json", work / "k.mlir", work / "t.hsaco"
    for number, source in enumerate(sources):
        call("coral", "compile", source, "--emit", "mlir", "-o", imported)
        files, wanted = [], []
        for chip, wave in TARGETS if tries_all else TARGETS[number % 3 :: 3]:
            files.append(work / f"{chip}-{wave}.hsaco")
            options = ["--target", chip, "--switch", f"wave={wave}"]
            call("coral", "compile", source, *options, "--reflect", reflection, "-o", files[-1])
            (kernel,) = json.loads(reflection.read_text())["kernels"]
            wanted.append((str(kernel["shared_bytes"]), str(kernel["registers"]), str(wave), chip))
            if tries_all or (chip, wave) == TARGETS[number % len(TARGETS)]:
                call("coral-translate", imported, "--to-binary", *options, "-o", translated)
                call("coral", "compile", imported, *options, "-o", work / "c.hsaco")
                assert translated.read_bytes() == (work / "c.hsaco").read_bytes(), (source, chip)
        found = re.findall(FIGURES, call("llvm-readelf", "--notes", *files), re.DOTALL)
        assert found == wanted, (source, found, wanted)
    print(f"{len(sources)} sources for {len(TARGETS)} targets")


main(Path(sys.argv[1]), Path(sys.argv[2]), "--all" in sys.argv)
