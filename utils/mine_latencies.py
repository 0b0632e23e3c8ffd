#!/usr/bin/env python3
"""Write lib/ISA/Mined/CHIP.inc from the stalls in code that ptxas has scheduled.

A SOURCE is a cubin, or a library or program that holds some, such as libcublas.so.
coral-count-distances is taken from PATH. docs/generations.md describes the method.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from latencies.fatbin import find_cubins
from latencies.tables import Histogram

MINED = Path(__file__).parent.parent / "lib" / "ISA" / "Mined"


def gather(source: Path, sm: int, budget: int, folder: Path) -> Iterator[Path]:
    """Yields the cubins in a source, evenly spaced, up to about `budget` bytes."""
    if source.suffix == ".cubin":
        yield source
        return
    entries = [entry for entry in find_cubins(source, sm) if entry.size < budget]
    step = max(1, -(-sum(entry.size for entry in entries) // budget))
    for number, entry in enumerate(entries[::step]):
        path = folder / f"{source.name}.{number}.cubin"
        path.write_bytes(entry.unpack())
        yield path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chip", help="such as sm_86")
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE")
    parser.add_argument("--megabytes", type=int, default=16, help="to take from each library")
    parser.add_argument("--out", type=Path, help="write this file instead")
    parser.add_argument(
        "--lower", action="store_true", help="only lower what the emulator demands to the sources'"
    )
    options = parser.parse_args()
    sm = int(options.chip.removeprefix("sm_"))

    with tempfile.TemporaryDirectory() as folder:
        cubins = [
            cubin
            for source in options.sources
            for cubin in gather(source, sm, options.megabytes << 20, Path(folder))
        ]
        counts = subprocess.check_output(
            ["coral-count-distances", options.chip, *cubins], text=True
        )
    histogram = Histogram(sm, counts)
    table = MINED / f"{options.chip}.inc"
    text = histogram.lower_rows(table.read_text()) if options.lower else histogram.format_rows()
    (options.out or table).write_text(text)
    print("\n".join(histogram.review()))


if __name__ == "__main__":
    main()
