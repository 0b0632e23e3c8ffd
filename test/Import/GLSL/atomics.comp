// RUN: %expect %s --bind 0:0=zeros:96
#version 450
#extension GL_EXT_null_initializer : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_KHR_memory_scope_semantics : require
#include "expect.glsl"

layout(local_size_x = 48) in;
layout(binding = 0) coherent buffer Cells {
  uint sum, most, bits, winner, flag;
  int least;
  float real, realMost, realLeast;
  uint64_t wide;
  double wideReal;
};
shared uint arrivals = {};
shared uint winners[200] = {};

void main() {
  uint i = gl_LocalInvocationIndex;
  atomicAdd(arrivals, 1);
  atomicAdd(sum, i);
  atomicMax(most, i << 26);
  atomicMin(least, 5 - int(i));
  atomicXor(bits, 1u << (i % 32));
  atomicAdd(real, 0.5);
  atomicMax(realMost, i * 0.25);
  atomicMin(realLeast, i * -0.25);
  atomicAdd(wide, 1ul << 33);
  atomicAdd(wideReal, 0.25lf);
  if (atomicCompSwap(winner, 0, i + 1) == 0)
    atomicAdd(winners[199], 1);
  if (i == 0)
    atomicStore(flag, 7u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  memoryBarrierBuffer();
  barrier();

  EXPECT(arrivals == 48 && winners[199] == 1 && winners[i] == 0 && winner != 0);
  EXPECT(sum == 1128 && most == 47u << 26 && least == -42 && bits == 0xffff0000u);
  EXPECT(real == 24 && realMost == 11.75 && realLeast == -11.75);
  EXPECT(wide == 48ul << 33 && wideReal == 12);
  EXPECT(atomicLoad(flag, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 7);
  barrier();
  if (i == 0) {
    EXPECT(atomicExchange(flag, 12) == 7 && atomicAnd(flag, 6) == 12 && atomicOr(flag, 1) == 4 && flag == 5);
  }
}
