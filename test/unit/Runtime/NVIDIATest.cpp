//===- NVIDIATest.cpp - The nvidia driver over the fake kernel ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeKernel.h"

#include "NVIDIA/NVIDIADevice.h"
#include "coral/Binary/Assembly.h"
#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Batch.h"
#include "coral/Support/Text.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace coral::runtime;
using test::FakeKernel;

namespace {

/// *p = 3 * *p + 1, by way of the stack and shared memory. The 3 is in bank 3,
/// and the 1 is global data, whose address is in bank 4.
constexpr std::string_view body = R"(
.param 0 8
LDC R1, c[0x0][0x28] ; {stall=2 write=0}
LDC.64 R2, c[0x0][0x210] ; {stall=2 write=0}
LDC R5, c[0x3][0x4] ; {stall=2 write=0}
LDC.64 R6, c[0x4][0x0] ; {stall=2 write=0}
LDG.E R4, [R2.64] ; {stall=2 write=0 wait=0}
LDG.E R8, [R6.64] ; {stall=2 write=0}
STL [R1+-0x10], R4 ; {stall=2 wait=0}
STS [0x400], R8 ; {stall=2}
LDL R9, [R1+-0x10] ; {stall=2 write=0}
LDS R10, [0x400] ; {stall=2 write=0}
IMAD R11, R9, R5, R10 ; {stall=11 wait=0}
STG.E [R2.64], R11 ; {stall=2}
EXIT ; {stall=5}
)";

struct Resources {
  unsigned registers = 16, shared = 4, stack = 16;
};

template <typename T>
T take(Result<T> result) {
  test::require(bool(result), result ? "" : result.failure().message);
  return std::move(*result);
}

std::vector<uint8_t> makeCubin(Resources needs = {}) {
  std::string text =
      concat(".constant 0000000003000000\n.global 0900000001000000\n"
             ".address 4\n.kernel step\n.registers ",
             needs.registers, "\n.shared ", needs.shared, "\n.stack ",
             needs.stack, body);
  return take(binary::writeCubin(take(binary::assemble(text, "step.sass"))));
}

std::span<uint8_t> rawBytes(uint32_t &word) {
  return {reinterpret_cast<uint8_t *>(&word), sizeof word};
}

Launch launchOn(const Module &module, const Buffer &buffer, uint64_t offset = 0,
                uint32_t threads = 1) {
  return take(makeLaunch(*module.kernels().front(), {1, 1, 1},
                         Dim3{threads, 1, 1},
                         {{Slot(), BufferRange{&buffer, offset, 4}}}));
}

/// Applies the kernel to the number 1 so many times.
Result<uint32_t> iterate(Device &device, size_t steps, Resources needs = {}) {
  auto module = device.load(makeCubin(needs));
  CORAL_TRY(module);
  auto buffer = device.allocate(4);
  CORAL_TRY(buffer);
  uint32_t word = 1;
  CORAL_TRY((*buffer)->write(0, rawBytes(word)));
  CORAL_TRY(device.run(std::vector(steps, launchOn(**module, **buffer))));
  CORAL_TRY((*buffer)->read(0, rawBytes(word)));
  return word;
}

Result<uint32_t> openAndIterate(FakeKernel &kernel) {
  auto device = nvidia::openCard(kernel, "", {});
  CORAL_TRY(device);
  return iterate(**device, 2);
}

class NVIDIATest : public testing::Test {
protected:
  std::unique_ptr<Device> open(std::string_view which = "") {
    return take(nvidia::openCard(kernel, which, {}));
  }

  void TearDown() override { EXPECT_EQ(kernel.countResources(), 0U); }

  FakeKernel kernel;
};

#define EXPECT_FAILURE(outcome, text)                                          \
  do {                                                                         \
    auto &&result = (outcome);                                                 \
    ASSERT_FALSE(result);                                                      \
    EXPECT_NE(result.failure().message.find(text), std::string::npos)          \
        << result.failure().message;                                           \
  } while (false)

TEST_F(NVIDIATest, ListsOnlyTheCardsThatOpen) {
  std::vector<DeviceInfo> cards = take(nvidia::enumerateCards(kernel));
  ASSERT_EQ(cards.size(), 1U);
  EXPECT_EQ(cards[0].id, "nvidia:0");
  EXPECT_EQ(cards[0].name, "Fake H100");
  EXPECT_EQ(cards[0].target, "sm_90");
  EXPECT_EQ(cards[0].memoryBytes, uint64_t(80) << 30);
  EXPECT_EQ(cards[0].pciAddress, "0000:3d:00.0");

  kernel.machine.cards.pop_back();
  EXPECT_FAILURE(nvidia::enumerateCards(kernel),
                 "opening /dev/nvidia1 failed with errno 1");
}

TEST_F(NVIDIATest, RefusesOtherChips) {
  kernel.machine.cards = {{true, 0x806}};
  EXPECT_FAILURE(nvidia::openCard(kernel, "", {}), "is sm_86");
  EXPECT_FAILURE(nvidia::enumerateCards(kernel), "use --device cuda");
}

TEST_F(NVIDIATest, RunsOnEveryBranch) {
  for (const char *version :
       {"570.86.15", "575.64", "580.178.04", "590.48.01", "595.45.04"}) {
    kernel.machine.version = version;
    EXPECT_EQ(take(openAndIterate(kernel)), 13U) << version;
  }
}

