//===- NVComputeTest.cpp - What nvidia and nouveau both must do -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeKernel.h"
#include "FakeNouveau.h"
#include "StepKernel.h"

#include "NVIDIA/NVIDIADevice.h"
#include "Nouveau/NouveauDevice.h"
#include "coral/Runtime/Batch.h"

using namespace coral;
using namespace coral::runtime;

namespace {

/// The parameter says whether the driver is nouveau.
class NVComputeTest : public testing::TestWithParam<bool> {
protected:
  void SetUp() override {
    nvidiaKernel.machine.cards.assign(8, {});
    for (unsigned i = 0; i < 8; ++i)
      nouveauKernel.addCard(90);
  }
  void TearDown() override { EXPECT_EQ(countResources(), 0U); }

  std::unique_ptr<Device> open(std::string_view which = "") {
    return take(GetParam() ? nouveau::openCard(nouveauKernel, which, {})
                           : nvidia::openCard(nvidiaKernel, which, {}));
  }
  /// Gives the new card's index.
  std::string addCard(unsigned sm) {
    nvidiaKernel.machine.cards.push_back({true, sm});
    nouveauKernel.addCard(sm);
    return concat(nvidiaKernel.machine.cards.size() - 1);
  }
  const std::vector<test::SeenLaunch> &launches() const {
    return GetParam() ? nouveauKernel.launches : nvidiaKernel.launches;
  }
  size_t countResources() const {
    return nouveauKernel.countResources() + nvidiaKernel.countResources();
  }

