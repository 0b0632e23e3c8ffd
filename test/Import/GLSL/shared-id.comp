// A workgroup size and a constant with one id are one setting.
// RUN: coral run %s --device cpu --groups 1 --bind 0:0=zeros:8 --print 0:0 --override BLOCK=8 > %t 2>&1
// RUN: FileCheck %s < %t --implicit-check-not=warning
// CHECK: {{^}}8 8{{$}}

// RUN: coral run %s --device cpu --groups 1 --bind 0:0=zeros:8 --print 0:0 > %t 2>&1
// RUN: FileCheck %s < %t --check-prefix=UNSET
// UNSET: warning: specialisation constants with the id 0 have the defaults {{1 and 32|32 and 1}}, and each keeps its own; '--override 0=VALUE' sets both
// UNSET: {{^}}32 1{{$}}

#version 450
layout(constant_id = 0) const uint BLOCK = 32;
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Out { uint block; uint invocations; };

void main() {
  block = BLOCK;
  atomicAdd(invocations, 1);
}