TEST_F(NVIDIATest, ChainsMoreLaunchesThanItsDescriptorsHold) {
  constexpr size_t steps = 3000;
  uint32_t wanted = 1;
  for (size_t i = 0; i < steps; ++i)
    wanted = 3 * wanted + 1;
  EXPECT_EQ(take(iterate(*open(), steps)), wanted);
  EXPECT_GT(
      std::ranges::count(kernel.launches, true, &test::SeenLaunch::wasChained),
      2990);
}

TEST_F(NVIDIATest, ReplaysABatchAsAPlainDeviceDoes) {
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

TEST_F(NVIDIATest, WrapsItsRingAndPushbuffer) {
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

TEST_F(NVIDIATest, CopiesInChunks) {
  std::vector<uint8_t> sent((7 << 20) + 3), got(sent.size());
  for (size_t i = 0; i < sent.size(); ++i)
    sent[i] = i * 2654435761U >> 24;
  auto device = open();
  auto buffer = take(device->allocate(sent.size() + 5));
  ASSERT_TRUE(buffer->write(5, sent));
  ASSERT_TRUE(buffer->read(5, got));
  EXPECT_TRUE(got == sent);
}

TEST_F(NVIDIATest, ReachesTheEndOfSixGibibytes) {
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

TEST_F(NVIDIATest, DrivesSeveralCards) {
  kernel.machine.cards.assign(8, {});
  std::vector<std::unique_ptr<Device>> devices;
  for (unsigned i = 0; i < 8; ++i)
    devices.push_back(open(concat(i)));
  for (const std::unique_ptr<Device> &device : devices)
    EXPECT_EQ(take(iterate(*device, 1)), 4U);
}

TEST_F(NVIDIATest, GrowsLocalMemory) {
  auto device = open();
  for (unsigned stack : {16, 4096, 32})
    EXPECT_EQ(take(iterate(*device, 1, {.stack = stack})), 4U);
}

TEST_F(NVIDIATest, AsksForTheSharedMemoryOfFullOccupancy) {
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
    EXPECT_EQ(kernel.launches.back().leastSharedKiB, test.leastKiB);
    EXPECT_EQ(kernel.launches.back().targetSharedKiB, test.targetKiB);
  }
}

TEST_F(NVIDIATest, RefusesABlockThatDoesNotFit) {
  auto device = open();
  auto buffer = take(device->allocate(4));
  auto module = take(device->load(makeCubin({.registers = 72})));
  Launch launch = launchOn(*module, *buffer, 0, 1024);
  EXPECT_FAILURE(device->run({&launch, 1}),
                 "1024 invocations with 72 registers each does not fit");
  launch.block = {1, 1, 1};
  launch.dynamicSharedBytes = ~0U;
  EXPECT_FAILURE(device->time(launch, 1), "bytes of workgroup memory");
  EXPECT_TRUE(kernel.launches.empty());
}

TEST_F(NVIDIATest, SurvivesRunningOutOfMemory) {
  auto device = open();
  size_t held = kernel.countResources();
  EXPECT_FAILURE(device->allocate(uint64_t(81) << 30),
                 "allocating NV01_MEMORY_LOCAL_USER failed with status 0x51 "
                 "(out of memory)");
  EXPECT_FAILURE(device->allocate(~uint64_t(0)), "out of memory");
  for (unsigned round = 0; round < 100; ++round)
    ASSERT_TRUE(device->allocate(uint64_t(40) << 30));
  EXPECT_EQ(kernel.countResources(), held);
  EXPECT_EQ(take(iterate(*device, 1)), 4U);
}

TEST_F(NVIDIATest, ReportsAFaultAtOnceAndOpensAgain) {
  auto device = open();
  {
    auto module = take(device->load(makeCubin()));
    Launch launch = launchOn(*module, *take(device->allocate(4)));
    EXPECT_FAILURE(device->run({&launch, 1}),
                   "Xid 31 (an access to an unmapped address)");
    EXPECT_LT(kernel.now(), std::chrono::seconds(1));
    EXPECT_FAILURE(device->run({&launch, 1}), "Xid 31");
  }
  device.reset();
  EXPECT_EQ(take(openAndIterate(kernel)), 13U);
}

TEST_F(NVIDIATest, GivesUpOnAHangAndOpensAgain) {
  kernel.machine.hangs = true;
  EXPECT_FAILURE(iterate(*open(), 1), "did not finish within 60000 ms");
  kernel.machine.hangs = false;
  EXPECT_EQ(take(openAndIterate(kernel)), 13U);
}

TEST_F(NVIDIATest, LeaksNothingWhicheverCallFails) {
  ASSERT_TRUE(openAndIterate(kernel));
  for (unsigned call = 1; call <= kernel.calls; ++call)
    for (bool withStatus : {false, true}) {
      FakeKernel failing({.failingCall = call, .failsWithStatus = withStatus});
      // The failure of a release or of an optional query changes nothing.
      if (Result<uint32_t> word = openAndIterate(failing))
        EXPECT_EQ(*word, 13U) << call;
      else
        EXPECT_FAILURE(word, " failed with ");
      EXPECT_EQ(failing.countResources(), 0U) << call;
    }
}

} // namespace
