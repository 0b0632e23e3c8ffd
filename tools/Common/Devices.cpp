//===- Devices.cpp - The command that lists devices -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Devices.h"
#include "CommandLine.h"

#include "coral/Runtime/Driver.h"
#include "coral/Support/JSON.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace coral::tools {

using namespace runtime;

static JSON describeAsJSON(const DeviceInfo &device) {
  return JSON::object({{"id", device.id},
                       {"name", device.name},
                       {"target", device.target},
                       {"memory_bytes", device.memoryBytes},
                       {"pci_address", device.pciAddress},
                       {"compute_units", device.computeUnits},
                       {"f64_ratio", device.f64Ratio},
                       {"numa_node", device.numaNode},
                       {"pci_path", device.pciPath},
                       {"link_bytes_per_second", device.linkBytesPerSecond}});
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

std::string describeDetails(const DeviceInfo &device) {
  std::string text = "target " + device.target;
  if (device.memoryBytes)
    text += concat(", ", device.memoryBytes >> 20, " MiB");
  if (device.computeUnits)
    text += concat(", ", device.computeUnits, " compute units");
  if (device.f64Ratio)
    text += concat(", f64 at 1/", device.f64Ratio, " of f32");
  if (!device.pciAddress.empty())
    text += concat(", at ", device.pciPath, device.pciAddress);
  if (device.linkBytesPerSecond)
    text += concat(", a link of ", device.linkBytesPerSecond / 1'000'000'000,
                   " GB/s");
  if (device.numaNode >= 0)
    text += concat(", near memory node ", device.numaNode);
  return text;
}

static std::string adviseOn(bool isNVIDIA, const std::string &driver) {
  std::string wanted = isNVIDIA ? "nvidia or nouveau" : "amdgpu";
  if (driver.empty())
    return concat("no kernel driver; load ", wanted);
  if (driver == "nvidia" || driver == "nouveau" || driver == "amdgpu")
    return concat("the ", driver,
                  " driver, but Coral cannot use it; see the "
                  "lines above, or pass its node into this container");
  return concat("the ", driver, " driver; give it to ", wanted);
}

std::vector<std::string>
explainUnusedCards(const std::string &folder,
                   std::span<const DeviceInfo> devices) {
  namespace fs = std::filesystem;
  std::vector<std::string> lines;
  std::error_code error, ignored;
  for (fs::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    const fs::path &path = entry->path();
    std::string address = path.filename(), vendor, kind;
    std::ifstream(path / "vendor") >> vendor;
    std::ifstream(path / "class") >> kind;
    // A display controller, or a processing accelerator.
    bool isCard = kind.starts_with("0x03") || kind.starts_with("0x12");
    bool isNVIDIA = vendor == "0x10de", isAMD = vendor == "0x1002";
    if (!isCard || !(isNVIDIA || isAMD) ||
        std::ranges::count(devices, address, &DeviceInfo::pciAddress))
      continue;
    lines.push_back(concat(
        address, ": an ", isNVIDIA ? "NVIDIA" : "AMD", " card has ",
        adviseOn(isNVIDIA,
                 fs::read_symlink(path / "driver", ignored).filename())));
  }
  std::ranges::sort(lines);
  return lines;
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
