"""Prints what Coral says to each faulty line below, put into a kernel or before it."""

import subprocess

KERNEL = """.version 8.0
.target sm_90
{}
.entry k(.param .u64 out) {{
.reg .b32 r<4>; .reg .b64 d; .reg .f32 f; .reg .pred p;
{}
ret; }}
"""
STATEMENTS = """
mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {r0, r1}, {r0, r1}, {r2}, {r0, r1};
tex.1d.v4.u32.s32 {r0, r1, r2, r3}, [d, {r0}];
barrier.cluster.arrive;
ld.shared::cluster.u32 r0, [d];
mbarrier.init.shared.b64 [d], 1;
alloca.u64 d, d;
mov.u32 r0, %clusterid.x;
frobnicate.u32 r0, r1;
add.rz.u32 r0, r1, r2;
mul.u32 r0, r1, r2;
add.u32 r0, r1;
add.u32 r0, r1, r4;
add.u64 d, d, r1;
add.f32 f, f, 1;
@r0 ret;
bra nowhere;
ld.global.u32 r0, [r1];
ld.shared.u32 r0, [out];
bar.sync 16;
bar.red.popc.u32 r0, 1, 64, p;
.reg .b32 d;
mov.u32 r0, 1 / 0;
mov.u32 r0, 0x1g;
mov.u32 r0 r1;
/* endless
"""
DECLARATIONS = """
.address_size 32
.global .texref image;
.global .u32 few[1] = {1, 2};
.shared .u32 set = 1;
.global .b8 huge[1 << 50];
.extern .func gone(); .entry other() { call gone; }
.entry other() .reqnctapercluster 2 { ret; }
#include "more.ptx"
"""

sources = [KERNEL.format("", line) for line in STATEMENTS.strip().splitlines()]
sources += [KERNEL.format(line, "") for line in DECLARATIONS.strip().splitlines()]
for source in [*sources, ".version 10.0", ".version 8.0 .target sm_90 .entry k() {"]:
    command = ["coral-ptxas", "-arch=sm_90", "-", "-o", "none"]
    done = subprocess.run(command, input=source, text=True, stderr=subprocess.PIPE)
    assert done.returncode == 1, source
    print(done.stderr.partition("\n")[0])
