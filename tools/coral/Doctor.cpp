//===- Doctor.cpp - The command that tries each device --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"

#include "coral/Compiler/Compiler.h"
#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Driver.h"

#include <algorithm>

namespace coral::tools {

using namespace runtime;

constexpr uint32_t invocations = 32;
constexpr std::string_view shader = R"(
@group(0) @binding(0) var<storage, read_write> data: array<f64, 32>;
@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) i: u32) { data[i] = data[i] * data[i] + 0.5; }
)";

static Status runShader(Device &device, std::span<uint8_t> data) {
  Result<Compilation> compiled =
      compile("doctor.wgsl", shader, {device.info().target});
  CORAL_TRY(compiled);
  Result<std::unique_ptr<Module>> module = device.load(compiled->bytes);
  CORAL_TRY(module);
  Result<const Kernel *> kernel = (*module)->findKernel("main");
  CORAL_TRY(kernel);
  Result<std::unique_ptr<Buffer>> buffer = device.allocate(data.size());
  CORAL_TRY(buffer);
  CORAL_TRY((*buffer)->write(0, data));
  Result<Launch> launch = makeLaunch(**kernel, {1, 1, 1}, std::nullopt,
                                     {{Slot(), BufferRange::whole(**buffer)}});
  CORAL_TRY(launch);
  CORAL_TRY(device.run({&*launch, 1}));
  return (*buffer)->read(0, data);
}

static Status tryDevice(const DeviceInfo &info) {
  Result<std::unique_ptr<Device>> device =
      openDevice(info.id, {std::chrono::seconds(5)});
  CORAL_TRY(device);
  double values[invocations];
  for (uint32_t i = 0; i < invocations; ++i)
    values[i] = i;
  CORAL_TRY(runShader(**device,
                      {reinterpret_cast<uint8_t *>(values), sizeof values}));
  for (uint32_t i = 0; i < invocations; ++i)
    if (values[i] != i * i + 0.5)
      return deviceFailure("a test kernel gave wrong values");
  return {};
}

static Status examine() {
  Result<std::vector<const Driver *>> drivers = driversByPreference();
  CORAL_TRY(drivers);
  unsigned broken = 0;
  for (const Driver *driver : *drivers) {
    Result<std::vector<DeviceInfo>> devices = driver->enumerate();
    if (!devices) {
      CORAL_TRY(printOut(concat("absent  ", driver->name, ": ",
                                devices.failure().message, "\n")));
      continue;
    }
    for (const DeviceInfo &device : *devices) {
      Status outcome = tryDevice(device);
      broken += !outcome;
      CORAL_TRY(printOut(concat(
          outcome ? "works   " : "FAILS   ", device.id, " (", device.name,
          outcome ? ")" : "): " + outcome.failure().message, "\n")));
    }
  }
  if (broken)
    return deviceFailure(concat(broken,
                                " of the devices failed; choose another with "
                                "--device or CORAL_DRIVER_PREFERENCE"));
  return {};
}

Status doctorCommand(Words words) {
  CommandLine line(
      "coral doctor", "",
      "Compiles and runs a small f64 kernel on each device, and says why a\n"
      "driver finds none.");
  return line.run(words, [](const std::string &) { return examine(); });
}

} // namespace coral::tools
