/*
RUN: %expect %s --override COUNT=70 --override 1=-0.5 --override 9=3 --override FLAG=true \
RUN:   --override WIDE=0x100000000 --override SIGNED=-7
*/
#version 450
#include "expect.glsl"

layout(constant_id = 0) const uint COUNT = 4;
layout(constant_id = 1) const double SCALE = 1;
layout(constant_id = 2) const bool FLAG = false;
layout(constant_id = 3) const int64_t WIDE = 0;
layout(constant_id = 4) const int SIGNED = 1;
layout(constant_id = 5) const float KEPT = 1.5;
layout(local_size_x_id = 9, local_size_y = 2) in;

const uint DOUBLED = FLAG ? COUNT * 2 + 1 : 0;
const ivec3 MIXED = ivec3(SIGNED / 2, SIGNED % 4, SIGNED >> 1).zyx;
const uint NARROWED = uint(WIDE >> 30);
const bool ODD = !FLAG || DOUBLED % 2 == 1 && COUNT * 2 > 100;
shared uint cells[DOUBLED];
shared uint perInvocation[gl_WorkGroupSize.x * gl_WorkGroupSize.y];

void main() {
  EXPECT(COUNT == 70 && SCALE == -0.5 && FLAG && WIDE == 1l << 32 && KEPT == 1.5);
  EXPECT(DOUBLED == 141 && MIXED == ivec3(-4, 1, -3) && NARROWED == 4 && ODD);
  EXPECT(gl_WorkGroupSize == uvec3(3, 2, 1) && cells.length() == 141 && perInvocation.length() == 6);
  if (gl_LocalInvocationID == uvec3(2, 1, 0)) {
    cells[U(140)] = 8;
    EXPECT(cells[U(140)] == 8);
  }
}
