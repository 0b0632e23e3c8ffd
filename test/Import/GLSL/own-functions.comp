// RUN: %expect %s
#version 450
#include "expect.glsl"
// A shader's own declarations win over what Coral adds.

double exp(double x) { return x + 1; }
float erf(float x) { return 42; }
struct Complex { double re, im; };
Complex log(Complex z) { return Complex(log(z.re), 0); }
float hypot = 3;

void main() {
  EXPECT(exp(D(1)) == 2 && erf(F(0)) == 42 && log(Complex(D(1), 0)).re == 0 && hypot == 3);
  EXPECT(abs(log10(F(1000)) - 3) < 1e-5);
}
