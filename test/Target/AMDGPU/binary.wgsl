// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: coral compile %s --target gfx1100 --reflect k.json
// RUN: llvm-readelf --file-header --notes binary.hsaco | FileCheck %s --check-prefix=ELF
// RUN: FileCheck %s --check-prefix=JSON < k.json
// RUN: coral disasm binary.hsaco | FileCheck %s --check-prefixes=CODE,WAVE32
// RUN: coral compile %s --target gfx1100 --switch wave=64 -o wide.hsaco
// RUN: coral disasm wide.hsaco | FileCheck %s --check-prefixes=CODE,WAVE64
// RUN: coral compile %s --target gfx9-4-generic -O0 -o family.hsaco
// RUN: coral disasm family.hsaco | FileCheck %s --check-prefixes=CODE,WAVE64
// RUN: coral compile %s --target gfx906 --emit asm | FileCheck %s --check-prefix=ASM
// RUN: %exits 2 coral compile %s --target gfx942 --switch wave=32 | FileCheck %s --check-prefix=WAVE
// RUN: head -c 2000 binary.hsaco > cut.hsaco
// RUN: %exits 1 coral disasm cut.hsaco | FileCheck %s --check-prefix=CUT

// ELF: Type: DYN
// ELF: Flags: {{.*}}gfx1100
// ELF-DAG: Coral
// ELF-DAG: .group_segment_fixed_size: 512
// ELF-DAG: .max_flat_workgroup_size: 64
// ELF-DAG: .wavefront_size: 32

// JSON: "subgroup_size": 32
// JSON: "shared_bytes": 512

// WAVE32: waves of 32 lanes
// WAVE64: waves of 64 lanes
// CODE: VGPRs, 512 bytes of LDS
// CODE: main:
// CODE-NOT: .long
// CODE: v_{{fma|fmac}}_f64
// CODE-NOT: .long
// CODE: s_endpgm

// Subnormals are kept, and nothing that needs an HSA queue is asked for.
// ASM: .amdgcn_target "amdgcn-amd-amdhsa--gfx906"
// ASM: .amdhsa_user_sgpr_dispatch_ptr 0
// ASM: .amdhsa_user_sgpr_queue_ptr 0
// ASM: .amdhsa_float_denorm_mode_32 3
// ASM: .amdhsa_float_denorm_mode_16_64 3

// WAVE: error: 'wave=32' is not possible: a wave of gfx942 has 64 lanes
// CUT: error: cannot read 'cut.hsaco'

@group(0) @binding(0) var<storage, read_write> data: array<f64>;
var<workgroup> tile: array<f64, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) i: u32) {
  tile[i] = data[i];
  workgroupBarrier();
  data[i] = fma(tile[63 - i], tile[i], 2.0);
}
