// Runs a shader that was compiled into the program.
//
//   scale [DEVICE]

#include "scale_comp.h"

#include <coral-c/Runtime.h>
#include <stdio.h>
#include <stdlib.h>

static void check(CoralError *error) {
  if (!error)
    return;
  fprintf(stderr, "scale: %s\n", coralErrorMessage(error));
  exit(coralErrorKind(error));
}

int main(int argc, char **argv) {
  double values[] = {1, 2, 4};
  CoralDevice *device;
  CoralModule *module;
  CoralBuffer *buffer;
  CoralLaunch *launch;
  check(coralDeviceOpen(argc > 1 ? argv[1] : NULL, 0, &device));
  check(coralModuleLoad(device, scale_comp, sizeof scale_comp, &module));
  check(coralBufferCreate(device, sizeof values, &buffer));
  check(coralBufferWrite(buffer, 0, values, sizeof values));
  check(coralLaunchCreate(module, NULL, &launch));
  check(coralLaunchBindBuffer(launch, 0, 0, buffer, 0, sizeof values));
  check(coralLaunchRun(launch));
  check(coralBufferRead(buffer, 0, values, sizeof values));
  printf("%g %g %g\n", values[0], values[1], values[2]);

  coralLaunchRelease(launch);
  coralBufferRelease(buffer);
  coralModuleRelease(module);
  coralDeviceRelease(device);
  return 0;
}
