// RUN: %expect %s
#version 450
#include "expect.glsl"

bool near(float x, float y) { return abs(x - y) <= 2e-6 * max(1.0, abs(y)); }
bool near(vec3 x, vec3 y) { return near(x.x, y.x) && near(x.y, y.y) && near(x.z, y.z); }

void main() {
  float nan = uintBitsToFloat(U(0x7fc00000)), inf = uintBitsToFloat(U(0x7f800000));
  EXPECT(isnan(nan) && !isnan(inf) && isinf(-inf) && !isinf(nan) && nan != nan && !(nan <= nan));
  EXPECT(min(nan, F(1)) == 1 && max(F(1), nan) == 1 && clamp(F(5), 1, 2) == 2);
  EXPECT(floor(F(-1.5)) == -2 && ceil(F(-1.5)) == -1 && trunc(F(-1.5)) == -1);
  EXPECT(roundEven(F(2.5)) == 2 && round(F(2.6)) == 3 && fract(F(-1.25)) == 0.75);
  EXPECT(sign(F(-3)) == -1 && sign(F(0)) == 0 && sign(D(1e-310lf)) == 1);
  EXPECT(mod(F(-7), F(3)) == 2 && mod(F(7), F(-3)) == -2 && mod(D(7.5), D(2)) == 1.5);
  EXPECT(mod(F(-6), F(3)) == 0 && mod(F(5, -5), 3) == vec2(2, 1));
  EXPECT(mix(F(2), F(10), F(0.25)) == 4 && step(F(1), F(1)) == 1 && step(F(1), F(0.5)) == 0);
  EXPECT(near(smoothstep(F(0), F(4), F(1)), 0.15625) && smoothstep(F(0), F(4), F(5)) == 1);
  EXPECT(near(degrees(F(3.14159265)), 180) && near(radians(F(90)), 1.57079633));
  EXPECT(fma(F(2), F(3), F(4)) == 10 && sqrt(D(2.25)) == 1.5 && inversesqrt(D(4)) == 0.5);
  EXPECT(near(exp(F(1)), 2.71828183) && near(pow(F(2), F(0.5)), 1.41421356));
  EXPECT(near(atan(F(1), F(-1)), 2.35619449) && near(log2(F(10)), 3.32192809));

  vec2 whole;
  EXPECT(modf(F(-2.25, 3.5), whole) == vec2(-0.25, 0.5) && whole == vec2(-2, 3));
  ivec2 exponent;
  EXPECT(frexp(F(12, -0.125), exponent) == vec2(0.75, -0.5) && exponent == ivec2(4, -2));
  EXPECT(ldexp(F(0.75), I(4)) == 12 && ldexp(D(1), I(-1074)) == int64BitsToDouble(1l));

  EXPECT(int(F(-2.9)) == -2 && uint(F(3e9)) == 3000000000u && float(U(-1)) == 4294967296.0);
  EXPECT(int(F(1e20)) == 0x7fffffff && uint(F(-1)) == 0 && int(nan) == 0 && float(I(-3)) == -3);
  EXPECT(float(float16_t(F(2049))) == 2048 && float(float16_t(F(1.5)) * float16_t(F(3))) == 4.5);
  EXPECT(float(D(1.0lf + 1e-12lf)) == 1 && double(F(0.5)) == 0.5lf && int64_t(D(-1e15)) == -1000000000000000l);

  EXPECT(packUnorm4x8(F(0, 1, 0.2, 7)) == 0xff33ff00u && packSnorm4x8(F(-1, 1, 0, -9)) == 0x81007f81u);
  EXPECT(packUnorm2x16(F(1, 0.25)) == 0x4000ffffu && packSnorm2x16(F(-1, 0.25)) == 0x20008001u);
  EXPECT(unpackUnorm4x8(U(0xff0000ff)) == vec4(1, 0, 0, 1) && unpackUnorm2x16(U(0xffff)) == vec2(1, 0));
  EXPECT(unpackSnorm4x8(U(0x80817f00)) == vec4(0, 1, -1, -1) && unpackSnorm2x16(U(0x7fff8000)) == vec2(-1, 1));
  EXPECT(packHalf2x16(F(1, -2)) == 0xc0003c00u && unpackHalf2x16(U(0x00013800)) == vec2(0.5, exp2(-24.0)));
  EXPECT(packDouble2x32(uvec2(U(0), 0x3ff80000)) == 1.5 && unpackDouble2x32(D(-2)) == uvec2(0, 0xc0000000u));

  EXPECT(dot(F(1, 2, 3), F(4, 5, 6)) == 32 && cross(F(1, 2, 3), F(4, 5, 6)) == vec3(-3, 6, -3));
  EXPECT(near(length(F(2, 3, 6)), 7) && length(F(-2)) == 2 && near(distance(F(1, 1), F(4, 5)), 5));
  EXPECT(near(normalize(F(0, 3, 4)), vec3(0, 0.6, 0.8)) && reflect(F(1, -1), F(0, 1)) == vec2(1, 1));
  EXPECT(faceforward(F(1, 2), F(0, 1), F(0, 1)) == vec2(-1, -2));
  EXPECT(near(refract(F(0.6, -0.8, 0), F(0, 1, 0), F(0.5)), vec3(0.3, -0.953939201, 0)));
  EXPECT(refract(F(0.8, -0.6), F(0, 1), F(2)) == vec2(0));

  mat2x3 a = mat2x3(F(1, 2, 3), F(4, 5, 6));
  mat3x2 b = transpose(a);
  EXPECT(b == mat3x2(1, 4, 2, 5, 3, 6) && a * F(2) == mat2x3(2, 4, 6, 8, 10, 12));
  EXPECT(a * F(1, 10) == vec3(41, 52, 63) && F(1, 10, 100) * a == vec2(321, 654));
  EXPECT(b * a == mat2(14, 32, 32, 77) && a * mat2(F(1, 2), F(0, 1)) == mat2x3(9, 12, 15, 4, 5, 6));
  EXPECT(outerProduct(F(1, 2, 3), F(1, 10)) == mat2x3(1, 2, 3, 10, 20, 30));
  mat3 c = mat3(F(1, 0, 5), F(2, 1, 6), F(3, 4, 0));
  EXPECT(determinant(c) == 1 && inverse(c) == mat3(-24, 20, -5, 18, -15, 4, 5, -4, 1));
  dmat4 d = dmat4(F(1, 1, 1, -1), F(2, 1, -1, 1), F(1, -1, 1, 1), F(-1, 1, 1, 1));
  EXPECT(determinant(d) == -20 && determinant(mat2(F(1, 2), F(3, 4))) == -2);
  EXPECT(length((d * inverse(d)) * dvec4(1, 2, 3, 4) - dvec4(1, 2, 3, 4)) < 1e-14lf);
}
