//===- NVIDIATest.cpp - The nvidia driver over the fake kernel ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeKernel.h"
#include "StepKernel.h"

#include "NVIDIA/NVIDIADevice.h"

using namespace coral;
using namespace coral::runtime;
using test::FakeKernel;

namespace {

Result<uint32_t> openAndIterate(FakeKernel &kernel) {
  auto device = nvidia::openCard(kernel, "", {});
  CORAL_TRY(device);
  return useEverything(**device);
}

class NVIDIATest : public testing::Test {
protected:
  std::unique_ptr<Device> open(std::string_view which = "") {
    return take(nvidia::openCard(kernel, which, {}));
  }

  void TearDown() override { EXPECT_EQ(kernel.countResources(), 0U); }

  FakeKernel kernel;
};

TEST_F(NVIDIATest, ListsOnlyTheCardsThatOpen) {
  std::vector<DeviceInfo> cards = take(nvidia::enumerateCards(kernel));
  ASSERT_EQ(cards.size(), 1U);
  EXPECT_EQ(cards[0].id, "nvidia:0");
  EXPECT_EQ(cards[0].name, "Fake H100");
  EXPECT_EQ(cards[0].target, "sm_90");
  EXPECT_EQ(cards[0].memoryBytes, uint64_t(80) << 30);
  EXPECT_EQ(cards[0].pciAddress, "0000:3d:00.0");
  EXPECT_EQ(cards[0].computeUnits, 132U);
  EXPECT_EQ(cards[0].f64Ratio, 2U);

  kernel.machine.cards.pop_back();
  EXPECT_FAILURE(nvidia::enumerateCards(kernel),
                 "opening /dev/nvidia1 failed with errno 1");
}

TEST_F(NVIDIATest, RefusesOtherChips) {
  kernel.machine.cards = {{true, 61}};
  EXPECT_FAILURE(nvidia::openCard(kernel, "", {}), "is sm_61");
  EXPECT_FAILURE(nvidia::enumerateCards(kernel), "use --device cuda");
}

TEST_F(NVIDIATest, RunsOnEveryBranch) {
  for (const char *version :
       {"570.86.15", "575.64", "580.178.04", "590.48.01", "595.45.04"}) {
    kernel.machine.version = version;
    EXPECT_EQ(take(openAndIterate(kernel)), 13U) << version;
  }
}

TEST_F(NVIDIATest, GivesUpOnAHangAndOpensAgain) {
  kernel.machine.hangs = true;
  EXPECT_FAILURE(iterate(*open(), 200), "did not finish within 60000 ms");
  EXPECT_LT(kernel.now(), std::chrono::seconds(70));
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
