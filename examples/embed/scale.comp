#version 450
#extension GL_GOOGLE_include_directive : require
#include "factor.glsl"

layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { double values[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  values[i] = factor * values[i] + OFFSET;
}
