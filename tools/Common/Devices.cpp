//===- Devices.cpp - The command that lists devices -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Devices.h"
#include "CommandLine.h"

#include "coral/Runtime/Driver.h"
#include "coral/Support/JSON.h"

namespace coral::tools {

using namespace runtime;

static JSON describeAsJSON(const DeviceInfo &device) {
  return JSON::object({{"id", device.id},
                       {"name", device.name},
                       {"target", device.target},
                       {"memory_bytes", device.memoryBytes},
                       {"pci_address", device.pciAddress}});
}

static std::string describeAsRow(const DeviceInfo &device) {
  auto column = [](std::string text, size_t width) {
    text.resize(std::max(text.size() + 1, width), ' ');
    return text;
  };
  std::string row =
      column(device.id, 12) + column(device.target, 8) + device.name;
  if (device.memoryBytes)
    row += concat(", ", device.memoryBytes >> 20, " MiB");
  if (!device.pciAddress.empty())
    row += ", " + device.pciAddress;
  return row + "\n";
}

Status listDevices(bool asJSON) {
  Result<std::vector<const Driver *>> drivers = driversByPreference();
  CORAL_TRY(drivers);
  std::vector<DeviceInfo> devices;
  JSON::Members unavailable;
  for (const Driver *driver : *drivers) {
    if (Result<std::vector<DeviceInfo>> found = driver->enumerate())
      devices.insert(devices.end(), found->begin(), found->end());
    else
      unavailable.emplace_back(driver->name, found.failure().message);
  }
  if (!asJSON)
    return printOut(joinWith(devices, "", describeAsRow));
  JSON all = JSON::object({{"devices", JSON::array(devices, describeAsJSON)},
                           {"unavailable", JSON::object(unavailable)}});
  return printOut(all.text() + "\n");
}

} // namespace coral::tools
