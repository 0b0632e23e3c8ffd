// Runs the PTX of collatz.zig through the driver's interface.
#include "expect.h"

#include <cuda.h>

int main(int argc, char **argv) {
  EXPECT(argc, 2);
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction function;
  OK(cuInit(0));
  OK(cuDeviceGet(&device, 0));
  OK(cuDevicePrimaryCtxRetain(&context, device));
  OK(cuCtxSetCurrent(context));
  OK(cuModuleLoad(&module, argv[1]));
  OK(cuModuleGetFunction(&function, module, "collatz"));

  unsigned counts[300], n = 300;
  unsigned long long first = 5000000000;
  CUdeviceptr onDevice;
  OK(cuMemAlloc(&onDevice, sizeof counts));
  void *arguments[] = {&onDevice, &first, &n};
  OK(cuLaunchKernel(function, 5, 1, 1, 64, 1, 1, 0, nullptr, arguments,
                    nullptr));
  OK(cuMemcpyDtoH(counts, onDevice, sizeof counts));
  for (unsigned i = 0; i < n; ++i) {
    unsigned wanted = 0;
    for (unsigned long long value = first + i; value != 1; ++wanted)
      value = value % 2 ? 3 * value + 1 : value / 2;
    EXPECT(counts[i], wanted);
  }
  OK(cuMemFree(onDevice));
  OK(cuModuleUnload(module));
  OK(cuDevicePrimaryCtxRelease(device));
  std::puts("passed");
}
