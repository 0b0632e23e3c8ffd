// Steps 256 harmonic oscillators through one period, as a replayed batch of
// dependent launches.
//
//   cc examples/oscillators.c -Iinclude -Lbuild/lib -lcoral -o oscillators
//   LD_LIBRARY_PATH=build/lib ./oscillators [DEVICE]

#include "coral-c/Compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Count = 256, StepsPerBatch = 100, Replays = 4 };

static const char shader[] =
    "struct Body { x: f64, v: f64 }\n"
    "@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;\n"
    "@group(0) @binding(1) var<uniform> dt: f64;\n"
    "@compute @workgroup_size(64)\n"
    "fn leapfrog(@builtin(global_invocation_id) id: vec3<u32>) {\n"
    "    var body = bodies[id.x];\n"
    "    body.x += 0.5 * dt * body.v;\n"
    "    body.v -= dt * body.x;\n"
    "    body.x += 0.5 * dt * body.v;\n"
    "    bodies[id.x] = body;\n"
    "}\n";

static void check(CoralError *error) {
  if (!error)
    return;
  fprintf(stderr, "%s\n", coralErrorMessage(error));
  exit(coralErrorKind(error));
}

int main(int argc, char **argv) {
  struct {
    double x, v;
  } bodies[Count];
  for (int i = 0; i < Count; ++i) {
    bodies[i].x = i;
    bodies[i].v = 0;
  }
  const double dt = 6.283185307179586 / (StepsPerBatch * Replays);

  CoralDevice *device;
  CoralModule *module;
  CoralBuffer *buffer;
  check(coralDeviceOpen(argc > 1 ? argv[1] : NULL, 0, &device));
  check(coralModuleCompile(device, "leapfrog.wgsl", shader, strlen(shader),
                           NULL, &module));
  check(coralBufferCreate(device, sizeof bodies, &buffer));
  check(coralBufferWrite(buffer, 0, bodies, sizeof bodies));

  CoralLaunch *step;
  check(coralLaunchCreate(module, "leapfrog", &step));
  coralLaunchSetGroups(step, Count / 64, 1, 1);
  check(coralLaunchBindBuffer(step, 0, 0, buffer, 0, sizeof bodies));
  check(coralLaunchBindBytes(step, 0, 1, &dt, sizeof dt));

  CoralBatch *batch;
  check(coralBatchCreate(device, &batch));
  for (int i = 0; i < StepsPerBatch; ++i)
    check(coralBatchAddLaunch(batch, step));

  printf("running on %s\n", coralDeviceInfo(device)->id);
  for (int quarter = 1; quarter <= Replays; ++quarter) {
    check(coralBatchReplay(batch));
    check(coralBufferRead(buffer, 0, bodies, sizeof bodies));
    printf("after %d/4 of a period: x = %+.2f, v = %+.2f\n", quarter,
           bodies[100].x, bodies[100].v);
  }

  coralBatchRelease(batch);
  coralLaunchRelease(step);
  coralBufferRelease(buffer);
  coralModuleRelease(module);
  coralDeviceRelease(device);
  return 0;
}
