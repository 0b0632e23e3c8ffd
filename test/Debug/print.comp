#version 450
// debugPrintfEXT, and Coral's debugPrintf and assert, which need no extension.

// DEFINE: %{run} = coral run %s --groups 1 --bind 0:0=f32:1.5,-2
// RUN: %exits 1 %{run} --device cpu | FileCheck %s
// RUN: %exits 1 %{run} --device emu --strict | FileCheck %s
// RUN: %exits 0 %{run} --device cpu -DOWN --print 0:0 | FileCheck %s --check-prefix=OWN

#extension GL_EXT_debug_printf : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { float x[]; };

#ifdef OWN
// OWN: 1.5 9
void assert(bool holds) { if (!holds) x[1] = 9.0; }
#endif

void main() {
  uint t = gl_LocalInvocationIndex;
  // CHECK: print.comp:[[@LINE+1]]:3: warning: this debugPrintf prints nothing: there is no value for '%d'
  debugPrintfEXT("%d");
  // CHECK:      {{^}}0: 1.50, 3.00 -1 1099511627776{{$}}
  // CHECK-NEXT: {{^}}0.25{{$}}
  // CHECK-NEXT: {{^}}1: -2.00, -4.00 0 2199023255552{{$}}
  // CHECK-NEXT: {{^}}0.25{{$}}
  debugPrintfEXT("%u: %1.2v2f %d %ul", t, vec2(1, 2) * x[t], int8_t(t) - int8_t(1), uint64_t(t + 1) << 40);
  debugPrintf("%g\n", 0.25lf);
  // CHECK-NEXT: print.comp:[[@LINE+2]]:3: error: assertion failed: max(x[t], -1.0) > 0.0{{$}}
  // CHECK-NEXT: note: in invocation (1, 0, 0) of workgroup (0, 0, 0) of 'main'{{$}}
  assert(max(x[t], -1.0) > 0.0);
}
