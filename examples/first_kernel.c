// Squares a few numbers on the best device of this machine.
//
//   cc examples/first_kernel.c -Iinclude -Lbuild/lib -lcoral -o first_kernel
//   LD_LIBRARY_PATH=build/lib ./first_kernel [DEVICE]

#include "coral-c/Compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char shader[] =
    "@group(0) @binding(0) var<storage, read_write> data: array<f64>;\n"
    "@compute @workgroup_size(64)\n"
    "fn main(@builtin(global_invocation_id) id: vec3<u32>) {\n"
    "    if id.x < arrayLength(&data) { data[id.x] *= data[id.x]; }\n"
    "}\n";

static void check(CoralError *error) {
  if (!error)
    return;
  fprintf(stderr, "%s\n", coralErrorMessage(error));
  exit(coralErrorKind(error));
}

int main(int argc, char **argv) {
  double data[] = {1, 2, 3, 0.5};
  CoralDevice *device;
  CoralModule *module;
  CoralBuffer *buffer;
  CoralLaunch *launch;

  check(coralDeviceOpen(argc > 1 ? argv[1] : NULL, 0, &device));
  check(coralModuleCompile(device, "square.wgsl", shader, strlen(shader), NULL,
                           &module));
  check(coralBufferCreate(device, sizeof data, &buffer));
  check(coralBufferWrite(buffer, 0, data, sizeof data));
  check(coralLaunchCreate(module, "main", &launch));
  check(coralLaunchBindBuffer(launch, 0, 0, buffer, 0, sizeof data));
  check(coralLaunchRun(launch));
  check(coralBufferRead(buffer, 0, data, sizeof data));
  printf("%s says: %g %g %g %g\n", coralDeviceInfo(device)->id, data[0],
         data[1], data[2], data[3]);

  coralLaunchRelease(launch);
  coralBufferRelease(buffer);
  coralModuleRelease(module);
  coralDeviceRelease(device);
  return 0;
}
