//===- AMDGPUTest.cpp - The amdgpu driver, over a fake kernel -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// test/Runtime/amdgpu.test compiles the code objects, and runs this beside
// them.

#include "FakeAMDGPU.h"
#include "StepKernel.h"

#include "AMDGPU/AMDDevice.h"
#include "coral/Binary/CodeObject.h"

#include <fstream>

using namespace coral;
using namespace coral::runtime;
using test::FakeAMDGPU;

namespace {

std::vector<uint8_t> readBinary(const std::string &name) {
  std::ifstream file(name + ".hsaco", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A machine with one card, which does what step.ll does.
struct Machine : FakeAMDGPU {
  explicit Machine(std::string_view target) {
    addCard(coreOf(target));
    execute = [this](const test::RadeonDispatch &launch,
                     test::RadeonPages &pages) {
      last = launch;
      const uint8_t *arguments = pages.reach(launch.kernargs, 26);
      std::memcpy(hiddenGroups.data(), arguments + 8, sizeof hiddenGroups);
      uint64_t address = 0;
      std::memcpy(&address, arguments, sizeof address);
      if (auto *word = reinterpret_cast<uint32_t *>(pages.reach(address, 4)))
        *word = 3 * *word + 1;
    };
  }
  ~Machine() override { EXPECT_EQ(countResources(), 0U); }

  std::unique_ptr<Device> openCard(std::string_view which = "") {
    return take(amdgpu::openCard(*this, which, {}));
  }

  test::RadeonDispatch last{};
  Dim3 hiddenGroups{};
};

/// Makes every kind of call that a device takes, and gives 121.
Result<uint32_t> openAndUse(Machine &machine, const std::string &binary,
                            DeviceOptions options = {}) {
  auto opened = amdgpu::openCard(machine, "", options);
  CORAL_TRY(opened);
  Device &device = **opened;
  auto pinned = device.allocateHost(4);
  CORAL_TRY(pinned);
  auto buffer = device.allocate(5 << 20);
  CORAL_TRY(buffer);
  uint32_t word = 1;
  std::ranges::copy(rawBytes(word), (*pinned)->bytes().data());
  CORAL_TRY((*buffer)->write(0, (*pinned)->bytes()));
  auto module = device.load(readBinary(binary));
  CORAL_TRY(module);
  Launch first = launchOn(**module, **buffer, 0, 256);
  CORAL_TRY(device.run(std::vector(2, first)));
  CORAL_TRY(device.time(first, 1));
  Buffer *all = buffer->get();
  auto batch = device.record({Copy{all, 1 << 20, all, 0, 100'001},
                              launchOn(**module, *all, 1 << 20),
                              Copy{all, 3 << 20, all, 1 << 20, (2 << 20) - 1}});
  CORAL_TRY(batch);
  CORAL_TRY((*batch)->replay());
  CORAL_TRY(all->read(3 << 20, rawBytes(word)));
  return word;
}

TEST(AMDGPU, RunsOnEachGeneration) {
  for (const char *chip : {"gfx906", "gfx90a", "gfx942", "gfx950", "gfx1030",
                           "gfx1100", "gfx1200"}) {
    Machine machine(chip);
    EXPECT_EQ(take(openAndUse(machine, chip)), 121U) << chip;
    EXPECT_GE(machine.last.stackBytes, 1200U);
  }
  Machine wide("gfx1030"), family("gfx1100");
  EXPECT_EQ(take(openAndUse(wide, "gfx1030-wide")), 121U);
  EXPECT_EQ(wide.last.waveSize, 64U);
  EXPECT_EQ(take(openAndUse(family, "gfx11-generic")), 121U);
}

TEST(AMDGPU, LeaksNothingWhicheverCallFails) {
  Machine sound("gfx1100");
  ASSERT_TRUE(openAndUse(sound, "gfx1100"));
  unsigned failures = 0;
  for (unsigned call = 1; call <= sound.calls; ++call) {
    Machine failing("gfx1100");
    failing.failingCall = call;
    // The failure of a release changes nothing.
    if (Result<uint32_t> word = openAndUse(failing, "gfx1100")) {
      EXPECT_EQ(*word, 121U) << call;
    } else {
      EXPECT_FAILURE(word, " failed with errno ");
      ++failures;
    }
    EXPECT_EQ(failing.countResources(), 0U) << call;
    EXPECT_EQ(take(openAndUse(failing, "gfx1100")), 121U) << call;
  }
  std::printf("%u calls, of which %u must succeed\n", sound.calls, failures);
  EXPECT_GT(failures, sound.calls / 2);
}

TEST(AMDGPU, DescribesCardsAndNamesThoseItCannotUse) {
  Machine machine("gfx1100");
  machine.addCard(0x0b0003);
  machine.addCard(0x080000);
  machine.addCard(0x0d0100);
  machine.addCard(0x0b0000, 42);
  machine.addCard(0x090403);
  machine.files["/sys/bus/pci/devices/0000:06:00.0/current_compute_partition"] =
      "SPX\n";
  std::vector<DeviceInfo> cards = take(amdgpu::enumerateCards(machine));
  ASSERT_EQ(cards.size(), 2U);
  EXPECT_EQ(cards[1].id, "amdgpu:1");
  EXPECT_EQ(cards[1].target, "gfx1101");
  EXPECT_EQ(cards[1].memoryBytes, uint64_t(24) << 30);
  EXPECT_EQ(cards[1].computeUnits, 96U);
  EXPECT_EQ(cards[1].pciAddress, "0000:02:00.0");
  EXPECT_FAILURE(amdgpu::openCard(machine, "2", {}), "has version 8.0,");
  EXPECT_FAILURE(amdgpu::openCard(machine, "3", {}), "has version 13.1.0,");
  EXPECT_FAILURE(amdgpu::openCard(machine, "4", {}),
                 "version 3.42, and Coral needs 3.48");
  EXPECT_FAILURE(amdgpu::openCard(machine, "5", {}), "across several dies");
}

TEST(AMDGPU, GivesUpOnAHangAndOpensAgain) {
  Machine machine("gfx1200");
  machine.hangs = true;
  EXPECT_FAILURE(openAndUse(machine, "gfx1200"), "amdgpu reset the card");
  EXPECT_FAILURE(openAndUse(machine, "gfx1200", {std::chrono::seconds(1)}),
                 "did not finish within 1000 ms");
  machine.hangs = false;
  EXPECT_EQ(take(openAndUse(machine, "gfx1200")), 121U);
}

class OpenAMDGPU : public testing::Test {
protected:
  uint32_t wordAt(const Buffer &from, uint64_t offset) {
    uint32_t word = 0;
    EXPECT_TRUE(from.read(offset, rawBytes(word)));
    return word;
  }

  Machine machine{"gfx1100"};
  std::unique_ptr<Device> device = machine.openCard();
  std::vector<uint8_t> code = readBinary("gfx1100");
  std::unique_ptr<Module> module = take(device->load(code));
  /// The fake's memory starts as zeros.
  std::unique_ptr<Buffer> buffer = take(device->allocate(8));
  Launch launch = launchOn(*module, *buffer);
};

TEST_F(OpenAMDGPU, ReportsAFaultAndOpensAgain) {
  Launch stray = launchOn(*module, *take(device->allocate(4)));
  EXPECT_FAILURE(device->run({&stray, 1}), "an access to an unmapped address");
  EXPECT_FAILURE(device->run({&launch, 1}), "unmapped address");
  uint32_t word = 0;
  EXPECT_FAILURE(buffer->read(0, rawBytes(word)), "unmapped address");
  EXPECT_EQ(take(openAndUse(machine, "gfx1100")), 121U);
}

TEST_F(OpenAMDGPU, RunsAndTimesMoreLaunchesThanAJobHolds) {
  uint32_t wanted = 0;
  for (unsigned i = 0; i < 3600; ++i)
    wanted = 3 * wanted + 1;
  ASSERT_TRUE(device->run(std::vector(2500, launch)));
  EXPECT_EQ(take(device->time(launch, 1100)), std::vector(1100, 250.0));
  EXPECT_EQ(wordAt(*buffer, 0), wanted);
}

TEST_F(OpenAMDGPU, ReplaysABatchInOneSubmission) {
  Launch onSecond = launchOn(*module, *buffer, 4);
  auto batch = take(device->record(
      {launch, launch, Copy{buffer.get(), 4, buffer.get(), 0, 4}, onSecond}));
  unsigned before = machine.submissions;
  ASSERT_TRUE(batch->replay());
  EXPECT_EQ(machine.submissions, before + 1);
  EXPECT_EQ(wordAt(*buffer, 4), 13U);
  ASSERT_TRUE(batch->setParams(3, launch.params) && batch->replay());
  EXPECT_EQ(wordAt(*buffer, 0), 121U);
  EXPECT_EQ(wordAt(*buffer, 4), 40U);
  EXPECT_TRUE(take(device->record({}))->replay());
}

TEST_F(OpenAMDGPU, CopiesThroughSlotsAndWithoutThem) {
  constexpr size_t bytes = (7 << 20) + 3;
  std::vector<uint8_t> sent(bytes), got(bytes);
  for (size_t i = 0; i < bytes; ++i)
    sent[i] = i * 2654435761U >> 24;
  auto large = take(device->allocate(bytes + 5));
  ASSERT_TRUE(large->write(5, sent) && large->read(5, got));
  EXPECT_TRUE(got == sent);

  auto pinned = take(device->allocateHost(bytes + 1));
  unsigned before = machine.submissions;
  ASSERT_TRUE(large->read(5, pinned->bytes().last(bytes)));
  EXPECT_EQ(machine.submissions, before + 1);
  EXPECT_TRUE(std::ranges::equal(pinned->bytes().last(bytes), sent));
}

TEST_F(OpenAMDGPU, HasNoToyLimits) {
  std::vector<std::unique_ptr<Buffer>> buffers;
  while (buffers.size() < 3)
    buffers.push_back(take(device->allocate(uint64_t(6) << 30)));
  uint64_t last = buffers[2]->size() - 4;
  Launch far = launchOn(*module, *buffers[2], last);
  far.groups = {0x7fffffff, 65535, 3};
  ASSERT_TRUE(device->run({&far, 1}));
  EXPECT_EQ(wordAt(*buffers[2], last), 1U);
  EXPECT_EQ(machine.last.groups, far.groups);
  EXPECT_EQ(machine.hiddenGroups, far.groups);

  machine.addCard(FakeAMDGPU::coreOf("gfx1100"));
  EXPECT_TRUE(machine.openCard("1")->allocate(uint64_t(20) << 30));
}

TEST_F(OpenAMDGPU, SurvivesRunningOutOfMemory) {
  size_t held = machine.countResources();
  EXPECT_FAILURE(device->allocate(uint64_t(25) << 30),
                 "bytes for a buffer on amdgpu:0: DRM_AMDGPU_GEM_CREATE failed "
                 "with errno 12");
  EXPECT_FAILURE(device->allocate(~uint64_t(0)), "out of memory");
  for (unsigned round = 0; round < 100; ++round)
    ASSERT_TRUE(device->allocate(uint64_t(20) << 30) && device->allocate(0));
  EXPECT_EQ(machine.countResources(), held);
  ASSERT_TRUE(device->run({&launch, 1}));
  EXPECT_EQ(wordAt(*buffer, 0), 1U);
}

TEST_F(OpenAMDGPU, RefusesALaunchThatDoesNotFit) {
  launch.block = {16, 17, 1};
  EXPECT_FAILURE(device->run({&launch, 1}),
                 "at most 256 invocations in a workgroup, not 272");
  launch.block = {1, 1, 1};
  launch.dynamicSharedBytes = ~0U;
  EXPECT_FAILURE(device->time(launch, 1), "bytes of workgroup memory");
  launch.dynamicSharedBytes = 64737;
  EXPECT_FAILURE(device->record({launch}), "needs 65537 bytes");
  launch.dynamicSharedBytes = 1000;
  ASSERT_TRUE(device->run({&launch, 1}));
  EXPECT_EQ(machine.last.ldsBytes, 2048U);
}

TEST_F(OpenAMDGPU, ValidatesCodeObjects) {
  unsigned before = machine.submissions;
  EXPECT_FAILURE(device->load(readBinary("gfx1200")), "is for gfx1200");
  EXPECT_FAILURE(device->load(makeCubin()), "is for sm_90");
  for (size_t bytes = 0; bytes < code.size(); bytes += 61)
    EXPECT_FALSE(device->load(std::span(code).first(bytes)));

  auto descriptor = std::bit_cast<std::array<uint8_t, 64>>(
      take(binary::readCodeObject(code)).kernels[0].descriptor);
  size_t start = std::ranges::search(code, descriptor).begin() - code.begin();
  auto loadWith = [&](size_t offset, uint8_t flipped) {
    std::vector<uint8_t> damaged = code;
    damaged.at(start + offset) ^= flipped;
    return device->load(damaged);
  };
  EXPECT_FAILURE(loadWith(3, 1), "more memory than a chip has");
  EXPECT_FAILURE(loadWith(6, 8), "more than gfx1100 can address");
  EXPECT_FAILURE(loadWith(10, 1), "other arguments");
  EXPECT_FAILURE(loadWith(16, 4), "does not start at aligned code");
  EXPECT_FAILURE(loadWith(19, 1), "does not start at aligned code");
  EXPECT_FAILURE(loadWith(50, 0x10), "register settings");
  EXPECT_FAILURE(loadWith(52, 1), "register settings");
  EXPECT_FAILURE(loadWith(56, 4), "needs an HSA queue");
  EXPECT_EQ(machine.submissions, before);
}

} // namespace
