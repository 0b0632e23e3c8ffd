//===- OccupancyTest.cpp - Occupancy, beside NVIDIA's calculator ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Explain/Occupancy.h"
#include "coral/Binary/AMDChip.h"
#include "coral/ISA/Chip.h"

#include "gtest/gtest.h"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#endif

using namespace coral;
using namespace coral::explain;
using Limit = Occupancy::Limit;

#if __has_include(<cuda_occupancy.h>)

/// What the driver reports, from the CUDA programming guide's table, and so
/// without Coral's own description of the chip.
static cudaOccDeviceProp getProperties(unsigned sm) {
  struct Row {
    int threads;
    size_t sharedKiB, optInKiB;
  };
  static const std::map<unsigned, Row> rows = {
      {70, {2048, 96, 96}},    {75, {1024, 64, 64}},  {80, {2048, 164, 163}},
      {86, {1536, 100, 99}},   {89, {1536, 100, 99}}, {90, {2048, 228, 227}},
      {100, {2048, 228, 227}}, {120, {1536, 100, 99}}};
  Row row = rows.at(sm);
  cudaOccDeviceProp device;
  device.computeMajor = sm / 10;
  device.computeMinor = sm % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = row.threads;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.sharedMemPerBlock = 48 * 1024;
  device.sharedMemPerMultiprocessor = row.sharedKiB * 1024;
  device.sharedMemPerBlockOptin = row.optInKiB * 1024;
  device.reservedSharedMemPerBlock = (row.sharedKiB - row.optInKiB) * 1024;
  device.numSms = 1;
  return device;
}

static testing::AssertionResult agrees(const isa::Chip &chip,
                                       const cudaOccDeviceProp &device,
                                       const Demand &demand) {
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = demand.registers;
  kernel.numBlockBarriers = demand.barriers;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin;
  cudaOccDeviceState state;
  cudaOccResult theirs{};
  cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
      &theirs, &device, &kernel, &state, demand.invocations,
      demand.sharedBytes);
  Occupancy ours = computeOccupancy(chip, demand);
  constexpr unsigned factors[] = {OCC_LIMIT_WARPS, OCC_LIMIT_REGISTERS,
                                  OCC_LIMIT_SHARED_MEMORY,
                                  OCC_LIMIT_BLOCKS | OCC_LIMIT_BARRIERS};
  // It refuses more shared memory than the multiprocessor has.
  if (error ? !ours.workgroups && ours.limit != Limit::Warps
            : int(ours.workgroups) == theirs.activeBlocksPerMultiprocessor &&
                  theirs.limitingFactors & factors[unsigned(ours.limit)])
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << chip.name << ", " << demand.invocations << " threads, "
         << demand.registers << " registers, " << demand.sharedBytes
         << " bytes, " << demand.barriers << " barriers: " << ours.workgroups
         << " by " << getName(ours.limit) << ", but CUDA has "
         << theirs.activeBlocksPerMultiprocessor << " by factors "
         << theirs.limitingFactors;
}

TEST(Occupancy, EqualsCUDAsOnEachGeneration) {
  std::vector<unsigned> sizes = {1, 31, 33, 100, 1000};
  for (unsigned size = 32; size <= 1024; size += 32)
    sizes.push_back(size);
  unsigned points = 0;
  for (const isa::Chip &chip : isa::getChips()) {
    cudaOccDeviceProp device = getProperties(chip.sm);
    uint32_t most = device.sharedMemPerBlockOptin;
    for (unsigned size : sizes) {
      for (unsigned registers = 1; registers <= 255; ++registers)
        for (uint32_t bytes : {0U, 1U, 3000U, 16384U, 49152U, most, most + 1}) {
          ASSERT_TRUE(agrees(chip, device, {size, registers, bytes, 1}));
          ++points;
        }
      // Both sides of every granule.
      for (uint32_t bytes = 0; bytes <= most; bytes += bytes % 2 ? 127 : 1) {
        ASSERT_TRUE(agrees(chip, device, {size, 32, bytes, 1}));
        ++points;
      }
      for (unsigned barriers = 0; barriers <= 16; ++barriers, ++points)
        ASSERT_TRUE(agrees(chip, device, {size, 32, 0, barriers}));
    }
  }
  std::printf("%u points agree\n", points);
}

#else

TEST(Occupancy, EqualsCUDAsOnEachGeneration) {
  GTEST_SKIP() << "cuda_occupancy.h is not installed";
}

#endif

static Occupancy onAMD(const char *chip, Demand demand) {
  return computeOccupancy(*binary::AMDChip::find(chip), demand);
}

TEST(Occupancy, FollowsAMDsRegisterFiles) {
  EXPECT_EQ(onAMD("gfx1100", {256, 96}).warps, 64U);
  EXPECT_EQ(onAMD("gfx1100", {256, 97}).warps, 48U);
  EXPECT_EQ(onAMD("gfx1030", {256, 65}).warps, 48U);
  EXPECT_EQ(onAMD("gfx90a", {256, 65, 0, 0, 16, 64}).warps, 28U);
  Occupancy scalar = onAMD("gfx906", {256, 24, 0, 0, 104, 64});
  EXPECT_EQ(scalar.warps, 28U);
  EXPECT_EQ(scalar.limit, Limit::Registers);
  Occupancy shared = onAMD("gfx1100", {64, 24, 65536});
  EXPECT_EQ(shared.workgroups, 2U);
  EXPECT_EQ(shared.limit, Limit::SharedMemory);
}
