/*
RUN: %expect %s --bind 0:0=f32:0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22 \
RUN:   --bind 0:1=u32:0x04030201,0x80007fff,0x3c00c000,0,7,1 --bind 0:2=zeros:40 \
RUN:   --bind 1:0=f32:0,1,2,3,4,5,6,7,8,9,10,11 --bind push=u32:3,0,f64:2.5
*/
#version 450
#extension GL_EXT_scalar_block_layout : require
#include "expect.glsl"

// Word N of this buffer holds N.
layout(std430, binding = 0) readonly buffer Std430 { float first; vec3 aligned; float packed; vec2 rest[]; } std430_;
layout(scalar, binding = 0) readonly buffer Scalar { float first; vec3 rest[]; } scalar_;
layout(std140, binding = 0) readonly buffer Std140 { float spread[2]; mat2 m; } std140_;
layout(std430, binding = 0) readonly buffer Rows { layout(row_major) mat3x2 m[2]; } rows;
layout(binding = 1) readonly buffer Narrow { uint8_t bytes[4]; i16vec2 shorts; f16vec2 halves; uint64_t wide; };
layout(binding = 2) buffer Written { layout(row_major) mat3x2 written; uint8_t tail[8]; };
layout(binding = 2) buffer Words { float words[8]; uint tailWords[2]; };
layout(set = 1, binding = 0) uniform Table { layout(offset = 16) vec4 entries[2]; };
layout(push_constant) uniform Push { uint count; double scale; };

void main() {
  EXPECT(std430_.aligned == vec3(4, 5, 6) && std430_.packed == 7 && std430_.rest[U(1)] == vec2(10, 11));
  EXPECT(std430_.rest.length() == 7 && std430_.rest[U(7)] == vec2(0) && std430_.rest[I(-1)] == vec2(0));
  EXPECT(scalar_.rest[U(1)] == vec3(4, 5, 6) && scalar_.rest.length() == 7);
  EXPECT(std140_.spread[U(1)] == 4 && std140_.m == mat2(8, 9, 12, 13));
  EXPECT(rows.m[U(1)] == mat3x2(8, 12, 9, 13, 10, 14) && rows.m[0][U(2)] == vec2(2, 6));
  EXPECT(rows.m[U(0)][U(1)][U(1)] == 5);
  EXPECT(uint(bytes[U(2)]) == 3 && ivec2(shorts) == ivec2(32767, -32768));
  EXPECT(vec2(halves) == vec2(-2, 1) && wide == 0x100000007ul);
  EXPECT(entries[U(1)] == vec4(8, 9, 10, 11) && count == 3 && scale == 2.5);

  written = mat3x2(F(1, 2), F(3, 4), F(5, 6));
  written[U(1)] = vec2(7, 8);
  tail[U(5)] = uint8_t(0xab);
  EXPECT(words[0] == 1 && words[1] == 7 && words[2] == 5 && words[4] == 2 && words[5] == 8);
  EXPECT(tailWords[0] == 0 && tailWords[1] == 0xab00);
}
