// RUN: %expect %s
#version 450
#include "expect.glsl"

float square(float x) { return x * x; }

void main() {
  // The square is 1 + 2^-12 + 2^-26, of which rounding loses the last term.
  float x = F(1 + exp2(-13.0)), rounded = F(1 + exp2(-12.0));
  EXPECT(x * x - rounded == exp2(-26.0));

  float y = F(x);
  precise float direct = y * y - rounded;
  EXPECT(direct == 0);
  precise float called = square(F(x)) - rounded;
  EXPECT(called == 0);
  precise float inDot = dot(F(-rounded, x), F(1, x));
  EXPECT(inDot == 0);
  precise float inReversedDot = dot(F(x, -rounded), F(x, 1));
  EXPECT(inReversedDot == 0);
  precise vec2 inMatrix = mat2(F(-rounded, x), F(x, -rounded)) * F(1, x);
  EXPECT(inMatrix.x == 0);
  precise float explicitly = fma(F(x), F(x), -rounded);
  EXPECT(explicitly == exp2(-26.0));
}
