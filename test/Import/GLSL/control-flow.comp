// RUN: %expect %s --groups 2
#version 450
#include "expect.glsl"

layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;

uint counter = 5;
const uint primes[] = {2, 3, 5, 7, 11, 13};
shared uint tile[24];

uint collatz(uint n) {
  for (uint steps = 0;; ++steps) {
    if (n == 1)
      return steps;
    if (n % 2 == 0) {
      n /= 2;
      continue;
    }
    n = 3 * n + 1;
  }
}

bool bump() { return ++counter != 0; }

void main() {
  uvec3 id = gl_LocalInvocationID;
  uint index = gl_LocalInvocationIndex;
  EXPECT(index == id.x + 4 * id.y + 12 * id.z && gl_NumWorkGroups == uvec3(2, 1, 1));
  EXPECT(gl_GlobalInvocationID == gl_WorkGroupID * uvec3(4, 3, 2) + id);
  EXPECT(gl_LocalInvocationID[U(1)] == id.y && gl_WorkGroupSize == uvec3(4, 3, 2));

  EXPECT(collatz(U(27)) == 111 && primes[U(4)] == 11 && primes[U(6)] == 0);
  EXPECT((U(0) == 1 && bump() || bump() || bump()) && counter == 6);
  uint sum = 0, i = 0;
  do {
    switch (i % 4) {
    case 0:
      continue;
    case 1:
      sum += 100;
    default:
      sum += 1;
      break;
    case 3:
      sum += 10000;
    }
  } while (++i < U(6));
  EXPECT(sum == 10203);

  tile[index] = index * index;
  memoryBarrierShared();
  barrier();
  EXPECT(tile[23 - index] == (23 - index) * (23 - index));
}
