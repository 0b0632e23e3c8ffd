"""The compile cache, seen through `coral run`."""

import json
import os
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

WGSL = """
override n = 1u;
@group(0) @binding(0) var<storage, read_write> out: u32;
@compute @workgroup_size(1) fn main() { out = n + %d; }
"""
GLSL = """#version 450
#include <value.glsl>
layout(binding = 0) buffer B { uint result; };
void main() { result = VALUE; }
"""


def coral(*words, status=0):
    done = subprocess.run(["coral", *words], capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done.stderr
    return done


def run(file, *options, device="emu", status=0):
    launch = ["--device", device, "--groups", "1", "--bind", "0:0=zeros:4", "--print", "0:0"]
    return coral("run", file, *launch, *options, status=status)


def value(*arguments, **keywords):
    return int(run(*arguments, **keywords).stdout)


def entries():
    """A rewritten entry has another inode."""
    return {path: path.stat().st_ino for path in Path("cache").glob("*/*")}


class CacheTest(unittest.TestCase):
    def setUp(self):
        os.mkdir(self.id())
        os.chdir(self.id())
        self.addCleanup(os.chdir, "..")
        os.environ.update(CORAL_CACHE_DIR="cache", CORAL_CACHE_SIZE="")
        Path("a.wgsl").write_text(WGSL % 10)

    def test_only_run_uses_it(self):
        coral("compile", "a.wgsl", "--target", "sm_90")
        self.assertEqual(entries(), {})
        self.assertEqual(value("a.wgsl"), 11)
        first = entries()
        self.assertEqual(value("a.wgsl"), 11)
        self.assertEqual((len(first), entries()), (1, first))

    def test_key(self):
        self.assertEqual(value("a.wgsl"), 11)
        self.assertEqual(value("a.wgsl", "--override", "n=2"), 12)
        self.assertEqual(value("a.wgsl", device="cpu"), 11)
        self.assertEqual(value("a.wgsl", "--fma", "separate"), 11)
        Path("a.wgsl").write_text(WGSL % 20)
        self.assertEqual(value("a.wgsl"), 21)
        self.assertEqual(len(entries()), 5)

    def test_includes(self):
        Path("a.comp").write_text(GLSL)
        for folder in "near", "far":
            os.mkdir(folder)
        # A changed file, and then a new one that hides it.
        for folder, number in ("far", 1), ("far", 2), ("near", 3):
            Path(folder, "value.glsl").write_text(f"#define VALUE {number}\n")
            self.assertEqual(value("a.comp", "-Inear", "-Ifar"), number)
        before = entries()
        self.assertEqual((value("a.comp", "-Inear", "-Ifar"), entries()), (3, before))

    def test_damage(self):
        value("a.wgsl")
        [path] = entries()
        good = path.read_bytes()
        flipped = bytearray(good)
        flipped[len(good) // 2] ^= 1
        value("a.wgsl", "--override", "n=2")
        [other] = set(entries()) - {path}
        for damaged in b"", good[:20], good[:-1], good + b"x", flipped, other.read_bytes():
            path.write_bytes(damaged)
            self.assertEqual(value("a.wgsl"), 11)
            self.assertEqual(path.read_bytes(), good)

    def test_warnings_are_repeated(self):
        Path("a.comp").write_text(GLSL.replace("#include <value.glsl>", "#extension GL_x : warn"))
        first, second = (run("a.comp", "-DVALUE=1").stderr for _ in range(2))
        self.assertIn("warning", first)
        self.assertEqual((second, len(entries())), (first, 1))

    def test_concurrent_runs_within_a_limit(self):
        os.environ["CORAL_CACHE_SIZE"] = "128K"
        numbers = [n // 2 for n in range(80)]
        with ThreadPoolExecutor(6) as pool:
            values = pool.map(lambda n: value("a.wgsl", "--override", f"n={n}"), numbers)
        self.assertEqual(list(values), [n + 10 for n in numbers])
        usage = json.loads(coral("cache", "--json").stdout)
        self.assertTrue(0 < usage["entries"] <= 32 and usage["bytes"] <= 128 << 10, usage)

    def test_clear_keeps_other_files(self):
        value("a.wgsl")
        other = next(iter(entries())).with_name("thesis.tex")
        other.touch()
        self.assertIn("0 entries", coral("cache", "--clear").stdout)
        self.assertEqual(list(entries()), [other])

    def test_settings(self):
        os.environ["CORAL_CACHE_SIZE"] = "0"
        self.assertEqual((value("a.wgsl"), entries()), (11, {}))
        os.environ["CORAL_CACHE_SIZE"] = "much"
        self.assertIn("CORAL_CACHE_SIZE is 'much'", run("a.wgsl", status=2).stderr)
        os.environ.update(CORAL_CACHE_SIZE="1G", CORAL_CACHE_DIR="a.wgsl/unwritable")
        self.assertEqual(value("a.wgsl"), 11)


unittest.main()
