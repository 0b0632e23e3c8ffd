#!/usr/bin/env python3
"""Test Coral with random WGSL programs; see docs/testing.md.

Each program has one right result, which the cpu device gives without optimisation.
"""

import argparse
import os
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from differential.case import Case, Failure, Record
from differential.generator.program import generate
from differential.shrink import Shrinker

Item = TypeVar("Item")

REFERENCE = ["--device", "cpu", "-O0"]
MODES = [
    "-O3",
    "-O3 --switch max-registers=24",
    "-O0",
    "-O2",
    "-O3 --switch full-waits",
    "-O1",
    "-O1 --switch max-registers=24",
]


def modes_of(options: argparse.Namespace, seed: int) -> list[list[str]]:
    modes = [shlex.split(mode) for mode in options.mode or MODES]
    return modes if options.all_modes else [modes[seed % len(modes)]]


def check(options: argparse.Namespace, case: Case, modes: list[list[str]]) -> Record:
    arguments = REFERENCE
    try:
        expected = case.run(options.coral, arguments)
        for mode in modes:
            arguments = ["--device", options.device, *mode]
            case.compare(expected, case.run(options.coral, arguments))
    except Failure as failure:
        raise Failure(f"{failure.kind} ({shlex.join(arguments)})", failure.details) from None
    return Record(case, expected, modes)


def attempt_all(
    options: argparse.Namespace, label: str, items: Sequence[Item], action: Callable[[Item], None]
) -> int:
    def attempt(item: Item) -> Failure | None:
        try:
            action(item)
        except Failure as failure:
            print(f"{label} {item}: {failure}", flush=True)
            return failure
        return None

    kinds: Counter[str] = Counter()
    passed = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for failure in pool.map(attempt, items) if options.jobs > 1 else map(attempt, items):
            passed += failure is None
            kinds.update([failure.kind] if failure else [])
            if kinds.total() == options.max_failures:
                pool.shutdown(cancel_futures=True)
                break
    for kind, count in kinds.most_common():
        print(f"{count:6} {kind}")
    print(f"{passed} agree, {kinds.total()} fail")
    return 0 if passed and not kinds else 1


def test_seed(options: argparse.Namespace, seed: int) -> None:
    record = check(options, generate(seed, options.size).case(), modes_of(options, seed))
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
        record.save(options.keep / f"{seed}.json")


def run(options: argparse.Namespace) -> int:
    seeds = range(options.first, options.first + options.count)
    return attempt_all(options, "seed", seeds, partial(test_seed, options))


def replay_record(options: argparse.Namespace, path: Path) -> None:
    record = Record.load(path)
    for mode in record.modes:
        actual = record.case.run(options.coral, ["--device", options.device, *mode])
        record.case.compare(record.expected, actual)


def replay(options: argparse.Namespace) -> int:
    paths = sorted(options.folder.glob("*.json"))
    return attempt_all(options, "file", paths, partial(replay_record, options))


def shrink(options: argparse.Namespace) -> int:
    program = generate(options.seed, options.size)

    def failure_in(mode: list[str]) -> Failure | None:
        try:
            check(options, program.case(), [mode])
        except Failure as failure:
            return failure
        return None

    for mode in modes_of(options, options.seed):
        if original := failure_in(mode):
            break
    else:
        print(f"seed {options.seed} does not fail")
        return 1

    def still_fails() -> bool:
        failure = failure_in(mode)
        return failure is not None and original is not None and failure.kind == original.kind

    Shrinker(program.tree, still_fails).run()
    print(failure_in(mode))
    return write_out(options, program.case(), mode)


def show(options: argparse.Namespace) -> int:
    case = generate(options.seed, options.size).case()
    return write_out(options, case, modes_of(options, options.seed)[0])


def write_out(options: argparse.Namespace, case: Case, mode: list[str]) -> int:
    options.folder.mkdir(parents=True, exist_ok=True)
    command = case.command(options.folder, ["--device", options.device, *mode])
    print(shlex.join([options.coral, *command]))
    return 0


def parse_arguments() -> argparse.Namespace:
    device = argparse.ArgumentParser(add_help=False)
    device.add_argument("--coral", default="coral", help="the program to test")
    device.add_argument("--device", default="emu", help="the device to test (default: emu)")
    batch = argparse.ArgumentParser(add_help=False)
    batch.add_argument("--jobs", type=int, default=os.cpu_count())
    batch.add_argument("--max-failures", type=int, metavar="N", help="stop after so many")
    seeded = argparse.ArgumentParser(add_help=False)
    seeded.add_argument("--size", type=int, default=200, help="roughly the most operations")
    seeded.add_argument("--mode", action="append", help="as in --mode='-O1 --fma fused'")
    seeded.add_argument("--all-modes", action="store_true", help="each mode, not one by seed")
    single = argparse.ArgumentParser(add_help=False)
    single.add_argument("seed", type=int)
    single.add_argument("folder", type=Path, help="gets the shader and its inputs")

    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        action: Callable[[argparse.Namespace], int], text: str, *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(action.__name__, help=text, parents=[device, *parents])
        command.set_defaults(action=action)
        return command

    command = add(run, "compare a device with the reference", batch, seeded)
    command.add_argument("--first", type=int, default=0, help="the first seed")
    command.add_argument("--count", type=int, default=100)
    command.add_argument("--keep", type=Path, help="a folder for the programs that agree")
    add(replay, "check a device against kept programs", batch).add_argument("folder", type=Path)
    add(shrink, "write out the smallest program that fails as a seed does", seeded, single)
    add(show, "write out a seed's program", seeded, single)
    return parser.parse_args()


if __name__ == "__main__":
    arguments = parse_arguments()
    sys.exit(arguments.action(arguments))
