// RUN: %expect %s --bind 0:0=u32:0x40003c00,0x04030201,0xfffe0001,7
#version 450
#include "expect.glsl"

// LLVM turns the truncation of a checked load into a cast to a vector.
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 0) readonly buffer Wide { uint64_t wide[]; };

void main() {
  vec2 halves = unpackHalf2x16(words[zero]);
  EXPECT(halves.x + 10 * halves.y == 21);
  u8vec4 bytes = unpack8(words[zero + 1]);
  EXPECT(uint(bytes.x * bytes.y + bytes.z * bytes.w) == 14);
  i16vec4 shorts = unpack16(int64_t(wide[zero + 1]));
  EXPECT(int(shorts.x + shorts.y * shorts.z) == -13);
}
