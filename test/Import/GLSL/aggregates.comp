// RUN: %expect %s --bind 0:0=zeros:4096
#version 450
#include "expect.glsl"
// Values of more than 64 scalars live in memory.

struct Particle { vec3 position; bool alive; double mass; };
struct Cloud { uint tag; Particle particles[20]; float weights[70]; };

layout(std140, binding = 0) buffer Stored { float padded[100]; };
shared Cloud common_;

float[100] ramp(float step) {
  float values[100];
  for (int i = 0; i < 100; ++i)
    values[i] = i * step;
  return values;
}

float consume(float values[100]) {
  values[3] += 1000;
  return values[3] + values[U(99)];
}

Cloud age(Cloud cloud) {
  cloud.particles[U(19)].mass += 1;
  return cloud;
}

void main() {
  float a[100] = ramp(F(2)), b[100] = a;
  a[5] = -1;
  EXPECT(b[5] == 10 && consume(b) == 1204 && b[3] == 6 && ramp(3)[U(7)] == 21);
  EXPECT((U(1) == 1 ? a : b)[5] == -1 && (U(1) == 0 ? a : b)[5] == 10);
  padded = a;
  b = padded;
  EXPECT(padded[U(99)] == 198 && b[5] == -1 && b[98] == 196);

  Cloud cloud;
  cloud.tag = 9;
  for (int i = 0; i < 20; ++i)
    cloud.particles[i] = Particle(vec3(i, 1, 2), i % 2 == 1, i * 0.5);
  for (int i = 0; i < 70; ++i)
    cloud.weights[i] = i;
  common_ = age(cloud);
  Cloud other = Cloud(4, common_.particles, common_.weights);
  EXPECT(other.particles[U(19)] == Particle(vec3(19, 1, 2), true, 10.5) && other.tag == 4);
  EXPECT(cloud.particles[19].mass == 9.5 && common_.tag == 9 && other.weights[U(69)] == 69);

  // Out of range, a load gives zero and a store does nothing.
  vec4 v = F(1, 2, 3, 4);
  v[U(2)] = 9;
  v[U(4)] = 9;
  a[I(-1)] = 7;
  EXPECT(v == vec4(1, 2, 9, 4) && (v * 2)[U(1)] == 4 && a[I(100)] == 0 && a[99] == 198);
}