  test::FakeKernel nvidiaKernel;
  test::FakeNouveau nouveauKernel;
};

INSTANTIATE_TEST_SUITE_P(Driver, NVComputeTest, testing::Bool(),
                         [](const testing::TestParamInfo<bool> &driver) {
                           return driver.param ? "nouveau" : "nvidia";
                         });

TEST_P(NVComputeTest, ChainsMoreLaunchesThanItsDescriptorsHold) {
  constexpr size_t steps = 3000;
  uint32_t wanted = 1;
  for (size_t i = 0; i < steps; ++i)
    wanted = 3 * wanted + 1;
  EXPECT_EQ(take(iterate(*open(), steps)), wanted);
  EXPECT_GT(std::ranges::count(launches(), true, &test::SeenLaunch::wasChained),
            2990);
}

TEST_P(NVComputeTest, ReplaysABatchAsAPlainDeviceDoes) {
  for (auto &device : std::array{open(), take(openDevice("emu"))}) {
    auto module = take(device->load(makeCubin()));
    auto a = take(device->allocate(4)), b = take(device->allocate(8));
    Launch onA = launchOn(*module, *a), onB = launchOn(*module, *b, 4);
    Copy toB{b.get(), 4, a.get(), 0, 4};
    auto batch = take(device->record({onA, onA, toB, onB}));
    auto replayFromOne = [&] {
      uint32_t first = 1, second = 0;
      EXPECT_TRUE(a->write(0, rawBytes(first)) && batch->replay() &&
                  a->read(0, rawBytes(first)) && b->read(4, rawBytes(second)));
      return std::pair(first, second);
    };
    EXPECT_EQ(replayFromOne(), std::pair(13U, 40U));
    ASSERT_TRUE(batch->setParams(3, onA.params));
    EXPECT_EQ(replayFromOne(), std::pair(40U, 13U));

    // More copies than one submission holds.
    std::vector<Step> steps(5000, toB);
    steps.emplace_back(onB);
    batch = take(device->record(steps));
    EXPECT_EQ(replayFromOne(), std::pair(1U, 4U));

    EXPECT_FAILURE(batch->setParams(0, onA.params), "is not a launch");
    EXPECT_FAILURE(batch->setParams(5000, {}), "takes 8 bytes of parameters");
    EXPECT_FAILURE(device->record({Copy{a.get(), 1, b.get(), 0, 4}}),
                   "does not fit");
    EXPECT_FAILURE(device->record({Copy{b.get(), 3, b.get(), 0, 4}}),
                   "overlap");
  }
}

TEST_P(NVComputeTest, WrapsItsRingAndPushbuffer) {
  auto device = open();
  auto module = take(device->load(makeCubin()));
  auto buffer = take(device->allocate(4));
  Launch launch = launchOn(*module, *buffer);
  for (uint32_t i = 0, word = 0; i < 18000; ++i) {
    ASSERT_TRUE(buffer->write(0, rawBytes(i)));
    ASSERT_TRUE(buffer->read(0, rawBytes(word)));
    ASSERT_EQ(word, i);
  }
  EXPECT_EQ(take(device->time(launch, 1500)), std::vector(1500, 250.0));
}

TEST_P(NVComputeTest, CopiesInChunks) {
  auto device = open();
  // The second makes the slots grow.
  for (size_t bytes : {(1 << 20) + 1, (17 << 20) + 3, (7 << 20) + 3}) {
    std::vector<uint8_t> sent(bytes), got(bytes);
    for (size_t i = 0; i < bytes; ++i)
      sent[i] = (i + bytes) * 2654435761U >> 24;
    auto buffer = take(device->allocate(bytes + 5));
    ASSERT_TRUE(buffer->write(5, sent));
    ASSERT_TRUE(buffer->read(5, got));
    EXPECT_TRUE(got == sent);
  }
}

TEST_P(NVComputeTest, ReachesTheEndOfSixGibibytes) {
  auto device = open();
  auto module = take(device->load(makeCubin()));
  auto buffer = take(device->allocate(uint64_t(6) << 30));
  uint64_t last = buffer->size() - 4;
  uint32_t word = 5;
  Launch launch = launchOn(*module, *buffer, last);
  ASSERT_TRUE(buffer->write(last, rawBytes(word)));
  ASSERT_TRUE(device->run({&launch, 1}));
  ASSERT_TRUE(buffer->read(last, rawBytes(word)));
  EXPECT_EQ(word, 16U);
}

TEST_P(NVComputeTest, DrivesSeveralCards) {
  std::vector<std::unique_ptr<Device>> devices;
  for (unsigned i = 0; i < 8; ++i)
    devices.push_back(open(concat(i)));
  for (const std::unique_ptr<Device> &device : devices)
    EXPECT_EQ(take(iterate(*device, 1)), 4U);
}

TEST_P(NVComputeTest, GrowsLocalMemory) {
  auto device = open();
  for (unsigned stack : {16, 4096, 32})
    EXPECT_EQ(take(iterate(*device, 1, {.stack = stack})), 4U);
}

TEST_P(NVComputeTest, AsksForTheSharedMemoryOfFullOccupancy) {
  struct Case {
    Resources needs;
    uint32_t threads, leastKiB, targetKiB;
  };
  auto device = open();
  auto buffer = take(device->allocate(4));
  for (const Case &test : {Case{{16, 4}, 256, 32, 32}, // 8 blocks of 1.125 KiB
                           Case{{16, 4}, 32, 32, 64},  // 32 of them
                           Case{{16, 16384}, 256, 32, 164}, // 8 of 17 KiB
                           Case{{128, 16384}, 256, 32, 64}, // registers allow 2
                           Case{{16, 100000}, 32, 100, 228}}) {
    auto module = take(device->load(makeCubin(test.needs)));
    Launch launch = launchOn(*module, *buffer, 0, test.threads);
    ASSERT_TRUE(device->run({&launch, 1}));
    EXPECT_EQ(launches().back().leastSharedKiB, test.leastKiB);
    EXPECT_EQ(launches().back().targetSharedKiB, test.targetKiB);
  }
}

TEST_P(NVComputeTest, DoesEverythingOnEveryGeneration) {
  for (const isa::Chip &chip : isa::getChips()) {
    SCOPED_TRACE(chip.name);
    std::string card = addCard(chip.sm);
    auto device = open(card);
    EXPECT_EQ(device->info().target, chip.name);
    EXPECT_EQ(take(useEverything(*device)), 13U);
    EXPECT_EQ(take(iterate(*device, 5, {.stack = 4096})), 364U);
    EXPECT_EQ(launches().back().wasChained, chip.sm >= 80);
    {
      auto module = take(device->load(makeCubin({}, chip.name)));
      Launch launch = launchOn(*module, *take(device->allocate(4 << 20)));
      EXPECT_FAILURE(device->run({&launch, 1}), "unmapped address");
    }
    device.reset();
    EXPECT_EQ(take(iterate(*open(card), 1)), 4U);
  }
}

TEST_P(NVComputeTest, AddsTheSystemsSharedMemoryOnEveryGeneration) {
  struct Case {
    unsigned sm;
    /// What the descriptor asks for a kernel with 4 bytes.
    uint32_t leastBytes;
    uint32_t blockKiB, multiprocessorKiB;
  };
  for (const Case &test :
       {Case{70, 256, 96, 96}, Case{75, 256, 64, 64}, Case{80, 1152, 163, 164},
        Case{86, 1152, 99, 100}, Case{89, 1152, 99, 100},
        Case{90, 1152, 227, 228}, Case{100, 1152, 227, 228},
        Case{120, 1152, 99, 100}}) {
    SCOPED_TRACE(test.sm);
    auto device = open(addCard(test.sm));
    auto buffer = take(device->allocate(4));
    auto module = take(device->load(makeCubin({}, device->info().target)));
    Launch launch = launchOn(*module, *buffer);
    ASSERT_TRUE(device->run({&launch, 1}));
    EXPECT_EQ(launches().back().sharedBytes, test.leastBytes);

    launch.dynamicSharedBytes = test.blockKiB * 1024 - 4;
    ASSERT_TRUE(device->run({&launch, 1}));
    EXPECT_EQ(launches().back().sharedBytes, test.multiprocessorKiB * 1024);
    EXPECT_EQ(launches().back().leastSharedKiB, test.multiprocessorKiB);
    ++launch.dynamicSharedBytes;
    EXPECT_FAILURE(device->run({&launch, 1}), "bytes of workgroup memory");
  }
}

TEST_P(NVComputeTest, RefusesABlockThatDoesNotFit) {
  auto device = open();
  auto buffer = take(device->allocate(4));
  auto module = take(device->load(makeCubin({.registers = 72})));
  Launch launch = launchOn(*module, *buffer, 0, 1024);
  EXPECT_FAILURE(device->run({&launch, 1}),
                 "1024 invocations with 72 registers each does not fit");
  launch.block = {1, 1, 1};
  launch.dynamicSharedBytes = ~0U;
  EXPECT_FAILURE(device->time(launch, 1), "bytes of workgroup memory");
  EXPECT_TRUE(launches().empty());
}

TEST_P(NVComputeTest, PacksSmallBuffersIntoFewPages) {
  auto device = open();
  size_t before = countResources();
  std::vector<std::unique_ptr<Buffer>> buffers;
  for (uint32_t i = 0; i < 20000; ++i)
    buffers.push_back(take(device->allocate(4 + i % 1000)));
  EXPECT_LT(countResources() - before, 20U);
  std::ranges::sort(buffers, {}, &Buffer::address);
  for (size_t i = 1; i < buffers.size(); ++i)
    ASSERT_GE(buffers[i]->address() - buffers[i - 1]->address(),
              buffers[i - 1]->size());
  buffers.clear();
  EXPECT_LE(countResources() - before, 2U);
}

TEST_P(NVComputeTest, HoldsManyLargeBuffersAndModules) {
  auto device = open();
  std::vector<std::unique_ptr<Buffer>> buffers;
  for (uint32_t i = 0; i < 15; ++i) {
    buffers.push_back(take(device->allocate(uint64_t(5) << 30)));
    ASSERT_TRUE(buffers[i]->write(buffers[i]->size() - 4, rawBytes(i)));
  }
  size_t before = countResources();
  std::vector<uint8_t> cubin = makeCubin();
  std::vector<std::unique_ptr<Module>> modules;
  while (modules.size() < 1500)
    modules.push_back(take(device->load(cubin)));
  EXPECT_LT(countResources() - before, 30U);
  for (uint32_t i = 0, word = 0; i < 15; ++i) {
    uint64_t last = buffers[i]->size() - 4;
    Launch launch = launchOn(*modules[100 * i], *buffers[i], last);
    ASSERT_TRUE(device->run({&launch, 1}));
    ASSERT_TRUE(buffers[i]->read(last, rawBytes(word)));
    EXPECT_EQ(word, 3 * i + 1);
  }
}

TEST_P(NVComputeTest, CopiesPinnedMemoryWithoutStaging) {
  auto device = open();
  for (size_t bytes : {100, 5 << 20}) {
    auto buffer = take(device->allocate(bytes));
    auto pinned = take(device->allocateHost(2 * bytes + 1));
    size_t before = countResources();
    std::span sent = pinned->bytes().subspan(1, bytes),
              got = pinned->bytes().last(bytes);
    for (size_t i = 0; i < bytes; ++i)
      sent[i] = i * 2654435761U >> 24;
    ASSERT_TRUE(buffer->write(0, sent) && buffer->read(0, got));
    EXPECT_TRUE(std::ranges::equal(sent, got));
    EXPECT_EQ(countResources(), before);
  }
}

TEST_P(NVComputeTest, SurvivesRunningOutOfMemory) {
  auto device = open();
  size_t held = countResources();
  EXPECT_FAILURE(device->allocate(uint64_t(81) << 30),
                 GetParam() ? "DRM_NOUVEAU_GEM_NEW failed with errno 12"
                            : "NV01_MEMORY_LOCAL_USER failed with status 0x51 "
                              "(out of memory)");
  EXPECT_FAILURE(device->allocate(~uint64_t(0)), "out of memory");
  for (unsigned round = 0; round < 100; ++round)
    ASSERT_TRUE(device->allocate(uint64_t(40) << 30));
  EXPECT_EQ(countResources(), held);
  EXPECT_EQ(take(iterate(*device, 1)), 4U);
}

TEST_P(NVComputeTest, ReportsAFaultAtOnceAndOpensAgain) {
  auto device = open();
  {
    auto module = take(device->load(makeCubin()));
    Launch launch = launchOn(*module, *take(device->allocate(4 << 20)));
    EXPECT_FAILURE(device->run({&launch, 1}),
                   "an access to an unmapped address");
    EXPECT_LT(nvidiaKernel.now() + nouveauKernel.now(),
              std::chrono::seconds(1));
    EXPECT_FAILURE(device->run({&launch, 1}), "unmapped address");
  }
  device.reset();
  EXPECT_EQ(take(iterate(*open(), 2)), 13U);
}

} // namespace
