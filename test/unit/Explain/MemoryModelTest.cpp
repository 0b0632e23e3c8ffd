//===- MemoryModelTest.cpp - Sectors and bank conflicts -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/ISA/MemoryModel.h"

#include "gtest/gtest.h"

using namespace coral::isa;
using Pair = std::pair<uint64_t, uint64_t>;

static WarpAccess make(unsigned bytes, auto element, uint32_t lanes = ~0U) {
  WarpAccess access{.lanes = lanes, .bytes = bytes};
  for (unsigned lane = 0; lane < warpSize; ++lane)
    access.addresses[lane] = uint64_t(element(lane)) * bytes;
  return access;
}

static Pair sectors(const WarpAccess &access) {
  AccessCost cost = countSectors(access);
  return {cost.actual, cost.ideal};
}

static Pair wavefronts(const WarpAccess &access,
                       SameWord sameWord = SameWord::Load) {
  AccessCost cost = countWavefronts(access, sameWord);
  return {cost.actual, cost.ideal};
}

static auto stride(unsigned step, unsigned first = 0) {
  return [=](unsigned lane) { return first + lane * step; };
}

TEST(MemoryModel, CountsSectors) {
  EXPECT_EQ(sectors(make(4, stride(1))), Pair(4, 4));
  EXPECT_EQ(sectors(make(4, stride(1, 1))), Pair(5, 4));
  EXPECT_EQ(sectors(make(4, stride(0))), Pair(1, 1));
  EXPECT_EQ(sectors(make(4, stride(8))), Pair(32, 4));
  EXPECT_EQ(sectors(make(16, stride(1))), Pair(16, 16));
  EXPECT_EQ(sectors(make(8, stride(3))), Pair(24, 8));
  EXPECT_EQ(sectors(make(4, stride(8), 0b101)), Pair(2, 1));
}

TEST(MemoryModel, CountsConflictsOfWords) {
  EXPECT_EQ(wavefronts(make(4, stride(1))), Pair(1, 1));
  EXPECT_EQ(wavefronts(make(4, stride(2))), Pair(2, 1));
  EXPECT_EQ(wavefronts(make(4, stride(32))), Pair(32, 1));
  EXPECT_EQ(wavefronts(make(4, stride(33))), Pair(1, 1));
  EXPECT_EQ(wavefronts(make(1, stride(1))), Pair(1, 1));
  EXPECT_EQ(wavefronts(make(4, stride(0))), Pair(1, 1));
}

TEST(MemoryModel, TakesWideAccessesInParts) {
  EXPECT_EQ(wavefronts(make(8, stride(1))), Pair(2, 2));
  EXPECT_EQ(wavefronts(make(8, stride(2))), Pair(4, 2));
  EXPECT_EQ(wavefronts(make(16, stride(1))), Pair(4, 4));
  EXPECT_EQ(wavefronts(make(16, stride(2))), Pair(8, 4));
  EXPECT_EQ(wavefronts(make(8, [](unsigned lane) { return lane / 2; })),
            Pair(1, 1));
}
