//===- SystemTest.cpp - Addresses, and the real system calls --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Runtime/System.h"
#include "Core/RangeAllocator.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace coral::runtime;
using namespace std::chrono_literals;

TEST(RangeAllocator, JoinsNeighbours) {
  RangeAllocator ranges(100, 30);
  for (uint64_t start : {100, 110, 120})
    EXPECT_EQ(ranges.take(10), start);
  EXPECT_FALSE(ranges.take(1));
  ranges.giveBack(100, 10);
  ranges.giveBack(120, 10);
  EXPECT_FALSE(ranges.take(20));
  ranges.giveBack(110, 10);
  EXPECT_EQ(ranges.take(30), 100U);
}

TEST(HostSystem, KeepsAddressesReservedAroundAMapping) {
  System &system = System::host();
  constexpr uint64_t address = uint64_t(0x3000) << 32, page = 0x10000;
  ASSERT_EQ(system.reserve(address, 4 * page), 0);
  EXPECT_EQ(system.reserve(address + page, page), -EEXIST);

  int fd = memfd_create("page", 0);
  ASSERT_EQ(ftruncate(fd, page), 0);
  ASSERT_EQ(write(fd, "x", 1), 1);
  uint8_t *mapped = nullptr;
  ASSERT_EQ(system.map(fd, address + page, page, mapped), 0);
  EXPECT_EQ(reinterpret_cast<uint64_t>(mapped), address + page);
  EXPECT_EQ(mapped[0], 'x');
  system.unmap(address + page, page);
  system.close(fd);
  EXPECT_EQ(system.map(fd, address + page, page, mapped), -EBADF);
  EXPECT_EQ(system.reserve(address + page, page), -EEXIST);

  system.release(address, 4 * page);
  EXPECT_EQ(system.reserve(address, page), 0);
  system.release(address, page);
}

TEST(HostSystem, BoundsAWait) {
  System &system = System::host();
  System::Duration start = system.now();
  EXPECT_FALSE(system.waitUntil(5ms, [] { return false; }));
  EXPECT_GE(system.now() - start, 5ms);
  EXPECT_TRUE(system.waitUntil(0ms, [] { return true; }));
}
