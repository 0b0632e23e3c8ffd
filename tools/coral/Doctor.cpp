//===- Doctor.cpp - The command that tries each device --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "Devices.h"
#include "SelfTest.h"

#include "coral/Runtime/Driver.h"
#include "coral/Runtime/System.h"

#include <sys/utsname.h>

namespace coral::tools {

using namespace runtime;

static std::string describeSystem() {
  utsname system{};
  uname(&system);
  std::string text = concat("coral ", version(), " on ", system.sysname, " ",
                            system.release, " ", system.machine);
  if (auto driver = System::host().readText("/sys/module/nvidia/version"))
    text += concat(", NVIDIA's driver ", splitAt(*driver, '\n').front());
  return text + "\n";
}

static Status checkNoneBroken(size_t broken) {
  if (broken)
    return deviceFailure(concat(broken,
                                " of the devices failed; choose another with "
                                "--device or CORAL_DRIVER_PREFERENCE"));
  return {};
}

/// Prints what each driver lacks, and gives the devices of the others.
static Result<std::vector<DeviceInfo>> findDevices(bool onlyGPUs) {
  Result<std::vector<const Driver *>> drivers = driversByPreference();
  CORAL_TRY(drivers);
  std::vector<DeviceInfo> all;
  for (const Driver *driver : *drivers) {
    if (onlyGPUs && driver->kind != DeviceKind::GPU)
      continue;
    if (Result<std::vector<DeviceInfo>> devices = driver->enumerate())
      all.insert(all.end(), devices->begin(), devices->end());
    else
      CORAL_TRY(printOut(concat("absent  ", driver->name, ": ",
                                devices.failure().message, "\n")));
  }
  for (const std::string &card :
       explainUnusedCards("/sys/bus/pci/devices", all))
    CORAL_TRY(printOut(concat("unused  ", card, "\n")));
  return all;
}

static Result<std::vector<DeviceInfo>> chooseDevices(const std::string &id,
                                                     bool onlyGPUs) {
  if (id.empty())
    return findDevices(onlyGPUs);
  Result<std::unique_ptr<Device>> device = openDevice(id);
  CORAL_TRY(device);
  return std::vector{(*device)->info()};
}

static Status examine(const std::string &id, bool isThorough) {
  CORAL_TRY(printOut(describeSystem()));
  Result<std::vector<DeviceInfo>> devices = chooseDevices(id, isThorough);
  CORAL_TRY(devices);
  if (devices->empty())
    return deviceFailure(
        "there is no GPU to test; --device emu tests the emulator instead");
  size_t broken = 0;
  for (const DeviceInfo &device : *devices) {
    std::string title = concat(device.id, " (", device.name, ")");
    if (isThorough)
      CORAL_TRY(printOut(concat("testing ", title, " against cpu\n")));
    Status outcome = isThorough ? runSelfTest(device) : runQuickTest(device);
    broken += !outcome;
    CORAL_TRY(printOut(concat(outcome ? "works   " : "FAILS   ", title,
                              outcome ? "" : ": " + outcome.failure().message,
                              "\n        ", describeDetails(device), "\n")));
  }
  return checkNoneBroken(broken);
}

Status doctorCommand(Words words) {
  CommandLine line(
      "coral doctor", "",
      "Compiles and runs a small f64 kernel on each device, and says why a\n"
      "driver finds none.\n");
  std::string id;
  bool isThorough = false;
  line.addFlag("--self-test",
               "compare many kernels on each GPU with cpu, as a report to send",
               isThorough);
  line.addString("--device", "D", "try only this device", id);
  return line.run(words,
                  [&](const std::string &) { return examine(id, isThorough); });
}

} // namespace coral::tools
