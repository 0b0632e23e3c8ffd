"""Checks lane masks on random structured programs: convergence.py DEVICE FIRST_SEED COUNT.

The judge runs each statement on a set of lanes, as the source's structure says.
"""

import random
import sys
from collections import defaultdict

import numpy as np
from launch import launch

INVOCATIONS = 56  # the second subgroup is not full
WORD = 2**32

HEAD = f"""
enable subgroups;
diagnostic(off, subgroup_uniformity);
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> traces: array<u32>;
var<private> me: u32;
var<private> key: u32;

fn note(x: u32) {{ traces[me] = traces[me] * 31u + x; }}
fn draw() -> u32 {{ key = key * 1664525u + 1013904223u; return key >> 24u; }}
fn is_seen(limit: u32) -> bool {{ note(subgroupBallot(true).x); return draw() < limit; }}

@compute @workgroup_size({INVOCATIONS})
fn main(@builtin(local_invocation_index) index: u32) {{
me = index;
key = keys[index];
"""


class Judge:
    def __init__(self, keys):
        self.keys = [int(key) for key in keys]
        self.traces = [0] * len(keys)
        self.left = defaultdict(set)  # the lanes on their way to a break, continue or return

    def note(self, lanes, value):
        for lane in lanes:
            self.traces[lane] = (self.traces[lane] * 31 + value(lane)) % WORD

    def ballot(self, lanes):
        self.note(lanes, lambda _: sum(1 << lane % 32 for lane in lanes))

    def draw(self, lanes):
        for lane in lanes:
            self.keys[lane] = (self.keys[lane] * 1664525 + 1013904223) % WORD
        return {lane: self.keys[lane] >> 24 for lane in lanes}

    def below(self, lanes, limit):
        return {lane for lane, drawn in self.draw(lanes).items() if drawn < limit}

    def catch(self, kind, body, lanes):
        """Runs `body`; the lanes that leave it by `kind` rejoin the rest."""
        outer = self.left.pop(kind, set())
        lanes = body(self, lanes) | self.left[kind]
        self.left[kind] = outer
        return lanes


class Generator:
    """Each method returns WGSL and a function from (judge, lanes) to the lanes that go on."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.has_barriers = seed % 3 == 0

    def block(self, depth, exits):
        kinds = [self.observe] * 2
        if depth:
            kinds += [self.branch, self.branch, self.loop, self.switch, self.call]
        parts = [self.random.choice(kinds)(depth - 1, exits) for _ in range(2 + (depth > 2))]
        if depth < 4 and self.random.random() < 0.3:
            parts.append(self.leave(self.random.choice(exits)))

        def run(judge, lanes):
            for _, step in parts:
                lanes = step(judge, lanes)
            return lanes

        return "\n".join(text for text, _ in parts), run

    def leave(self, kind):
        def run(judge, lanes):
            judge.left[kind] |= lanes
            return set()

        return f"{kind};", run

    def observe(self, _depth, _exits):
        if self.has_barriers and self.random.random() < 0.3:
            return "workgroupBarrier();", lambda _, lanes: lanes
        text, counts = self.random.choice(
            [
                ("subgroupBallot(true).x", lambda other, _: 1 << other % 32),
                ("subgroupAdd(me)", lambda other, _: other),
                ("u32(subgroupAdd(f64(me)))", lambda other, _: other),
                ("subgroupExclusiveAdd(me)", lambda other, lane: other * (other < lane)),
            ]
        )

        def run(judge, lanes):
            judge.note(lanes, lambda lane: sum(counts(other, lane) for other in lanes))
            return lanes

        return f"note({text});", run

    def branch(self, depth, exits):
        first, second = self.random.randrange(256), self.random.choice([None, 200])
        (yes, run_yes), (no, run_no) = self.block(depth, exits), self.block(depth, exits)

        def run(judge, lanes):
            taken = judge.below(lanes, first)
            if second:
                judge.ballot(taken)
                taken = judge.below(taken, second)
            return run_yes(judge, taken) | run_no(judge, lanes - taken)

        test = f"draw() < {first}u" + (f" && is_seen({second}u)" if second else "")
        return f"if {test} {{\n{yes}\n}} else {{\n{no}\n}}", run

    def loop(self, depth, exits):
        body, run_body = self.block(depth, ["break", "continue", "return"])

        def iterate(judge, lanes):
            for _ in range(3):
                lanes = judge.catch("continue", run_body, lanes)
                judge.ballot(lanes)
                judge.left["break"] |= (done := judge.below(lanes, 70))
                lanes = lanes - done
            return lanes

        text = f"""{{ var i = 0u; loop {{\n{body}
            continuing {{ i++; let done = is_seen(70u); break if done | (i == 3u); }} }} }}"""
        return text, lambda judge, lanes: judge.catch("break", iterate, lanes)

    def switch(self, depth, exits):
        arms = [self.block(depth, [*exits, "break"]) for _ in range(3)]

        def choose(judge, lanes):
            arm = {lane: [0, 1, 0, 2][drawn % 4] for lane, drawn in judge.draw(lanes).items()}
            parts = ({lane for lane in lanes if arm[lane] == i} for i in range(3))
            return set().union(*(run(judge, part) for (_, run), part in zip(arms, parts)))

        labels = ["case 0u, 2u", "case 1u", "default"]
        cases = "\n".join(f"{label} {{\n{text}\n}}" for label, (text, _) in zip(labels, arms))
        text = f"switch draw() % 4u {{\n{cases}\n}}"
        return text, lambda judge, lanes: judge.catch("break", choose, lanes)

    def call(self, depth, _exits):
        body, run = self.block(depth, ["return"])
        name = f"f{len(self.functions)}"
        self.functions.append(f"fn {name}() {{\n{body}\n}}")
        return f"{name}();", lambda judge, lanes: judge.catch("return", run, lanes)


def check(device, seed):
    generator = Generator(seed)
    body, run = generator.block(4 if seed % 16 == 15 else 3, ["return"])
    source = HEAD + body + "\n}\n" + "\n".join(generator.functions)
    keys = np.random.default_rng(seed).integers(0, WORD, INVOCATIONS, np.uint32)
    judge = Judge(keys)
    for first in range(0, INVOCATIONS, 32):
        judge.catch("return", run, set(range(first, min(first + 32, INVOCATIONS))))
    traces = launch(source, device, keys, np.zeros_like(keys))
    assert traces.tolist() == judge.traces, f"seed {seed}\n{source}"


device, first, count = sys.argv[1], *map(int, sys.argv[2:])
for seed in range(first, first + count):
    check(device, seed)
