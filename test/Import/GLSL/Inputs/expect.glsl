// See expect.py.
#pragma once
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(set = 7, binding = 0) buffer Verdicts { uint verdicts[]; };
layout(set = 7, binding = 1) readonly buffer Zero { uint zero; };

#define EXPECT(condition) atomicOr(verdicts[__LINE__], (condition) ? 1u : 2u)

// Each gives its argument, but only at run time.
uint U(uint x) { return x ^ zero; }
int I(int x) { return x ^ int(zero); }
int64_t L(int64_t x) { return x ^ int64_t(zero); }
float F(float x) { return uintBitsToFloat(U(floatBitsToUint(x))); }
double D(double x) { return int64BitsToDouble(L(doubleBitsToInt64(x))); }
vec2 F(float x, float y) { return vec2(F(x), F(y)); }
vec3 F(float x, float y, float z) { return vec3(F(x), F(y), F(z)); }
vec4 F(float x, float y, float z, float w) { return vec4(F(x, y), F(z, w)); }
