//===- DevicesTest.cpp - What the doctor says of unused cards -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Devices.h"

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <unistd.h>

namespace {

TEST(DevicesTest, ExplainsCardsThatNoDriverOffers) {
  namespace fs = std::filesystem;
  fs::path root = testing::TempDir() + "coral-pci-" + std::to_string(getpid());
  auto add = [&](const char *address, const char *vendor, const char *kind,
                 const std::string &driver) {
    fs::create_directories(root / address);
    std::ofstream(root / address / "vendor") << vendor << "\n";
    std::ofstream(root / address / "class") << kind << "\n";
    if (!driver.empty())
      fs::create_symlink("../drivers/" + driver, root / address / "driver");
  };
  add("in use", "0x10de", "0x030200", "nvidia");
  add("sound", "0x10de", "0x040300", "");
  add("Intel's", "0x8086", "0x030000", "i915");
  add("1", "0x10de", "0x030000", "");
  add("2", "0x1002", "0x120000", "vfio-pci");
  coral::runtime::DeviceInfo used{.pciAddress = "in use"};
  EXPECT_EQ(
      coral::tools::explainUnusedCards(root, {&used, 1}),
      (std::vector<std::string>{
          "1: an NVIDIA card has no kernel driver; load nvidia or nouveau",
          "2: an AMD card has the vfio-pci driver; give it to amdgpu"}));
  fs::remove_all(root);
  EXPECT_TRUE(coral::tools::explainUnusedCards(root, {}).empty());
}

} // namespace
