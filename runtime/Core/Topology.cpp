//===- Topology.cpp - Where a device sits in the machine ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Core/Topology.h"

#include "coral/Support/Text.h"

namespace coral::runtime {

/// The first word of a file such as "16.0 GT/s PCIe".
static std::optional<double> readNumber(System &system,
                                        const std::string &path) {
  std::optional<std::string> text = system.readText(path);
  if (!text)
    return std::nullopt;
  return parseDouble(
      std::string_view(*text).substr(0, text->find_first_of(" \n")));
}

/// Of one lane, after its line code.
static double bytesPerSecond(double gigatransfers) {
  double efficiency = gigatransfers < 8 ? 8.0 / 10 : 128.0 / 130;
  return gigatransfers * 1e9 * efficiency / 8;
}

void describeTopology(System &system, DeviceInfo &info) {
  if (info.pciAddress.empty())
    return;
  std::string folder = "/sys/bus/pci/devices/" + info.pciAddress;
  // "../../../devices/pci0000:00/0000:00:01.0/0000:01:00.0"
  std::optional<std::string> link = system.readLink(folder);
  if (!link)
    return;
  if (size_t root = link->find("/pci"); root != std::string::npos)
    info.pciPath = link->substr(root + 1, link->rfind('/') - root);
  info.numaNode =
      int32_t(readNumber(system, folder + "/numa_node").value_or(-1));
  // An idle card lowers its link's speed, but not its width.
  double speed = readNumber(system, folder + "/max_link_speed").value_or(0);
  double lanes = readNumber(system, folder + "/current_link_width").value_or(0);
  info.linkBytesPerSecond = uint64_t(bytesPerSecond(speed) * lanes);
}

} // namespace coral::runtime
