// RUN: %expect %s
#version 450
#include "expect.glsl"

void main() {
  EXPECT(I(-7) / I(2) == -3 && U(7) / U(2) == 3 && U(7) % U(4) == 3);
  // The remainder has the divisor's sign.
  EXPECT(I(-7) % I(3) == 2 && I(7) % I(-3) == -2 && I(-6) % I(3) == 0);
  // What GLSL leaves undefined is as in WGSL.
  EXPECT(I(5) / I(0) == 5 && U(5) % U(0) == 0 && I(1 << 31) / I(-1) == 1 << 31);
  EXPECT(U(1) << U(33) == 2 && I(-8) >> I(1) == -4 && U(1u << 31) >> I(31) == 1);
  EXPECT(-I(3) == -3 && ~U(1) == 0xfffffffeu && (U(12) ^ U(10)) == 6);
  EXPECT(abs(I(-4)) == 4 && sign(I(-9)) == -1 && sign(I(0)) == 0 && sign(I(9)) == 1);
  EXPECT(min(I(-1), I(1)) == -1 && min(U(-1), U(1)) == 1 && max(U(-1), U(1)) == ~0u);
  EXPECT(clamp(I(-5), I(-2), I(2)) == -2 && clamp(U(-5), U(1), U(2)) == 2);
  EXPECT(I(-1) < I(0) && U(-1) > U(0) && I(2) >= I(2) && U(2) <= U(2));

  EXPECT(bitCount(U(0xf0f1)) == 9 && bitfieldReverse(U(3)) == 0xc0000000u);
  EXPECT(findLSB(U(0)) == -1 && findLSB(U(24)) == 3 && findMSB(U(0)) == -1);
  EXPECT(findMSB(U(24)) == 4 && findMSB(I(-1)) == -1 && findMSB(I(-5)) == 2);
  EXPECT(bitfieldExtract(U(0xabcd), I(4), I(8)) == 0xbc && bitfieldExtract(I(0xf0), 4, 4) == -1);
  EXPECT(bitfieldExtract(U(7), I(32), I(0)) == 0 && bitfieldExtract(U(7), I(0), I(32)) == 7);
  EXPECT(bitfieldInsert(uvec2(U(0xffff), 0), uvec2(0x12), I(4), I(8)) == uvec2(0xf12f, 0x120));

  uvec2 carry;
  EXPECT(uaddCarry(uvec2(U(-1), 1), uvec2(3), carry) == uvec2(2, 4) && carry == uvec2(1, 0));
  EXPECT(usubBorrow(uvec2(U(1), 5), uvec2(3), carry) == uvec2(-2, 2) && carry == uvec2(1, 0));
  uint high, low;
  umulExtended(U(-1), U(-1), high, low);
  EXPECT(high == 0xfffffffeu && low == 1);
  int signedHigh, signedLow;
  imulExtended(I(-2), I(0x40000001), signedHigh, signedLow);
  EXPECT(signedHigh == -1 && signedLow == 0x7ffffffe);

  EXPECT(int(int8_t(I(100)) + int8_t(I(100))) == -56 && uint(uint8_t(U(300))) == 44);
  EXPECT(int(int16_t(I(-300)) / int16_t(I(7))) == -42 && uint(uint16_t(U(1)) << 15) == 32768);
  EXPECT(int(int8_t(I(-128)) >> int8_t(I(3))) == -16 && int(abs(int16_t(I(-5)))) == 5);
  EXPECT(L(1l << 40) * L(3) / L(-2) == -3l << 39 && uint64_t(L(-1)) % 10ul == 5ul);
  EXPECT(int64_t(I(-1)) == -1l && uint64_t(U(-1)) == 0xfffffffful && int(L(0x1fffffffel)) == -2);
  EXPECT(unpack8(U(0x04030201)) == u8vec4(1, 2, 3, 4) && pack32(u16vec2(U(1), 2)) == 0x20001);
  EXPECT(unpackUint2x32(uint64_t(L(0x500000007l))) == uvec2(7, 5));

  bvec3 flags = lessThan(ivec3(I(1), 5, 2), ivec3(3));
  EXPECT(any(flags) && !all(flags) && not(flags) == bvec3(false, true, false));
  EXPECT(mix(ivec3(0), ivec3(4, 5, 6), flags) == ivec3(4, 0, 6) && (flags.x ^^ flags.y));
}
