//===- NouveauTest.cpp - The nouveau driver, over a fake kernel -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeNouveau.h"
#include "StepKernel.h"

#include "Nouveau/NouveauDevice.h"

using namespace coral;
using namespace coral::runtime;
using test::FakeNouveau;

namespace {

Result<uint32_t> openAndUse(FakeNouveau &kernel, DeviceOptions options = {}) {
  auto device = nouveau::openCard(kernel, "", options);
  CORAL_TRY(device);
  return useEverything(**device);
}

class NouveauTest : public testing::Test {
protected:
  void TearDown() override { EXPECT_EQ(kernel.countResources(), 0U); }

  FakeNouveau kernel;
};

TEST_F(NouveauTest, ListsOnlyItsOwnCards) {
  kernel.addStranger();
  EXPECT_FAILURE(nouveau::enumerateCards(kernel), "no render node in /dev/dri");
  kernel.addNode("nouveau", {1, 4, 0}, /*accessible=*/false);
  EXPECT_FAILURE(nouveau::enumerateCards(kernel), "join the group");
}

TEST_F(NouveauTest, DescribesACardAndItsPlace) {
  kernel.addStranger();
  kernel.addCard(90);
  std::vector<DeviceInfo> cards = take(nouveau::enumerateCards(kernel));
  ASSERT_EQ(cards.size(), 1U);
  EXPECT_EQ(cards[0].id, "nouveau:0");
  EXPECT_EQ(cards[0].name, "NVIDIA Hopper (chipset 0x180)");
  EXPECT_EQ(cards[0].target, "sm_90");
  EXPECT_EQ(cards[0].memoryBytes, uint64_t(80) << 30);
  EXPECT_EQ(cards[0].computeUnits, 132U);
  EXPECT_EQ(cards[0].pciAddress, "0000:02:00.0");
  EXPECT_EQ(cards[0].pciPath, "pci0000:00/0000:00:01.0/");
  EXPECT_EQ(cards[0].numaNode, 1);
  EXPECT_EQ(cards[0].linkBytesPerSecond / 1'000'000'000, 31U);
}

TEST_F(NouveauTest, NamesWhatItCannotUse) {
  kernel.addCard(90, {1, 3, 1});
  kernel.addCard(61);
  kernel.addCard(90);
  kernel.hasFirmware = false;
  EXPECT_FAILURE(nouveau::openCard(kernel, "0", {}),
                 "version 1.3, and Coral needs 1.4");
  EXPECT_FAILURE(nouveau::openCard(kernel, "1", {}), "is sm_61");
  EXPECT_FAILURE(nouveau::openCard(kernel, "2", {}),
                 "install NVIDIA's firmware");
  EXPECT_FAILURE(nouveau::openCard(kernel, "3", {}), "there are only 3");
}

TEST_F(NouveauTest, GivesUpOnAHangAndOpensAgain) {
  kernel.addCard(90);
  kernel.hangs = true;
  EXPECT_FAILURE(openAndUse(kernel), "its own limit of 10 s");
  EXPECT_FAILURE(openAndUse(kernel, {std::chrono::seconds(1)}),
                 "did not finish within 1000 ms");
  kernel.hangs = false;
  EXPECT_EQ(take(openAndUse(kernel)), 13U);
}

TEST_F(NouveauTest, LeaksNothingWhicheverCallFails) {
  kernel.addCard(90);
  ASSERT_TRUE(openAndUse(kernel));
  unsigned failures = 0;
  for (unsigned call = 1; call <= kernel.calls; ++call) {
    FakeNouveau failing;
    failing.addCard(90);
    failing.failingCall = call;
    // The failure of a release changes nothing.
    if (Result<uint32_t> word = openAndUse(failing)) {
      EXPECT_EQ(*word, 13U) << call;
    } else {
      EXPECT_FAILURE(word, " failed with errno ");
      ++failures;
    }
    EXPECT_EQ(failing.countResources(), 0U) << call;
    EXPECT_EQ(take(openAndUse(failing)), 13U) << call;
  }
  EXPECT_GT(failures, kernel.calls / 2);
}

} // namespace
